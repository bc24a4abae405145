"""The one schema of a policy file. Its settings and columns follow from their declarations."""

from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WrapValidator,
    create_model,
)

from rejectcore.analysis.settings import PARTS, Settings
from rejectcore.core import ZONES, Direction, Scale
from rejectcore.core.amount_costs import AmountCosts
from rejectcore.core.class_scores import Step
from rejectcore.core.setting import THRESHOLDS, Setting, declared
from rejectcore.deploy.names import NAMES_BEFORE_VERSION_3
from rejectcore.io.meaning.choices import REMEMBERED

FORMAT = "rejectcore policy"
VERSION = 3
CLASSES = ("negatives", "positives")


def _with_its_words(document: dict[str, Any]) -> dict[str, Any]:
    """Before version 3, a policy without names wrote "reject" where today's write "review"."""
    settings = document.get("settings")
    defers = isinstance(settings, dict) and settings.get("defer")
    names = document.get("names") or (None if defers else NAMES_BEFORE_VERSION_3._asdict())
    return {**document, "version": 3, "names": names}


# Each takes a document of its version to the next. Version 2 only adds optional fields.
UPGRADES: dict[int, Callable[[dict[str, Any]], dict[str, Any]]] = {
    1: lambda document: {**document, "version": 2},
    2: _with_its_words,
}
# These are in every file. Any other setting or column is written only where it was given.
_ALWAYS_WRITTEN = {
    *("fp", "fn", "reject", "tp", "tn", "reviewer_miss", "reviewer_false_alarm", "prior"),
    *("score_prior", "max_reject_rate", "cap_confidence", "sensitivity", "specificity"),
    *("confidence", "joint", "current", "volume", "period", "currency", "weight"),
}


def _or_infinite(value: Any, check: Callable[[Any], float]) -> Any:
    return float(value) if value in ("inf", "-inf") else check(value)


def _section(name: str, /, **content: Any) -> Any:
    config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)
    return create_model(name, __config__=config, **content)


def _fields(holder: type) -> dict[str, Any]:
    def typed(setting: Setting) -> Any:
        kind = _Pair if setting.unit is THRESHOLDS else setting.unit.type
        kind = kind | None if setting.default is None and not setting.is_required else kind
        return kind, ... if setting.name in _ALWAYS_WRITTEN else setting.default

    return {each.field: typed(each) for name, each in declared(holder).items() if name != "rule"}


def _by_class(kind: Any) -> Any:
    return _section("ByClass", **dict.fromkeys(CLASSES, kind))


def _none_or(length: int) -> Callable[[list[float]], list[float]]:
    def checked(values: list[float]) -> list[float]:
        if len(values) not in (0, length):
            raise ValueError(f"a list of {length} numbers")
        return values

    return checked


def _six(kind: Any) -> Any:
    return Annotated[list[kind], Field(min_length=6, max_length=6)]


_Threshold = Annotated[float, WrapValidator(_or_infinite)]
_Amount = Annotated[float, Field(ge=0)]
_Whole = Annotated[
    int,
    Field(ge=1, le=10**308),
    BeforeValidator(lambda x: int(x) if type(x) is float and x.is_integer() else x),
]
_Pair = _section("Pair", lower=_Threshold, upper=_Threshold)
_Counts = _by_class(_section("Zones", **dict.fromkeys(ZONES, _Amount)))
_SETTINGS = _fields(Settings) | {
    name: _section(name, **_fields(holder)) | None for name, holder in PARTS.items()
}
_BY_AMOUNT = _section("ByAmount", **{each.name: float for each in fields(AmountCosts)})
_SETTINGS["amount_costs"] = (_BY_AMOUNT | None, None)
_Band = _section("Band", amount_from=_Amount, lower=_Threshold, upper=_Threshold)
_History = _section(
    "History",
    labelled_by=(str | None, None),
    blind_zones=(list[Literal[0, 1, 2]], []),
    cost_bounds=(Annotated[list[float], AfterValidator(_none_or(2))], []),
    voided=(list[Literal["sensitivity", "specificity", "npv", "ppv"]], []),
    drift=(str | None, None),
    fitted_from=(str | None, None),
    tested_on=(Literal["split", "latest"] | None, None),
    tested=(Annotated[list[Annotated[float, Field(gt=0)]], AfterValidator(_none_or(3))], []),
)
_Place = Annotated[int, Field(ge=0)]
_Entry = _section("Entry", key=str | _Place, name=str, among=Annotated[int, Field(ge=1, le=1000)])
_Key: Any = str | _Place | _Entry | _section("InVector", place=_Place)
_IN_ORDER = [each.name for each in fields(Settings) if each.name in _SETTINGS]
_COLUMNS = {
    f"{role}_column": (str | None, ... if role in _ALWAYS_WRITTEN else None) for role in REMEMBERED
}

Document: type[BaseModel] = _section(
    "Document",
    format=Literal[FORMAT],
    version=_Whole,
    rule=_section(
        "Rule",
        kind=str,
        lower=_Threshold,
        upper=_Threshold,
        direction=Direction,
        bands=(list[_Band] | None, None),  # type: ignore[valid-type]
    ),
    score=_section(
        "Score",
        column=str,
        position=_Whole | None,
        scale=Scale,
        header=(str | None, None),
        unit=(str | None, None),
        element=(Literal[0, 1], 1),
        missing=(list[str], []),
        predicted=(_section("Predicted", negative=str, positive=str) | None, None),
        classes=(dict[str, str], {}),  # the column of each
        top=(Literal[1, 100] | None, None),
        needs_prediction=(bool, False),
        scored_class=(str | None, None),
        step=(Step | None, None),
        paths=(dict[str, Annotated[list[_Key], Field(min_length=2)]], {}),  # by column
        decimal_comma=(list[Literal["score", "amount"]], []),
    ),
    label=_section(
        "Label",
        column=str,
        negative=str,
        positive=str,
        missing=(list[str], []),
        also_positive=(list[str], []),
    ),
    settings=_section("Settings", **{name: _SETTINGS[name] for name in _IN_ORDER}),
    data=_section(
        "Data",
        name=str,
        **_COLUMNS,
        sha256=str,
        real_codes=(list[str], []),
        missing_amounts=(list[float], []),
        currency=(str | None, None),
        answers=(
            dict[
                Literal[
                    "group",
                    "count",
                    "cap_counts",
                    "cap_confidence",
                    "amount_unit",
                    "time",
                    "fallback",
                    "fallback_threshold",
                    "fallback_blank",
                ],
                str,
            ],
            {},
        ),
    ),
    expected=_section(
        "Expected",
        prior=Annotated[float, Field(gt=0, lt=1)],
        cases=_by_class(_Whole),
        effective_cases=_by_class(Annotated[float, Field(gt=0)]),
        fitted=_Counts,
        held_out=_Counts | None,
        held_out_cost=_section("Cost", mean=float, variance=_Amount) | None,
        group_products=(_six(_six(_Amount)) | None, None),
        unscored=(Annotated[float, Field(ge=0, lt=1)], 0),
        capacity=(_Amount | None, None),
        commonest=(_Amount | None, None),
        median_amount=(_Amount | None, None),
        history=(_History | None, None),
    ),
    names=(_section("Names", **dict.fromkeys(ZONES, str)) | None, None),
)
