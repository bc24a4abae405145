"""What a policy holds, which is all that its file needs to know of it."""

from dataclasses import dataclass

from rejectcore.analysis.settings import Settings
from rejectcore.core import Scale
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.notation import PLAIN, Notation
from rejectcore.deploy.expected import Expected
from rejectcore.deploy.names import DEFAULT_NAMES, Names


@dataclass(frozen=True, kw_only=True, repr=False)
class PolicyContent:
    rule: AnyRule
    settings: Settings  # its `rule` is the kind of rule that this is
    score_name: str
    score_position: int | None  # from 1, if the fitting file had no header
    scale: Scale
    label_name: str
    negative_name: str
    positive_name: str
    weight_name: str | None
    data_name: str
    digest: str
    expected: Expected
    other_columns: tuple[tuple[str, str], ...] = ()  # the role and the name of each
    notation: Notation = PLAIN
    names: Names = DEFAULT_NAMES  # of the decisions, in a file or an export
    # What the user answered at the fit, such as ("group", "none"). It holds for later files too.
    answers: tuple[tuple[str, str], ...] = ()

    @property
    def column_names(self) -> dict[str, str]:
        """The names of the further columns that the policy was fitted with, by role."""
        weight = {} if self.weight_name is None else {"weight": self.weight_name}
        return weight | dict(self.other_columns)
