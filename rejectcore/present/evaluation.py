"""An evaluation as one document, which the terminal, the page, a notebook and a report all show."""

from collections.abc import Iterator
from functools import partial

from rejectcore.analysis.evaluation import Evaluation, GreyZone
from rejectcore.analysis.plot_data import curve_outline, evenly_spread
from rejectcore.analysis.settings import SETTINGS
from rejectcore.core import MEASURES, Control, Rule
from rejectcore.core.amount_rule import AmountRule
from rejectcore.core.curve import score_range
from rejectcore.core.errors import Notice, Remark
from rejectcore.core.setting import COST
from rejectcore.deploy.names import usual_names
from rejectcore.present import breakdown, claims, decision_curve, rules, study, units
from rejectcore.present.document import (
    Block,
    Caution,
    Cautions,
    Chart,
    Detail,
    Headline,
    Metric,
    Metrics,
    Section,
    Table,
    Zones,
    note,
)
from rejectcore.present.figures.evaluation import risk_coverage_figure, roc_figure
from rejectcore.present.tables import true_classes
from rejectcore.stats.delong import runs_backwards
from rejectcore.stats.drift import FALSE_ALARMS, zones_of
from rejectcore.stats.folds import is_weighted
from rejectcore.stats.interval import Interval
from rejectcore.wording import amount, brief, counted, exact, joined, percent, zone_ranges

_FEW_POINTS, _MANY_POINTS = 15, 1000
_GREY_ZONES = {"given": "Judged here", "observed": "Observed", "guaranteed": "Guaranteed"}


def evaluation_document(evaluation: Evaluation, *, with_notices: bool = True) -> list[Block]:
    """Without notices it leaves out what the reader said, for a medium that has printed that."""

    def found() -> list[Block]:
        return [Cautions([*cautions(evaluation, with_notices=with_notices)])]

    return [
        Section("answer", lambda: [Headline(headline(evaluation)), *opening(evaluation)]),
        Section("cautions", found),
        *findings(evaluation),
        *evidence(evaluation),
    ]


def findings(evaluation: Evaluation) -> Iterator[Section]:
    """The tables that answer the question."""
    if evaluation.claims:
        yield Section("claims", partial(claims.claims_blocks, evaluation))
    if evaluation.rule:
        yield Section("zones", lambda: [zones_table(evaluation), _about_zones(evaluation)])
    if len(evaluation.models) > 1:
        yield Section("models", partial(_models, evaluation))
    if evaluation.grey_zones:
        title = "The grey zone that these cases would give"
        yield Section("grey-zone", partial(_grey_zones, evaluation), title)


def evidence(evaluation: Evaluation) -> Iterator[Section]:
    """The curves, the groups, and what a paper says of its cases and methods."""
    is_single, defers = len(evaluation.models) == 1, evaluation.settings.defer
    curve = "risk–coverage curve" if defers else "ROC curve"
    yield Section("curve", lambda: [curve_chart(evaluation)], f"The {curve}", Detail.EVIDENCE)
    if is_single and not evaluation.rule and not evaluation.grey_zones:
        yield Section("points", partial(_points, evaluation, _FEW_POINTS))
    if is_single and not defers:
        yield Section(
            decision_curve.KEY,
            lambda: decision_curve.decision_blocks(evaluation.decision_curve),
            decision_curve.TITLE,
            Detail.EVIDENCE,
        )
    if by := evaluation.breakdown:
        yield Section("by", partial(breakdown.blocks, by), breakdown.heading(by.by))
    elif segments := evaluation.cases.segments:
        yield Section("by", partial(_auc_by_group, evaluation), breakdown.heading(segments))
    yield from study.sections_of_evaluation(evaluation)
    if is_single:
        points = partial(_points, evaluation, _MANY_POINTS)
        yield Section("all-points", points, f"The points of the {curve}", Detail.WHAT_IF)


def headline(evaluation: Evaluation) -> str:
    if evaluation.verdict:
        return claims.headline(evaluation)
    if evaluation.rule:
        return _what_the_rule_does(evaluation)
    names = [f"“{model.cases.score_title}”" for model in evaluation.models]
    if evaluation.settings.defer:
        areas = [curve.area for curve in evaluation.risk_coverage]
        best = areas.index(min(areas))
        if len(names) > 1:
            area = amount(areas[best])
            return f"{names[best]} has the least area under its risk–coverage curve, {area}."
        return (
            f"The model is wrong in {percent(1 - evaluation.prior)} of cases, and the area under "
            f"its risk–coverage curve is {amount(areas[0])}."
        )
    aucs = [model.cases.curve.auc for model in evaluation.models]
    best, *others = sorted(range(len(aucs)), key=lambda at: -aucs[at])
    if not others:
        return f"{names[0]} has an AUC of {_auc(evaluation, 0, '95% interval ')}."
    sentence = f"{names[best]} has the highest AUC, {aucs[best]:.3f}"
    test = evaluation.paired_tests.get((min(best, others[0]), max(best, others[0])))
    if test is None:
        return f"{sentence}."
    if test.p_value * len(evaluation.paired_tests) <= FALSE_ALARMS:
        return f"{sentence}, and its lead over {names[others[0]]} is more than chance explains."
    return f"{sentence}, but chance could explain its lead over {names[others[0]]}."


