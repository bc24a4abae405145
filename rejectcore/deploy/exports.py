"""A rule as code that needs nothing installed: a Python function and a spreadsheet formula."""

import math
import re
import sys
from typing import NamedTuple

from rejectcore.core import InputError, inputs
from rejectcore.core.class_scores import WIDEST_GAP
from rejectcore.core.comparisons import Exportable
from rejectcore.core.notation import PLAIN, Notation
from rejectcore.core.paths import Entry, InVector, Key
from rejectcore.deploy.names import DEFAULT_NAMES, Names
from rejectcore.deploy.policy_content import PolicyContent
from rejectcore.io.formats.sheet_xml import Area, column_letters
from rejectcore.io.formats.table import Table
from rejectcore.wording import exact

_SPREADSHEET_DIGITS = 15
_CELL = r"\$?[A-Za-z]{1,3}\$?[1-9][0-9]{0,6}"
_LONGEST_FORMULA = 8192  # letters, in Excel

_FUNCTIONS = (
    "IF AND OR ISNUMBER ISTEXT ISERROR TRIM LOWER FIND VALUE COUNT COUNTIF SUMPRODUCT",
    "WENN UND ODER ISTZAHL ISTTEXT ISTFEHLER GLÄTTEN KLEIN FINDEN WERT ANZAHL ZÄHLENWENN "
    "SUMMENPRODUKT",
    "SI ET OU ESTNUM ESTTEXTE ESTERREUR SUPPRESPACE MINUSCULE TROUVE CNUM NB NB.SI SOMMEPROD",
)


class Language(NamedTuple):
    """A spreadsheet refuses the English names of functions if its own language is another."""

    title: str
    functions: dict[str, str]  # by their English names, where they differ


LANGUAGES = {
    code: Language(title, dict(zip(_FUNCTIONS[0].split(), own.split(), strict=True)))
    for code, title, own in zip(
        ("en", "de", "fr"), ("English", "Deutsch", "Français"), _FUNCTIONS, strict=True
    )
}


def python_function(
    rule: Exportable, *, notation: Notation = PLAIN, names: Names = DEFAULT_NAMES
) -> str:
    """The source of `decide`, with an argument for each role of the rule and of the notation.

    With a number for each class, a row takes the score's place.
    """
    roles, branches, otherwise = notation.guarded(rule.comparisons())
    fate = "is deferred" if names.are_deferring else "goes to review"
    review = f"        return {names.reject!r}"
    one = "case" if roles[1:] else "score"
    about = f"The decision for one {one}. A missing {' or '.join(roles)} {fate}."
    arguments = [*roles, *notation.roles]
    if notation.classes:
        arguments[0], about = (
            "row",
            f"The decision for a row, such as a dict. With a gap it {fate}.",
        )
    lines = [
        f"def decide({', '.join(arguments)}{'=...' if notation.needs_prediction else ''}):",
        f'    """{about}"""',
        f"    gaps = {tuple(notation.gap_words)!r}",
        *_python_number(notation),
    ]
    if notation.classes:
        lines += _python_on_classes(notation, review)
    for role in roles[1:] if notation.classes else roles:
        lines += [f"    {role} = number({role}, {role!r})", f"    if {role} is None:", review]
    if (codes := notation.gap_numbers) and not notation.classes:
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
    is_on_each = notation.classes and notation.step in (None, "exp")
    for conditions, zone in branches:
        tests = (
            f"{f'{_surest(sign).lower()}(scores)' if is_on_each else role} {sign} {value!r}"
            for role, sign, value in conditions
        )
        lines += [f"    if {' and '.join(tests)}:", f"        return {names[zone]!r}"]
    return "\n".join([*lines, f"    return {names[otherwise]!r}", ""])


def _python_number(notation: Notation) -> list[str]:
    """The inner function that reads one value, and refuses what it would misread."""
    lines = [
        "",
        "    def number(value, name):",
        "        text = str(value).strip().lower()",
        "        if text in gaps:",
        "            return None",
    ]
    if notation.decimal_comma:
        lines += [
            '        whole, _, rest = text.lstrip("+-").partition(".")',
            '        is_doubtful = len(whole) <= len(rest) == 3 and whole.lstrip("0")',
            f"        has_comma = name in {notation.decimal_comma!r}",
            "        if has_comma and is_doubtful and isinstance(value, str):",
            '            raise ValueError(f"The {name} {value!r} may have a point for thousands")',
        ]
    return [
        *lines,
        "        try:",
        "            return float(value)  # compare in double precision",
        "        except (TypeError, ValueError):",
        '            raise ValueError(f"The {name} {value!r} is no plain number") from None',
        "",
    ]


