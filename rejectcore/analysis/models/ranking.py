"""What every task's comparison of models tells, so that a page can offer the same choices."""

from typing import Protocol


class Ranked(Protocol):
    @property
    def names(self) -> list[str]:
        """The models' names, in the order in which the scores were given."""

    @property
    def are_backwards(self) -> list[bool]: ...

    @property
    def ranking(self) -> list[int]:
        """Places in that order, the best first. Empty where that cannot be told."""
