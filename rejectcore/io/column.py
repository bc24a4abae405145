"""How a user names a column."""

# A name, or a position from 1. Digits as text are a name if there is one, and else a position.
Column = str | int
