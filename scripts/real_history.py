"""How true the answers are on histories that are no random sample. The histories are simulated.

Run: python scripts/real_history.py FOLDER [DRAWS] [PART ...]
FOLDER has Parquet files with a column `label` and real models' scores. The parts are labels,
blind, drift and questions.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

from rejectcore.analysis.analysis import Analysis, analyse
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Costs, Floats, Rule
from rejectcore.core.outcome import at_prior, evaluate, rule_rates
from rejectcore.core.roc_rule import roc_rule
from rejectcore.core.targets import MEASURES
from rejectcore.stats import selection, trend
from rejectcore.stats.interval import Interval
from rejectcore.stats.plausibility import Plausibility, plausibility_of

Chances = Callable[[Floats], NDArray[Any]]
ROWS, MONTHS, CASES_A_MONTH = 5_000, 12, 1_000
MODELS = {
    ("adult", "logistic"): Costs(fp=1, fn=3, reject=0.3),
    ("bank", "naive_bayes"): Costs(fp=1, fn=5, reject=0.4),
    ("bank", "boosting"): Costs(fp=5, fn=20, reject=2),
    ("phoneme", "forest"): Costs(fp=1, fn=3, reject=0.3),
}
# The chance of a label, by a score's rank from 0 to 1.
PATTERNS: dict[str, Chances] = {
    "the lowest 70%, and 2% of the rest": lambda rank: np.where(rank < 0.7, 1, 0.02),
    "the lowest 70%, and 10% of the rest": lambda rank: np.where(rank < 0.7, 1, 0.1),
    "the top 20%, and 5% of the rest": lambda rank: np.where(rank >= 0.8, 1, 0.05),
    "four strata, from 4% to 60%": lambda rank: np.array([0.04, 0.1, 0.3, 0.6])[
        (4 * rank).astype(int)
    ],
    "smoothly, from 5% to 95%": lambda rank: 0.05 + 0.9 * rank,
}
BLIND: dict[str, Chances] = {
    "the lowest 80% alone": lambda rank: 1.0 * (rank < 0.8),
    "the top 50% alone": lambda rank: 1.0 * (rank >= 0.5),
}
# By how much the prevalence is multiplied, and the log odds are moved, in a year.
YEARS = {
    "do not change": (1, 0),
    "have a prevalence that doubles": (2, 0),
    "slide one logit": (1, 1),
}


def whole_file(folder: Path, name: str, model: str) -> Cases:
    frame = pd.read_parquet(folder / f"{name}.parquet")
    return Cases(frame.label.to_numpy() == 1, frame[model].to_numpy(float))


def chosen_sample(whole: Cases, chances: Floats, generator: np.random.Generator) -> Cases:
    drawn = generator.integers(len(chances), size=ROWS)
    is_labelled, scores = generator.random(ROWS) < chances[drawn], whole.scores[drawn]
    rows = Cases(whole.is_positive[drawn] & is_labelled, scores, {"labelled": is_labelled})
    return selection.with_selection(
        rows, selection.strata_of(scores, is_labelled), "score"
    ).usable()


def held_out_cost(analysis: Analysis) -> Interval:
    kind = analysis.settings.kind
    return analysis.hold_out_only({kind: analysis.chosen}, {}, 0, None).cost(kind)


def excess(rule: Rule, truth: Cases, costs: Costs) -> tuple[float, float]:
    """The rule's true cost, and how far that is above the best pair's, as a share."""
    cost, best = (
        evaluate(each, truth.curve, costs).cost for each in (rule, roc_rule(truth.curve, costs))
    )
    return cost, cost / best - 1


def with_chosen_labels(
    whole: Cases, costs: Costs, pattern: Chances, draws: int
) -> dict[str, float]:
    """Means over the draws of the cost's bias and coverage, the excess and missed promises."""
    generator = np.random.default_rng(0)
    chances = pattern(np.sort(whole.scores).searchsorted(whole.scores) / len(whole.scores))
    prior = whole.curve.prior
    targets = {"sensitivity": 0.9, "specificity": 0.9, "npv": 1 - prior / 4, "ppv": 1.7 * prior}
    found = []
    for _ in range(draws):
        cases = chosen_sample(whole, chances, generator)
        analysis = analyse(cases, Settings(costs=costs))
        held_out, (cost, more) = held_out_cost(analysis), excess(analysis.chosen.pair, whole, costs)
        row = {"bias": held_out.estimate / cost - 1, "excess": more}
        row["covered"] = held_out.low <= cost <= held_out.high
        for name, target in targets.items():
            result = analyse(cases, Settings.of({name: target})).chosen
            reached = MEASURES[name].of(at_prior(rule_rates(result.pair, whole.curve), prior))
            row[name] = result.promises[name].holds and reached < target
            row[f"{name} promised"] = result.promises[name].holds
        found.append(row)
    return {str(name): value for name, value in pd.DataFrame(found).mean().items()}


