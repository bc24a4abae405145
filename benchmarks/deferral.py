"""Answer or defer: the share answered beside MAPIE's risk control, and the time for a wide file.

Usage: python -m benchmarks.deferral [FILE ERROR]...

Each FILE has a true class and a column for each class. By default it is the shipped example, at 2%.
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from mapie.risk_control import BinaryClassificationController

import rejectcore as rc
from benchmarks.harness import both, race, report
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.examples import DIGITS
from rejectcore.io.meaning.reader import read_cases
from rejectcore.locations import DATA_FOLDER

DRAWS, CASES, CONFIDENCE = 400, 2000, 0.95


def ours(right, sure, error):
    data = {"correct": right, "confidence": sure}
    return rc.advise(data, defer=True, max_error=error, confidence=CONFIDENCE).rule.upper


def search_alone(right, sure, error):
    """Without finding the columns, which is most of the time at this size."""
    return rc.guaranteed_rule(rc.roc(right, sure), ppv=1 - error, confidence=CONFIDENCE).rule.upper


def mapie(right, sure, error, *, on_quantiles=False, **options):
    """The precision of "the answer is right" is the share of right answers."""
    if on_quantiles:  # its own grid of 0, 0.01 … 0.99 is coarse among probabilities near 1
        options["list_predict_params"] = np.unique(np.quantile(sure, np.arange(100) / 100))
    controller = BinaryClassificationController(
        lambda x: np.column_stack([1 - x, x]), "precision", 1 - error, CONFIDENCE, **options
    )
    with warnings.catch_warnings(action="ignore"):
        best = controller.calibrate(sure, right.astype(int)).best_predict_param
    return np.inf if best is None else float(best)


OURS = {"rejectcore": ours, "rejectcore, the search alone": search_alone}
RIVALS = {
    "MAPIE": mapie,
    "MAPIE, on quantiles": lambda *draw: mapie(*draw, on_quantiles=True),
    "MAPIE, fixed sequence": lambda *draw: mapie(*draw, fwer_method="fixed_sequence"),
    "MAPIE, fixed sequence on quantiles": lambda *draw: mapie(
        *draw, on_quantiles=True, fwer_method="fixed_sequence"
    ),
}


def answered(path, error):
    """The file stands for the population, so each draw's true error is known."""
    cases, generator = read_cases(path, Choices(defer=True)), np.random.default_rng(0)
    right, sure = cases.is_positive, cases.scores
    results = {name: [] for name in OURS | RIVALS}
    for _ in range(DRAWS):
        rows = generator.integers(len(sure), size=CASES)
        for name, fit in (OURS | RIVALS).items():
            start = time.perf_counter()
            is_answered = sure >= fit(right[rows], sure[rows], error)
            seconds = time.perf_counter() - start
            is_missed = (is_answered & ~right).sum() > error * is_answered.sum()
            results[name].append([is_answered.mean(), is_missed, seconds])
    means = {name: np.mean(rows, axis=0) for name, rows in results.items()}
    print(f"{Path(path).name}: at most {error:.0%} wrong, from {CASES:,} cases, in {DRAWS} draws")
    for name, (share, missed, seconds) in means.items():
        bar = round(100 * max(means[rival][0] for rival in RIVALS), 2)
        detail = f"missed in {missed:.1%} of draws; {1000 * seconds:.3g} ms a fit"
        least = bar if name == "rejectcore" else None
        report(f"  answered by {name}", 100 * share, at_least=least, unit="%", detail=detail)


def write_wide(path, rows, classes):
    generator, block = np.random.default_rng(0), 50_000
    titles = ["label", *(f"prob_{at}" for at in range(classes))]
    with path.open("wb") as file:
        for start in range(0, rows, block):
            truth = generator.integers(classes, size=block)
            logits = generator.normal(size=(classes, block))
            logits[truth, np.arange(block)] += 4
            odds = np.exp(4 * logits)
            table = pa.table([truth, *(odds / odds.sum(axis=0)).astype(np.float32)], titles)
            pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=not start))


def wide_file(rows=1_000_000, classes=100):
    with tempfile.TemporaryDirectory() as folder:
        write_wide(path := Path(folder) / "wide.csv", rows, classes)
        fit, read = race(
            lambda: str(rc.advise(path, defer=True, max_error=0.02)),
            lambda: pd.read_csv(path),
            rounds=3,
        )
    work = f"{rows:,} rows of {classes} classes, against pandas.read_csv"
    report(work, fit / read, at_most=2, detail=both(fit, read))


if __name__ == "__main__":
    given = sys.argv[1:] or [DATA_FOLDER / DIGITS.file, 0.02]
    for path, error in zip(given[::2], given[1::2], strict=True):
        answered(path, float(error))
    wide_file()
