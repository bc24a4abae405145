"""Costs by amount on new cases: the table's saving, its cap, and the coverage of its interval.

    python -m benchmarks.amounts [FOLDER] [--draws 100]

FOLDER holds `lending_club.csv` and `bank.parquet`, which are not shipped. Without it, this runs on
the simulated payments.
"""

import argparse
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

import rejectcore as rc
from benchmarks.harness import report
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases
from rejectcore.io.meaning.examples import PAYMENTS
from rejectcore.locations import DATA_FOLDER
from rejectcore.methods import PAIR, TABLE

FITTED, CAP = 5000, 0.1


@dataclass(frozen=True)
class Problem:
    columns: tuple[str, str, str]  # the label, the score and the amount
    miss: float  # per amount
    false_alarm: float
    review: float
    published: dict[float | None, float] = field(default_factory=dict)  # savings in %, by cap
    least_amount: float = 0


REAL = {
    "lending_club.csv": Problem(("bad", "score", "amount"), 0.75, 0.08, 150, {None: 3, CAP: 13}),
    "bank.parquet": Problem(
        ("label", "boosting", "balance"), 0.75, 0.1, 15, {None: 28, CAP: 59}, 10
    ),
}
SIMULATED = {PAYMENTS.file: Problem(("fraud", "score", "amount"), 1, 0.1, 2)}


def mean_cost(problem, decisions, labels, amounts):
    """Worked out here, so that the library does not mark its own work."""
    missed, alarmed = (decisions == 0) & labels, (decisions == 1) & ~labels
    errors = amounts * (problem.miss * missed + problem.false_alarm * alarmed)
    return np.mean(errors + problem.review * (decisions == -1))


def settings_for(problem, cap):
    rates = {"fn_per_amount": problem.miss, "fp_per_amount": problem.false_alarm}
    return Settings.of(rates | {"reject": problem.review, "max_reject_rate": cap})


def one_saving(problem, cap, cases, new):
    """In percent, over the ROC rule at the mean costs; and the share of new cases reviewed."""
    labels, scores, amounts = new
    usual = cases.amounts.mean()
    costs = rc.Costs(fp=problem.false_alarm * usual, fn=problem.miss * usual, reject=problem.review)
    settings = settings_for(problem, cap)
    # Both rules keep the cap on new cases, with the same confidence.
    plain = rc.roc_rule(cases.curve, costs, max_reject_rate=settings.cap_on(cases)).decide(scores)
    decided = TABLE.fit(cases, settings).decide(scores, amounts)
    ours, theirs = (mean_cost(problem, each, labels, amounts) for each in (decided, plain))
    return 100 * (1 - ours / theirs), 100 * np.mean(decided == -1)


def one_interval(problem, cap, cases, population):
    """Whether the held-out interval holds the true saving, and whether it was called reliable."""
    labels, scores, amounts = population
    analysis = analyse(cases, settings_for(problem, cap))
    rules = {key: result.rule for key, result in analysis.results.items()}
    both = rules[PAIR.key].decide(scores), rules[TABLE.key].decide(scores, amounts)
    pair, table = (mean_cost(problem, each, labels, amounts) for each in both)
    saving = analysis.held_out.saving(TABLE.key, PAIR.key)
    return saving.low <= pair - table <= saving.high, not analysis.held_out.dominant_cases


def measure(path, problem, draws):
    frame = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)
    labels, scores, amounts = (frame[name].to_numpy(float) for name in problem.columns)
    whole = labels == 1, scores, np.maximum(amounts, problem.least_amount)
    generator, caps = np.random.default_rng(0), (None, CAP)

    def cases_at(rows):
        return Cases(whole[0][rows], scores[rows], {"amount": whole[2][rows]})

    savings, intervals = [], []
    for _ in range(draws):
        rows = generator.permutation(len(frame))
        cases, new = cases_at(rows[:FITTED]), [column[rows[FITTED:]] for column in whole]
        savings.append([one_saving(problem, cap, cases, new) for cap in caps])
        # With replacement, the file is the population, so the true saving is known.
        cases = cases_at(generator.integers(len(frame), size=FITTED))
        intervals.append([one_interval(problem, cap, cases, whole) for cap in caps])
    print(f"{path.name}: fitted on {FITTED:,} of {len(frame):,} rows, in {draws} draws")
    for at, cap in enumerate(caps):
        (saved, reviewed), (covers, reliable) = (np.array(x)[:, at].T for x in (savings, intervals))
        under = "without a cap" if cap is None else f"under a cap of {cap:.0%}"
        detail = f"± {saved.std(ddof=1) / np.sqrt(draws):.1f}"
        detail += f"; the prototype saved {problem.published[cap]}%" if problem.published else ""
        report(f"  saved over the ROC rule {under}", saved.mean(), unit="%", detail=detail)
        detail = f"standard deviation {reviewed.std(ddof=1):.2f}, at most {reviewed.max():.2f}"
        report("    new cases reviewed", reviewed.mean(), unit="%", detail=detail)
        detail = f"called unreliable in {1 - reliable.mean():.0%} of draws"
        report("    the interval covers", 100 * covers.mean(), at_least=90, unit="%", detail=detail)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--draws", type=int, default=100)
    given = parser.parse_args()
    for name, problem in (REAL if given.folder else SIMULATED).items():
        measure((given.folder or DATA_FOLDER) / name, problem, given.draws)