def _python_on_classes(notation: Notation, review: str) -> list[str]:
    """Reads the row's `scores`, and where they need a step, works out its `score`."""
    lines = _python_cells(notation)
    lines += [
        '    scores = [number(cell, "score") for cell in cells]',
        "    if None in scores:",
        review,
    ]
    if codes := notation.gap_numbers:
        lines += [f"    if any(score in {tuple(codes)!r} for score in scores):", review]
    place = notation.scored_place
    if notation.step == "softmax":
        lines += [
            f"    own = {'scores.index(max(scores))' if place is None else place}",
            "    total = 0.0  # of the softmax",
            "    for at, logit in enumerate(scores):",
            "        gap = 0 if at == own else logit - scores[own]",
            f"        total += {math.e!r} ** min(max(gap, -{WIDEST_GAP}), {WIDEST_GAP})",
            "    score = 1 / total",
        ]
    elif place is not None:
        lines.append(f"    score = scores[{place}] - scores[{1 - place}]")
    return lines


def _python_cells(notation: Notation) -> list[str]:
    paths = dict(notation.paths)
    if not paths.keys() >= set(notation.class_columns):
        return [f"    cells = [row[column] for column in {tuple(notation.class_columns)!r}]"]

    def plain(key: Key) -> object:
        return (
            key.place if isinstance(key, InVector) else key[:2] if isinstance(key, Entry) else key
        )

    ways = {name: tuple(map(plain, paths[name])) for name in notation.class_columns}
    has_vector = any(isinstance(key, InVector) for path in paths.values() for key in path)
    of_vector = [
        "            if isinstance(key, int) and isinstance(value, dict):  # a Spark ML vector",
        '                every = range(len(value["values"]))',
        '                places = every if value["indices"] is None else value["indices"]',
        '                return dict(zip(places, value["values"])).get(key, 0.0)',
    ]
    return [
        "    def inside(value, keys):",
        "        for key in keys:",
        "            if value is None or isinstance(value, str | float):",
        "                is_gap = str(value).strip().lower() in gaps",
        '                return None if is_gap else f"{value}, as text,"',
        *(of_vector if has_vector else []),
        "            if isinstance(key, tuple):  # the record that names this class",
        "                found = (each for each in value if str(each[key[0]]) == key[1])",
        "                value = next(found, None)",
        "            elif isinstance(key, int):",
        "                value = value[key] if key < len(value) else None",
        "            else:",
        "                value = {str(name): each for name, each in dict(value).items()}.get(key)",
        "        return value",
        "",
        f"    paths = {ways!r}",
        "    cells = [",
        "        row[name] if name in row else inside(row[path[0]], path[1:])",
        "        for name, path in paths.items()",
        "    ]",
    ]


def _surest(sign: str) -> str:
    return "MAX" if sign.startswith(">") else "MIN"


def first_cells(policy: PolicyContent, table: Table | None = None) -> list[str]:
    """The cells for a formula in a table's first row of cases, with the table as a sheet.

    Without the policy's columns in a table, they lie side by side from A2 on.
    """
    notation, scores = policy.notation, policy.notation.class_columns or [policy.score_name]
    roles = (*policy.rule.comparisons().roles[1:], *notation.roles)
    wanted = [*scores, *(policy.column_names[role] for role in roles)]
    places, row = [*range(1, len(wanted) + 1)], 2
    if table is not None and all(map(table.has, wanted)):
        found = [table.find(name, "score") for name in wanted]
        if not table.paths.keys() & set(found):
            places = [column + table.first_column for column in found]
            row = table.locate([0])[0] if table.sheet and table.unit == "row" else 2
    cells = [f"{column_letters(place).decode()}{row}" for place in places]
    own, further = cells[: len(scores)], cells[len(scores) :]
    is_range = len(own) > 1 and places[: len(own)] == [*range(places[0], places[0] + len(own))]
    return [f"{own[0]}:{own[-1]}" if is_range else ",".join(own), *further]


def _cells_of_classes(text: str, classes: int) -> list[str]:
    """Each class's cell, from a range in one row or a list of cells."""
    cells = [each.strip() for each in re.split("[,;]", text)]
    if re.fullmatch(f"{_CELL}:{_CELL}", text):
        area = Area.of(text)
        places = range(area.left, area.right + 1) if area.top == area.bottom else ()
        cells = [f"{column_letters(place).decode()}{area.top}" for place in places]
    elif len(cells) < 2 or not all(re.fullmatch(_CELL, cell) for cell in cells):
        raise InputError(f"{inputs.shown(text)} is not a range", "give one such as B2:K2")
    if len(cells) != classes:
        problem = f"{inputs.shown(text)} is not {classes:,} cells in a row"
        raise InputError(problem, "give one for each class, in the order of the policy's columns")
    return cells


