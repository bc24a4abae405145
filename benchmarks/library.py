"""The library beside scikit-learn, `np.sort` and the fastest AUC packages."""

import time
import tracemalloc

import numpy as np
from sklearn.metrics import roc_curve

import rejectcore as rc
from benchmarks.harness import both, race, report, simulated

COSTS = rc.Costs(fp=5, fn=10, reject=1)


def thresholds(labels, scores, weights=None):
    return rc.roc_rule(rc.roc(labels, scores, sample_weight=weights), COSTS)


def check_against_scikit_learn(labels, scores, weights=None):
    """Our rule costs what the best pair of scikit-learn's points does."""
    fpr, tpr, _ = roc_curve(labels, scores, sample_weight=weights)
    prior = np.average(labels, weights=weights)
    lower = prior * (COSTS.fn - COSTS.reject) * (1 - tpr) + (1 - prior) * COSTS.reject * fpr
    upper = prior * COSTS.reject * (1 - tpr) + (1 - prior) * (COSTS.fp - COSTS.reject) * fpr
    best = (lower + np.minimum.accumulate(upper)).min()
    curve = rc.roc(labels, scores, sample_weight=weights)
    ours = rc.evaluate(thresholds(labels, scores, weights), curve, COSTS).cost
    assert abs(ours - best) < 1e-9, (ours, best)


def beside_roc_curve(work, labels, scores, weights=None, *, at_least=None, rounds=9):
    check_against_scikit_learn(labels, scores, weights)
    ours, theirs = race(
        lambda: thresholds(labels, scores, weights),
        lambda: roc_curve(labels, scores, sample_weight=weights),
        rounds=rounds,
    )
    report(
        f"{work}: faster than roc_curve",
        theirs / ours,
        at_least=at_least,
        detail=both(ours, theirs),
    )


def beside_sort(work, fit, scores, at_most):
    ours, theirs = race(fit, lambda: np.sort(scores), rounds=15)
    report(f"{work}: time of np.sort", ours / theirs, at_most=at_most, detail=both(ours, theirs))


def bytes_a_row(work, rows):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / rows


def at_size(name, rows, at_least):
    labels, scores = simulated(rows)
    beside_roc_curve(f"thresholds, {name}", labels, scores, at_least=at_least, rounds=5)
    beside_sort(f"thresholds, {name}", lambda: thresholds(labels, scores), scores, 2.5)


def memory():
    labels, scores = simulated(10**7)
    ours, theirs = (
        bytes_a_row(lambda f=f: f(labels, scores), 10**7) for f in (thresholds, roc_curve)
    )
    report(
        "thresholds, 1e7: extra memory",
        ours,
        at_most=12,
        unit=" B/row",
        detail=f"roc_curve: {theirs:.0f}",
    )


def whole_curve(labels, scores):
    def points():
        curve = rc.roc(labels, scores)
        return curve.fpr, curve.tpr, curve.thresholds

    np.testing.assert_array_equal(points(), roc_curve(labels, scores, drop_intermediate=False))
    ours, theirs = race(points, lambda: roc_curve(labels, scores), rounds=9)
    report(
        "whole curve, 1e6: faster than roc_curve",
        theirs / ours,
        at_least=6,
        detail=both(ours, theirs),
    )


def auc(labels, scores):
    import polars as pl
    import polars_ds
    import rapidstats.metrics
    import scors

    # Every package gets the labels in the form that it takes without converting them.
    flags = labels.astype(bool)
    frame = pl.DataFrame({"flag": flags, "label": labels.astype(np.uint32), "score": scores})
    contenders = {
        "rejectcore": lambda: rc.roc(flags, scores).auc,
        "scors": lambda: scors.roc_auc(flags.view(np.uint8), scores),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(frame["flag"], frame["score"]),
        "polars-ds": lambda: frame.select(polars_ds.query_roc_auc("label", "score")).item(),
    }
    assert np.ptp([contender() for contender in contenders.values()]) < 1e-9
    ours, *others = race(*contenders.values(), rounds=9, clock=time.process_time)
    theirs, name = min(zip(others, list(contenders)[1:], strict=True))
    report(
        f"AUC, 1e6, processor time: faster than {name}",
        theirs / ours,
        at_least=3,
        detail=both(ours, theirs),
    )


def cap(labels, scores):
    def capped():
        return rc.roc_rule(rc.roc(labels, scores), COSTS, max_reject_rate=0.02)

    assert 0.0199 < np.mean(capped().decide(scores) == -1) <= 0.02
    beside_sort("scores to capped thresholds, 1e6", capped, scores, 5)


def main():
    at_size("1e6", 10**6, 10)
    at_size("1e7", 10**7, 12)
    memory()
    labels, scores = simulated(10**6)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(labels))
    beside_roc_curve("weights, 1e6", labels, scores, weights, at_least=3)
    whole_curve(labels, scores)
    auc(labels, scores)
    cap(labels, scores)
    order = scores.argsort()
    beside_roc_curve("float32, 1e6", labels, scores.astype(np.float32), at_least=1)
    beside_roc_curve("101 distinct scores, 1e6", labels, scores.round(2), at_least=1)
    beside_roc_curve("sorted input, 1e6", labels[order], scores[order], at_least=1)
    beside_roc_curve("balanced classes, 1e6", *simulated(10**6, 0.5), at_least=1)
    beside_roc_curve("1e3 rows", *simulated(1000), at_least=1, rounds=301)


if __name__ == "__main__":
    main()