def _what_the_rule_does(evaluation: Evaluation) -> str:
    table, rates = evaluation.table, evaluation.rates
    share = f"{percent(evaluation.zone_shares[1].estimate)} of {_whole(evaluation)}"
    if evaluation.settings.defer:
        if not (answered := table[:, 2].sum()):
            return "The threshold defers every one of these cases."
        wrong = percent(table[0, 2] / answered)
        return f"The threshold defers {share}, and {wrong} of the answers are wrong."
    return (
        f"The thresholds send {share} to review, miss {percent(rates[1, 0])} of the positives "
        f"and flag {percent(rates[0, 2])} of the negatives."
    )


def _whole(evaluation: Evaluation) -> str:
    return "the weight" if evaluation.cases.has_own_weights else "cases"


def _auc(evaluation: Evaluation, model: int, lead: str = "") -> str:
    cases, interval, _ = evaluation.models[model]
    ends = f" ({lead}{interval.low:.3f} to {interval.high:.3f})" if interval else ""
    return f"{cases.curve.auc:.3f}{ends}"


def opening(evaluation: Evaluation) -> list[Block]:
    """The zones, and a few figures."""
    cases, settings = evaluation.cases, evaluation.settings
    prior = (
        f"The prevalence is your {percent(settings.prior)}, not the data's "
        f"{percent(cases.curve.prior)}."
        if settings.prior is not None
        else ""
    )
    group = cases.column_names.get("group")
    related = f"Rows with the same “{group}” are taken as related." if group else ""
    chosen = (
        f"Labelled cases are weighted for how {cases.selection.by} chose them."
        if cases.selection and cases.selection.by and is_weighted(cases.curve)
        else ""
    )
    metrics = Metrics([*_metrics(evaluation)][:4])
    return [*_zones(evaluation), metrics, note(_about_costs(evaluation), prior, related, chosen)]


def _about_costs(evaluation: Evaluation) -> str:
    """They may be a policy's, which the user has not typed."""
    settings = evaluation.settings
    if evaluation.cost is None:
        return ""
    given = (
        f"{SETTINGS[name].noun} {exact(value)}"
        for name, value in settings.options.items()
        if value and (SETTINGS[name].unit is COST or name.startswith("reviewer_"))
    )
    fallback = ", with the fallback's own errors" if settings.has_fallback else ""
    return f"The cost rests on these: {', '.join(given)}{fallback}."


def _zones(evaluation: Evaluation) -> list[Block]:
    rule, cases, settings = evaluation.rule, evaluation.cases, evaluation.settings
    if rule is None:
        return []
    names, shares = usual_names(settings.defer), [each.estimate for each in evaluation.zone_shares]
    if isinstance(rule, AmountRule):
        bands = rules.bands_table(rule, cases.column_names.get("amount", "Amount"), names)
        return [bands, rules.bands_note(shares, _whole(evaluation), names)]
    texts = [f"{percent(share)} of {_whole(evaluation)}" for share in shares]
    if settings.defer:
        zones = rules.answering_zones(rule, settings.method, texts, names)
    else:
        classes = cases.negative_name, cases.positive_name
        zones = rules.zones_of(rule, settings.method, texts, classes, None)
    origin = "Your thresholds" if evaluation.fitted_on is None else "The policy"
    return [Zones(zones, origin, cases.score_title)]


def _metrics(evaluation: Evaluation) -> Iterator[Metric]:
    first, settings = evaluation.models[0], evaluation.settings
    curve = first.cases.curve
    kind = f"{curve.negatives:,} wrong" if settings.defer else f"{curve.positives:,} positive"
    yield Metric("Cases", f"{first.cases.count:,}", kind)
    if cost := evaluation.cost:
        value, low, high = (
            units.in_currency(settings, each) for each in (cost.estimate, cost.low, cost.high)
        )
        yield Metric("Cost a case", value, f"95% interval {low} to {high}")
    if len(evaluation.models) > 1:
        return
    if settings.defer:
        area = amount(evaluation.risk_coverage[0].area)
        yield Metric("Area under the risk–coverage curve", area, "less is better")
    ends = f"95% interval {first.auc.low:.3f} to {first.auc.high:.3f}" if first.auc else ""
    yield Metric("AUC of the confidence" if settings.defer else "AUC", f"{curve.auc:.3f}", ends)
    if not settings.defer:
        guess = f"guessing has {evaluation.prior:.3g}"
        yield Metric("Average precision", f"{first.average_precision:.3f}", guess)


