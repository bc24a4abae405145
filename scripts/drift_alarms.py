"""How often `rejectcore check` raises an alarm on simulated cases, unchanged and changed.

Each trial fits a policy on a fresh sample. The new file's 2×3 table is then drawn from its exact
distribution, which is all that the alarm reads of a file, so a million rows take no time.
Related rows are drawn one by one. An alarm is drift, or a limit that is called broken and is not.
Run: python scripts/drift_alarms.py [TRIALS] [designs | related | weekly]
"""

import sys
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, ndtr

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings
from rejectcore.core.cases import Cases
from rejectcore.core.rule import Rule
from rejectcore.core.targets import MEASURES, Targets
from rejectcore.core.types import Floats, Integers
from rejectcore.deploy.check import Findings, is_sampled_as_fitted
from rejectcore.deploy.policy import Policy, policy_for
from rejectcore.stats.limits import CAP
from rejectcore.stats.sample import Sample, sample_of

COSTS = rc.Costs(fp=5, fn=10, reject=1)
FITTING_ROWS, NEW_ROWS = (100, 300, 3000), (300, 1_000_000)
# Which of the negative, the reject and the positive zone have labels.
LABELS = {"none": (0, 0, 0), "reviewed and flagged": (0, 1, 1), "all": (1, 1, 1)}


@dataclass(frozen=True)
class Design:
    """Two unit Gaussians, scored by their posterior, and a way of fitting a policy to them."""

    name: str
    prior: float = 0.3
    distance: float = 1.5
    kind: str = "roc"
    cap: float | None = None
    targets: Targets | None = None  # in place of costs
    sampled_share: float | None = None  # of positives in the fitting file; the prior is then given
    weighted: bool = False  # whether the fitting file has unequal sampling weights

    def policy(self, rows: int, generator: np.random.Generator) -> Policy:
        labels = np.zeros(rows, np.bool_)
        while not 0 < labels.sum() < rows:
            labels = generator.random(rows) < (self.sampled_share or self.prior)
        features = generator.standard_normal(rows) + self.distance * (labels - 0.5)
        scores = expit(self.distance * features + logit(self.prior))
        weights = generator.lognormal(0, 0.7, rows) if self.weighted else None
        curve = rc.roc(labels, scores, sample_weight=weights)
        if self.targets is not None:
            settings = Settings(targets=self.targets)
        else:
            prior = self.prior if self.sampled_share else None
            settings = Settings(costs=COSTS, prior=prior, max_reject_rate=self.cap, rule=self.kind)
        return policy_for(analyse(Cases.of_curve(curve, name="simulated"), settings))


@dataclass(frozen=True)
class Change:
    name: str
    prior_factor: float = 1.0
    shift: float = 0.0  # of both classes, in standard deviations
    closer: float = 0.0  # the classes' distance shrinks by this share

    def table(self, design: Design, rule: Rule) -> Floats:
        """The exact share of all new cases in each cell."""
        thresholds = logit(np.clip([0, rule.lower, rule.upper, 1], 0, 1))
        features = (thresholds - logit(design.prior)) / design.distance
        means = self.shift + design.distance * (1 - self.closer) * np.array([[-0.5], [0.5]])
        prior = design.prior * self.prior_factor
        table: Floats = np.diff(ndtr(features - means)) * [[1 - prior], [prior]]
        return table


UNCHANGED = Change("unchanged")
CHANGES = (
    Change("scores up by 0.5 SD", shift=0.5),
    Change("1.5 times the positives", prior_factor=1.5),
    Change("AUC from 0.86 to 0.76", closer=1 / 3),
)
PLAIN = Design("ROC rule")
DESIGNS = (
    PLAIN,
    Design("Strong classifier (distance 3)", distance=3),
    Design("Weak classifier (distance 0.75)", distance=0.75),
    Design("10% positives", prior=0.1),
    Design("5% positives, fitted on a balanced file", prior=0.05, sampled_share=0.5),
    Design("Sampling weights", weighted=True),
    Design("At most 10% in review", cap=0.1),
    Design("Chow's rule", kind="chow"),
    Design("No rejects", kind="no_reject"),
    Design("Targets of 90%, no costs", targets=Targets(sensitivity=0.9, specificity=0.9)),
)


def _sample(counts: Integers, known: tuple[int, int, int]) -> Sample:
    cells = np.zeros((3, 4))
    cells[:2, :3] = counts * known
    cells[2, :3] = (counts - counts * known).sum(axis=0)
    return Sample(cells, cells)


def _is_false_alarm(found: Findings, truth: Floats) -> bool:
    """A guarantee fails for one fit in twenty, and a check that says so is right."""
    kept = (
        each.name == CAP or MEASURES[each.name].of(truth) >= each.limit for each in found.broken
    )
    return found.drifted or any(kept)


