"""The expected cost of each decision along the score. Thresholds lie where the cheapest changes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.plot_data import histogram
from rejectcore.core import Floats, Rule
from rejectcore.core.amount_rule import as_table
from rejectcore.core.chow import scale_of
from rejectcore.methods import CHOW, ROC
from rejectcore.stats.expected_costs import blended_chances, decision_costs, hull_chances

_POINTS = 300
# Where a rule takes a case's chance of being positive from.
Source = Literal["blend", "hull", "scores"]


@dataclass(frozen=True, eq=False)
class DecisionCosts:
    scores: Floats
    is_logarithmic: bool  # whether the scores are evenly spaced on a log axis
    costs: Floats  # of deciding negative, review and positive, a row each
    rule: Rule
    source: Source
    amount: float | None  # where costs grow with one, the median


def decision_costs_of(analysis: Analysis) -> DecisionCosts:
    """With the chances that the adopted rule itself goes by, or else with the blended curve's."""
    settings, cases, bins = analysis.settings, analysis.cases, histogram(analysis.cases.curve)
    amount, table = None, as_table(analysis.rule)
    if settings.amount_costs:
        amount = cases.median_amount
        amounts = np.array([amount])
        costs, rule = settings.amount_costs.at(amounts)[0], table.rules[table.band_of(amounts)[0]]
    else:
        costs, rule = settings.required_costs, analysis.chosen.pair
    start, end = bins.edges[[0, -1]]
    scores = (np.geomspace if bins.logarithmic else np.linspace)(start, end, _POINTS)
    sources: dict[str, Source] = {} if amount else {ROC.key: "hull", CHOW.key: "scores"}
    source = sources.get(settings.kind, "blend")
    if source == "scores":
        chances = _stated_chances(analysis, scores)
    else:
        read = hull_chances if source == "hull" else blended_chances
        chances = read(cases, analysis.prior, scores)
    return DecisionCosts(
        scores, bins.logarithmic, decision_costs(costs, chances), rule, source, amount
    )


def _stated_chances(analysis: Analysis, scores: Floats) -> Floats:
    """The scores taken at their word, and moved from the prevalence that they assume."""
    prior, scale = analysis.prior, scale_of(analysis.cases.curve, analysis.cases.scale)
    if scale == "likelihood_ratio":
        scores = np.maximum(scores, 0)
        stated, assumed = scores / (1 + scores), 0.5
    else:
        stated = np.clip(scores / (100 if scale == "percent" else 1), 0, 1)
        assumed = analysis.settings.score_prior or prior
    positive = stated * prior / assumed
    return np.asarray(positive / (positive + (1 - stated) * (1 - prior) / (1 - assumed)))
