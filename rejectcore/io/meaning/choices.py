"""What the user has said about a file, and the questions that are left."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from rejectcore.core import MEASURES, Direction, Scale, inputs
from rejectcore.core.errors import InputError
from rejectcore.core.setting import COLUMN, NONE, SWITCH, Unit, declared, panel
from rejectcore.core.types import WrittenScale
from rejectcore.io.column import Column

HOLDING_OUT = "Holding cases out"
_file, _fold = panel("The file (a COLUMN is a name, or a position from 1)"), panel(HOLDING_OUT)
_COLUMNS, _WAY, _SCALE = (
    Unit("COLUMN", list[str]),
    Unit(None, Direction),
    Unit("SCALE", WrittenScale),
)
_CODES, _LINES = Unit("CODE", list[str]), Unit("N", int)
DateOrder = Literal["day-first", "month-first", "year-first", "none"]
NegativeAmounts = Literal["leave-out", "size"]
FallbackBlank = Literal["wrong", "unseen"]
AmountUnit = Literal["same", "cents", "hundreds"]
_history = panel("History that is no random sample")
_breakdown = panel("By group and by month")
BREAKDOWN = ("by", "dates")


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Whatever is left out is proposed from the file, or asked for."""

    label: Column | None = _file(COLUMN, "true labels", "The true classes.")
    scores: tuple[Column, ...] = _file(
        _COLUMNS,
        "scores",
        "The scores. `compare` takes it once for each model. 'prob_*' names a column for each "
        "class.",
        (),
        name="score",
    )
    positive: str | None = _file(
        Unit("CLASS", str), "positive class", "The positive class; all others are negative."
    )
    also_positive: tuple[str, ...] = _file(
        Unit("CLASS", list[str]),
        "further positive labels",
        "Another label of the positive class. Repeatable.",
        (),
    )
    weight: Column | None = _file(
        COLUMN, "weights", "How much each case counts.", holds="weights", is_remembered=True
    )
    cap_counts: Literal["rows", "weight"] | None = _file(
        Unit("rows|weight", Literal["rows", "weight"]),
        "unit of the cap",
        "With weights, whether the cap on review counts rows or their weight.",
        label="The cap counts",
    )
    count: Column | None = _file(
        COLUMN, "counts", "How many cases each row stands for.", holds="counts", is_remembered=True
    )
    amount: Column | None = _file(
        COLUMN,
        "amounts",
        "Each case's amount, such as a payment's, for costs that grow with it.",
        label="Amount",
        holds="amounts",
        is_remembered=True,
    )
    amount_unit: AmountUnit | None = _file(
        Unit("UNIT", AmountUnit),
        "unit of the amounts",
        "same takes amounts as they stand. Beside a policy's, they may be in cents or in hundreds.",
    )
    negative_amounts: NegativeAmounts | None = _file(
        Unit("leave-out|size", NegativeAmounts),
        "negative amounts",
        "Leave out the rows with a negative amount, such as refunds, or take its size.",
    )
    predicted: Column | None = _file(
        COLUMN,
        "predicted classes",
        "The predicted class, where the score is the confidence in it.",
        holds="classes",
        is_remembered=True,
    )
    missing: tuple[str, ...] = _file(
        _CODES, "codes for a gap", "A score or label that means none, such as -999. Repeatable.", ()
    )
    fallback: Column | None = _file(
        COLUMN,
        "fallback's answers",
        "What the reviewer, the second test or the bigger model decided: a class, or with --defer "
        "also whether it was right; or none.",
        label="The fallback decided",
        holds="answers",
        is_remembered=True,
    )
    fallback_threshold: float | None = _file(
        Unit("SCORE", float),
        "fallback's threshold",
        "Where the fallback's column holds scores, the one from which it decides positive.",
    )
    fallback_blank: FallbackBlank | None = _file(
        Unit("wrong|unseen", FallbackBlank),
        "meaning of a blank answer",
        "Whether a blank among the fallback's answers is a failure, or a case that it never got.",
        label="A blank answer is",
    )
    group: Column | None = _fold(
        COLUMN,
        "groups",
        "Rows of one patient or customer are related. By default an id that repeats; or none.",
        holds="groups",
        is_remembered=True,
    )
    split: Column | None = _fold(
        COLUMN,
        "parts",
        "Which rows fit the rule, such as train or derivation, and which test it.",
        label="Split",
        holds="parts",
    )
    test_part: str | None = _fold(
        Unit("NAME", str), "test part", "The part of the split that tests the rule, where in doubt."
    )
    labelled_by: Column | None = _history(
        COLUMN,
        "chooser of the labels",
        "What chose the cases that have a label: the score, or an older score or decision. Give "
        "none if it was chance, and unknown if it is not in the file.",
        label="Labels were chosen by",
    )
    time: Column | None = _history(
        COLUMN,
        "times",
        "When each case arrived, or none. The latest cases then test the rule.",
        label="Time",
        holds="times",
        is_remembered=True,
    )
    mature_until: str | None = _history(
        Unit("DATE", str),
        "last mature date",
        "Set the labels of later cases aside, as not all have arrived; none keeps them.",
        label="Labels are complete until",
    )
    direction: Direction | None = _file(
        _WAY,
        "direction",
        "Which scores are positive; by default the higher.",
        label="Positives have",
    )
    # Of the scores after the first, by their column. One that is not here has `direction`.
    other_directions: tuple[tuple[Column, Direction], ...] = ()
    scale: WrittenScale | None = _file(
        _SCALE,
        "scale",
        "probability, percent, logit, log_probability, likelihood_ratio or raw.",
        label="The scores are",
    )
    sheet: str | None = _file(Unit("NAME", str), "sheet", "A workbook's sheet, or a list in JSON.")
    skip: int | None = _file(_LINES, "lines to skip", "How many lines stand above the table.")
    strict: bool = _file(
        SWITCH, "stop at a missing score or label", "Stop at a missing score or label.", False
    )
    positive_counts: Column | None = _file(
        COLUMN, "counts of positives", "With one row a score: its number of positives."
    )
    negative_counts: Column | None = _file(
        COLUMN, "counts of negatives", "With one row a score: its number of negatives."
    )
    by: Column | None = _breakdown(
        COLUMN,
        "breakdown",
        "Show what the rule does for each value of this column, or each month of its dates.",
        label="Break down by",
    )
    dates: DateOrder | None = _breakdown(
        Unit("ORDER", DateOrder),
        "order of dates",
        "day-first or month-first, for dates such as 03/04/2025; none reads them as text.",
    )

    defer: bool = False  # the setting of that name, which also changes how a file is read
    can_route: bool = True  # false without costs, where a fallback's answers would have no use
    has_cap: bool = False  # which raises a question about weights
    numbers_rows: bool = False  # whether each case gets its row of the table, as the column "row"
    fits: bool = True  # false where a rule is only judged, so that no cases are held out by time
    # For answer or defer, each model's own, where `compare` was given several.
    labels: tuple[Column, ...] = ()
    predictions: tuple[Column, ...] = ()

    def __post_init__(self) -> None:
        for way in (self.way, *dict(self.other_directions).values()):
            inputs.one_of(way, "The direction", get_args(Direction))
        if self.dates is not None:
            inputs.one_of(self.dates, "The order of dates", get_args(DateOrder))
        for name in ("cap_counts", "amount_unit", "negative_amounts", "fallback_blank"):
            if (value := getattr(self, name)) is not None:
                inputs.one_of(value, f"The {CHOICES[name].noun}", get_args(CHOICES[name].unit.type))

    @staticmethod
    def of(options: Mapping[str, Any]) -> "Choices":
        """The choices among the options that were given, by name."""
        fields = {each.field: options[name] for name, each in CHOICES.items() if name in options}
        fields["scores"] = tuple(options.get("score", ()))
        for name in REPEATABLE:
            fields[name] = tuple(map(str, options.get(name) or ()))
        if isinstance(ways := fields.get("direction"), list):
            fields |= _directions(ways, fields["scores"])
        for name, plural in (("label", "labels"), ("predicted", "predictions")):
            if isinstance(given := fields.get(name), list):
                fields |= {name: given[-1], plural: tuple(given)}
        has_cap = options.get("max_reject_rate") is not None
        can_route = any(options.get(name) is not None for name in ("reject", "error", "max_error"))
        can_route |= not any(options.get(name) for name in (*MEASURES, "max_reject_rate"))
        return Choices(
            **fields, defer=bool(options.get("defer")), has_cap=has_cap, can_route=can_route
        )

    def each_model(self) -> list["Choices"]:
        """A column that is given once belongs to every model."""
        count, ways = max(len(self.scores), 1), dict(self.other_directions)
        for name, given in (("label", self.labels), ("predicted", self.predictions)):
            if len(given) > 1 and len(given) != count:
                problem = f"There are {len(given)} {CHOICES[name].noun} columns for {count} scores"
                raise InputError(problem, "give one for all, or one for each in their order", name)
        return [
            replace(
                self,
                scores=(score,),
                direction=ways.get(score, self.direction) if at else self.direction,
                label=self.labels[at] if self.labels[1:] else self.label,
                predicted=self.predictions[at] if self.predictions[1:] else self.predicted,
            )
            for at, score in enumerate(self.scores)
        ] or [self]

    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(code for code in self.missing if code != NONE)

    @property
    def remembered(self) -> dict[str, str]:
        """The answers that a policy keeps, so that its later files are not asked the same."""
        answers = {
            role: NONE
            for role in ("group", "count", "time", "fallback")
            if getattr(self, role) == NONE
        }
        if self.fallback_threshold is not None:
            answers["fallback_threshold"] = repr(float(self.fallback_threshold))
        stated = {"cap_counts": self.cap_counts, "fallback_blank": self.fallback_blank}
        return answers | {name: value for name, value in stated.items() if value}

    @property
    def score_scale(self) -> Scale | None:
        """The stated scale of the scores once they are read."""
        if self.scale == "logit" or self.scale == "log_probability":
            return "probability"
        return self.scale

    @property
    def way(self) -> Direction:
        return self.direction or "higher"


def _directions(ways: list[Direction], scores: tuple[Column, ...]) -> dict[str, Any]:
    if len(set(ways)) == 1 or len(scores) <= 1:
        return {"direction": ways[-1]}
    if len(ways) != len(scores):
        problem = f"There are {len(ways)} directions for {len(scores)} scores"
        raise InputError(problem, "give one for all, or one for each in their order", "direction")
    return {"direction": ways[0], "other_directions": tuple(zip(scores[1:], ways[1:], strict=True))}


CHOICES = declared(Choices)
# The further columns that a case can have, beside its label and its scores.
ROLES = {name: each for name, each in CHOICES.items() if each.holds}
REMEMBERED = [name for name, each in ROLES.items() if each.is_remembered]
COUNTS = ("positive_counts", "negative_counts")
REPEATABLE = ("missing", "also_positive")
DECLINABLE = (
    "count",
    "predicted",
    "group",
    "time",
    "fallback",
)  # the roles that a question may be about
