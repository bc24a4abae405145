"""What a task must supply for its analysis to be shown."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import Progress
from rejectcore.deploy.names import Names
from rejectcore.present.document import Block, Caution, Chart, Metric, Table

Sentences = Callable[[Analysis], Sequence[str | None]]
Blocks = Callable[[Analysis], Sequence[Block | None]]


@dataclass(frozen=True, kw_only=True)
class View:
    """Plain functions of an analysis. `present.answer` puts what they return in a document."""

    headline: Callable[[Analysis], str]
    zones: Callable[[Analysis, Names], Sequence[Block]]  # the adopted rule, in the user's words
    metrics: Callable[[Analysis], Sequence[Metric]]  # the most telling first
    source: Sentences  # what a reader must know to read the answer
    explanation: Sentences  # what stands behind it
    cautions: Callable[[Analysis], Iterable[Caution]]  # the gravest first
    body: Blocks  # the tables, the charts and the further questions
    charts: Callable[[Analysis], Sequence[Chart]]  # those of the rule itself
    # On held-out cases, for a rule that does not follow from costs.
    verdict: Callable[[Analysis], str]
    about_promise: Sentences  # what a guaranteed rule cannot promise, and how it meets the cap
    compare_models: Callable[[Analysis, Progress | None], Any]  # gives a `Ranked`
    model_blocks: Callable[[Analysis, Any], Sequence[Block | None]]
    tested_table: Callable[[Analysis], Table] | None = None  # in place of the usual table of rules
    # Slow questions about the rules, by their title.
    questions: Callable[
        [Analysis], Mapping[str, Callable[[Analysis, Progress], Sequence[Block]]]
    ] = lambda analysis: {}
