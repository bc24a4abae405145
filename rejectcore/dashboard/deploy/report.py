"""The report as a download. It is made only when it is asked for."""

from pathlib import Path

import streamlit as st

from rejectcore.analysis.analysis import analyse
from rejectcore.dashboard import downloads, state
from rejectcore.dashboard.deploy.choice import Choice
from rejectcore.dashboard.kept import seed
from rejectcore.io.meaning.examples import DIGITS, DIGITS_KEY, PAYMENTS, PAYMENTS_KEY
from rejectcore.locations import DATA_FOLDER
from rejectcore.present.command_line import Origin, cases_csv
from rejectcore.present.report import policy_report_html, report_html

_CASES_FILE, _DOWNLOAD = "cases.csv", "Download the report"


def report_panel(choice: Choice) -> None:
    if choice.analysis is None or choice.cases is None or not choice.is_refit:
        st.write(
            "One page for whoever must approve the loaded policy: the rule, what to expect of it "
            "and its assumptions. To add the evidence, open the cases that it was fitted on."
        )
        downloads.button(_DOWNLOAD, lambda: policy_report_html(choice.policy), "report.html")
        return
    cases, settings = choice.cases, choice.analysis.settings
    file = state.own_file()
    is_own, origin = bool(file), Origin(file.name, file.choices) if file else Origin(_CASES_FILE)
    shipped = {DIGITS_KEY: DIGITS, PAYMENTS_KEY: PAYMENTS}.get(state.get("data"))
    if shipped:
        origin = Origin(shipped.file)

    def page() -> str:
        return report_html(analyse(cases, settings, seed=seed()), origin, choice.whole())

    st.write(
        "For whoever must approve the rule. Its first page has the rule, what to expect of it, the "
        "assumptions and the gravest caution; the evidence follows. It opens offline."
    )
    with st.container(horizontal=True):
        name = f"{Path(origin.file).stem}-report.html" if is_own else "report.html"
        downloads.button(_DOWNLOAD, page, name)
        if not is_own:
            downloads.button(
                f"Download {origin.file}",
                (DATA_FOLDER / shipped.file).read_bytes if shipped else lambda: cases_csv(cases),
                origin.file,
                type="tertiary",
                help="The file that the report's command reads.",
            )
