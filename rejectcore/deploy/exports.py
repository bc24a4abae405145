"""A rule as code that needs nothing installed: a Python function and a spreadsheet formula."""

import re
import sys
from typing import NamedTuple

from rejectcore.core import InputError, inputs
from rejectcore.core.comparisons import Exportable
from rejectcore.core.notation import PLAIN, Notation
from rejectcore.deploy.names import DEFAULT_NAMES, Names
from rejectcore.wording import exact

_SPREADSHEET_DIGITS = 15
_CELL = r"\$?[A-Za-z]{1,3}\$?[1-9][0-9]{0,6}"


class Language(NamedTuple):
    """A spreadsheet refuses the English names of functions if its own language is another."""

    title: str
    choice: str = "IF"
    every: str = "AND"
    some: str = "OR"
    is_number: str = "ISNUMBER"
    trim: str = "TRIM"
    count_numbers: str = "COUNT"
    count_if: str = "COUNTIF"


LANGUAGES = {
    "en": Language("English"),
    "de": Language("Deutsch", "WENN", "UND", "ODER", "ISTZAHL", "GLÄTTEN", "ANZAHL", "ZÄHLENWENN"),
    "fr": Language("Français", "SI", "ET", "OU", "ESTNUM", "SUPPRESPACE", "NB", "NB.SI"),
}


def python_function(
    rule: Exportable, *, notation: Notation = PLAIN, names: Names = DEFAULT_NAMES
) -> str:
    """The source of `decide`, with an argument for each role of the rule and of the notation."""
    if notation.classes:
        return _python_on_classes(rule, notation, names)
    roles, branches, otherwise = notation.guarded(rule.comparisons())
    fate = "is deferred" if names.are_deferring else "goes to review"
    review = f"        return {names.reject!r}"
    one = "case" if roles[1:] else "score"
    optional = "=..." if notation.needs_prediction else ""
    lines = [
        f"def decide({', '.join(roles + notation.roles)}{optional}):",
        f'    """The decision for one {one}. A missing {" or ".join(roles)} {fate}."""',
        f"    gaps = {tuple(notation.gap_words)!r}",
    ]
    for role in roles:
        lines += [
            f"    if str({role}).strip().lower() in gaps:",
            review,
            f"    {role} = float({role})  # compare in double precision",
        ]
    if codes := notation.gap_numbers:
        lines += [f"    if score in {tuple(codes)!r}:", review]
    if notation.needs_prediction:
        empty = tuple(notation.no_prediction)
        lines += [
            f"    if predicted is None or str(predicted).strip().lower() in {empty!r}:",
            review,
        ]
    if confidence := notation.confidence:
        negative, positive = map(tuple, confidence.spellings)
        lines += [
            "    predicted = str(predicted).strip().lower()",
            f"    if predicted in {negative!r}:",
            f"        score = {exact(confidence.certain)} - score  # the positive class's share",
            f"    elif predicted not in {positive!r}:",
            review,
        ]
    for conditions, zone in branches:
        test = " and ".join(f"{role} {sign} {value!r}" for role, sign, value in conditions)
        lines += [f"    if {test}:", f"        return {names[zone]!r}"]
    return "\n".join([*lines, f"    return {names[otherwise]!r}", ""])


def _python_on_classes(rule: Exportable, notation: Notation, names: Names) -> str:
    _, branches, otherwise = notation.guarded(rule.comparisons())
    defer = f"        return {names.reject!r}"
    lines = [
        "def decide(row):",
        '    """The decision for a row, such as a dict. With a missing score it is deferred."""',
        f"    columns = {tuple(notation.class_columns)!r}",
        f"    gaps = {tuple(notation.gap_words)!r}",
        "    if any(str(row[column]).strip().lower() in gaps for column in columns):",
        defer,
        "    scores = [float(row[column]) for column in columns]  # compare in double precision",
    ]
    if codes := notation.gap_numbers:
        lines += [f"    if any(score in {tuple(codes)!r} for score in scores):", defer]
    for ((_, sign, value),), zone in branches:
        test = f"{_surest(sign).lower()}(scores) {sign} {value!r}"
        lines += [f"    if {test}:", f"        return {names[zone]!r}"]
    return "\n".join([*lines, f"    return {names[otherwise]!r}", ""])


