"""Validate: which rule and which model to trust. Slow answers are kept until something changes."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import streamlit as st

from rejectcore.analysis.analysis import Analysis, analyse
from rejectcore.core import Cases, InputError, Progress
from rejectcore.dashboard import glossary, live, models, state, text
from rejectcore.dashboard.kept import SEED_LABEL, kept, seed
from rejectcore.dashboard.menu import show_choices
from rejectcore.dashboard.render import Extras, open_tab, show_blocks, show_document
from rejectcore.dashboard.text import literal
from rejectcore.present.document import Block, Chart, Headline, Row, Section, Text, filled
from rejectcore.present.validation import validation_document
from rejectcore.present.views import view_of
from rejectcore.stats.folds import TooFewCases

_TERMS = {"Why?": ("calibration",)}


class _Models(NamedTuple):
    """A comparison of models, without the cases."""

    blocks: list[Block]
    names: list[str]
    are_backwards: list[bool]
    ranking: list[int]


def show_validate(analysis: Analysis, cases: Cases) -> None:
    """`cases` are all that were read, of which the analysis may have fitted a part."""
    try:
        seed(is_strict=True)
    except InputError as error:  # the page goes on, or the box to mend it would be gone
        text.error(error)
    if seed():
        analysis = analyse(cases, analysis.settings, analysis.simulation, seed=seed())
    if models.can_compare(analysis):
        tabs = {
            "Does the rule hold?": partial(_show_rules, analysis),
            models.TAB: partial(_show_models, analysis),
        }
        open_tab(tabs, models.TAB_KEY)
    else:
        _show_rules(analysis)


def _show_rules(analysis: Analysis) -> None:
    _show_verdict(analysis)
    questions = {
        title: partial(_show_answer, analysis, title, work)
        for title, work in view_of(analysis).questions(analysis).items()
    }
    if not models.can_compare(analysis) and not analysis.settings.amount_costs:
        title = "The error curve" if analysis.settings.defer else "AUC and precision"
        questions[title] = partial(_show_models, analysis)
    if questions:
        open_tab(questions, "validate-question")
    with st.expander("The seed"):
        st.text_input(
            SEED_LABEL,
            placeholder="0",
            key="validate-seed",
            width=260,
            persist_state="session",
            help="The same seed gives the same figures here and in `rejectcore compare`.",
        )


def _show_verdict(analysis: Analysis) -> None:
    """On the folds that are kept with the cases, a held slider has each of its steps tested.

    Any other test is too slow for that, and waits for the release.
    """

    def hold_out(progress: Progress | None = None) -> None:
        with suppress(TooFewCases):
            analysis.hold_out(progress=progress)

    def work(progress: Progress) -> tuple[list[Block], str | None]:
        hold_out(progress)
        return _built(validation_document(analysis)), _better_rule(analysis)

    doing = "Testing on held-out cases"
    if analysis.seed == 0 and analysis.cases.is_test is None:
        with st.spinner(doing):
            hold_out()
        blocks, better = None, _better_rule(analysis)
    else:
        blocks, better = kept("verdict", analysis, doing, work, analysis.settings.kind)
    choose = partial(_choose_rule, analysis, better)
    extras = Extras(after={"verdict": choose}, captioned=["differences"])
    with st.container(key="validate-verdict"):
        if blocks is None:
            show_document(validation_document, analysis, extras)
        else:
            show_blocks(blocks, live.view_of(analysis.cases), extras)
        if not analysis.has_rule:
            show_choices(analysis)


def _built(blocks: Iterable[Block]) -> list[Block]:
    """The same blocks with every section built and every chart drawn, so they hold no cases."""

    def built(block: Block) -> Block:
        match block:
            case Section():
                return replace(block, build=partial(list, _built(block.blocks)))
            case Row():
                return replace(block, columns=[*map(_built, block.columns)])
            case Chart():
                figure = block.draw()
                return replace(block, draw=lambda: figure)
        return block

    return [*map(built, blocks)]


def _better_rule(analysis: Analysis) -> str | None:
    """The key of the rule that held-out cases advise, if that is not the one in use."""
    advice = analysis.recommendation
    return advice.use if advice and advice.instead_of else None


def _choose_rule(analysis: Analysis, better: str | None) -> None:
    methods = analysis.settings.methods
    kinds = [method.key for method in methods.usable(analysis.cases, analysis.settings)]
    if not analysis.has_rule or len(kinds) < 2:
        return
    st.session_state["validate-rule"] = analysis.settings.kind
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control(
            "The rule that every page uses",
            kinds,
            format_func=lambda kind: methods[kind].name,
            required=True,
            wrap=True,
            key="validate-rule",
            on_change=lambda: state.adopt(st.session_state["validate-rule"]),
        )
        if better:
            label = f"Use {methods[better].phrase}"
            st.button(label, type="primary", on_click=state.adopt, args=(better,))


def _show_answer(
    analysis: Analysis, title: str, work: Callable[[Analysis, Progress], Sequence[Block]]
) -> None:
    name = re.sub(r"\W+", "-", title.lower()).strip("-")
    try:
        blocks = kept(
            name, analysis, "Working it out", partial(work, analysis), analysis.settings.kind
        )
    except TooFewCases as error:
        st.info(literal(str(error)))
        return
    with st.container(key=f"validate-{name}"):
        show_blocks(blocks, live.view_of(analysis.cases))
    if terms := _TERMS.get(title):
        glossary.explain(*terms)


def _show_models(analysis: Analysis) -> None:
    view, defers = view_of(analysis), analysis.settings.defer

    def work(progress: Progress) -> _Models:
        comparison = view.compare_models(analysis, progress)
        blocks = filled(view.model_blocks(analysis, comparison))
        return _Models(blocks, comparison.names, comparison.are_backwards, comparison.ranking)

    if not defers and models.can_compare(analysis):
        models.choose_rivals()
    try:
        comparison = kept("models", analysis, "Comparing the models", work, analysis.settings.kind)
    except TooFewCases as error:
        st.info(literal(str(error)))
        return
    opening = [*takewhile(lambda block: isinstance(block, Headline | Text), comparison.blocks)]
    with st.container(key="validate-models"):
        show_blocks(opening)
        if defers:
            models.choose_confidences(analysis, comparison.names[comparison.ranking[0]])
        elif len(comparison.names) > 1:
            models.show_actions(
                analysis, comparison.names, comparison.are_backwards, comparison.ranking
            )
        show_blocks(comparison.blocks[len(opening) :], live.view_of(analysis.cases))
    if analysis.settings.task == "two_classes":
        glossary.explain("auc", "precision")