def alarm_rates(
    design: Design, rows: int, changes: tuple[Change, ...], trials: int
) -> dict[tuple[Change, int, str], float]:
    """By change, rows in the new file and labels."""
    generator = np.random.default_rng([DESIGNS.index(design), rows])
    alarms = Counter[tuple[Change, int, str]]()
    for _ in range(trials):
        policy = design.policy(rows, generator)
        for change in changes:
            table = change.table(design, policy.pair)
            for new_rows in NEW_ROWS:
                counts = generator.multinomial(new_rows, table.ravel()).reshape(2, 3)
                for labels, known in LABELS.items():
                    sample = _sample(counts, known)
                    prior = design.prior if is_sampled_as_fitted(policy, sample) else None
                    found = Findings(policy=policy, sample=sample, rows=new_rows, prior=prior)
                    is_alarm = (
                        _is_false_alarm(found, table) if change is UNCHANGED else not found.holds
                    )
                    alarms[change, new_rows, labels] += is_alarm
    return {key: count / trials for key, count in alarms.items()}


def related_cases(
    groups: int, size: int, correlation: float, generator: np.random.Generator, shift: float = 0.0
) -> Cases:
    """A group's rows share their label, and this much of their score's variance."""
    labels = np.repeat(generator.random(groups) < PLAIN.prior, size)
    shared, own = generator.standard_normal(groups), generator.standard_normal(groups * size)
    noise = correlation**0.5 * np.repeat(shared, size) + (1 - correlation) ** 0.5 * own
    features = noise + PLAIN.distance * (labels - 0.5) + shift
    columns = {"group": np.repeat(np.arange(groups), size)}
    return Cases(labels, expit(PLAIN.distance * features + logit(PLAIN.prior)), columns)


def related_rates(groups: int, size: int, correlation: float, trials: int) -> dict[str, float]:
    """By who knows the groups. Both files have so many, and every label."""
    generator, alarms = np.random.default_rng([groups, size]), Counter[str]()
    for _ in range(trials):
        fitting, same, shifted = (
            related_cases(groups, size, correlation, generator, shift) for shift in (0, 0, 0.5)
        )
        aware, blind = (
            policy_for(analyse(cases, Settings(costs=COSTS, rule=PLAIN.kind)))
            for cases in (fitting, replace(fitting, columns={}))
        )
        apart = replace(same, columns={})
        for name, policy, cases in (
            ("neither", blind, apart),
            ("both", aware, same),
            ("the policy", aware, apart),
            ("the check", blind, same),
            ("both, and scores up by 0.5 SD", aware, shifted),
        ):
            sample = sample_of(policy.rule, cases)
            alarms[name] += not Findings(policy=policy, sample=sample, rows=groups * size).holds
    return {name: count / trials for name, count in alarms.items()}


def weekly_rates(rows: int, new_rows: int, trials: int) -> dict[tuple[str, int], float]:
    """By change and `--checks`: any alarm in a year if unchanged, and else in the first week."""
    generator, alarms = np.random.default_rng([rows, new_rows]), Counter[tuple[str, int]]()
    for _ in range(trials):
        policy = PLAIN.policy(rows, generator)
        for change in (UNCHANGED, *CHANGES):
            shares, weeks = (
                change.table(PLAIN, policy.pair).ravel(),
                52 if change is UNCHANGED else 1,
            )
            counts = generator.multinomial(new_rows, shares, weeks).reshape(-1, 2, 3)
            samples = [_sample(each, LABELS["all"]) for each in counts]
            for checks in (1, 52):
                alarms[change.name, checks] += any(
                    not Findings(policy=policy, sample=each, rows=new_rows, checks=checks).holds
                    for each in samples
                )
    return {key: count / trials for key, count in alarms.items()}


def show_related(trials: int) -> None:
    for design in ((60, 5, 0.7), (200, 5, 0.7), (200, 5, 1.0), (40, 20, 0.7)):
        rates = related_rates(*design, trials).items()
        print(design, ", ".join(f"{name} {rate:.1%}" for name, rate in rates), flush=True)


def show_weekly(trials: int) -> None:
    for sizes in ((300, 1000), (3000, 300), (3000, 3000)):
        rates = weekly_rates(*sizes, trials).items()
        print(sizes, ", ".join(f"{key} {rate:.1%}" for key, rate in rates), flush=True)


def show_designs(trials: int) -> None:
    columns = [(new_rows, labels) for new_rows in NEW_ROWS for labels in LABELS]
    titles = " | ".join(f"{new_rows:,} new, labels: {labels}" for new_rows, labels in columns)
    print(f"| Design | Change | Fitted on | {titles} |\n{'|---' * (3 + len(columns))}|")
    for design in DESIGNS:
        changes = (UNCHANGED, *CHANGES) if design is PLAIN else (UNCHANGED,)
        rates = {rows: alarm_rates(design, rows, changes, trials) for rows in FITTING_ROWS}
        for change in changes:
            for rows in FITTING_ROWS:
                cells = " | ".join(f"{rates[rows][change, *column]:.1%}" for column in columns)
                print(f"| {design.name} | {change.name} | {rows:,} | {cells} |", flush=True)


if __name__ == "__main__":
    parts = {"designs": show_designs, "related": show_related, "weekly": show_weekly}
    for part in sys.argv[2:] or parts:
        parts[part](int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
