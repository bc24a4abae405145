"""A document in Streamlit. Its parts follow a held slider, which builds the document again."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import Control
from rejectcore.dashboard import live, preview, state
from rejectcore.dashboard.text import as_html, literal
from rejectcore.io.meaning.choices import CHOICES
from rejectcore.present.document import (
    Block,
    Caution,
    Cautions,
    Chart,
    Code,
    Detail,
    Document,
    Headline,
    Row,
    Section,
    filled,
    note,
    sections,
)
from rejectcore.present.figures import Figure
from rejectcore.present.figures.style import with_fixed_margins
from rejectcore.wording import capitalised, counted

Draw = Callable[[], object]
Path = tuple[str, ...]  # the keys of the sections that lead to a part


@dataclass(frozen=True)
class Extras:
    """The page's own controls, by the key of the section or the chart that they belong to."""

    after: Mapping[str, Draw] = field(default_factory=dict)
    beside_cautions: Draw | None = None
    captioned: Collection[str] = ()  # the charts whose description is printed under them
    on_pick: Mapping[str, Callable[[dict[str, Any]], None]] = field(default_factory=dict)


def show_blocks(
    blocks: Iterable[Block | None], view: object = None, extras: Extras | None = None
) -> None:
    """Blocks that no slider moves. A chart's zoom lasts until the `view` changes."""
    _Page(None, extras or Extras(), view).draw(filled(blocks), ())


def show_document(
    build: Callable[[Analysis], Document],
    analysis: Analysis,
    extras: Extras | None = None,
) -> None:
    last: list[tuple[Analysis, Document]] = []

    def rebuilt(moved: Analysis) -> Document:
        """The document after a slider's step, built once for all of its parts."""
        if not last or last[0][0] is not moved:
            last[:] = [(moved, build(moved))]
        return last[0][1]

    page = _Page(rebuilt, extras or Extras(), live.view_of(analysis.cases))
    page.draw(build(analysis), ())


def side_by_side(key: str, widths: Sequence[int] = (1, 1)) -> Sequence[DeltaGenerator]:
    return st.container(key=f"pair-{key}").columns(widths, gap="medium")


def open_tab(parts: Mapping[str, Callable[[], None]], key: str) -> None:
    """Tabs, of which only the open one is worked out."""
    for tab, show in zip(
        st.tabs(list(parts), key=key, on_change="rerun"), parts.values(), strict=True
    ):
        if tab.open:
            with tab:
                show()


