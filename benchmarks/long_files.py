"""`rejectcore fit` on ten million rows of Parquet: what each further column costs.

    python -m benchmarks.long_files [--rows 10000000] [--rounds 3]

The measures are a whole process's processor time and peak memory, beside a plain fit's.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.files import PEAK_UNIT, python
from benchmarks.harness import report, simulated

FIT = ["-m", "rejectcore", "fit", "--fp", "5", "--fn", "10", "--reject", "1", "--json"]
BY_AMOUNT = "--amount amount --fn-per-amount 0.2 --max-reject-rate 0.05"
# Each one's further column, and its flags.
UNUSED = {"a date that is not used": ("date", ""), "an id that is not used": ("id", "")}
USED = {
    "--amount and a cap": ("amount", BY_AMOUNT),
    "--group": ("customer", "--group customer"),
    "--by a date": ("date", "--by date"),
    "--time": ("date", "--time date"),
    "--labelled-by": ("label", "--labelled-by score"),
    "--fallback": ("second", "--fallback second"),
}
COUNTED = {"amount": BY_AMOUNT, "customer": "--group customer", "date": "--time date"}
COUNTED |= {"is_test": "--split is_test"}
# A child's peak starts at its parent's size, so a small process stands between the two.
MEASURED = """
import resource, subprocess, sys
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


def columns_of(rows):
    """The labels and scores, and each further column. "label" has gaps that go with the score."""
    labels, scores = simulated(rows)
    generator = np.random.default_rng(1)
    return {"label": labels, "score": scores}, {
        "amount": generator.lognormal(4, 1.2, rows).round(2),
        "customer": generator.integers(rows // 5, size=rows),
        "date": np.datetime64("2024-01-01") + np.sort(generator.integers(730, size=rows)),
        "id": np.arange(rows),
        "is_test": generator.random(rows) < 0.3,
        "label": pa.array(labels, mask=generator.random(rows) > 0.5 + 0.5 * scores),
        "second": labels ^ (generator.random(rows) < 0.05),
    }


def usage(path, flags):
    """Seconds of processor time, and megabytes."""
    printed, used = python("-c", MEASURED, *FIT, path, *flags.split()).rstrip().rsplit("\n", 1)
    assert json.loads(printed)["rules"]
    seconds, peak = map(float, used.split())
    return seconds, peak * PEAK_UNIT / 1e6


def measure(folder, rows, rounds):
    """Each fit's median seconds and megabytes. They take turns."""
    plain, further = columns_of(rows)
    fits = {"plain": (None, "")} | UNUSED | USED
    for column in {column for column, _ in fits.values()}:
        table = plain if column is None else plain | {column: further[column]}
        pq.write_table(pa.table(table), folder / f"{column}.parquet")
    runs = [
        {name: usage(folder / f"{column}.parquet", flags) for name, (column, flags) in fits.items()}
        for _ in range(rounds)
    ]
    return {
        name: [statistics.median(run[name][at] for run in runs) for at in (0, 1)] for name in fits
    }


def compare(work, ours, theirs, *, time=None, memory=None):
    detail = f"{ours[0]:.2f} s and {theirs[0]:.2f} s"
    report(f"{work}, time", ours[0] / theirs[0], at_most=time, detail=detail)
    detail = f"{ours[1]:.0f} MB and {theirs[1]:.0f} MB"
    report(f"{work}, memory", ours[1] / theirs[1], at_most=memory, detail=detail)


def tables_of_counts(folder, rows=10_000):
    plain, further = columns_of(rows)
    path = folder / "counts.parquet"
    for column, flags in COUNTED.items():
        used = []
        for count in (100_000, 100):
            table = plain | {column: further[column], "n": np.full(rows, count)}
            pq.write_table(pa.table(table), path)
            used.append(usage(path, f"--count n {flags}"))
        compare(f"counts with {flags.split()[0]}, 1e9 cases over 1e6", *used, memory=1.25)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        long = measure(Path(name), given.rows, given.rounds)
        for work in UNUSED:
            compare(f"{work}, over plain", long[work], long["plain"])
        for work in USED:
            compare(f"{work}, over plain", long[work], long["plain"], time=4, memory=2.5)
        short = measure(Path(name), given.rows // 10, 1)
        for work in ("plain", *USED):
            compare(
                f"{work}, over a tenth of the rows", long[work], short[work], time=12, memory=12
            )
        tables_of_counts(Path(name))


if __name__ == "__main__":
    main()
