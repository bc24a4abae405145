"""The one reader behind the dashboard and every command."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rejectcore.core import Cases, Floats, InputError, Progress, Scores, listed
from rejectcore.core.cases import unscored_shares
from rejectcore.core.curve import Curve, sign_of
from rejectcore.core.notation import PLAIN, Notation
from rejectcore.core.sorted_class import take_rows
from rejectcore.core.unsorted_class import UnsortedClass
from rejectcore.io import names
from rejectcore.io.formats.opening import read_table
from rejectcore.io.formats.source import Source
from rejectcore.io.formats.table import Table
from rejectcore.io.meaning import columns, notices
from rejectcore.io.meaning.answer_forms import pointing_to_defer
from rejectcore.io.meaning.answers import answers_of
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.classes import MISSING
from rejectcore.io.meaning.counts import counted, in_use
from rejectcore.io.meaning.input_checks import inspect_columns, inspect_values
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.meaning.notation import score_columns
from rejectcore.io.meaning.notices import Gaps
from rejectcore.io.meaning.proposal import Proposal, choose_positive, propose
from rejectcore.io.meaning.scores import ScoreColumn
from rejectcore.io.meaning.segments import with_segments
from rejectcore.io.questions import AmbiguousFile

# Past this many rows, scores go straight into the curve unless something needs them row by row.
MOST_ROWS_KEPT = 20_000_000

_STRAY_BLANKS = 100  # so few rows without a label change no share of such a file
OnRows = Callable[[int], None]


def read_cases(
    source: Source, choices: Choices | None = None, *, progress: Progress | None = None
) -> Cases:
    """Labelled scores from a path, from `"-"` for standard input, or from `NamedBytes`.

    Raises `AmbiguousFile` where the file leaves a choice open.
    """
    choices = choices or Choices()
    table = read_table(source, choices.sheet, choices.skip)
    return cases_in(table, choices, progress=progress)


def cases_in(
    table: Table,
    choices: Choices,
    *,
    into: Proposal | None = None,
    progress: Progress | None = None,
) -> Cases:
    """The second step of `read_cases`. After an error, `into` holds what was settled."""
    if choices.defer:
        return answers_of(table, choices, into=into, progress=progress)
    with pointing_to_defer(table, choices):
        found = propose(
            table, choices, on_rows=_progress_between(progress, table, 0.0, 0.25), into=into
        )
        return cases_of(table, found, choices, progress=progress)


def cases_of(
    table: Table, found: Proposal, choices: Choices, *, progress: Progress | None = None
) -> Cases:
    """The last step of `read_cases`."""
    if found.questions:
        if found.scores and found.label is not None and table.rows <= MOST_ROWS_KEPT:
            # A broken row may be the third class.
            score_columns(replace(found, roles={}), choices, [])[0].read(table)
        raise AmbiguousFile(*found.questions)
    gaps = Gaps(table, choices.strict)
    on_rows = _progress_between(progress, table, 0.25, 0.75)
    inspection = Inspection(table, found, choices)
    remarks = [*table.notices, *inspect_columns(inspection)]
    scores = score_columns(found, choices, remarks)
    notation = scores[0].notation
    if notation.confidence and notation.confidence.certain == 100:
        choices = replace(choices, scale="percent")
    is_long = table.rows > MOST_ROWS_KEPT and choices.by is None
    if is_long and found.classes is not None:  # rows without a label count for the shares
        blanks = int(np.count_nonzero(found.classes.codes == MISSING))
        is_long = blanks <= _STRAY_BLANKS
    if found.counts is not None:
        cases = _cases_from_counts(table, found, scores, choices, gaps)
    elif is_long and len(scores) == 1 and found.roles.keys() <= {"predicted"}:
        cases = _cases_as_curve(table, found, scores[0], choices, gaps, on_rows)
    else:
        cases = _cases_by_row(inspection, scores, choices, gaps, on_rows, remarks)
    curve = cases.curve
    if progress:
        progress(0.95)
    cases = replace(named(cases, table, found, choices, notation), known_curve=curve)
    if found.classes is not None and found.positive is not None:
        others = list(found.classes.names)
        positive = others.pop(found.positive)
        negative = others[0] if len(others) == 1 else f"not {positive}"
        cases = replace(cases, positive_name=positive, negative_name=negative)
    cases = replace(cases, dropped_rows=gaps.count, notices=(*gaps.notices(), *remarks))
    cases = inspect_values(inspection, cases)
    if progress:
        progress(1.0)
    return cases


def named(
    cases: Cases, table: Table, found: Proposal, choices: Choices, notation: Notation
) -> Cases:
    """The cases with the names of their file and its columns."""
    score, names = found.scores[0], {role: table.names[at] for role, at in found.columns.items()}
    family = found.families.get(score)
    return replace(
        cases,
        direction=choices.way,
        rival_directions={
            table.names[table.find(at, "score")]: way for at, way in choices.other_directions
        },
        scale=choices.score_scale,
        name=table.name,
        score_name=family.pattern if family and notation.classes else table.names[score],
        score_position=None if table.is_named(score) else score + 1,
        label_name=names.pop("label", None),
        column_names=names,
        notation=notation,
        answers=choices.remembered,
        chosen_among=len(found.scores),
        reading=notices.reading(table, found, choices, notation),
    )


def read_scores(
    inspection: Inspection,
    notation: Notation = PLAIN,
    amounts: Floats | None = None,
    progress: Progress | None = None,
) -> Cases:
    """Every row, with whatever labels there are: none, some, or those of one class only.

    `notation` is that of a policy's scores, and `amounts` were read as for a decision.
    """
    table, choices = inspection.table, inspection.choices
    found = propose(table, choices, needs_label=False, into=inspection.found)
    if found.questions:
        raise AmbiguousFile(*found.questions)
    remarks = [*table.notices, *inspect_columns(inspection)]
    column = ScoreColumn(found.scores[0], notation, found.roles.get("predicted")).fitted(table)
    scores = column.read(table, _progress_between(progress, table, 0.0, 1.0))
    gaps = Gaps(table, choices.strict, top=notation.top)
    is_scored = ~gaps.add(0, score=np.isnan(scores))
    is_labelled = is_positive = np.zeros(table.rows, np.bool_)
    if found.label is not None and found.classes is not None and found.classes.keys:
        found.positive = _positive_so_far(table, found, choices.positive)
        is_labelled = found.classes.codes != MISSING
        if found.positive is not None:
            is_positive = found.classes.codes == found.positive
    roles = {role: at for role, at in found.roles.items() if role != "amount"}
    read, _, left_out = columns.read_further(table, roles, is_scored, choices)
    read |= {} if amounts is None else {"amount": amounts}
    counts = read.pop("count", None)
    cases = Cases(is_positive, scores, read | {"labelled": is_labelled})
    cases = with_segments(cases, table, found, choices)
    cases = cases if counts is None else counted(cases, counts)
    remarks = [*gaps.notices("Found"), *remarks, *left_out]
    return replace(named(cases, table, found, choices, column.notation), notices=tuple(remarks))


def named_label(table: Table, usual: str | None) -> int | None:
    ranks = [
        4 if usual and names.folded(title) == names.folded(usual) else names.label_rank(title)
        for title in table.titles
    ]
    best = max(ranks)
    return ranks.index(best) + 1 if best >= 2 and ranks.count(best) == 1 else None


def _positive_so_far(table: Table, found: Proposal, given: str | None) -> int | None:
    """None if the only class so far is the negative one."""
    assert found.classes is not None
    classes = found.classes
    if len(classes.keys) > 1:
        if (code := choose_positive(table, found, classes, given)) is None:
            raise AmbiguousFile(*found.questions)
        return code
    code = classes.match("1" if given is None else given)
    if code is None and given is None and classes.match("0") is None and classes.keys != ("-1",):
        raise InputError(
            f"Every label is {listed(classes.names)}", "name the positive class", "positive"
        )
    return code


def _progress_between(progress: Progress | None, table: Table, start: float, end: float) -> OnRows:
    def on_rows(done: int) -> None:
        if progress:
            progress(start + (end - start) * done / table.rows)

    return on_rows


def _cases_from_counts(
    table: Table, found: Proposal, chosen: list[ScoreColumn], choices: Choices, gaps: Gaps
) -> Cases:
    if len(chosen) > 1:
        raise InputError("A file of counts cannot pair several scores", "choose one score column")
    scores = chosen[0].read(table)
    gaps.add(0, score=np.isnan(scores))
    cases = replace(counted_rows(table, found, scores, choices), direction=choices.way)
    cases = cases.usable(cases.columns["weight"] > 0)
    positives = int(cases.is_positive.sum())
    _require_both_classes(table, chosen[0].column, positives, len(cases.scores) - positives, gaps)
    return cases if cases.segments else cases.on_curve(cases.curve)


def counted_rows(table: Table, found: Proposal, scores: Scores, choices: Choices) -> Cases:
    """A table of counts as two rows a score: its positives, and its negatives."""
    assert found.counts is not None
    counts = np.concatenate([columns.read_counts(table, column) for column in found.counts])
    is_positive = np.arange(len(counts)) < table.rows
    cases = Cases(is_positive, np.tile(scores, 2), {"weight": counts}, is_counted=True)
    return with_segments(cases, table, found, choices)


def _cases_by_row(
    inspection: Inspection,
    chosen: list[ScoreColumn],
    choices: Choices,
    gaps: Gaps,
    on_rows: OnRows,
    remarks: list[str],
) -> Cases:
    table, found = inspection.table, inspection.found
    assert found.classes is not None
    main, *others = chosen
    scores = main.read(table, on_rows)
    rivals = {table.names[each.column]: each.read(table) for each in others}
    used = ~gaps.add(0, score=np.isnan(scores), label=found.classes.codes == MISSING)
    unlabelled = ~used & ~np.isnan(scores) if gaps.count else np.zeros(table.rows, np.bool_)
    read, used, left_out = columns.read_further(table, found.roles, used, choices, unlabelled)
    remarks += left_out
    counts, inspection.table_rows = read.get("count"), used | unlabelled
    cases = Cases(found.classes.codes == found.positive, scores, read, rivals, choices.way)
    cases = with_segments(cases, table, found, choices)
    if gaps.count:
        every = {**read, "labelled": found.classes.codes != MISSING}
        every |= {} if counts is None else {"weight": counts * read.get("weight", 1)}
        unscored = replace(cases, columns=every, answers=choices.remembered).share_without_score()
        cases = replace(cases, unscored=unscored)
    cases = in_use(cases, used, unlabelled)
    positives = int(np.count_nonzero(cases.is_positive))
    _require_both_classes(table, main.column, positives, len(cases.scores) - positives, gaps)
    is_curve = cases.is_counted and not cases.segments and not cases.needs_rows
    return cases.on_curve(cases.curve) if is_curve else cases


def _cases_as_curve(
    table: Table, found: Proposal, score: ScoreColumn, choices: Choices, gaps: Gaps, on_rows: OnRows
) -> Cases:
    """Holds each score once: negatives fill one array from its start, positives from its end."""
    assert found.classes is not None
    values: Scores = np.empty(0)
    start, low, high, kinds = 0, 0, table.rows, np.zeros(6, np.int64)
    for scores in score.batches(table):
        if start == 0:
            values = np.empty(table.rows, scores.dtype)
        codes = found.classes.codes[start : start + len(scores)]
        used = ~gaps.add(start, score=np.isnan(scores), label=codes == MISSING)
        is_positive = codes == found.positive
        gap_kinds = np.where(codes == MISSING, 2, is_positive)[~used] * 2 + ~np.isnan(scores[~used])
        kinds += np.bincount(gap_kinds, minlength=6)
        negatives = take_rows(scores, used & ~is_positive)
        positives = take_rows(scores, used & is_positive)
        values[low : low + len(negatives)] = negatives
        values[high - len(positives) : high] = positives
        start, low, high = start + len(scores), low + len(negatives), high - len(positives)
        on_rows(start)
    _require_both_classes(table, found.scores[0], table.rows - high, low, gaps)
    sides = [values[:low], values[high:]]
    if sign_of(choices.way) < 0:
        sides = [np.negative(side, out=side) for side in sides]
    kinds[[1, 3]] = [len(side) for side in sides]
    curve = Curve(UnsortedClass.of_owned(sides[0]), UnsortedClass.of_owned(sides[1]), choices.way)
    return Cases.of_curve(curve, unscored=unscored_shares(kinds))


def _require_both_classes(
    table: Table, score: int, positives: int, negatives: int, gaps: Gaps
) -> None:
    if gaps.count == table.rows:
        raise InputError(
            f"No row has both a label and a score in {table.describe(score)}",
            "choose other columns, or fill them in",
        )
    if not positives or not negatives:
        raise InputError(
            f"There is only one class, since no {'negative' if positives else 'positive'} case "
            "has a score and a weight or count above 0",
            "add cases of both classes",
        )
