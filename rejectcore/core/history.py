"""What is known of the way a file came about: what chose its labels, and whether it drifts."""

from dataclasses import dataclass

UNKNOWN = "unknown"  # as a user says that nobody knows what chose the labelled cases


@dataclass(frozen=True)
class Selection:
    """The labelled cases are no random sample of the rows.

    Each is weighted by the rows that it stands for. Rows that no label stands for are *blind*.
    """

    by: str | None  # what chose them, as it reads in a sentence; None where that is unknown
    # The lowest and highest score of each range without a label. Empty if the blind rows, where
    # there are any, lie among the labelled ones.
    ranges: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True)
class Drift:
    """What changes with time, beyond chance and by enough to matter."""

    prevalence: bool = False
    scores: bool = False  # of either class

    def __bool__(self) -> bool:
        return self.prevalence or self.scores


@dataclass(frozen=True)
class Flow:
    """The file's rows, and how many each step left out of those that had come so far."""

    rows: int
    without_label: int = 0
    without_score: int = 0
    ruled_out: int = 0  # by a weight or a count of 0, or by a part of the split that is not used
    immature: int = 0  # cases whose labels were set aside
    is_counted: bool = False  # whether a row stands for several cases
    untested: int = 0  # cases outside the test part, where only that is judged
