"""What lies behind a verdict on the rules for two classes. Each answer takes some time."""

from collections import Counter
from collections.abc import Callable, Sequence

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.cost_map import CostMap, winners
from rejectcore.analysis.reliability import Reliability, reliability
from rejectcore.analysis.validation import miscalibration, steadiness
from rejectcore.core import Progress
from rejectcore.methods import METHODS
from rejectcore.methods.method import Method
from rejectcore.present.document import Block, Text, drawn, note
from rejectcore.present.figures.validation import reliability_figure, steadiness_figure
from rejectcore.present.figures.validation_map import cost_map_figure
from rejectcore.present.units import in_brackets, money
from rejectcore.stats.bootstrap import Bootstrap
from rejectcore.stats.interval import Interval
from rejectcore.wording import amount, brief, joined, percent

_RELIABILITY = (
    "A review pays where the true share of positives lies between t1 and t2, so the right "
    "thresholds are where the dots cross those levels. Bars are 95% intervals."
)

_STEADINESS = (
    "Each thin mark is one refit. The range says where refits fell; it is not a confidence "
    "interval for the best threshold. A mark at the edge may lie beyond it."
)

_MAP = (
    "Each cell names the cheapest rule on held-out cases. Pale cells with ≈ are too close to call. "
    "The cost of a miss changes from row to row, and that of a false alarm stays as it is."
)


def questions(analysis: Analysis) -> dict[str, Callable[[Analysis, Progress], Sequence[Block]]]:
    if (
        analysis.settings.costs is None
        or analysis.chosen.guarantee
        or not analysis.curve_tells_cost
    ):
        return {}
    return {
        "Why?": calibration,
        "How steady?": steadiness_of_rule,
        "Where does each rule win?": map_of_costs,
    }


def calibration(analysis: Analysis, progress: Progress) -> list[Block]:
    found = reliability(analysis.cases, analysis.settings)
    description = "The share of positives at each score, with Chow's thresholds"
    chart = drawn("why-1", reliability_figure(analysis.cases, found), description, 380)
    return [Text(calibration_sentences(analysis, found)), chart, note(_RELIABILITY)]


def calibration_sentences(analysis: Analysis, found: Reliability) -> list[str]:
    if found.brier is None:
        return [
            "These scores are not probabilities, so they have no Brier score and no cost of "
            "miscalibration. Calibrated Chow first turns them into probabilities."
        ]
    brier = (
        f"The Brier score is {amount(found.brier)}, where 0 is perfect and giving every case the "
        f"prevalence scores {amount(found.brier_of_prior)}."
    )
    if (priced := miscalibration(analysis)) is None:
        return [_about_fault(found), brier]
    repair, cost = priced
    against = f"Chow's rule against {repair.phrase}, held out"
    size = f"{money(analysis, cost.estimate)} a case {in_brackets(cost)}"
    price = f"At these costs, miscalibration shows no clear cost: {size} for {against}."
    if cost.low > 0:
        price = f"At these costs, miscalibration costs {size}: that is {against}."
    return [_about_fault(found), price, brier]


def _about_fault(found: Reliability) -> str:
    if found.fault is None:
        return "The probabilities match what was observed, as far as these cases can tell."
    kind, stated, observed = found.fault
    words = {
        "sharp": "over-confident",
        "flat": "under-confident",
        "high": "too high",
        "low": "too low",
    }
    return (
        f"The probabilities are {words[kind]}: where they say {percent(stated)}, "
        f"{percent(observed)} of cases are positive."
    )


def steadiness_of_rule(analysis: Analysis, progress: Progress) -> list[Block]:
    adopted, method = analysis.chosen.method, analysis.settings.refit_method
    spread = steadiness(analysis, method, progress)
    sentences = steadiness_sentences(method, spread)
    if adopted.follows_costs and not adopted.learns:
        sentences.insert(
            0, f"{adopted.short_name}'s thresholds come from the costs alone, and never move."
        )
    description = "Where refits put each threshold, above the scores of both classes"
    chart = drawn("steady-1", steadiness_figure(analysis.cases, method, spread), description, 380)
    return [Text(sentences), chart, note(_STEADINESS)]


def steadiness_sentences(method: Method, spread: Bootstrap) -> list[str]:
    def ends(interval: Interval) -> str:
        low, high = (brief(end).replace("inf", "∞") for end in (interval.low, interval.high))
        return f"at {low}" if interval.low == interval.high else f"from {low} to {high}"

    refits = f"In 95% of {spread.replicates:,} refits on resampled cases, {method.phrase} put its"
    if not method.reviews:
        return [f"{refits} threshold {ends(spread.lower)}."]
    rate, empty = spread.reject_rate, spread.empty_band
    return [
        f"{refits} lower threshold {ends(spread.lower)}, its upper threshold "
        f"{ends(spread.upper)}, and {percent(rate.low)} to {percent(rate.high)} of cases in "
        "review.",
        f"The review band was empty in {percent(empty)} of the refits."
        if empty
        else "The review band was never empty.",
    ]


def map_of_costs(analysis: Analysis, progress: Progress) -> list[Block]:
    found = winners(analysis, progress)
    description = "The cheapest rule for each review cost and ratio of the error costs"
    return [
        Text([map_sentence(found)]),
        drawn("where-1", cost_map_figure(found), description, 400),
        note(_MAP),
    ]


def map_sentence(found: CostMap) -> str:
    settings = f"Of these {len(found.cells)} settings of the costs"
    if found.present.verdict.too_few:
        return f"{settings}, none can be called, since there are too few cases."
    wins = Counter(cell.verdict.cheapest for cell in found.cells if cell.verdict.is_clear)
    parts = [
        f"{METHODS[kind].phrase} clearly wins in {count}" for kind, count in wins.most_common()
    ]
    if close := len(found.cells) - wins.total():
        parts.append(
            f"{close} {'has' if close == 1 else 'have'} no single winner"
            if wins
            else "none has a single winner"
        )
    sentence = f"{settings}, {joined(parts)}."
    losses = Counter(kind for cell in found.cells for kind in cell.verdict.beaten)
    lost = [f"{METHODS[kind].phrase} in {count}" for kind, count in losses.most_common()]
    return (
        f"{sentence} Some rules still cost clearly more than the cheapest: {joined(lost)}."
        if lost
        else sentence
    )