def spreadsheet_formula(
    rule: Exportable,
    *cells: str,
    notation: Notation = PLAIN,
    names: Names = DEFAULT_NAMES,
    decimal_comma: bool = False,
    language: str = "en",
) -> str:
    """`cells` holds one for each role of the rule and the notation.

    With a column for each class, the first is a range such as B2:K2, or a list such as B2,D2,F2.
    A gap goes to review, and any other text gives the error #VALUE!.

    >>> from rejectcore import Rule
    >>> spreadsheet_formula(Rule(0.2, 0.535), "A2")[:72]
    '=IF(ISNUMBER(A2),IF(A2<0.2,"negative",IF(A2>=0.535,"positive","review"))'
    """
    roles, branches, otherwise = notation.guarded(rule.comparisons())
    for cell in cells[1:] if notation.classes else cells:
        if not re.fullmatch(_CELL, cell.strip()):
            raise InputError(f"{inputs.shown(cell)} is not a cell", "give one such as B2")
    given = zip(roles + notation.roles, cells, strict=True)
    places, words = {role: cell.strip().upper() for role, cell in given}, LANGUAGES[language]
    point, comma = (",", ";") if decimal_comma else (".", ",")
    review = _quoted(names.reject)

    def number(value: float) -> str:
        return exact(value).upper().replace(".", point)

    def call(function: str, *arguments: str) -> str:
        return f"{words.functions.get(function, function)}({comma.join(arguments)})"

    def joined(function: str, tests: list[str]) -> str:
        return call(function, *tests) if len(tests) > 1 else tests[0]

    def is_predicted(classes: list[str]) -> str:
        text = call("TRIM", places["predicted"])
        return joined("OR", [f"{text}={_quoted(each)}" for each in classes])

    def is_unreadable(place: str) -> str:
        word = f'"|"&{call("LOWER", call("TRIM", place))}&"|"'
        gaps = _quoted(f"|{'|'.join(notation.gap_words)}|")
        tests = call("ISTEXT", place), call("ISERROR", call("FIND", word, gaps))
        return f"{call('SUMPRODUCT', '*'.join(tests))}>0" if ":" in place else call("AND", *tests)

    score, values = places["score"], dict(places)
    are_given = [f"{score}<>{number(code)}" for code in notation.gap_numbers]
    are_numbers = [call("ISNUMBER", places[role]) for role in roles]
    parts = [score]  # the range, or each of the cells
    if notation.classes:
        each = _cells_of_classes(score, len(notation.classes))
        parts = [score] if ":" in score else each
        are_numbers[0] = f"{call('COUNT', *parts)}={len(each)}"
        codes = (number(code) for code in notation.gap_numbers)
        are_given = [f"{call('COUNTIF', part, code)}=0" for code in codes for part in parts]
        if (place := notation.scored_place) is not None and notation.step == "difference":
            values["score"] = f"{each[place]}-{each[1 - place]}"
        elif notation.step == "softmax":
            top = call("MAX", *parts)
            total = "+".join(call("SUMPRODUCT", call("EXP", f"{part}-{top}")) for part in parts)
            own = "1" if place is None else call("EXP", f"{each[place]}-{top}")
            values["score"] = f"{own}/({total})"
    if notation.needs_prediction:
        text = call("TRIM", places["predicted"])
        are_given += [f"{text}<>{_quoted(word)}" for word in notation.no_prediction]
    if confidence := notation.confidence:
        negative, positive = confidence.spellings
        are_given.append(is_predicted(negative + positive))
        other = f"{number(confidence.certain)}-{score}"
        values["score"] = call("IF", is_predicted(positive), score, other)
    is_on_each = notation.classes and notation.step in (None, "exp")
    formula = _quoted(names[otherwise])
    for conditions, zone in reversed(branches):
        tests = [
            (call(_surest(sign), *parts) if is_on_each else values[role]) + sign + number(value)
            for role, sign, value in conditions
        ]
        formula = call("IF", joined("AND", tests), _quoted(names[zone]), formula)
    if are_given:
        formula = call("IF", joined("AND", are_given), formula, review)
    has_text = joined("OR", [*map(is_unreadable, [*parts, *(places[r] for r in roles[1:])])])
    refusal = call("IF", has_text, call("VALUE", _quoted("text in the place of a number")), review)
    formula = "=" + call("IF", joined("AND", are_numbers), formula, refusal)
    if len(formula) > _LONGEST_FORMULA:
        raise InputError("The formula is too long for a spreadsheet", "decide the workbook itself")
    return formula


def fits_a_spreadsheet(rule: Exportable) -> bool:
    """Whether a spreadsheet can hold the thresholds: it keeps 15 digits, and no subnormals."""
    return all(
        float(f"{cut:.{_SPREADSHEET_DIGITS}g}") == cut and not 0 < abs(cut) < sys.float_info.min
        for conditions, _ in rule.comparisons().branches
        for *_, cut in conditions
    )


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
