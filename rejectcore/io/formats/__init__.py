"""From bytes to a table of cells, and back. Nothing here knows what a column is for."""
