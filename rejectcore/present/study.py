"""What a paper says of its study: the flow of cases, and the methods with their sources."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.evaluation import SYSTEM, Evaluation
from rejectcore.core import Cases, Floats
from rejectcore.core.amount_rule import AmountRule, AnyRule
from rejectcore.core.history import Flow
from rejectcore.methods import (
    BLENDED,
    CALIBRATED,
    CAPACITY,
    CHOW,
    GUARANTEED,
    NO_REJECT,
    ROC,
    Method,
)
from rejectcore.present import history, rules
from rejectcore.present.document import Block, Detail, Section, Table, Text, note
from rejectcore.present.tables import true_classes
from rejectcore.stats.folds import is_weighted
from rejectcore.version import __version__
from rejectcore.wording import counted, joined, percent

# By the words that cite them in a sentence.
SOURCES = {
    "Chow 1970": "IEEE Trans Inf Theory 16:41–46",
    "Clopper and Pearson 1934": "Biometrika 26:404–413",
    "DeLong et al. 1988": "Biometrics 44:837–845",
    "Horvitz and Thompson 1952": "J Am Stat Assoc 47:663–685",
    "Koopman 1984": "Biometrics 40:513–517",
    "Tortorella 2005": "Pattern Recognit Lett 26:167–180",
    "Vickers and Elkin 2006": "Med Decis Making 26:565–574",
    "Wilson 1927": "J Am Stat Assoc 22:209–212",
    "Zou and Donner 2008": "Stat Med 27:1693–1702",
}
VERSION = f"The analysis used rejectcore {__version__}."
_HOW = {
    BLENDED.key: (
        "It estimates each score's probability as an evidence-weighted average of logistic and "
        "stepwise models, and cuts that at the thresholds of least expected cost (Chow 1970)."
    ),
    ROC.key: "It has the least cost of all thresholds on the fitting cases (Tortorella 2005).",
    CHOW.key: "It takes the scores as true probabilities, and follows from the costs (Chow 1970).",
    CALIBRATED.key: "It cuts calibrated scores where the expected cost is least (Chow 1970).",
    NO_REJECT.key: "It sends no case to review.",
    CAPACITY.key: "It leaves the fewest errors on the fitting cases that the cap allows.",
    GUARANTEED.key: "Its thresholds moved inwards only while a one-sided test kept each target.",
}
FLOW_TITLE, METHODS_TITLE = "The flow of cases", "Methods"


def flow_table(cases: Cases, last_rows: Sequence[tuple[str, Floats]], *, defers: bool) -> Table:
    """From the file's rows to the `last_rows`, each of which has its negatives and positives."""
    flow = cases.flow or Flow(cases.count)
    steps = {
        "Rows in the table of counts" if flow.is_counted else "In the file": flow.rows,
        "Left out: without a label": flow.without_label,
        f"Left out: without a {'confidence' if defers else 'score'}": flow.without_score,
        "Left out: of weight or count 0, or of an unused part": flow.ruled_out,
        "Left out: too recent for a final label": flow.immature,
        "Left out: not in the test part": flow.untested,
    }
    rows = [[step, f"{count:,}", "", ""] for step, count in steps.items() if count]
    analysed = ("Analysed", np.array([cases.curve.negatives, cases.curve.positives], np.float64))
    for step, (negatives, positives) in (analysed, *last_rows):
        rows.append([step, *(f"{n:,.0f}" for n in (negatives + positives, positives, negatives))])
    negative, positive = ("Wrong", "Right") if defers else true_classes(cases)
    return Table(["Step", "Cases", positive, negative], rows)


def zone_rows(method: Method, counts: Floats) -> list[tuple[str, Floats]]:
    return [
        (f"{action} zone", counts[:, zone]) for zone, action in enumerate(method.actions) if action
    ]


def methods_blocks(sentences: Sequence[str]) -> list[Block]:
    """The paragraph, and the sources that it cites."""
    cited = [f"{name}, {place}" for name, place in SOURCES.items() if name in " ".join(sentences)]
    return [Text(sentences), note(f"Sources: {'; '.join(cited)}." if cited else "")]


def about_cases(cases: Cases, prior: float | None, *, defers: bool) -> Iterator[str]:
    """Which cases there were, and each correction that was made to them."""
    curve, flow, names = cases.curve, cases.flow, cases.column_names
    if defers:
        yield (
            f"We analysed {counted(cases.count, 'answer')}, of which {curve.negatives:,} "
            f"were wrong, with “{cases.score_name}” as the confidence."
        )
    else:
        yield (
            f"We analysed {counted(cases.count, 'case')}, of which {curve.positives:,} "
            f"were positive (“{cases.positive_name}”), and took {cases.direction} values of "
            f"“{cases.score_title}” to point to that class."
        )
    gaps = {"a label": flow.without_label, "a score": flow.without_score} if flow else {}
    if left_out := [
        f"{counted(count, 'row')} without {gap}" for gap, count in gaps.items() if count
    ]:
        yield f"We left out {joined(left_out)}, and imputed nothing."
    if flow and flow.immature:
        yield f"The labels of {counted(flow.immature, 'recent case')} were set aside."
    if flow and flow.untested:
        yield f"These were the test part by “{names['split']}”, without {flow.untested:,} others."
    yield from _about_selection(cases)
    if cases.all_rows is not None and prior is None:
        yield "Cases with a score and no label counted for the zones' shares."
    if cases.has_own_weights:
        yield f"Cases were weighted by “{names.get('weight', 'weight')}”."
    if "group" in names:
        yield f"Rows with the same “{names['group']}” were treated as one cluster."
    if prior is not None:
        yield f"The classes were weighted to a prevalence of {percent(prior)}, taken as known."