def cautions(evaluation: Evaluation, *, with_notices: bool = True) -> Iterator[Caution]:
    """The gravest first."""
    cases = evaluation.cases
    if evaluation.is_fitted_here:
        yield Caution(
            "The policy was fitted on these very cases, so every figure flatters it; judge it on "
            "a second cohort."
        )
    if cases.blind is not None:
        yield Caution(
            f"No label stands for {percent(cases.blind_share)} of the rows, so the figures that "
            "need labels are for the other cases alone, and may be far off for all."
        )
    if stray := evaluation.stray_thresholds:
        low, high = (f"{end:.4g}" for end in score_range(cases.curve))
        yield Caution(
            f"The rule decides at {joined(map(brief, stray))}, but the scores run from {low} to "
            f"{high}; check that both are in the same unit."
        )
    for model in evaluation.models:
        if runs_backwards(model.cases.curve):
            yield Caution(
                f"“{model.cases.score_title}” runs backwards here (AUC "
                f"{model.cases.curve.auc:.2f}), so any rule on it is upside down."
            )
    if evaluation.drift:
        how = (" To see each period, give ", Control("by", cases.column_names["time"]), ".")
        can_show = cases.segments is None and len(evaluation.models) == 1
        average = "The cases change with time, and these figures average over all of it."
        yield Caution(Notice.of(average, *(how if can_show else ())))
    if evaluation.settings.has_costs and evaluation.rule and evaluation.cost is None:
        lacking = "the fallback's answers" if evaluation.lacks_fallback else "amounts"
        yield Caution(f"The file lacks {lacking}, so there is no cost.")
    if with_notices:
        yield from (Caution(each) for each in cases.notices if not isinstance(each, Remark))


def zones_table(evaluation: Evaluation) -> Table:
    """What a clinical paper reports, with a column a zone."""
    rule, settings = evaluation.rule, evaluation.settings
    assert rule is not None
    shown = [2, 1] if settings.defer else [0, 1, 2]
    titles = list(settings.method.actions)
    if isinstance(rule, Rule):
        titles = [
            f"{each}: {scores}" for each, scores in zip(titles, zone_ranges(rule), strict=True)
        ]
    rows = {name: [cells[zone] for zone in shown] for name, cells in _zone_rows(evaluation)}
    return Table(
        ["With 95% intervals", *(titles[zone] for zone in shown)],
        [[name, *cells] for name, cells in rows.items() if any(cells)],
    )


def _zone_rows(evaluation: Evaluation) -> Iterator[tuple[str, list[str]]]:
    assert evaluation.rule is not None
    zones, defers = evaluation.zones, evaluation.settings.defer
    classes = ("Wrong", "Right") if defers else true_classes(evaluation.cases)
    for label in (1, 0):
        yield classes[label], [*map(units.whole, evaluation.unweighted_counts[label])]
    if is_weighted(evaluation.cases.curve):
        for label in (1, 0):
            yield f"{classes[label]}, weighted", [amount(each) for each in evaluation.counts[label]]
    yield (
        f"Share of {_whole(evaluation)}",
        [units.span(each) if each.estimate else "0%" for each in evaluation.zone_shares],
    )
    positive = [each.positive_share if each else None for each in zones]
    if defers:
        yield "Share wrong", [units.span(each.complement) if each else "" for each in positive]
        return
    outer = {zone: evaluation.accuracy(zone) for zone in zones_of(evaluation.rule) if zone != 1}
    for at, name in enumerate(("Sensitivity", "Specificity")):
        yield name, [units.span(outer[zone][at]) if zone in outer else "" for zone in range(3)]
    yield "NPV", [units.span(positive[0].complement) if positive[0] else "", "", ""]
    yield "PPV", ["", *(units.span(each) if each else "" for each in positive[1:])]
    yield "Likelihood ratio", [_ratio(each.likelihood_ratio) if each else "" for each in zones]


def _ratio(ratio: Interval) -> str:
    ends = (ratio.estimate, ratio.low, ratio.high)
    return "{} ({} to {})".format(*(amount(each, 2 if each < 1 else 3) for each in ends))


def _about_zones(evaluation: Evaluation) -> Block:
    if evaluation.settings.defer:
        return note("A deferred case counts as wrong where the model's answer would have been.")
    return note(
        "An outer zone's sensitivity and specificity are those of its own cut, against the other "
        f"two zones. Predictive values are at a prevalence of {percent(evaluation.prior)}."
    )


