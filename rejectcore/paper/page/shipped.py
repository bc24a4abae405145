"""The results of the full runs, read once, and the record of what made them."""

from dataclasses import dataclass
from functools import cache

import streamlit as st

from rejectcore.paper import storage
from rejectcore.paper.blended_findings import RuleComparison, on_map, on_real, on_synthetic
from rejectcore.paper.claims import Claim, claims
from rejectcore.paper.real_result import RealResult
from rejectcore.paper.synthetic import SyntheticResult
from rejectcore.paper.winner_map import MapResult


@dataclass(frozen=True, eq=False)
class Shipped:
    synthetic: SyntheticResult
    real: RealResult
    winner_map: MapResult
    claims: list[Claim]

    @property
    def contests(self) -> tuple[RuleComparison, RuleComparison, RuleComparison]:
        return on_synthetic(self.synthetic), on_real(self.real), on_map(self.winner_map)


@cache
def shipped() -> Shipped:
    results = storage.load_synthetic(), storage.load_real(), storage.load_map()
    return Shipped(*results, claims(*results))


def show_provenance(experiment: str) -> None:
    record = storage.load_provenance(experiment)
    table = f"{experiment}.csv"
    with st.expander("How the shipped results were made"):
        st.write(record.label)
        st.code(record.command, language="bash")
        versions = ", ".join(f"{name} {version}" for name, version in record.versions.items())
        st.caption(f"It took {record.processor_seconds:,.0f} s of processor time, with {versions}.")
        st.download_button(
            f"Download {table}",
            (storage.SHIPPED / table).read_bytes(),
            table,
            "text/csv",
            on_click="ignore",
        )
