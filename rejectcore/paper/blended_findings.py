"""Where the blended rule wins and where it loses, in the same words for each experiment."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from rejectcore.methods import CHOW, ROC
from rejectcore.paper import real_result
from rejectcore.paper.leads import SMALLEST_LEAD
from rejectcore.paper.lineup import FAMILY_OF, MAIN_READINGS
from rejectcore.paper.miscalibration import KIND_NAMES, Miscalibration
from rejectcore.paper.phrases import count, noise_phrase, signed, span
from rejectcore.paper.protocol import COMPARED
from rejectcore.paper.real_result import RealResult
from rejectcore.paper.synthetic import SyntheticResult, distinct_settings
from rejectcore.paper.winner_map import FEW_CASES, MapResult
from rejectcore.present.document import Table
from rejectcore.wording import counted, joined

BLENDED_KEY = (
    "Savings and losses are per case. A lead is clear where its paired 95% interval leaves out 0 "
    f"and it exceeds {SMALLEST_LEAD:g}, with no correction for the number of comparisons."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class RuleComparison:
    """The blended rule against each rule that one experiment's charts show."""

    title: str
    unit: str  # what is counted, in the plural
    scope: str  # what the counts take in, and what they leave out
    leads: pd.DataFrame
    where: Callable[[pd.DataFrame], str]  # some rows of `leads` lie

    @property
    def rivals(self) -> dict[str, pd.DataFrame]:
        return {str(rival): rows for rival, rows in self.leads.groupby("rival", sort=False)}

    @property
    def score(self) -> str:
        """Against the paper's two rules."""
        by_roc, by_chow = (self.rivals[rule.key] for rule in (ROC, CHOW))
        return (
            f"cheaper than the ROC rule in {count(by_roc['lead'] > 0)} {self.unit}"
            f"{_clearly(by_roc)}, and than Chow's in {(by_chow['lead'] > 0).sum()}"
            f"{_clearly(by_chow)}"
        )

    @property
    def summary(self) -> str:
        return f"The blended rule is {self.score}."

    @property
    def table(self) -> Table:
        rows = [
            [
                COMPARED[rival].name,
                _tally(leads, leads["lead"] > 0),
                _tally(leads, leads["lead"] < 0),
                signed(leads["lead"].mean()),
                signed(-leads["lead"].min()) if (leads["lead"] < 0).any() else "none",
            ]
            for rival, leads in self.rivals.items()
        ]
        header = ["Against", "Wins (clear)", "Losses (clear)", "Mean saving", "Largest loss"]
        return Table(header, rows, list(self.rivals))

    @property
    def losses(self) -> list[str]:
        """Where the clear losses to each rival lie or, if none is clear, where all of them do."""
        sentences = []
        for rival, leads in self.rivals.items():
            lost = leads[leads["lead"] < 0]
            clear, name = lost[~lost["too_close"]], COMPARED[rival].phrase
            if len(clear):
                sentences.append(f"It clearly loses to {name} {self.where(clear)}.")
            elif len(lost):
                sentences.append(f"It loses to {name}, though never clearly, {self.where(lost)}.")
        return sentences


def on_synthetic(result: SyntheticResult) -> RuleComparison:
    leads = distinct_settings(result.blended)
    settings = leads[leads["rival"] == ROC.key]
    return RuleComparison(
        title="Simulated data",
        unit="simulated settings",
        scope=(
            f"{len(settings)} settings: {(settings['level'] > 0).sum()} with noise, from all "
            f"{settings.groupby(['distance', 'noise']).ngroups} panels, and one without for each "
            "distance."
        ),
        leads=leads,
        where=_among_noises,
    )


def on_real(result: RealResult) -> RuleComparison:
    leads = result.blended
    return RuleComparison(
        title="Real data",
        unit="real pairs",
        scope=(
            f"The {len(result.main_pairs)} pairs of classifier and data set in figures 7 and 8. "
            "The other readings of the MLPs and SVMs are left out."
        ),
        leads=leads[leads["reading"].isin(MAIN_READINGS) & leads["rival"].isin(real_result.DRAWN)],
        where=_among_families,
    )


def on_map(result: MapResult) -> RuleComparison:
    return RuleComparison(
        title="The map",
        unit="cells",
        scope=(
            f"All {len(result.winners)} simulated cells, against one rule at a time. To win a cell "
            "on the map itself, a rule must clearly beat all the others."
        ),
        leads=result.blended,
        where=_among_cells,
    )


def overview(simulated: RuleComparison, real: RuleComparison) -> str:
    return f"The blended rule is not in the paper. It is {simulated.score}. It is {real.score}."


def _tally(leads: pd.DataFrame, chosen: "pd.Series[bool]") -> str:
    return f"{chosen.sum()} ({(chosen & ~leads['too_close']).sum()})"


def _clearly(leads: pd.DataFrame) -> str:
    """Nothing for a single data set, which has no standard errors."""
    clear = (leads["lead"] > 0) & ~leads["too_close"]
    return f" ({clear.sum()} clearly)" if leads["standard_error"].notna().all() else ""


def _among_noises(rows: pd.DataFrame) -> str:
    def share(part: pd.DataFrame) -> str:
        return "all" if len(part) == len(rows) else str(len(part))

    exact = rows[rows["level"] == 0]
    noises: Iterable[Any] = rows[rows["level"] > 0].groupby("noise", sort=False)
    places = [f"{share(exact)} without noise ({_apart(exact)})"] if len(exact) else []
    places += [
        f"{share(part)} with {noise_phrase(noise)} (level {span(part['level'], 1)}, {_apart(part)})"
        for noise, part in noises
    ]
    return f"in {counted(len(rows), 'setting')}: {joined(places)}"


def _apart(rows: pd.DataFrame) -> str:
    distances = sorted(set(rows["distance"]))
    return f"distance {joined((f'{each:g}' for each in distances), 'or')}"


def _among_families(rows: pd.DataFrame) -> str:
    families = rows["classifier"].map(FAMILY_OF).value_counts()
    places = (counted(number, str(family)) for family, number in families.items())
    return f"in {counted(len(rows), 'pair')}: {joined(places)}"


def _among_cells(rows: pd.DataFrame) -> str:
    kinds: Iterable[Any] = rows["kind"].value_counts().items()
    places = joined(f"{number} {KIND_NAMES[kind].lower()}" for kind, number in kinds)
    worst = rows.sort_values("lead").iloc[0]
    fault, few = Miscalibration(worst["kind"], worst["degree"]), (rows["size"] <= FEW_CASES).sum()
    return (
        f"in {counted(len(rows), 'cell')}, {few or 'none'} of them with {FEW_CASES} validation "
        f"cases or fewer: {places}. The worst is “{fault.name}” at distance {worst['distance']:g}, "
        f"with {worst['size']:,} cases"
    )