def _about_selection(cases: Cases) -> Iterator[str]:
    if cases.selection is None:
        return
    if cases.selection.by is None:
        yield "What chose the labelled cases is unknown, so no correction for that was possible."
        return
    if cases.all_rows is not None and "label_weight" in cases.all_rows.columns:
        yield (
            f"Since {cases.selection.by} chose which cases were labelled, each was weighted by "
            "the inverse of its stratum's share of labelled cases (Horvitz and Thompson 1952)."
        )
    if cases.blind is not None:
        yield (
            f"No labelled case stood for the {percent(cases.blind_share)} of rows among which "
            f"{cases.selection.by} left none with a label."
        )


def about_zone_intervals(cases: Cases, prior: float | None, *, defers: bool) -> str:
    """The methods of `zone_statistics`."""
    sizes = (
        " on effective sample sizes" if is_weighted(cases.curve) or "group" in cases.columns else ""
    )
    if defers and not is_weighted(cases.curve):
        return f"Proportions have 95% score intervals{sizes} (Wilson 1927)."
    sentence = (
        f"Proportions have 95% score intervals{sizes} (Wilson 1927), and so have likelihood ratios "
        "(Koopman 1984)"
    )
    if prior is None and not is_weighted(cases.curve):
        return f"{sentence}."
    return (
        f"{sentence}; those of predictive values follow from the ratios, and a zone's share "
        "combines both classes' intervals (Zou and Donner 2008)."
    )


def thresholds_in_words(rule: AnyRule, method: Method) -> str:
    if isinstance(rule, AmountRule):
        return f"thresholds for {counted(len(rule.rules), 'band')} of amounts"
    return f"the rule’s thresholds ({rules.thresholds(rule, method)})"


def sections_of_analysis(analysis: Analysis) -> list[Section]:
    """For the report on an adopted rule."""

    def flow() -> list[Block]:
        parts, settings, rows = analysis.parts, analysis.settings, []
        groups = {"": analysis.cases}
        if parts.tested_on:
            tested = "Test part" if parts.tested_on == "split" else "Latest cases, held out"
            groups = {"Fitted on": analysis.cases, tested: parts.test}
            if parts.is_recent:
                groups = {"Latest cases, fitted on": analysis.cases}
        for title, cases in groups.items():
            counts = Evaluation(
                cases=cases, settings=settings, rule=analysis.rule
            ).unweighted_counts
            rows += [(title, counts.sum(axis=1))] if title else []
            if cases is analysis.cases or parts.tested_on == "split":
                rows += zone_rows(settings.method, counts)
        return [flow_table(analysis.source, rows, defers=bool(settings.defer))]

    def methods() -> list[Block]:
        return methods_blocks([*methods_of_analysis(analysis)])

    return [Section("flow", flow, FLOW_TITLE), Section("methods", methods, METHODS_TITLE)]


def methods_of_analysis(analysis: Analysis) -> Iterator[str]:
    cases, settings, method = analysis.cases, analysis.settings, analysis.chosen.method
    defers = bool(settings.defer)
    yield from about_cases(analysis.source, settings.prior, defers=defers)
    if analysis.source.times is not None:
        found = history.changes(cases.drift, defers=defers) if cases.drift else "nothing changes"
        yield f"Tests of trend along “{cases.column_names['time']}” found that {found}."
    if parts := history.about_parts(analysis):
        yield parts
    if method.needs in ("current", "by_hand"):
        source = "were given in advance" if method.can_be_held_out else "were set on these cases"
        yield f"We applied {thresholds_in_words(analysis.rule, method)}, which {source}."
    else:
        origin = method.origin(settings, counted(cases.count, "case"))
        yield f"We used {origin.removeprefix('This is ')}"
    yield from _about_fit(analysis)
    yield from _about_evidence(analysis)
    if settings.task == "two_classes":
        yield about_zone_intervals(cases, settings.prior, defers=False)
        yield "Net benefit was computed by decision curve analysis (Vickers and Elkin 2006)."
    yield VERSION


