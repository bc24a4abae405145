"""A rule as one SQL CASE expression that decides exactly as Python does."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction

from rejectcore.core import InputError, inputs
from rejectcore.core.class_scores import WIDEST_GAP
from rejectcore.core.comparisons import Exportable
from rejectcore.core.notation import PLAIN, Notation
from rejectcore.core.paths import Path
from rejectcore.deploy import sql_paths
from rejectcore.deploy.names import DEFAULT_NAMES, Names, has_control_characters
from rejectcore.deploy.overrides import with_class_columns
from rejectcore.deploy.policy import Policy
from rejectcore.wording import exact

_MOST_LOGITS = 100  # the expression grows with the square of their number

Clause = tuple[str, str]  # what follows WHEN, and what follows THEN


def policy_expression(
    policy: Policy, score: str | None = None, *, dialect: str, names: Names | None = None
) -> str:
    """The policy as SQL, on the columns of its file, unless `score` is called otherwise."""
    policy.require_within_cap()
    names, (policy, _) = names or policy.names, with_class_columns(policy, score)
    notation = policy.notation
    header = notation.header or policy.score_name
    header = header.strip() if dialect == "duckdb" else header  # as it reads a CSV
    scores = notation.class_columns or [header if score is None else score]
    if score is not None:  # which names plain columns
        paths = tuple(each for each in notation.paths if each[0] not in scores)
        notation = replace(notation, paths=paths)
    further = (policy.column_names[role] for role in policy.roles + notation.roles)
    return case_expression(
        policy.rule, *scores, *further, notation=notation, dialect=dialect, names=names
    )


def case_expression(
    rule: Exportable,
    *columns: str,
    notation: Notation = PLAIN,
    dialect: str = "standard",
    names: Names = DEFAULT_NAMES,
) -> str:
    """`columns` names the score's column or each class's, and then one for each further role.

    A gap goes to review. Any other text that is no plain number ends the query with an error.

    >>> from rejectcore import Rule
    >>> print(case_expression(Rule(0.2, 0.535), "risk", dialect="duckdb"))  # doctest: +ELLIPSIS
    CASE
      WHEN "risk" IS NULL OR LOWER(TRIM(CAST("risk" AS VARCHAR))) IN ('', 'na', ...) THEN 'review'
      WHEN CAST("risk" AS DOUBLE) < 0.2E0 THEN 'negative'
      WHEN CAST("risk" AS DOUBLE) >= 0.535E0 THEN 'positive'
      ELSE 'review'
    END
    """
    if dialect not in DIALECTS:
        *others, last = DIALECTS
        raise InputError(
            f"The dialect is {inputs.shown(dialect)}", f"use {', '.join(others)} or {last}"
        )
    spelling, chain = DIALECTS[dialect], notation.chain_for(rule)
    scores = [f"score {at}" for at in range(len(notation.classes))] or ["score"]
    numeric = [*scores, *(role for role in chain.roles if not role.startswith("score"))]
    titles = dict(zip((*numeric, *notation.roles), columns, strict=True))
    paths = {role: dict(notation.paths).get(title, (title,)) for role, title in titles.items()}
    named = {role: spelling.value(paths[role], titles[role]) for role in titles}
    # In double precision, or a database may round the threshold to match a float32 column.
    numbers = {role: spelling.double.format(named[role]) for role in numeric}
    review = spelling.string(names.reject)
    # Each in a clause of its own: only CASE promises that a gap is met before it is cast.
    clauses = [*_about_nested(paths, notation, spelling, review)]
    clauses += [(spelling.is_gap(named[role], notation), review) for role in numeric]
    for role in numeric:
        has_comma = role.split()[0] in notation.decimal_comma
        clauses += spelling.refusing_text(named[role], titles[role], has_comma=has_comma)
    gaps = []
    if codes := notation.gap_numbers:
        gaps += [
            f"{numbers[role]} IN ({', '.join(map(spelling.number, codes))})" for role in scores
        ]
    if notation.needs_prediction:
        predicted, empty = named["predicted"], notation.no_prediction
        empty = [word for word in empty if word or spelling.has_empty_text]
        gaps.append(f"{predicted} IS NULL OR {spelling.is_among(predicted, empty)}")
    if confidence := notation.confidence:
        predicted, score = named["predicted"], numbers["score"]
        negative, positive = confidence.spellings
        written = [*negative, *positive]
        gaps.append(f"{predicted} IS NULL OR NOT ({spelling.is_among(predicted, written)})")
        numbers["score"] = (
            f"(CASE WHEN {spelling.is_among(predicted, positive)} THEN {score} "
            f"ELSE {exact(confidence.certain)} - {score} END)"
        )
    if notation.classes and notation.step in ("softmax", "difference"):
        logits = [spelling.operand.format(numbers[role]) for role in scores]
        gaps += _undefined(logits, notation, spelling)
        numbers |= _from_classes(logits, notation, spelling)
    clauses += [(test, review) for test in gaps]
    for conditions, zone in chain.branches:
        tests = (f"{numbers[role]} {sign} {spelling.number(to)}" for role, sign, to in conditions)
        clauses.append((" AND ".join(tests), spelling.string(names[zone])))
    lines = [f"  WHEN {test} THEN {result}" for test, result in clauses]
    return "\n".join(["CASE", *lines, f"  ELSE {spelling.string(names[chain.otherwise])}", "END"])


def _about_nested(
    paths: dict[str, Path], notation: Notation, spelling: "Dialect", review: str
) -> Iterator[Clause]:
    """A gap in the place of a whole list goes to review, before anything looks inside it."""
    for title in dict.fromkeys(str(path[0]) for path in paths.values() if path[1:]):
        cell = spelling.column(title)
        yield spelling.is_gap(cell, notation) if spelling.nests_json else f"{cell} IS NULL", review
        if spelling.is_no_json:
            yield spelling.is_no_json.format(cell), spelling.error(cell, f"{title} is no JSON")


def _from_classes(logits: list[str], notation: Notation, spelling: "Dialect") -> dict[str, str]:
    """By role, the scores that follow from a number for each class."""

    def probability(own: int) -> str:
        gaps = (spelling.clamp(f"{each} - {logits[own]}") for each in logits)
        terms = ("1" if at == own else f"EXP({gap})" for at, gap in enumerate(gaps))
        return f"1 / ({' + '.join(terms)})"

    if (place := notation.scored_place) is not None:
        is_margin = notation.step == "difference"
        return {
            "score": f"{logits[place]} - {logits[1 - place]}" if is_margin else probability(place)
        }
    if len(logits) > _MOST_LOGITS:
        raise InputError(
            f"The softmax of {len(logits):,} classes is too long for one SQL expression",
            "store the largest probability in a column, and name that",
            "score",
        )
    return {f"score {at}": probability(at) for at in range(len(logits))}


def _undefined(logits: list[str], notation: Notation, spelling: "Dialect") -> list[str]:
    """The test for two infinite numbers whose difference the score would need."""
    if (place := notation.scored_place) is None:
        return []
    own, others = logits[place], logits[:place] + logits[place + 1 :]
    return [f"ABS({own}) > {spelling.number(1e308)} AND {own} IN ({', '.join(others)})"]


def _doubling(quote: str) -> Callable[[str], str]:
    return lambda text: quote + text.replace(quote, 2 * quote) + quote


def _escaping(quote: str) -> Callable[[str], str]:
    escapes = str.maketrans({"\\": "\\\\", quote: "\\" + quote, "\n": "\\n"})
    return lambda text: quote + text.translate(escapes) + quote


_standard_string = _doubling("'")


def _postgresql_string(text: str) -> str:
    # What a backslash means in a plain string depends on a setting of the server.
    return "E" + _escaping("'")(text) if "\\" in text else _standard_string(text)


def _mysql_string(text: str) -> str:
    # Likewise, and here only hexadecimal means the same in every mode.
    return f"_utf8mb4 X'{text.encode().hex()}'" if "\\" in text else _standard_string(text)


def _spark_string(text: str) -> str:
    # Spark substitutes ${variables} anywhere in a statement, before it parses the quotes.
    return _escaping("'")(text).replace("${", "\\u0024{")


def _spark_identifier(text: str) -> str:
    if "${" in text:
        raise InputError(
            f"Spark would read part of the name {inputs.shown(text)} as a variable",
            "rename the column",
        )
    return _doubling("`")(text)


def _double(value: float) -> str:
    """A literal with an exponent, without which most databases would read a decimal."""
    return _with_exponent(repr(value).removesuffix(".0"))


def _with_exponent(digits: str) -> str:
    return digits.upper() if "e" in digits else digits + "E0"


_TINY = 1e-280
_SCALE = 2**62


def _double_for_any_parser(value: float) -> str:
    """Like `_double`, with more digits where a parser that rounds twice could miss by one bit.

    SQLite's can, for a decimal that lies almost midway between two floats.

    >>> _double_for_any_parser(0.535), _double_for_any_parser(0.002877)
    ('0.535E0', '0.0028769999999999998E0')
    """
    if 0 < abs(value) < _TINY:
        # Down here SQLite rounds in several steps, but division by a power of two is exact.
        larger = _double_for_any_parser(value * _SCALE**3)
        return f"CAST({larger} AS DOUBLE PRECISION)" + f" / {_SCALE}" * 3
    step = Fraction(math.ulp(math.nextafter(value, 0)))
    for text in (repr(value).removesuffix(".0"), f"{value:.17g}"):
        if abs(Fraction(Decimal(text)) - Fraction(value)) <= step * Fraction(49, 100):
            return _with_exponent(text)
    return _with_exponent(f"{value:.18g}")


def _snowflake_string(text: str) -> str:
    return _standard_string(text.replace("\\", "\\\\"))


def _as_stored(text: str) -> str:
    """Snowflake and Oracle store a name that needs no quotes in capitals."""
    return _doubling('"')(text.upper() if re.fullmatch(r"[A-Za-z_][\w$]*", text, re.A) else text)


@dataclass(frozen=True, kw_only=True)
class Dialect:
    title: str
    double: str  # a column as a double; just the column, where comparing with a double does that
    text: str  # the type that any column can be cast to
    identifier: Callable[[str], str]
    string: Callable[[str], str] = _standard_string
    number: Callable[[float], str] = _double
    # SQLite casts any text to a number, and takes an unknown name in double quotes for a text.
    is_lenient: bool = False
    has_empty_text: bool = True  # in Oracle it is NULL
    operand: str = "{}"  # `double` for arithmetic, where that is not one already
    between: str = "LEAST(GREATEST({0}, {1}), {2})"  # a number, kept between two others
    # In these, {0} is a value. Where a cast of text fails by itself, `is_no_number` is empty.
    is_no_number: str = ""
    is_text: str
    failing: str  # ends the query, with {message} in its error where that can be done
    get: sql_paths.Getter | None = None
    nests_json: bool = False  # whether a nested cell may be a text
    is_no_json: str = ""  # where such a text would otherwise give NULL

    def value(self, path: Path, title: str) -> str:
        """A column, or a value inside its cells."""
        cell = self.column(str(path[0]))
        if not path[1:]:
            return cell
        if self.get is None:
            raise InputError(
                f"{inputs.shown(title)} is nested, and {self.title} has no way to reach it",
                "name your database's dialect, or the plain column that holds the score",
                "dialect",
            )
        inner = sql_paths.reached(path, self.get, self)
        if title != path[0] or not self.nests_json:
            return inner
        # The column has the score's own name, so a table may hold the plain number there.
        whole = cell if self.is_lenient else f"CAST({cell} AS {self.text})"
        return f"COALESCE({inner}, {whole})"

    def clamp(self, number: str) -> str:
        return self.between.format(number, -WIDEST_GAP, WIDEST_GAP)

    def error(self, value: str, message: str) -> str:
        return self.failing.format(value, message=self.string(f"{message}: "))

    def refusing_text(self, value: str, title: str, *, has_comma: bool) -> Iterator[Clause]:
        """Ends the query at a text that the database would misread, such as 75.7% or $33.90."""
        if self.is_no_number:
            yield self.is_no_number.format(value), self.error(value, f"{title} is no plain number")
        if has_comma:  # where 12.500 is twelve thousand five hundred
            text = f"TRIM(CAST({value} AS {self.text}))"
            test = f"{self.is_text.format(value)} AND {text} LIKE '%.___'"
            size = f"ABS({self.double.format(value)})"
            message = f"{title} may have a point for thousands"
            yield f"{test} AND {size} >= 1 AND {size} < 1000", self.error(value, message)

    def column(self, name: str) -> str:
        if not name or has_control_characters(name.replace("\n", "").replace("\t", "")):
            raise InputError(
                f"{inputs.shown(name)} cannot name a column in SQL",
                "give the name that it has in the table",
            )
        return self.identifier(name)

    def is_gap(self, name: str, notation: Notation) -> str:
        """As text, NaN is among the gaps too. As a number it would rank above all others."""
        words = [word for word in notation.gap_words if word or self.has_empty_text]
        return f"{name} IS NULL OR {self.is_among(name, words)}"

    def is_among(self, name: str, words: list[str]) -> str:
        # SQLite lowers only ASCII, so it leaves the first letter of Überfall as it is.
        others = (
            form for word in words if not word.isascii() for form in (word.title(), word.upper())
        )
        lowered = (form.encode().lower().decode() for form in others if self.is_lenient)
        listed = ", ".join(map(self.string, dict.fromkeys([*words, *lowered])))
        return f"LOWER(TRIM(CAST({name} AS {self.text}))) IN ({listed})"


# Where a cast's own error has to carry the message.
_FAILING_CAST = "CAST(CAST({message} || CAST({0} AS TEXT) AS INTEGER) AS TEXT)"

DIALECTS = {
    "standard": Dialect(
        title="Standard SQL",
        double="CAST({} AS DOUBLE PRECISION)",
        text="VARCHAR(99)",
        identifier=_doubling('"'),
        number=_double_for_any_parser,
        is_lenient=True,
        between="CASE WHEN {0} < {1} THEN {1} WHEN {0} > {2} THEN {2} ELSE {0} END",
        is_no_number="CAST({0} AS DOUBLE PRECISION) <> {0}",
        # Others refuse to add to a text. SQLite adds, and after COALESCE no text equals a number.
        is_text="COALESCE({0}, {0}) <> {0} + 0",
        failing=(
            "CAST(ABS(-9223372036854775807 - CASE WHEN {0} IS NULL THEN 0 ELSE 1 END) "
            "AS VARCHAR(99)) /* overflows on purpose: the value is no plain number */"
        ),
    ),
    "sqlite": Dialect(
        title="SQLite",
        double="CAST({} AS REAL)",
        text="TEXT",
        identifier=_doubling("`"),  # so that it complains of an unknown name
        number=_double_for_any_parser,
        is_lenient=True,
        between="MIN(MAX({0}, {1}), {2})",
        is_no_number="CAST({0} AS REAL) <> {0}",
        is_text="typeof({0}) = 'text'",
        failing="json_extract('0', ' ' || {message} || {0})",
        get=sql_paths.in_sqlite,
        nests_json=True,
    ),
    "duckdb": Dialect(
        title="DuckDB",
        double="CAST({} AS DOUBLE)",
        text="VARCHAR",
        identifier=_doubling('"'),
        is_text="typeof({0}) = 'VARCHAR'",
        failing="error({message} || CAST({0} AS VARCHAR))",
        get=sql_paths.in_duckdb,
        nests_json=True,
    ),
    "postgresql": Dialect(
        title="PostgreSQL",
        double="CAST({} AS DOUBLE PRECISION)",
        text="TEXT",
        identifier=_doubling('"'),
        string=_postgresql_string,
        is_text="CAST(pg_typeof({0}) AS TEXT) IN ('text', 'character varying', 'character')",
        failing=_FAILING_CAST,
        get=sql_paths.in_postgresql,
        nests_json=True,
    ),
    "mysql": Dialect(
        title="MySQL",
        double="{}",
        operand="({} + 0E0)",
        text="CHAR",
        identifier=_doubling("`"),
        string=_mysql_string,
        is_no_number=(
            "TRIM(CAST({0} AS CHAR)) NOT REGEXP "
            "'^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$'"
        ),
        is_text="CHARSET({0}) <> 'binary'",
        failing="EXP(1000 + LENGTH(CONCAT({message}, {0})))",  # whose error quotes it
        get=sql_paths.in_mysql,
        nests_json=True,
        is_no_json="NOT JSON_VALID(CAST({0} AS CHAR))",
    ),
    "spark": Dialect(
        title="Spark",
        double="CAST({} AS DOUBLE)",
        text="STRING",
        identifier=_spark_identifier,
        string=_spark_string,
        is_no_number="try_cast({0} AS DOUBLE) IS NULL",  # without its ANSI mode, a cast gives NULL
        is_text="typeof({0}) = 'string'",
        failing="raise_error({message} || CAST({0} AS STRING))",
        get=sql_paths.in_spark,
    ),
    "bigquery": Dialect(
        title="BigQuery",
        double="CAST({} AS FLOAT64)",
        text="STRING",
        identifier=_escaping("`"),
        string=_escaping("'"),
        is_text="TYPEOF({0}) = 'STRING'",
        failing="ERROR({message} || CAST({0} AS STRING))",
        get=sql_paths.in_bigquery,
    ),
    "snowflake": Dialect(
        title="Snowflake",
        double="CAST({} AS DOUBLE)",
        text="VARCHAR",
        identifier=_as_stored,
        string=_snowflake_string,
        number=lambda value: f"CAST('{value!r}' AS DOUBLE)",
        is_text="IS_VARCHAR(TO_VARIANT({0}))",
        failing=_FAILING_CAST,
        get=sql_paths.in_snowflake,
    ),
    "oracle": Dialect(
        title="Oracle",
        double="CAST({} AS BINARY_DOUBLE)",  # its DOUBLE PRECISION is decimal
        text="VARCHAR2(99)",
        identifier=_as_stored,
        number=lambda value: f"{_double(value)}d",
        has_empty_text=False,
        is_text="(DUMP({0}) LIKE 'Typ=1 %' OR DUMP({0}) LIKE 'Typ=96 %')",  # VARCHAR2 or CHAR
        failing="TO_CHAR(TO_NUMBER({message} || {0}))",
        get=sql_paths.in_oracle,
    ),
}
