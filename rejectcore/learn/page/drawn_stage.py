"""A lesson on the page: its idea and controls on the left, its pictures on the right."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Costs, InputError
from rejectcore.dashboard import live, preview, state, text, visit, widget_sync
from rejectcore.dashboard.workspace import Workspace
from rejectcore.learn.numbers import read_number
from rejectcore.learn.page.markup import rich
from rejectcore.learn.page.stage import Knob, Place, Stage
from rejectcore.present.figures import Figure
from rejectcore.wording import exact


class DrawnStage(Stage):
    def __init__(self, number: int) -> None:
        super().__init__(number, st.session_state.setdefault(f"lesson-{number}", {}))
        words, pictures = st.container(key="stage").columns([1, 2], gap="medium")
        self._places: dict[Place, DeltaGenerator] = {
            "idea": words.container(),
            "controls": words.container(key="lesson-controls"),
            "reading": words.container(),
            "wide": pictures,
        }
        self._actions = words.container(horizontal=True, gap="medium")
        self._actions.button(
            "Reset", icon=":material/restart_alt:", type="tertiary", on_click=self._reset
        )

    def play(self, show: Callable[[Stage], None]) -> None:
        """Draws a lesson. For each step of a held slider it is played again, without the page."""
        try:
            show(self)
        except InputError as error:  # the exercises and the way onward are still of use
            self.draw("reading", partial(text.error, error))
            return
        number, values, knobs = self.number, dict(self.values), self.knobs

        def parts_after(moves: dict[str, float], keys: list[str]) -> dict[str, str]:
            moved = Stage(number, dict(values))
            for key, value in moves.items():
                if complaint := knobs[key].complaint(value):
                    raise InputError(complaint)
                moved.values[knobs[key].name] = value
            show(moved)
            parts = {
                key: live.figure_text(moved.figures[key]) for key in moved.figures.keys() & keys
            }
            return parts | {key: moved.markup[key] for key in moved.markup.keys() & keys}

        preview.answer_with(parts_after)

    def _reset(self) -> None:
        resets = self.values.get("resets", 0)
        self.values.clear()
        self.values["resets"] = resets + 1

    def steps(self, names: Sequence[str]) -> str:
        step = super().steps(names)
        self._places["idea"].segmented_control(
            "Step",
            names,
            required=True,
            label_visibility="collapsed",
            width="stretch",
            **self._bound("step", step),
        )
        return step

    def explain(self, idea: str) -> None:
        self._places["idea"].html(f'<p class="rc-idea">{rich(idea)}</p>')

    def slider(self, knob: Knob) -> float:
        def moved(value: float) -> None:
            if complaint := knob.complaint(value):
                self.complain(complaint)
            else:
                self.values[knob.name] = value

        def typed(text: str) -> None:
            try:
                moved(read_number(text, is_count=knob.step == 1))
            except InputError as error:
                self.complain(f"“{knob.label}” stays as it was. {error}")

        value, key = super().slider(knob), self.key(knob.name)
        box = f"box-{key}"
        widget_sync.show(box, exact(float(value)))
        with self._places["controls"].container(key=f"slider-{key}"):
            # Streamlit's number box would drop the comma of 0,75 and the sign of 75%.
            st.text_input(
                knob.label, key=box, on_change=widget_sync.on_edit(box, typed), autocomplete="off"
            )
            live.track(knob.label, knob.stops, value, moved, key=key)
        return value

    def widget(
        self, draw: Callable[..., Any], label: str, name: str, start: Any, **options: Any
    ) -> Any:
        value = super().widget(draw, label, name, start)
        with self._places["controls"]:
            draw(label, **self._bound(name, value), **options)
        return value

    def _bound(self, name: str, value: object) -> dict[str, Any]:
        """The options of a widget that shows one of the lesson's values, and changes it."""
        key = self.key(name)
        widget_sync.show(key, value)
        changed = widget_sync.on_edit(key, lambda new: self.values.update({name: new}))
        return {"key": key, "on_change": changed}

    def draw(self, place: Place, draw: Callable[[], object]) -> None:
        with self._places[place]:
            draw()

    def say(self, *sentences: str) -> None:
        if complaint := self.values.pop("complaint", None):
            self.draw("reading", partial(text.error, complaint))
        super().say(*sentences)

    def split(self, widths: Sequence[float] = (1, 1)) -> None:
        halves = self._places["wide"].container(key="halves").columns(widths)
        self._places["left"], self._places["right"] = halves

    def html(self, place: Place, markup: str) -> None:
        with self._places[place]:
            preview.replaceable(markup, self.key(place))

    def chart(
        self, place: Place, name: str, figure: Figure, description: str, **options: Any
    ) -> None:
        options = {"height": 420, "view": self.values.get("resets"), **options}
        with self._places[place]:
            live.chart(figure, key=self.key(name), description=description, **options)

    def offer(
        self, cases: Callable[[], Cases], costs: Costs | None = None, prior: float | None = None
    ) -> None:
        if self._actions.button("Open in Explore", icon=":material/explore:", type="tertiary"):
            example = Workspace({"data": state.HANDED_OVER}, cases=cases())
            visit.begin(example, f"lesson {self.number}", "learn", {"lesson": str(self.number)})
            if costs is not None:
                state.restore(Settings(costs=costs))
            state.update(prior=prior)
            st.switch_page("pages/explore.py")