def _models(evaluation: Evaluation) -> Iterator[Block]:
    names = [model.cases.score_title for model in evaluation.models]
    rows = [[name, _auc(evaluation, at)] for at, name in enumerate(names)]
    header = ["Score", "AUC (95% interval)"]
    if evaluation.settings.defer:
        header += ["Wrong if all are answered", "Area under risk–coverage"]
        for row, curve in zip(rows, evaluation.risk_coverage, strict=True):
            row += [percent(curve.risk[-1]), amount(curve.area)]
    else:
        header += ["Average precision"]
        for row, model in zip(rows, evaluation.models, strict=True):
            row += [f"{model.average_precision:.3f}"]
    yield Table(header, rows)
    tests = [
        [
            f"{names[first]} − {names[second]}",
            f"{gap.estimate:.3f} ({gap.low:.3f} to {gap.high:.3f})".replace("-", "−"),
            f"{test.z:.2f}".replace("-", "−"),
            f"{test.p_value:.3g}",
        ]
        for (first, second), test in evaluation.paired_tests.items()
        for gap in [test.difference]
    ]
    yield Table(["DeLong's paired test", "Difference in AUC (95% interval)", "z", "p"], tests)
    used, every = evaluation.models[0].cases.count, evaluation.cases.count
    yield note(
        f"Each p stands alone; the headline allows for the {len(tests)} tests."
        if tests[1:]
        else "",
        f"This leaves out {counted(every - used, 'case')} that some model did not score."
        if used < every
        else "",
    )


def _auc_by_group(evaluation: Evaluation) -> list[Block]:
    rows, groups = [], evaluation.auc_by_group
    for value, cases, positives, auc, interval in groups:
        ends = f" ({interval.low:.3f} to {interval.high:.3f})" if interval else ""
        shown = "one class only" if auc is None else f"{auc:.3f}{ends}"
        rows.append(
            ["(missing)" if value is None else value, f"{cases:,}", f"{positives:,}", shown]
        )
    kind = "Right" if evaluation.settings.defer else "Positive"
    others = evaluation.cases.count - sum(each.cases for each in groups)
    more = f"The smallest groups are left out, with {counted(others, 'case')}." if others else ""
    return [Table(["Group", "Cases", kind, "AUC (95% interval)"], rows), note(more)]


def _grey_zones(evaluation: Evaluation) -> list[Block]:
    def row(zone: GreyZone) -> list[str]:
        reached = (MEASURES[name].of(zone.table) for name in ("sensitivity", "specificity"))
        share = percent(zone.table[:, 1].sum())
        return [_GREY_ZONES[zone.kind], zone_ranges(zone.rule)[1], share, *map(percent, reached)]

    targets, guarantee = evaluation.settings.targets, evaluation.guarantee
    assert targets is not None
    header = ["Grey zone", "Scores", f"Share of {_whole(evaluation)}", "Sensitivity", "Specificity"]
    unmet = [
        MEASURES[name].name
        for name, promise in (guarantee.promises if guarantee else {}).items()
        if not promise.holds
    ]
    about = note(
        "The observed zone reaches the targets on these cases, and promises nothing about others.",
        f"The guaranteed one keeps each target on new cases with {percent(targets.confidence)} "
        "confidence."
        if guarantee
        else "These cases allow no guaranteed one.",
        f"These cases are too few to promise the {joined(unmet)}, so it has no cut for that."
        if unmet
        else "",
    )
    return [Table(header, [*map(row, evaluation.grey_zones)]), about]


def curve_chart(evaluation: Evaluation) -> Chart:
    if evaluation.settings.defer:
        about = "The share of wrong answers against the share answered, from the surest cases on"
        return Chart("risk-coverage", partial(risk_coverage_figure, evaluation), about, 340)
    about = "The ROC curve: each threshold's sensitivity against its false positive rate"
    return Chart("roc", partial(roc_figure, evaluation), about, 360)


def _points(evaluation: Evaluation, most: int) -> list[Block]:
    curve = evaluation.cases.curve
    reaching = "from" if curve.direction == "higher" else "up to"
    if evaluation.settings.defer:
        found = evaluation.risk_coverage[0]
        header = [f"Answer {reaching}", "Coverage", "Risk"]
        cuts, first, second, is_whole = found.thresholds, found.coverage, found.risk, True
    else:
        outline = curve_outline(curve)
        header = [f"Positive {reaching}", "Sensitivity", "Specificity"]
        cuts, first, second = outline.thresholds[1:], outline.tpr[1:], 1 - outline.fpr[1:]
        is_whole = sum(map(len, curve.sides)) <= _MANY_POINTS
    rows = [
        [exact(cuts[at]), f"{first[at]:.4f}", f"{second[at]:.4f}"]
        for at in evenly_spread(len(cuts), most)
    ]
    some = (
        f"These are {len(rows):,} of the curve's points; 'rejectcore evaluate --points' writes all."
    )
    return [Table(header, rows), note("" if is_whole and len(rows) == len(cuts) else some)]
