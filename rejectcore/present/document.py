"""A document: blocks of plain text and figures that know no medium. A renderer shows them.

A sentence may be a `Notice`, which names controls that each medium words in its own way.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Literal

from rejectcore.core import Control
from rejectcore.core.errors import Notice, Part
from rejectcore.present.figures import Figure


class Detail(IntEnum):
    """How far into a subject a section goes. Each medium shows the sections up to one level."""

    ANSWER = 1  # everywhere, the terminal too
    EVIDENCE = 2  # open on the page, and folded in a notebook
    BACKGROUND = 3  # in the report, and folded on the page
    WHAT_IF = 4  # folded on the page


@dataclass(frozen=True)
class Headline:
    text: str


@dataclass(frozen=True)
class Text:
    """A paragraph. Empty sentences are left out."""

    sentences: Sequence[str | None]
    style: Literal["plain", "note", "step", "caution"] = "plain"

    @property
    def written(self) -> list[str]:
        return [sentence for sentence in self.sentences if sentence]


@dataclass(frozen=True)
class Callout:
    """A verdict in a coloured box."""

    label: str
    blocks: Sequence["Block"]
    colour: str


@dataclass(frozen=True)
class Zone:
    action: str  # such as "Review"
    class_name: str  # the user's own word for it, where they have one
    scores: str  # such as "below 0.2"
    share: str  # such as "12% of cases"

    @property
    def title(self) -> str:
        return f"{self.action} ({self.class_name})" if self.class_name else self.action


@dataclass(frozen=True)
class Zones:
    zones: Sequence[Zone]
    rule_name: str
    score_name: str


@dataclass(frozen=True)
class Metric:
    label: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class Metrics:
    metrics: Sequence[Metric]


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    kinds: list[str | None] = field(default_factory=list)  # the rule of each row, if it has one
    chosen: str | None = None  # the rule in use
    style: Literal["", "bands", "by"] = ""
    alerts: Collection[int] = ()  # the rows, from 0, in which a limit is broken or a share drifted


@dataclass(frozen=True)
class Chart:
    key: str
    draw: Callable[[], Figure]  # called only where the chart is shown
    description: str  # for a screen reader, and as a caption on paper
    height: int
    top_margin: int | None = None  # given for a chart that keeps fixed margins under a slider


@dataclass(frozen=True)
class Caution:
    text: str
    # By purpose, as in "use the blended rule": the setting to change, and its new value.
    remedies: Mapping[str, Control] = field(default_factory=dict)

    @property
    def with_remedies(self) -> Notice:
        """For a medium without buttons."""
        parts: list[Part] = [*getattr(self.text, "parts", [self.text])]
        for purpose, control in self.remedies.items():
            parts += [f" To {purpose}, give ", control, "."]
        return Notice.of(*parts)


@dataclass(frozen=True)
class Cautions:
    """The gravest comes first, and is the one in view."""

    cautions: Sequence[Caution]


@dataclass(frozen=True)
class Facts:
    """Names with their values."""

    pairs: Sequence[tuple[str, str]]
    style: Literal["assumptions", "digests"] = "assumptions"


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Row:
    """Sections side by side, where the medium has room."""

    key: str
    columns: Sequence[Sequence["Block"]]
    widths: Sequence[int] = (1, 1)


@dataclass(frozen=True)
class Section:
    """Its blocks are built only when it is shown, so a closed one costs nothing."""

    key: str
    build: Callable[[], Iterable["Block | None"]]
    title: str = ""
    detail: Detail = Detail.ANSWER

    @cached_property
    def blocks(self) -> list["Block"]:
        return filled(self.build())


Block = (
    Headline
    | Text
    | Callout
    | Zones
    | Metrics
    | Table
    | Chart
    | Cautions
    | Facts
    | Code
    | Row
    | Section
)
Document = Sequence[Block]


def filled(blocks: Iterable[Block | None]) -> list[Block]:
    """Without the blocks that have nothing to say."""

    def is_empty(block: Block) -> bool:
        contents = (getattr(block, name, True) for name in ("written", "rows", "zones", "metrics"))
        return not all(contents)

    return [block for block in blocks if block is not None and not is_empty(block)]


def note(*sentences: str | None) -> Text:
    return Text(sentences, "note")


def drawn(key: str, figure: Figure, description: str, height: int) -> Chart:
    """A chart of a figure that is ready. Unlike a way to draw it, that holds on to no cases."""
    return Chart(key, lambda: figure, description, height)


def sections(document: Document) -> Iterator[Section]:
    """Those at the top of the document and in its rows. None of them is built."""
    for block in document:
        if isinstance(block, Section):
            yield block
        elif isinstance(block, Row):
            yield from (section for column in block.columns for section in sections(column))
