"""The answer first: what holds, and each claim beside what was found."""

from html import escape

import streamlit as st

from rejectcore.dashboard.markup import with_tools
from rejectcore.dashboard.text import paragraphs
from rejectcore.paper import blended_findings, findings
from rejectcore.paper.claims import PANELS_KEY, VERDICT_RULE, Verdict
from rejectcore.paper.page.shipped import shipped
from rejectcore.present.figures import style

_THESIS = "The paper argues that the ROC rule beats Chow's when scores are poor probabilities."
_SOURCE = (
    "A rerun of Marrocco, Molinara and Tortorella, “An Empirical Comparison of Ideal and Empirical "
    "ROC-Based Reject Rules”. Chow's rule takes its thresholds from the costs alone; the ROC rule "
    "fits them to validation cases; calibrated Chow corrects the scores on those cases first; "
    "the blended rule averages several such corrections."
)
_COLOURS: dict[Verdict, str] = {
    "Holds": style.NEGATIVE,
    "Holds in part": style.REJECT,
    "Does not hold": style.POSITIVE,
}


def show_answer() -> None:
    results = shipped()
    simulated = findings.synthetic_summary(results.synthetic)
    real, *_ = findings.real_summary(results.real)
    blended = blended_findings.overview(*results.contests[:2])
    st.html(
        f'<div class="rc-answer"><h2>{escape(findings.headline(results.claims))}</h2>'
        f"{paragraphs([f'{_THESIS} {simulated} {real}', blended])}</div>"
        f"{paragraphs([_SOURCE], 'note')}"
    )


def show_claims() -> None:
    header = "".join(
        f'<th scope="col">{title}</th>' for title in ("The paper says", "Verdict", "What was found")
    )
    rows = "".join(
        f'<tr><th scope="row">{escape(claim.statement)} <small>§ {claim.section}</small></th>'
        f'<td><span class="rc-dot" style="background:{_COLOURS[claim.verdict]}"></span>'
        f"{claim.ruling}</td><td>{escape(claim.finding)}</td></tr>"
        for claim in shipped().claims
    )
    table = (
        f'<div class="rc-table rc-claims"><table><thead><tr>{header}</tr></thead>'
        f"<tbody>{rows}</tbody></table></div>"
    )
    st.html(with_tools(table) + paragraphs([VERDICT_RULE, PANELS_KEY], "note"))