def month_of(whole: Cases, month: int, year: tuple[float, float], draw: Chances) -> Cases:
    """`draw` turns each row's chance into the rows that are taken, or into their weights."""
    growth, slide = year
    prior = whole.curve.prior * growth ** (month / MONTHS)
    chances = np.where(
        whole.is_positive, prior / whole.curve.positives, (1 - prior) / whole.curve.negatives
    )
    scores = expit(logit(np.clip(whole.scores, 1e-9, 1 - 1e-9)) + slide * month / MONTHS)
    times = draw(chances)
    return Cases(whole.is_positive, scores, {"weight": times}).take(times > 0)


def year_of(whole: Cases, year: tuple[float, float], generator: np.random.Generator) -> Cases:
    months = [
        month_of(
            whole, month, year, lambda chances: 1.0 * generator.multinomial(CASES_A_MONTH, chances)
        )
        for month in range(MONTHS)
    ]
    labels, scores = (
        np.concatenate(
            [getattr(each, part).repeat(each.columns["weight"].astype(int)) for each in months]
        )
        for part in ("is_positive", "scores")
    )
    times = np.arange(MONTHS).repeat(CASES_A_MONTH) + generator.random(len(labels))
    return Cases(labels, scores, {"time": times}, column_names={"time": "month"})


def in_drifting_years(
    whole: Cases, costs: Costs, year: tuple[float, float], draws: int
) -> dict[str, float]:
    """Each rule is judged on the thirteenth month's population."""
    generator, found = np.random.default_rng(0), []
    next_month = month_of(whole, MONTHS, year, lambda chances: chances)
    for _ in range(draws):
        analysis = analyse(year_of(whole, year, generator), Settings(costs=costs))
        held_out, (cost, more) = (
            held_out_cost(analysis),
            excess(analysis.chosen.pair, next_month, costs),
        )
        row = {"covered": held_out.low <= cost <= held_out.high, "excess": more}
        found.append(
            row | {"noticed": bool(analysis.cases.drift), "recent": analysis.parts.is_recent}
        )
    return {str(name): value for name, value in pd.DataFrame(found).mean().items()}


def needless_questions(whole: Cases, draws: int) -> dict[str, float]:
    """How often an honest sample of 300 to 10,000 cases gets each question or caution."""
    generator, found = np.random.default_rng(0), []
    for _ in range(draws):
        drawn = generator.integers(
            len(whole.scores), size=generator.choice([300, 1000, 3000, 10_000])
        )
        cases = Cases(whole.is_positive[drawn], whole.scores[drawn])
        if not cases.is_positive.any():
            continue
        dated = replace(cases, columns={"time": generator.random(len(drawn))})
        is_labelled = generator.random(len(drawn)) < generator.uniform(0.1, 0.98)
        found.append(
            {
                "chosen labels": selection.goes_with(
                    cases.scores, is_labelled, cases.curve.positives
                ),
                "drift": bool(trend.drift_of(dated)),
                "immature": trend.last_mature_time(dated) is not None,
                "implausible": plausibility_of(cases.curve, None) != Plausibility(),
            }
        )
    return {str(name): value for name, value in pd.DataFrame(found).mean().items()}


def main(folder: Path, draws: int, parts: list[str]) -> None:
    wholes = {model: whole_file(folder, *model) for model in MODELS}
    tables: dict[str, dict[tuple[str, str], dict[str, float]]] = {part: {} for part in parts}
    for model, whole in wholes.items():
        for part, patterns in (("labels", PATTERNS), ("blind", BLIND)):
            for name, pattern in patterns.items() if part in parts else ():
                tables[part][name, "/".join(model)] = with_chosen_labels(
                    whole, MODELS[model], pattern, draws
                )
        is_smooth = model[1] in ("logistic", "boosting")
        for name, year in YEARS.items() if "drift" in parts and is_smooth else ():
            tables["drift"][name, "/".join(model)] = in_drifting_years(
                whole, MODELS[model], year, draws
            )
    for path in sorted(folder.glob("*.parquet")) if "questions" in parts else ():
        for column in pd.read_parquet(path).select_dtypes("float").columns[:8]:
            tables["questions"]["all", f"{path.stem}/{column}"] = needless_questions(
                whole_file(folder, path.stem, column), draws
            )
    for part, rows in tables.items():
        table = 100 * pd.DataFrame(rows).T.astype(float)
        print(
            part,
            table.round(1).to_string(),
            table.groupby(level=0).mean().round(2).to_string(),
            sep="\n",
        )


if __name__ == "__main__":
    chosen = sys.argv[3:] or ["labels", "blind", "drift", "questions"]
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100, chosen)