def _about_fit(analysis: Analysis) -> Iterator[str]:
    cases, settings, chosen = analysis.cases, analysis.settings, analysis.chosen
    if isinstance(chosen.rule, AmountRule):
        yield f"Each of {len(chosen.rule.rules)} bands of amounts has its own thresholds."
    if settings.has_fallback:
        yield (
            f"A case that was not decided by score took the decision in "
            f"“{cases.column_names['fallback']}”, and was charged for its errors."
        )
    elif how := _HOW.get(chosen.method.key):
        yield how
    if cases.blind is not None and chosen.method.learns and chosen.method.follows_costs:
        yield "Rows without any label were decided by bounds on their share of positives."
    if settings.has_fallback and settings.defer and chosen.promises:
        yield "The target was the error of the model and the fallback together."
    if promised := [promise for promise in chosen.promises.values() if promise.holds]:
        assert settings.targets is not None
        which = "The targets hold together" if settings.targets.joint else "Each target holds"
        which = which if len(promised) == len(chosen.promises) else "Each promised target holds"
        is_exact = not is_weighted(cases.curve) and cases.groups is None
        test = "an exact binomial test" if is_exact else "an approximate test"
        yield f"{which} with {percent(settings.targets.confidence)} confidence, by {test}."
    if lacking := len(chosen.promises) - len(promised):
        yield f"{counted(lacking, 'target')} could not be promised."
    if (use := analysis.capacity) and use.holds:
        sure = f"on new cases with {percent(use.confidence or 0)} confidence"
        where = "on the sample" if use.confidence is None else sure
        drift = ", with no allowance for drift" if cases.drift else ""
        yield f"The cap of {percent(use.cap)} is kept {where}{drift}."


def _about_evidence(analysis: Analysis) -> Iterator[str]:
    evidence = analysis.held_out
    if evidence is None or evidence.plan is None or analysis.settings.kind not in evidence:
        yield "The rule was not tested on held-out cases."
    elif analysis.parts.tested_on is None:
        plan = evidence.plan
        times = f", repeated {plan.repeats} times" if plan.repeats > 1 else ""
        together = ", with each cluster in one fold" if plan.groups else ""
        yield (
            f"It was tested by stratified {plan.folds}-fold cross-validation{times}{together} "
            f"(seed {plan.seed}); the thresholds reported were fitted on all cases."
        )
    if analysis.cases.blind is not None and analysis.settings.has_costs:
        yield "Because of the rows without a label, the cost is given as bounds."


def sections_of_evaluation(evaluation: Evaluation) -> list[Section]:
    def flow() -> list[Block]:
        method, defers = evaluation.settings.method, bool(evaluation.settings.defer)
        zones = zone_rows(method, evaluation.unweighted_counts) if evaluation.rule else []
        return [flow_table(evaluation.cases, zones, defers=defers)]

    def methods() -> list[Block]:
        return methods_blocks([*methods_of_evaluation(evaluation)])

    section = partial(Section, detail=Detail.BACKGROUND)
    return [section("flow", flow, FLOW_TITLE), section("methods", methods, METHODS_TITLE)]


def methods_of_evaluation(evaluation: Evaluation) -> Iterator[str]:
    cases, settings = evaluation.cases, evaluation.settings
    defers = bool(settings.defer)
    yield from about_cases(cases, settings.prior, defers=defers)
    if evaluation.models[0].auc:
        by_cluster = ", summed by cluster" if "group" in cases.columns else ""
        yield f"The AUC's 95% interval is from its placements{by_cluster} (DeLong et al. 1988)."
    if evaluation.paired_tests:
        names = joined(f"“{model.cases.score_title}”" for model in evaluation.models)
        yield (
            f"We compared the AUCs of {names} by the same authors' paired test, on the "
            f"{counted(evaluation.models[0].cases.count, 'case')} that had every score."
        )
    if defers:
        yield (
            "The area under the risk–coverage curve is the mean, over the cases, of the error "
            "among those at least as sure."
        )
    if evaluation.rule:
        yield _about_origin(evaluation)
        yield about_zone_intervals(cases, settings.prior, defers=defers)
    if evaluation.cost:
        spent = "the fallback's own decisions" if settings.has_fallback else "the stated costs"
        yield f"The cost is the mean loss of a case under {spent}, with a t interval."
    if evaluation.claims:
        yield (
            "We took a target, a cap or an expected share as confirmed where its exact one-sided "
            "bound kept the limit (Clopper and Pearson 1934), and as refuted where the opposite "
            "bound broke it at a two-sided 5% level with Bonferroni's correction."
        )
    if SYSTEM in evaluation.limits:
        yield "The limit on errors was for the model and the fallback together."
    if evaluation.grey_zones:
        yield "The observed grey zone lies between the cuts that reached the targets here."
    if evaluation.drift:
        yield "The cases changed with time, and every figure is an average over the whole period."
    if not defers and len(evaluation.models) == 1:
        yield "Net benefit was computed by decision curve analysis (Vickers and Elkin 2006)."
    yield VERSION


def _about_origin(evaluation: Evaluation) -> str:
    assert evaluation.rule is not None
    thresholds = thresholds_in_words(evaluation.rule, evaluation.settings.method)
    if evaluation.is_fitted_here:
        return f"We applied {thresholds}, which had been fitted on these same cases."
    if evaluation.fitted_on is None:
        return f"We applied {thresholds} as given, and fitted none."
    source = f"“{evaluation.fitted_on}”" if evaluation.fitted_on else "other cases"
    return f"We applied {thresholds} unchanged, from a policy made on {source}."
