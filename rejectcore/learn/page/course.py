"""The Learn page: which lesson is open, the way to the others, and the order of its parts."""

from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import streamlit as st

from rejectcore.dashboard import place, text
from rejectcore.dashboard.glossary import lesson_link
from rejectcore.learn.page import (
    auc,
    building,
    chow_fails,
    confusion,
    glaucoma,
    hull,
    markup,
    reject,
    relative,
    skew,
    space,
)
from rejectcore.learn.page.drawn_stage import DrawnStage
from rejectcore.learn.page.practice import show_exercises
from rejectcore.present.syllabus import TITLES

_MODULES = (confusion, space, building, relative, auc, skew, hull, glaucoma, reject, chow_fails)
LESSONS: dict[int, ModuleType] = dict(zip(TITLES, _MODULES, strict=True))
# Streamlit keeps the scroll position within a page, so a new lesson would open at its exercises.
_SCROLL_TO_TOP = """<script>{
  const heading = document.querySelector(".st-key-lesson-heading"), lesson = "%d";
  if (heading && heading.dataset.lesson !== lesson) {
    heading.dataset.lesson = lesson;
    heading.closest("[data-testid=stMain]")?.scrollTo(0, 0);
  }
}</script>"""


def show_course() -> None:
    st.html(f"<style>{_styles()}</style>")
    with st.container():
        number = _chosen()
    lesson = LESSONS[number]
    st.set_page_config(page_title=f"{number}. {TITLES[number]} · rejectcore")
    _heading(number)
    with st.container(key=f"lesson-body-{number}"):
        st.html(f'<p class="rc-case">{markup.rich(lesson.CASE)}</p>')
        stage = DrawnStage(number)
        stage.play(lesson.show)
        st.html(markup.notes(lesson.NOTES))
        show_exercises(stage, lesson.QUESTIONS)
        _onward(number)


def _chosen() -> int:
    """The lesson in the link; or else the one that was open last, or the first."""
    numbers = {str(number): number for number in TITLES}
    asked = st.query_params.get("lesson")
    if asked is not None and asked not in numbers:
        st.warning(
            text.literal(f"There is no lesson {asked[:40]!r}; pick one from 1 to {len(TITLES)}.")
        )
    chosen = place.wanted("lesson", list(numbers))
    place.keep("lesson", chosen)
    return numbers[chosen]


def _heading(number: int) -> None:
    with st.container(key="lesson-heading", horizontal=True, vertical_alignment="center"):
        title = f"<h1><span>{number}</span> {markup.rich(TITLES[number])}</h1>"
        st.html(title + _SCROLL_TO_TOP % number, unsafe_allow_javascript=True)
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            _link(number - 1, "Previous", icon=":material/chevron_left:")
            contents = st.popover("All lessons", key=f"contents-{number}")
            with contents.container(key="lesson-list", gap="xsmall"):
                for other in TITLES:
                    name = f"{other}\\. {TITLES[other]}"
                    _link(other, f"**{name}**" if other == number else name, width="stretch")
                # The browser's own address also holds the teacher's settings on the other pages.
                st.caption("A link to this lesson, for a class")
                st.code(f"{st.context.url or '/learn'}?lesson={number}", None)
            _link(number + 1, "Next", icon=":material/chevron_right:", icon_position="right")


def _onward(number: int) -> None:
    arrow = {"icon": ":material/arrow_forward:", "icon_position": "right"}
    with st.container(key="onward", horizontal=True, horizontal_alignment="right"):
        if number + 1 in TITLES:
            _link(number + 1, f"On to lesson {number + 1}: {TITLES[number + 1]}", **arrow)
        else:
            st.page_link("pages/explore.py", label="Now try your own scores", **arrow)  # type: ignore[arg-type]


def _link(number: int, label: str, **options: Any) -> None:
    lesson_link(number, label, disabled=number not in TITLES, **options)


@cache
def _styles() -> str:
    return Path(__file__).with_name("lessons.css").read_text(encoding="utf-8")
