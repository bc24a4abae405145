"""The library beside scikit-learn, `np.sort` and the fastest AUC packages.

It runs with NumPy's default instructions, then without AVX-512, on which the sort's speed depends.
"""

import os
import subprocess
import sys
import time
import tracemalloc

import numpy as np
from sklearn.metrics import roc_curve

import rejectcore as rc
from benchmarks.harness import both, race, report, simulated

PRICES = {"fp": 5, "fn": 10, "reject": 1}
COSTS = rc.Costs(**PRICES)


def thresholds(labels, scores, weights=None):
    return rc.roc_rule(rc.roc(labels, scores, sample_weight=weights), COSTS)


def points(labels, scores, weights=None):
    curve = rc.roc(labels, scores, sample_weight=weights)
    return curve.fpr, curve.tpr, curve.thresholds


def faster(work, ours, theirs, at_least=None):
    report(work, theirs / ours, at_least=at_least, detail=both(ours, theirs))


def share_of_time(work, ours, theirs, at_most=None):
    report(work, ours / theirs, at_most=at_most, detail=both(ours, theirs))


def beside_roc_curve(work, labels, scores, weights=None, *, at_least=1, rounds=3):
    """Our rule must also cost what the best pair of scikit-learn's points does."""
    found = {}
    ours, theirs = race(
        lambda: found.update(rule=thresholds(labels, scores, weights)),
        lambda: found.update(curve=roc_curve(labels, scores, sample_weight=weights)),
        rounds=rounds,
    )
    fpr, tpr, _ = found["curve"]
    prior = np.average(labels, weights=weights)
    lower = prior * (COSTS.fn - COSTS.reject) * (1 - tpr) + (1 - prior) * COSTS.reject * fpr
    upper = prior * COSTS.reject * (1 - tpr) + (1 - prior) * (COSTS.fp - COSTS.reject) * fpr
    best = (lower + np.minimum.accumulate(upper)).min()
    cost = rc.evaluate(found["rule"], rc.roc(labels, scores, sample_weight=weights), COSTS).cost
    assert abs(cost - best) < 1e-9, (cost, best)
    faster(f"{work}: faster than roc_curve", ours, theirs, at_least)


def beside_a_copy(size, labels, scores):
    times = race(lambda: thresholds(labels, scores), lambda: (labels.copy(), scores.copy()))
    share_of_time(f"thresholds, {size}: time of one copy of the inputs", *times)


def blended_on_a_small_file():
    labels, scores = simulated(1000)
    (seconds,) = race(lambda: rc.blended_rule(rc.roc(labels, scores), COSTS), rounds=51)
    report("blended rule, 1,000 rows", 1000 * seconds, at_most=20, unit=" ms")


def ten_million_rows():
    labels, scores = simulated(10**7)
    beside_roc_curve("thresholds, 1e7", labels, scores, at_least=25)
    ours, blended, sort = race(
        lambda: thresholds(labels, scores),
        lambda: rc.blended_rule(rc.roc(labels, scores), COSTS),
        lambda: np.sort(scores),
        rounds=5,
    )
    share_of_time("thresholds, 1e7: time of np.sort", ours, sort, 1)
    share_of_time("blended rule, 1e7: time of np.sort", blended, sort, 2)
    beside_a_copy("1e7", labels, scores)

    tracemalloc.start()
    thresholds(labels, scores)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    report("thresholds, 1e7: peak extra memory", peak / len(scores), at_most=12, unit=" B/row")


def whole_curve(labels, scores):
    expected = roc_curve(labels, scores, drop_intermediate=False)
    np.testing.assert_array_equal(points(labels, scores), expected)
    times = race(lambda: points(labels, scores), lambda: roc_curve(labels, scores), rounds=3)
    faster("whole curve, 1e6: faster than roc_curve", *times, 6)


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
    rule, ours, *others = race(
        lambda: thresholds(flags, scores), *contenders.values(), rounds=5, clock=time.process_time
    )
    theirs, name = min(zip(others, list(contenders)[1:], strict=True))
    faster(f"AUC, 1e6, processor time: faster than {name}", ours, theirs, 3)
    faster("thresholds, 1e6, processor time: faster than its AUC", rule, theirs)


def cap(labels, scores):
    def capped():
        return rc.roc_rule(rc.roc(labels, scores), COSTS, max_reject_rate=0.02)

    assert 0.0199 < np.mean(capped().decide(scores) == -1) <= 0.02
    times = race(capped, lambda: np.sort(scores))
    share_of_time("capped thresholds, 1e6: time of np.sort", *times, 5)


def one_heavy_row():
    labels, scores = simulated(16_000)

    def compare(weight):
        weights = np.where(np.arange(len(labels)) == labels.argmax(), weight, 1.0)
        return lambda: rc.compare_rules(labels, scores, COSTS, sample_weight=weights)

    times = race(compare(1e15), compare(1e9), rounds=3)
    share_of_time("compare_rules, a weight of 1e15: time with one of 1e9", *times, 3)


def measure():
    labels, scores = simulated(10**6)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(labels))
    beside_roc_curve("thresholds, 1e6", labels, scores, at_least=15, rounds=7)
    beside_a_copy("1e6", labels, scores)
    beside_roc_curve("weights, 1e6", labels, scores, weights, at_least=6, rounds=5)
    ten_million_rows()
    blended_on_a_small_file()
    whole_curve(labels, scores)
    cap(labels, scores)
    one_heavy_row()
    order = scores.argsort()
    beside_roc_curve("float32, 1e6", labels, scores.astype(np.float32))
    beside_roc_curve("margins of both signs, 1e6", labels, np.log(scores / (1 - scores)))
    beside_roc_curve("101 distinct scores, 1e6", labels, scores.round(2))
    beside_roc_curve("sorted input, 1e6", labels[order], scores[order])
    beside_roc_curve("balanced classes, 1e6", *simulated(10**6, 0.5))
    beside_roc_curve("1e3 rows", *simulated(1000), rounds=301)
    auc(labels, scores)


def main():
    """NumPy chooses its instructions when it is imported, so each choice has its own process."""
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    avx_512 = [name for name in found if name.startswith(("AVX512", "X86_V4"))]
    runs = {"NumPy's default instructions": {}}
    if avx_512:
        runs["without AVX-512"] = {"NPY_DISABLE_CPU_FEATURES": " ".join(avx_512)}
    for title, settings in runs.items():
        print(f"-- {title}", flush=True)
        command = [sys.executable, "-c", "from benchmarks.library import measure; measure()"]
        subprocess.run(command, env=os.environ | settings, check=True)


if __name__ == "__main__":
    main()
