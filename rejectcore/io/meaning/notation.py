"""Finds how a file writes its scores, from a sample of them and from what the user has said."""

from dataclasses import replace

from rejectcore.core import listed, shown
from rejectcore.core.errors import Remark
from rejectcore.core.notation import Notation, number_of
from rejectcore.core.paths import Path
from rejectcore.io import names
from rejectcore.io.formats import measures
from rejectcore.io.formats.numbers import is_number
from rejectcore.io.formats.unfolding import inner_paths
from rejectcore.io.meaning import codes, predictions
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.class_scale import step_of_one
from rejectcore.io.meaning.classes import Classes
from rejectcore.io.meaning.money import decimal_mark
from rejectcore.io.meaning.proposal import Proposal
from rejectcore.io.meaning.scores import ScoreColumn


def score_columns(found: Proposal, choices: Choices, remarks: list[str]) -> list[ScoreColumn]:
    """One for each chosen score. What the user should know of them is added to `remarks`."""
    main, *rivals = (
        ScoreColumn(column, notation_of(found, column, choices, remarks)) for column in found.scores
    )
    if (predicted := found.roles.get("predicted")) is not None:
        score, classes = found.profiles[main.column], found.profiles[predicted]
        confidence, notices = predictions.confidence_of(found.truth, score, classes, choices)
        remarks += notices
        main = ScoreColumn(main.column, replace(main.notation, confidence=confidence), predicted)
    return [main, *rivals]


def notation_of(found: Proposal, column: int, choices: Choices, remarks: list[str]) -> Notation:
    score = found.profiles[column]
    table, cells = score.table, score.cells
    unlabelled = found.classes.codes_met if found.classes else ()
    missing = codes.codes_of_scores(choices.codes, unlabelled, score)
    is_plain = all(is_number(cell) or not cell for cell in cells)
    unit, element = None if is_plain else measures.unit_in(cells), 1
    if kept := [code for code in choices.codes if code not in missing]:
        written = {number_of(cell) for cell in table.sample(column)}
        remarks += [
            f"{shown(code)} is a gap only among the labels, since it lies among the scores in "
            f"{score.described}."
            for code in kept
            if number_of(code) in written
        ]
    if not is_plain and (beyond := list(dict.fromkeys(measures.beyond_a_limit(cells)))):
        remarks.append(
            f"Scores such as {listed(beyond[:2])} in {score.described} count as just beyond their "
            "limit."
        )
    if unit and (plain := next(filter(is_number, cells), None)):
        remarks.append(f"Scores without a unit, such as {shown(plain)}, are read as {shown(unit)}.")
    if not is_plain and measures.has_pairs(cells):
        element = _positive_index(found.classes, found.positive)
        remarks.append(
            f"Each cell of {score.described} holds two probabilities, and the "
            f"{('first', 'second')[element]} is read as the positive class's."
        )
    header = table.headers[column] if table.headers and table.is_named(column) else score.title
    family, amount = found.families.get(column), found.roles.get("amount")
    step = family.step if family else step_of_one(choices)
    members: dict[int, str] = {}
    if family:
        remarks += [Remark.of(family.remark)] if family.remark else []
        members = family.classes if choices.defer or step in ("softmax", "difference") else {}
    marks = {
        "score": [table.marks[at] for at in members or [column]],
        "amount": [] if amount is None else [decimal_mark(table, amount)],
    }
    further = [at for role, at in found.roles.items() if role in ("amount", "predicted")]
    paths = {table.names[at]: table.path(at) for at in (*(members or [column]), *further)}
    if not members and not is_plain:
        paths[table.names[column]] += _inside(inner_paths(table, column), element)
    return Notation(
        classes=tuple((name, table.names[at]) for at, name in members.items()),
        scored_class=None if choices.defer else members.get(column),
        step=step,
        paths=tuple((name, path) for name, path in paths.items() if path[1:]),
        decimal_comma=tuple(role for role in marks if "," in marks[role]),
        missing=missing,
        unlabelled=unlabelled,
        unit=unit,
        element=element,
        also_positive=choices.also_positive,
        missing_amounts=codes.codes_of_amounts(choices.codes) if "amount" in found.roles else (),
        header=None if members or header == score.title else header,
    )


def _inside(paths: list[Path], element: int) -> Path:
    """The way to the score in a cell that is read whole, such as [0.08] or [0.92, 0.08]."""
    return paths[0] if len(paths) == 1 else paths[element] if len(paths) == 2 else ()


def _positive_index(classes: Classes | None, positive: int | None) -> int:
    """The positive class's place in a pair of probabilities. Class 0 or the negative is first."""
    if classes is None or positive is None or len(classes.keys) != 2:
        return 1
    own, other = classes.keys[positive], classes.keys[1 - positive]
    first, second = number_of(own), number_of(other)
    if first is not None and second is not None:
        return int(first > second)
    return int(names.usual_positive(classes.keys) != other)
