"""The results in words. Every figure, and every rule named as the better, comes from the tables."""

from collections.abc import Sequence
from typing import Any, get_args

import pandas as pd

from rejectcore.methods import BLENDED, CHOW, ROC
from rejectcore.methods.method import Method
from rejectcore.paper import real_result, synthetic
from rejectcore.paper.claims import Claim, Verdict
from rejectcore.paper.lineup import READINGS
from rejectcore.paper.phrases import count, lead_sizes, signed
from rejectcore.paper.protocol import COMPARED
from rejectcore.paper.real_result import RealResult
from rejectcore.paper.synthetic import SyntheticResult
from rejectcore.present.document import Table
from rejectcore.stats.scenario import GaussianScenario, Noise
from rejectcore.wording import capitalised, joined


def headline(claims: Sequence[Claim]) -> str:
    verdicts = [claim.verdict for claim in claims]
    holds, in_part, fails = map(verdicts.count, get_args(Verdict))
    weak = sum(claim.mostly_fails for claim in claims)
    aside = f" ({weak} of them mostly failed)" if weak else ""
    return (
        f"Of {len(claims)} claims in the paper, {holds} held, {in_part} held in part{aside} and "
        f"{fails} did not"
    )


def synthetic_summary(result: SyntheticResult) -> str:
    leads = synthetic.distinct_settings(result.leads)
    ahead, is_noisy = leads["roc_lead"] > 0, leads["level"] > 0
    return (
        f"On simulated scores, the ROC rule is cheaper than Chow's in {count(ahead[is_noisy])} "
        f"settings with noise, and in {count(ahead[~is_noisy])} without."
    )


def real_summary(result: RealResult) -> list[str]:
    """The paper's two rules, every rule's mean cost, and what depends on the open choices."""
    pairs = result.main_pairs
    costs = joined(
        f"{signed(pairs[rule].mean())} under {COMPARED[rule].phrase}" for rule in real_result.DRAWN
    )
    ahead = result.readings.set_index("reading")["roc_ahead"]
    each = result.readings["pairs"].iloc[0]
    return [
        f"On real data (figures 7 and 8), Chow's rule is ahead for {count(pairs['roc_lead'] < 0)} "
        f"pairs of classifier and data set, and the ROC rule for {(pairs['roc_lead'] > 0).sum()}. "
        f"{lead_sizes(pairs)}",
        f"Over the {len(pairs)} pairs, a case costs {costs}.",
        f"Of {each} SVMs, the ROC rule is ahead for {ahead['logistic']} when margins pass through "
        f"the logistic function, {ahead['clipped']} when they are clipped, and {ahead['platt']} "
        f"after Platt scaling. Of {each} MLPs, it is ahead for {ahead['per_case']} when the "
        f"learning rate applies to each case, and {ahead['per_epoch']} when it applies to their "
        "mean.",
    ]


def cell_table(result: SyntheticResult, scenario: GaussianScenario) -> Table:
    costs = _rows_of(result.costs, scenario.distance, scenario.noise, scenario.level)
    rows = [
        [COMPARED[rule].name, signed(mean), "needs repeats" if pd.isna(error) else f"{error:.2f}"]
        for rule, mean, error in zip(
            synthetic.RULES, costs["mean_cost"], costs["standard_error"], strict=True
        )
    ]
    return Table(["Rule", "Mean cost", "Standard error"], rows, list(synthetic.RULES))


def cell_sentences(result: SyntheticResult, scenario: GaussianScenario) -> list[str]:
    """The paper's two rules against each other, then the blended rule against the cheaper."""
    cell = scenario.distance, scenario.noise, scenario.level
    papers = _rows_of(result.leads, *cell).iloc[0]
    cheaper = ROC if papers["roc_lead"] > 0 else CHOW
    blended = _rows_of(result.blended, *cell).set_index("rival").loc[[cheaper.key]].iloc[0]
    return [
        _comparison(ROC, CHOW, papers["roc_lead"], papers["standard_error"]),
        _comparison(BLENDED, cheaper, blended["lead"], blended["standard_error"]),
    ]


def _comparison(first: Method, second: Method, lead: float, error: float) -> str:
    if round(lead, 2) == 0:
        return f"{capitalised(first.phrase)} and {second.phrase} cost about the same."
    cheaper, dearer = (first, second) if lead > 0 else (second, first)
    doubt = "on this one data set" if pd.isna(error) else f"standard error {error:.2g}"
    return (
        f"{capitalised(cheaper.phrase)} is cheaper than {dearer.phrase} by {abs(lead):.2f} a case "
        f"({doubt})."
    )


def readings_table(result: RealResult) -> Table:
    records: list[Any] = result.readings.to_dict("records")
    rules = real_result.DRAWN
    rows = [
        [
            f"{row['family']}: {READINGS[row['family']][row['reading']]}",
            f"{row['chow_ahead']} ({row['chow_clearly']})",
            f"{row['roc_ahead']} ({row['roc_clearly']})",
            *(signed(row[rule]) for rule in rules),
        ]
        for row in records
    ]
    counts = ["Chow ahead (clearly)", "ROC ahead (clearly)"]
    return Table(["Reading", *counts, *(f"Cost: {COMPARED[rule].name}" for rule in rules)], rows)


def _rows_of(table: pd.DataFrame, distance: float, noise: Noise, level: float) -> pd.DataFrame:
    return table[
        (table["distance"] == distance) & (table["noise"] == noise) & (table["level"] == level)
    ]
