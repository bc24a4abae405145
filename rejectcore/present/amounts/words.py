"""The answer in plain words, where costs grow with an amount."""

from rejectcore.analysis.by_amount import ByAmount
from rejectcore.analysis.result import Analysis
from rejectcore.core import Rule
from rejectcore.methods import BY_AMOUNT, CURRENT, PAIR, TABLE
from rejectcore.methods.by_amount import in_words
from rejectcore.present import answer, units
from rejectcore.present.answer import Figure, Zone
from rejectcore.stats.interval import Interval
from rejectcore.wording import counted, percent, zone_ranges

GAINS_NOTHING = "Thresholds by amount gain nothing here"
_FORGONE = "What a right decision costs or earns does not apply to a case in review."


def headline(analysis: Analysis) -> str:
    """What the adopted rule does, and what that is worth."""
    found, action = analysis.amounts, _action(analysis)
    if found.saving is None:
        return f"{action}."
    saving, baseline = found.saving.estimate, BY_AMOUNT[found.baseline].phrase
    baseline += " of thresholds" * (found.baseline == PAIR.key)
    if saving > found.rounding:
        saves = "seems to save" if found.dominant else "saves"
        return f"{action}: that {saves} {worth(analysis, saving)} over {baseline}."
    if found.dominant:
        return f"{action}; these cases cannot tell what that saves."
    if saving < -found.rounding:
        return f"This rule does not pay: it costs {worth(analysis, -saving)} more than {baseline}."
    return f"This rule saves nothing over {baseline}."


def _action(analysis: Analysis) -> str:
    found, cap = analysis.amounts, analysis.settings.max_reject_rate
    reviewed = found.zone_shares(found.kind)[1]
    share = units.share_of(analysis, reviewed) if reviewed else "nothing"
    if found.exceeds_cap(found.kind):
        return f"This rule sends {share} to review, over the cap of {percent(cap or 0)}"
    if found.kind == TABLE.key:
        return f"Decide by amount, and send {share} to review"
    if found.kind == PAIR.key and found.gains_nothing:
        return f"{GAINS_NOTHING}. Use one pair, and send {share} to review"
    return f"Send {share} to review"


def worth(analysis: Analysis, per_case: float) -> str:
    return f"{units.total(analysis, per_case)} {units.period(analysis)}"


def zones(analysis: Analysis) -> list[Zone]:
    """A table has none of its own."""
    found = analysis.amounts
    if not isinstance(found.rule, Rule):
        return []
    return answer.zones_with(analysis, zone_ranges(found.rule), found.zone_shares(found.kind))


def figures(analysis: Analysis) -> list[Figure]:
    found = analysis.amounts
    shown = [_priced(analysis, f"Cost {units.period(analysis)}", found.cost)]
    if found.saving is not None:
        label = f"Saving over {BY_AMOUNT[found.baseline].phrase}"
        shown.append(_priced(analysis, label, found.saving))
    if analysis.settings.cases_a_period:
        reviews = {
            kind: units.whole(analysis.mistakes(found.fitted.table(kind)).reviews)
            for kind in (found.kind, found.baseline)
        }
        today = f"today {reviews[CURRENT.key]}" if found.baseline == CURRENT.key else ""
        by_weight = "" if analysis.share_of_rows_reviewed is None else ", by weight"
        shown.append(
            Figure(f"Reviews {units.period(analysis)}{by_weight}", reviews[found.kind], today)
        )
    return shown


def _priced(analysis: Analysis, label: str, value: Interval) -> Figure:
    found = analysis.amounts
    low, high = (units.total(analysis, end) for end in (value.low, value.high))
    spread = "; unreliable" if found.dominant else f"; 95% interval {low} to {high}" * (low != high)
    note = f"held out{spread}"
    estimate = value.estimate if abs(value.estimate) > found.rounding else 0.0
    return Figure(
        label, units.total(analysis, estimate), note if found.tested else "on the fitting data"
    )


def source(analysis: Analysis) -> str:
    """One line: which rule this is, on which score, and for which costs."""
    cases, settings = analysis.cases, analysis.settings
    assert settings.amount_costs is not None
    words = (
        f"{settings.method.name} on “{cases.score_title}”, for {in_words(settings.amount_costs)}."
    )
    if settings.prior is None:
        return words
    prior, sample = percent(settings.prior), percent(cases.curve.prior)
    return f"{words} The prevalence is your {prior}, not the data's {sample}."


def explanation(analysis: Analysis) -> list[str]:
    """What stands behind the answer, and what it takes for granted."""
    found, costs = analysis.amounts, analysis.settings.amount_costs
    assert costs is not None
    is_table, reviews = found.kind == TABLE.key, found.zone_shares(found.kind)[1] > 0
    said = [
        against_the_pair(analysis, found),
        answer.use_of_capacity(analysis),
        _cap(analysis),
        answer.about_reviewers(costs.reviewer_miss, costs.reviewer_false_alarm) * reviews,
        _FORGONE * (reviews and bool(costs.tp_per_amount or costs.tn_per_amount)),
        "A case without an amount goes to review." * is_table,
    ]
    return [*filter(None, said)]


def against_the_pair(analysis: Analysis, found: ByAmount) -> str:
    """What the amounts themselves are worth, whichever rule is in use."""
    if len(found.table.rules) == 1:
        return "At these costs every amount gets the same thresholds, or as good as."
    if found.gain is None:
        return ""
    gain = found.gain
    if abs(gain.estimate) <= found.rounding:
        return f"On held-out cases {TABLE.phrase} costs the same as {PAIR.phrase}."
    ends = sorted(end if gain.estimate > 0 else -end for end in (gain.low, gain.high))
    low, high = (units.total(analysis, end) for end in ends)
    spread = "which is unreliable" if found.dominant else f"with a 95% interval of {low} to {high}"
    return (
        f"On held-out cases {TABLE.phrase} costs {worth(analysis, abs(gain.estimate))} "
        f"{'less' if gain.estimate > 0 else 'more'} than {PAIR.phrase}, {spread}."
    )


def _cap(analysis: Analysis) -> str:
    settings = analysis.settings
    if settings.max_reject_rate is None or not settings.method.keeps_cap:
        return ""
    said = []
    if settings.kind == TABLE.key:
        said.append(
            f"All bands share the cap of {percent(settings.max_reject_rate)}, and a review counts "
            "the same towards it at any amount."
        )
    return " ".join(said)


def basis(analysis: Analysis, found: ByAmount) -> str:
    """Which cases the rules' costs were measured on."""
    cases = counted(analysis.cases.count, "case")
    at = f", at a prevalence of {percent(analysis.prior)}" * (analysis.settings.prior is not None)
    if found.tested is None:
        return f"Measured on the {cases} that the rules were fitted on{at}."
    return f"Each of the {cases} is costed at its own amount, by a rule fitted without it{at}."
