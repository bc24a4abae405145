"""What it takes to try other costs: all of them off together, and one step of a held slider."""

import time
from functools import partial
from itertools import count

import numpy as np

from benchmarks.harness import race, report, simulated
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.costs_within import costs_within
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases
from rejectcore.io.meaning.examples import example_cases
from rejectcore.present import answer, rules

COSTS = {"fp": 5, "fn": 20, "reject": 1}
BY_AMOUNT = {"fp": 5, "fn_per_amount": 1, "reject": 1, "rule": "blended"}
CAP = {"max_reject_rate": 0.2}
ROWS = 10**5


def all_costs_off(name, options):
    labels, scores = simulated(ROWS)
    amounts = np.random.default_rng(1).lognormal(3, 1, ROWS)
    columns = {"amount": amounts} if "fn_per_amount" in options else {}

    def from_arrays():
        costs_within(analyse(Cases(labels == 1, scores, columns), Settings.of(options)), 2.0)

    (seconds,) = race(from_arrays, rounds=3, clock=time.process_time)
    report(f"the fit and --costs-within 2, 1e5, {name}", seconds, at_most=1, unit=" s")


def slider_step(cases, options, steps):
    moved = options | {"fn": options["fn"] + next(steps) / 3}
    analysis = analyse(cases, Settings.of(moved))
    answer.headline(analysis)
    answer.cautions(analysis)
    rules.rules_table(analysis, analysis.evidence, rules.listed_rules(analysis))


def main():
    all_costs_off("plain", COSTS)
    all_costs_off("with a cap", COSTS | CAP)
    all_costs_off("answer or defer", {"defer": True, "error": 10, "reject": 1})
    all_costs_off("by amount", BY_AMOUNT)
    all_costs_off("by amount with a cap", BY_AMOUNT | CAP)
    cases = example_cases("overconfident")
    steps = (partial(slider_step, cases, options, count()) for options in (COSTS, COSTS | CAP))
    times = race(*steps, rounds=31, clock=time.process_time)
    for name, seconds in zip(("no cap", "a cap"), times, strict=True):
        report(f"a slider's step on 1,000 cases, with {name}", 1000 * seconds, unit=" ms")


if __name__ == "__main__":
    main()
