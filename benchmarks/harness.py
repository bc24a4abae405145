"""Times rivals in turns within one run, and prints each ratio beside its target."""

import statistics
import time

import numpy as np


def race(*contenders, rounds=7, clock=time.perf_counter):
    """Each function's median seconds. They take turns, so a slow spell hits all alike."""
    times = [[] for _ in contenders]
    for _ in range(rounds):
        for contender, seconds in zip(contenders, times, strict=True):
            start = clock()
            contender()
            seconds.append(clock() - start)
    return [statistics.median(seconds) for seconds in times]


def report(work, figure, *, at_least=None, at_most=None, unit="×", detail=""):
    """One line of the results."""
    verdict = ""
    if at_least is not None:
        verdict = f"{'met' if figure >= at_least else 'MISSED'}: at least {at_least:g}{unit}"
    if at_most is not None:
        verdict = f"{'met' if figure <= at_most else 'MISSED'}: at most {at_most:g}{unit}"
    print(f"{work:<62}{figure:>8.2f}{unit:<8} {verdict:<28} {detail}".rstrip(), flush=True)


def both(ours, theirs):
    """The times behind a ratio, for `report(detail=...)`."""
    return f"{1000 * ours:.4g} ms and {1000 * theirs:.4g} ms"


def simulated(rows, positives=0.1, seed=0):
    """0/1 labels, and float64 probabilities with an AUC of about 0.86."""
    generator = np.random.default_rng(seed)
    labels = (generator.random(rows) < positives).astype(np.int64)
    log_odds = 1.5 * generator.normal(1.5 * (labels - 0.5)) + np.log(positives / (1 - positives))
    return labels, 1 / (1 + np.exp(-log_odds))
