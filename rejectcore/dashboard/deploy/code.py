"""The rule as text to paste elsewhere: SQL, Python or a spreadsheet formula."""

import json

import streamlit as st

from rejectcore.dashboard import downloads, state
from rejectcore.dashboard.text import paragraphs
from rejectcore.deploy import exports
from rejectcore.deploy.names import Names
from rejectcore.deploy.overrides import with_amount
from rejectcore.deploy.policy import Policy
from rejectcore.deploy.sql import DIALECTS, policy_expression
from rejectcore.present.policy import export_cautions

_FIELD_WIDTH = 220
_CELLS = {"amount": "Cell of its amount", "predicted": "Cell of its predicted class"}


def show_sql(policy: Policy, names: Names) -> None:
    with st.container(horizontal=True):
        dialect = st.selectbox(
            "Database",
            list(DIALECTS),
            format_func=lambda name: DIALECTS[name].title,
            key="deploy-dialect",
            width=_FIELD_WIDTH,
            persist_state="session",
        )
        column = st.text_input(
            "Score column in the table",
            placeholder=policy.score_name,
            key=_own_key("column", policy),
            width=_FIELD_WIDTH,
            persist_state="session",
        )
        if policy.roles:
            amount = st.text_input(
                "Amount column in the table",
                placeholder=policy.column_names["amount"],
                key=_own_key("amount-column", policy),
                width=_FIELD_WIDTH,
                persist_state="session",
            )
            policy = with_amount(policy, amount or None)
    expression = policy_expression(policy, column or None, dialect=dialect, names=names)
    st.code(expression, "sql", wrap_lines=True)
    downloads.button("Download the SQL", lambda: f"{expression}\n", "decision.sql")
    _note(
        "Use it as SELECT *, CASE … END AS decision. Paste it whole: E0 makes a threshold a "
        "double, so a score exactly on it is decided as it is here."
    )
    _cautions(policy)


def show_python(policy: Policy, names: Names, policy_file: str) -> None:
    source = exports.python_function(policy.rule, notation=policy.notation, names=names)
    st.code(source, "python", wrap_lines=True)
    _cautions(policy)
    arguments = ", ".join(["scores", *policy.notation.roles])
    if policy.roles:
        arguments += ", amount=amounts"
    codes = "1 answer, -1 defer" if names.are_deferring else "0 negative, -1 review, 1 positive"
    _note("It imports nothing. With rejectcore installed, this decides a whole array at once:")
    st.code(
        f"import rejectcore as rc\n\npolicy = rc.Policy.load({json.dumps(policy_file)})\n"
        f"decisions = policy.decide({arguments})  # {codes}",
        "python",
        wrap_lines=True,
    )


def show_formula(policy: Policy, names: Names) -> None:
    classes = len(policy.notation.classes)
    file = state.own_file()
    usual, *besides = exports.first_cells(policy, file.table if file else None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        cell = st.text_input(
            "Range of the first row's scores" if classes else "Cell of the first score",
            placeholder=usual,
            key=_own_key("cell", policy),
            width=_FIELD_WIDTH,
            persist_state="session",
        )
        cells = [cell or usual]
        for role, beside in zip(policy.roles + policy.notation.roles, besides, strict=True):
            further = st.text_input(
                _CELLS[role],
                placeholder=beside,
                key=_own_key(f"{role}-cell", policy),
                width=_FIELD_WIDTH,
                persist_state="session",
            )
            cells.append(further or beside)
        language = st.selectbox(
            "The spreadsheet's language",
            list(exports.LANGUAGES),
            format_func=lambda name: exports.LANGUAGES[name].title,
            key="deploy-language",
            width=_FIELD_WIDTH,
            persist_state="session",
        )
        comma = st.checkbox(
            "My spreadsheet writes 0,5 for a half", key="deploy-comma", persist_state="session"
        )
    formula = exports.spreadsheet_formula(
        policy.rule,
        *cells,
        notation=policy.notation,
        names=names,
        decimal_comma=comma,
        language=language,
    )
    st.code(formula, None, wrap_lines=True)
    _note(
        "Paste it beside the first score and fill it down. An empty cell goes to review, and "
        "text such as $33.90 gives #VALUE!."
    )
    _cautions(policy)
    if not exports.fits_a_spreadsheet(policy.rule):
        caution = (
            "A spreadsheet keeps 15 digits and these thresholds need more, so a score right on one "
            "may be decided differently. To be exact, upload the workbook under Decide a file."
        )
        st.html(paragraphs([caution], "caution"))


def _own_key(name: str, policy: Policy) -> str:
    """A column that was typed for one model is not that of another."""
    return f"deploy-{name}-{hash((policy.data_name, policy.score_name, policy.other_columns))}"


def _cautions(policy: Policy) -> None:
    if cautions := export_cautions(policy):
        st.html(paragraphs(cautions, "caution"))


def _note(sentence: str) -> None:
    st.html(paragraphs([sentence], "note"))
