"""How good a rule is that routes to a bigger model, and how true its interval and its promise.

Run: python scripts/fallback_routing.py FOLDER [DRAWS]
FOLDER has Parquet files with a column `label` and real models' probabilities. The model `boosting`
is the fallback. A draw takes 1,000 cases, and the whole file judges the rule.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Floats
from rejectcore.core.amount_rule import zones_of_cases

ROWS = 1_000
SMALL_MODELS = ("naive_bayes", "knn", "logistic")
TASKS = {
    "two thresholds": {"fp": 1, "fn": 3, "reject": 0.03, "rule": "blended"},
    "answer or defer": {"defer": True, "error": 1, "reject": 0.03, "rule": "roc"},
}


def routed(frame: pd.DataFrame, model: str, *, defers: bool) -> Cases:
    """For two thresholds the fallback decides at a miss's weight of 3, and otherwise at a half."""
    labels, scores = frame.label.to_numpy() == 1, frame[model].to_numpy(float)
    errors = (frame.boosting.to_numpy() >= (0.5 if defers else 0.25)) != labels
    if defers:
        labels, scores = (scores >= 0.5) == labels, np.maximum(scores, 1 - scores)
    return Cases(labels, scores, {"fallback": errors.astype(np.float32)})


def drawn(whole: Cases, generator: np.random.Generator) -> Cases:
    rows = generator.integers(len(whole.scores), size=ROWS)
    columns = {"fallback": whole.columns["fallback"][rows]}
    return Cases(whole.is_positive[rows], whole.scores[rows], columns)


def losses_by_zone(whole: Cases, fp: float, fn: float, reject: float) -> Floats:
    stakes = np.where(whole.is_positive, fn, fp)
    review = reject + stakes * whole.columns["fallback"]
    return np.array([fn * whole.is_positive, review, fp * ~whole.is_positive])


def best_cost(whole: Cases, losses: Floats, *, defers: bool) -> float:
    """Of all pairs of cuts, in hindsight."""
    ranks = np.unique(whole.scores, return_inverse=True)[1]
    negative, review, positive = (
        np.append(0, np.bincount(ranks, each).cumsum()) for each in losses
    )
    lower = np.zeros(1) if defers else np.minimum.accumulate(negative - review)
    return float((lower + review + positive[-1] - positive).min() / len(ranks))


def with_costs(whole: Cases, settings: Settings, draws: int) -> dict[str, float]:
    costs, generator, found = settings.required_costs, np.random.default_rng(0), []
    losses = losses_by_zone(whole, costs.fp, costs.fn, costs.reject)
    best = best_cost(whole, losses, defers=bool(settings.defer))
    for _ in range(draws):
        analysis = analyse(drawn(whole, generator), settings)
        cost = np.choose(zones_of_cases(analysis.rule, whole), losses).mean()
        held_out = analysis.hold_out_only({settings.kind: analysis.chosen}, {}, 0, None)
        interval = held_out.cost(settings.kind)
        found.append({"excess": cost / best - 1, "covered": interval.low <= cost <= interval.high})
    return {str(name): value for name, value in pd.DataFrame(found).mean().items()}


def with_promise(whole: Cases, draws: int) -> dict[str, float]:
    """The largest error is three points above the fallback's own."""
    generator, errors = np.random.default_rng(0), losses_by_zone(whole, 1, 1, 0)
    limit = round(float(whole.columns["fallback"].mean()) + 0.03, 3)
    settings, found = Settings.of({"defer": True, "max_error": limit}), []
    for _ in range(draws):
        result = analyse(drawn(whole, generator), settings).chosen
        holds, zones = result.promises["ppv"].holds, zones_of_cases(result.rule, whole)
        found.append(
            {"promised": holds, "missed": holds and np.choose(zones, errors).mean() > limit}
        )
    return {str(name): value for name, value in pd.DataFrame(found).mean().items()}


def main(folder: Path, draws: int) -> None:
    rows = {}
    for path in sorted(folder.glob("*.parquet")):
        frame = pd.read_parquet(path)
        for model in SMALL_MODELS:
            for task, options in TASKS.items():
                whole = routed(frame, model, defers="defer" in options)
                rows[task, path.stem, model] = with_costs(whole, Settings.of(options), draws)
            rows["promise", path.stem, model] = with_promise(whole, 10 * draws)
    table = 100 * pd.DataFrame(rows).T.astype(float).sort_index()
    print(table.round(1).to_string(), table.groupby(level=0).mean().round(1).to_string(), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 40)
