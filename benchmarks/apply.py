"""`apply` on simulated files: whether its memory stays flat, and its time beside pandas'.

python -m benchmarks.apply
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import rejectcore as rc
from benchmarks.files import FIT, wide_table
from benchmarks.harness import both, race, report, simulated

SMALL, LARGE = 1_000_000, 8_000_000

PANDAS = """
import sys, numpy as np, pandas as pd
source, target = sys.argv[1:]
is_csv = source.endswith(".csv")
table = pd.read_csv(source) if is_csv else pd.read_parquet(source)
zones = [table.score < 0.1, table.score >= 0.8]
table["decision"] = np.select(zones, ["negative", "positive"], "review")
table.to_csv(target, index=False) if is_csv else table.to_parquet(target)
"""
# A child's peak starts at its parent's size, so a small process stands in between.
MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(*arguments):
    """The seconds and the peak megabytes of Python with these arguments."""
    command = [sys.executable, "-c", MEASURED, sys.executable, *map(os.fspath, arguments)]
    start = time.perf_counter()
    peak = int(subprocess.check_output(command))
    return time.perf_counter() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


def write_cases(path, rows):
    labels, scores = simulated(rows)
    table = pa.table({"id": np.arange(rows), "score": scores, "label": labels})
    (pyarrow.csv.write_csv if path.suffix == ".csv" else pyarrow.parquet.write_table)(table, path)


def wide_parquet(folder, policy):
    source, target = folder / "in.parquet", folder / "out.parquet"
    peaks, wide = [], wide_table()
    for table in (wide.select(["label", "score"]), wide):
        pyarrow.parquet.write_table(table, source)
        peaks.append(measure("-m", "rejectcore", "apply", policy, source, "-o", target)[1])
    work = "apply, Parquet: peak memory at 500 columns over 2"
    report(
        work, peaks[1] / peaks[0], at_most=1.25, detail=f"{peaks[1]:.0f} MB and {peaks[0]:.0f} MB"
    )


def long_workbook(folder, policy, rows=SMALL):
    source, book = folder / "in.xlsx", openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["id", "label", "score"])
    for row in zip(range(rows), *(each.tolist() for each in simulated(rows)), strict=True):
        sheet.append(row)
    book.save(source)
    ours, fit = race(
        lambda: measure("-m", "rejectcore", "apply", policy, source, "-o", folder / "out.xlsx"),
        lambda: measure(*FIT, source),
        rounds=3,
        clock=lambda: os.times().children_user + os.times().children_system,
    )
    work = f"apply, a workbook of {rows:,} rows: CPU time over fit's"
    report(work, ours / fit, at_most=1.5, detail=both(ours, fit))


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        policy = folder / "policy.json"
        costs = rc.Costs(fp=5, fn=10, reject=1)
        rc.Policy.fit(rc.roc(*simulated(1000)), costs, rule="chow").save(policy)
        for title, ending in (("CSV", "csv"), ("Parquet", "parquet")):
            source, target = folder / f"in.{ending}", folder / f"out.{ending}"
            runs = []
            for rows in (SMALL, LARGE):
                write_cases(source, rows)
                runs.append(measure("-m", "rejectcore", "apply", policy, source, "-o", target))
            (_, small), (ours, large) = runs
            theirs, their_peak = measure("-c", PANDAS, source, target)
            report(
                f"apply, {title}: peak memory at {LARGE:,} over {SMALL:,} rows",
                large / small,
                at_most=1.25,
                detail=f"{large:.0f} MB and {small:.0f} MB; pandas takes {their_peak:.0f} MB",
            )
            work = f"apply, {title}: speed over pandas at {LARGE:,} rows"
            report(work, theirs / ours, detail=both(ours, theirs))
        wide_parquet(folder, policy)
        long_workbook(folder, policy)


if __name__ == "__main__":
    main()