def _surest(sign: str) -> str:
    return "MAX" if sign.startswith(">") else "MIN"


def spreadsheet_formula(
    rule: Exportable,
    *cells: str,
    notation: Notation = PLAIN,
    names: Names = DEFAULT_NAMES,
    decimal_comma: bool = False,
    language: str = "en",
) -> str:
    """`cells` holds one for each role of the rule and the notation. Gaps and text go to review.

    With a column for each class, the one cell is a range, such as B2:K2.

    >>> from rejectcore import Rule
    >>> spreadsheet_formula(Rule(0.2, 0.535), "A2")
    '=IF(ISNUMBER(A2),IF(A2<0.2,"negative",IF(A2>=0.535,"positive","review")),"review")'
    """
    roles, branches, otherwise = notation.guarded(rule.comparisons())
    for cell in cells:
        if notation.classes and not re.fullmatch(f"{_CELL}:{_CELL}", cell.strip()):
            raise InputError(f"{inputs.shown(cell)} is not a range", "give one such as B2:K2")
        if not notation.classes and not re.fullmatch(_CELL, cell.strip()):
            raise InputError(f"{inputs.shown(cell)} is not a cell", "give one such as B2")
    given = zip(roles + notation.roles, cells, strict=True)
    places, words = {role: cell.strip().upper() for role, cell in given}, LANGUAGES[language]
    point, comma = (",", ";") if decimal_comma else (".", ",")

    def number(value: float) -> str:
        return exact(value).upper().replace(".", point)

    def joined(function: str, tests: list[str]) -> str:
        return f"{function}({comma.join(tests)})" if len(tests) > 1 else tests[0]

    def choice(tests: list[str], then: str, otherwise: str) -> str:
        return joined(words.choice, [joined(words.every, tests), then, otherwise])

    def is_predicted(classes: list[str]) -> str:
        text = f"{words.trim}({places['predicted']})"
        return joined(words.some, [f"{text}={_quoted(each)}" for each in classes])

    score = places["score"]
    are_given = [f"{score}<>{number(code)}" for code in notation.gap_numbers]
    are_numbers = [f"{words.is_number}({places[role]})" for role in roles]
    values = dict(places)
    if notation.classes:
        are_numbers = [f"{words.count_numbers}({score})={len(notation.classes)}"]
        are_given = [f"{words.count_if}({score}{comma}{number(c)})=0" for c in notation.gap_numbers]
    if notation.needs_prediction:
        text = f"{words.trim}({places['predicted']})"
        are_given += [f"{text}<>{_quoted(word)}" for word in notation.no_prediction]
    if confidence := notation.confidence:
        negative, positive = confidence.spellings
        are_given.append(is_predicted(negative + positive))
        other = f"{number(confidence.certain)}-{score}"
        values["score"] = choice([is_predicted(positive)], score, other)
    formula = _quoted(names[otherwise])
    for conditions, zone in reversed(branches):
        tests = [
            (f"{_surest(sign)}({score})" if notation.classes else values[role])
            + sign
            + number(value)
            for role, sign, value in conditions
        ]
        formula = choice(tests, _quoted(names[zone]), formula)
    if are_given:
        formula = choice(are_given, formula, _quoted(names.reject))
    return "=" + choice(are_numbers, formula, _quoted(names.reject))


def fits_a_spreadsheet(rule: Exportable) -> bool:
    """Whether a spreadsheet can hold the thresholds: it keeps 15 digits, and no subnormals."""
    return all(
        float(f"{cut:.{_SPREADSHEET_DIGITS}g}") == cut and not 0 < abs(cut) < sys.float_info.min
        for conditions, _ in rule.comparisons().branches
        for *_, cut in conditions
    )


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
