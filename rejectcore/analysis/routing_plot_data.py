"""What a fallback's charts show: the errors by the share routed, and where it errs."""

from dataclasses import dataclass

import numpy as np

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.evidence import COUNTING_ERRORS
from rejectcore.analysis.routing import never_routing
from rejectcore.core import Cases, Flags, Floats
from rejectcore.core.amount_rule import zones_of_cases
from rejectcore.core.memo import cache_per_object
from rejectcore.stats.amount_losses import Losses
from rejectcore.stats.interval import Interval
from rejectcore.stats.routing import chances_of_positive
from rejectcore.stats.zones import wilson

_POINTS, _BINS, _MOST_ROWS = 200, 8, 200_000


@dataclass(frozen=True, eq=False)
class RoutingCurve:
    """On the fitting data. It ends where the fallback's answers are no longer known."""

    routed: Floats  # shares of the cases, the most doubtful first
    errors: Floats  # of model and fallback together
    chosen: tuple[float, float]

    @property
    def is_whole(self) -> bool:
        return bool(self.routed[-1] > 1 - 1e-9)


@dataclass(frozen=True)
class ErrorsInRange:
    lowest: float
    highest: float
    model: float  # the share that it gets wrong if nothing is routed
    fallback: Interval


def routing_curve(analysis: Analysis) -> RoutingCurve:
    cases, prior = analysis.cases, analysis.settings.prior
    losses = Losses.of({"": analysis.rule}, cases, COUNTING_ERRORS, prior)
    is_positive, is_wrong = _never_routed(analysis)
    chances, step = chances_of_positive(cases, analysis.prior), _step(cases)
    doubt = np.where(is_positive, 1 - chances, chances)[::step]
    if (costs := analysis.settings.costs) and not analysis.settings.defer:
        doubt *= np.where(is_positive[::step], costs.fp - costs.tn, costs.fn - costs.tp)
    scores = cases.scores[::step] * cases.curve.sign
    order = np.lexsort((np.where(is_positive[::step], scores, -scores), -doubt))
    shares = (losses.shares[::step] / losses.shares[::step].sum())[order]
    own, other = is_wrong[::step][order], cases.columns["fallback"][::step][order]
    errors = np.append(0, (shares * (other - own)).cumsum()) + shares @ own
    known = np.count_nonzero(~np.isnan(errors))
    shown = np.unique(np.linspace(0, known - 1, _POINTS).astype(np.int64))
    chosen = float(losses.table("")[:, 1].sum()), losses.mean("")
    return RoutingCurve(np.append(0, shares.cumsum())[shown], errors[shown], chosen)


def errors_along_score(analysis: Analysis) -> list[ErrorsInRange]:
    """In equally full ranges of the cases for which the fallback's answer is known."""
    cases, (_, is_wrong) = analysis.cases, _never_routed(analysis)
    weights = cases.columns.get("fallback_weight", np.ones(len(is_wrong)))
    weights = weights * (1 if cases.weights is None else cases.weights)
    rows = np.flatnonzero(weights > 0)
    rows = rows[:: -(-len(rows) // _MOST_ROWS)]
    scores, found = cases.scores[rows], []
    edges = np.unique(np.quantile(scores, np.arange(_BINS) / _BINS, method="higher"))
    places = edges.searchsorted(scores, "right") - 1
    for inside in (rows[places == place] for place in range(len(edges))):
        own = weights[inside] / weights[inside].sum()
        errors = wilson(
            min(float(own @ (cases.columns["fallback"][inside] > 0)), 1), 1 / (own @ own)
        )
        ends = float(cases.scores[inside].min()), float(cases.scores[inside].max())
        found.append(ErrorsInRange(*ends, float(own @ is_wrong[inside]), errors))
    return found


@cache_per_object
def _never_routed(analysis: Analysis) -> tuple[Flags, Flags]:
    """Which cases the model alone calls positive, or answers, and in which it is wrong."""
    cases, settings, key = analysis.cases, analysis.settings, never_routing(analysis.settings)
    known = analysis.results.get(key)
    rule = known.rule if known else analysis.task.baseline_rules(cases, settings)[key]
    is_positive = zones_of_cases(rule, cases) == 2
    return is_positive, is_positive != cases.is_positive


def _step(cases: Cases) -> int:
    return -(-len(cases.scores) // _MOST_ROWS)