@dataclass(frozen=True)
class _Page:
    rebuilt: Callable[[Analysis], Document] | None
    extras: Extras
    view: object

    def draw(self, blocks: Iterable[Block], path: Path) -> None:
        for key, part in _parts(blocks, path):
            match part:
                case Section():
                    self._section(part, path)
                case Row():
                    for place, column in zip(
                        side_by_side(part.key, part.widths), part.columns, strict=True
                    ):
                        with place:
                            self.draw(column, path)
                case Chart():
                    self._chart(part, path)
                case Cautions():
                    self._cautions(part, path)
                case Code():
                    st.code(part.text, None, wrap_lines=True)
                case _:
                    self._markup(key, _markup(part), path, _markup)

    def _section(self, section: Section, path: Path) -> None:
        place: Any = st.container(key=f"section-of-{section.key}", gap="xsmall")
        if section.detail >= Detail.BACKGROUND:
            place = st.expander(section.title, key=f"question-{section.key}", on_change="rerun")
            if not place.open:
                return
        with place:
            if section.title and section.detail < Detail.BACKGROUND:
                st.subheader(literal(section.title), anchor=False)
            self.draw(section.blocks, (*path, section.key))
            if after := self.extras.after.get(section.key):
                after()

    def _follow(self, key: str, path: Path, text_of: Callable[[Any], str]) -> None:
        if (rebuilt := self.rebuilt) is not None:

            def moved_part(moved: Analysis) -> str | None:
                part = _find(rebuilt(moved), path, key)
                return None if part is None else text_of(part)

            preview.follow(key, moved_part)

    def _markup(
        self, key: str, markup: str, path: Path, text_of: Callable[[Any], str], **options: Any
    ) -> None:
        if not path:
            st.html(markup, **options)
            return
        preview.replaceable(markup, key, **options)
        self._follow(key, path, text_of)

    def _chart(self, chart: Chart, path: Path) -> None:
        on_pick = self.extras.on_pick.get(chart.key)
        live.chart(
            _figure(chart),
            key=chart.key,
            description=chart.description,
            height=chart.height,
            view=self.view,
            on_pick=on_pick,
        )
        self._follow(chart.key, path, lambda moved: live.figure_text(_figure(moved)))
        if chart.key in self.extras.captioned:
            st.html(as_html([note(f"{chart.description}.")]))

    def _cautions(self, block: Cautions, path: Path) -> None:
        """Shows the gravest caution, and folds the others."""
        first, others = block.cautions[:1], block.cautions[1:]
        with st.container(
            horizontal=True, key="-".join(["actions", *path]), vertical_alignment="center"
        ):
            self._markup("caution", _gravest(block), path, _gravest, width="content")
            _remedies(first, "first")
            if others:
                title = counted(len(others), "more caution")
                with st.popover(title, type="tertiary", icon=":material/warning:"):
                    for number, caution in enumerate(others):
                        st.html(as_html([Cautions([caution])]))
                        _remedies([caution], str(number))
            if self.extras.beside_cautions:
                self.extras.beside_cautions()


def _parts(blocks: Iterable[Block], path: Path) -> Iterator[tuple[str, Any]]:
    """The parts of a page, each with its key. Adjacent blocks that are plain HTML form one."""
    runs = (
        f"{path[-1] if path else ''}{f'-{number}' if number > 1 else ''}" for number in count(1)
    )
    kinds = Section | Row | Chart | Cautions | Code
    for is_own, run in groupby(blocks, lambda block: isinstance(block, kinds)):
        if is_own:
            yield from ((getattr(block, "key", "caution"), block) for block in run)
        else:
            yield next(runs), [*run]


def _find(blocks: Iterable[Block], path: Path, key: str) -> Any:
    """The same part in a document that was built again. Only the sections on its path are built."""
    for name in path:
        section = next((each for each in sections([*blocks]) if each.key == name), None)
        if section is None:
            return None
        blocks = section.blocks
    for name, part in _parts(blocks, path):
        if isinstance(part, Row):
            matches = (_find(column, (), key) for column in part.columns)
            if chart := next(filter(None, matches), None):
                return chart
        elif name == key and not isinstance(part, Section):
            return part
    return None


def _markup(blocks: list[Block]) -> str:
    if isinstance(blocks[0], Headline):
        return f'<div class="rc-answer" aria-live="polite">{as_html(blocks)}</div>'
    return as_html(blocks)


def _gravest(block: Cautions) -> str:
    # It needs a height even when empty, or a held slider could not fill it.
    return as_html([Cautions(block.cautions[:1])]) or '<p class="rc-no-caution"></p>'


def _figure(chart: Chart) -> Figure:
    """Margins that follow the labels would take a second pass at each step of a slider."""
    figure = chart.draw()
    return figure if chart.top_margin is None else with_fixed_margins(figure, top=chart.top_margin)


def _remedies(cautions: Sequence[Caution], place: str) -> None:
    for purpose, control in (each for caution in cautions for each in caution.remedies.items()):
        label, key = literal(capitalised(purpose)), f"remedy-{place}-{purpose}"
        if control.setting not in CHOICES or state.own_file():
            st.button(label, key=key, on_click=_apply, args=(control,))


def _apply(control: Control) -> None:
    file = state.own_file()
    change = file.choose if file and control.setting in CHOICES else state.update
    change(**{control.setting: control.value})
