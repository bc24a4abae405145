"""A rule as one SQL CASE expression that decides exactly as Python does."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from rejectcore.core import InputError, inputs
from rejectcore.core.comparisons import Exportable, OnSurest
from rejectcore.core.notation import PLAIN, Notation
from rejectcore.deploy.names import DEFAULT_NAMES, Names, has_control_characters
from rejectcore.deploy.overrides import with_class_columns
from rejectcore.deploy.policy import Policy
from rejectcore.wording import exact


def policy_expression(
    policy: Policy, score: str | None = None, *, dialect: str, names: Names | None = None
) -> str:
    """The policy as SQL, on the columns of its file, unless `score` is called otherwise."""
    policy.require_within_cap()
    names, (policy, _) = names or policy.names, with_class_columns(policy, score)
    if titles := policy.notation.class_columns:
        rule = OnSurest(policy.rule, len(titles))
        return case_expression(
            rule, *titles, notation=policy.notation, dialect=dialect, names=names
        )
    header = policy.notation.header or policy.score_name
    header = header.strip() if dialect == "duckdb" else header  # as it reads a CSV
    further = (policy.column_names[role] for role in policy.roles + policy.notation.roles)
    columns = (header if score is None else score, *further)
    return case_expression(
        policy.rule,
        *columns,
        notation=policy.notation,
        dialect=dialect,
        names=names,
    )


def case_expression(
    rule: Exportable,
    *columns: str,
    notation: Notation = PLAIN,
    dialect: str = "standard",
    names: Names = DEFAULT_NAMES,
) -> str:
    """`columns` names the table's column for each of the rule's roles, then of the notation's.

    >>> from rejectcore import Rule
    >>> print(case_expression(Rule(0.2, 0.535), "risk", dialect="sqlite"))
    CASE
      WHEN `risk` IS NULL OR CAST(`risk` AS REAL) <> `risk` THEN 'review'
      WHEN CAST(`risk` AS REAL) < 0.2E0 THEN 'negative'
      WHEN CAST(`risk` AS REAL) >= 0.535E0 THEN 'positive'
      ELSE 'review'
    END
    """
    if dialect not in DIALECTS:
        *others, last = DIALECTS
        raise InputError(
            f"The dialect is {inputs.shown(dialect)}", f"use {', '.join(others)} or {last}"
        )
    spelling, chain = DIALECTS[dialect], notation.guarded(rule.comparisons())
    roles = (*chain.roles, *notation.roles)
    named = {role: spelling.column(column) for role, column in zip(roles, columns, strict=True)}
    # In double precision, or a database may round the threshold to match a float32 column.
    numbers = {role: spelling.double.format(named[role]) for role in chain.roles}
    # Each in a clause of its own: only CASE promises that a gap is met before it is cast.
    gaps = [spelling.is_gap(named[role], notation) for role in chain.roles]
    if spelling.is_lenient and spelling.has_types:
        gaps += [f"{numbers[role]} <> {named[role]}" for role in chain.roles]
    if codes := notation.gap_numbers:
        scores = [numbers[role] for role in chain.roles if role.startswith("score")]
        gaps += [f"{score} IN ({', '.join(map(spelling.number, codes))})" for score in scores]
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
    clauses = [(test, names.reject) for test in gaps]
    for conditions, zone in chain.branches:
        tests = (f"{numbers[role]} {sign} {spelling.number(to)}" for role, sign, to in conditions)
        clauses.append((" AND ".join(tests), names[zone]))
    lines = [f"  WHEN {test} THEN {spelling.string(word)}" for test, word in clauses]
    return "\n".join(["CASE", *lines, f"  ELSE {spelling.string(names[chain.otherwise])}", "END"])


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
    has_types: bool = True
    has_empty_text: bool = True  # in Oracle it is NULL

    def column(self, name: str) -> str:
        if not name or has_control_characters(name.replace("\n", "").replace("\t", "")):
            raise InputError(
                f"{inputs.shown(name)} cannot name a column in SQL",
                "give the name that it has in the table",
            )
        return self.identifier(name)

    def is_gap(self, name: str, notation: Notation) -> str:
        """As text, NaN is among the gaps too. As a number it would rank above all others."""
        if not self.has_types:
            return f"{name} IS NULL OR {self.double.format(name)} <> {name}"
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


DIALECTS = {
    "standard": Dialect(
        title="Standard SQL",
        double="CAST({} AS DOUBLE PRECISION)",
        text="VARCHAR(99)",
        identifier=_doubling('"'),
        number=_double_for_any_parser,
        is_lenient=True,
    ),
    "sqlite": Dialect(
        title="SQLite",
        double="CAST({} AS REAL)",
        text="TEXT",
        identifier=_doubling("`"),  # so that it complains of an unknown name
        number=_double_for_any_parser,
        is_lenient=True,
        has_types=False,
    ),
    "duckdb": Dialect(
        title="DuckDB", double="CAST({} AS DOUBLE)", text="VARCHAR", identifier=_doubling('"')
    ),
    "postgresql": Dialect(
        title="PostgreSQL",
        double="CAST({} AS DOUBLE PRECISION)",
        text="TEXT",
        identifier=_doubling('"'),
        string=_postgresql_string,
    ),
    "mysql": Dialect(
        title="MySQL", double="{}", text="CHAR", identifier=_doubling("`"), string=_mysql_string
    ),
    "spark": Dialect(
        title="Spark",
        double="CAST({} AS DOUBLE)",
        text="STRING",
        identifier=_spark_identifier,
        string=_spark_string,
    ),
    "bigquery": Dialect(
        title="BigQuery",
        double="CAST({} AS FLOAT64)",
        text="STRING",
        identifier=_escaping("`"),
        string=_escaping("'"),
    ),
    "snowflake": Dialect(
        title="Snowflake",
        double="CAST({} AS DOUBLE)",
        text="VARCHAR",
        identifier=_as_stored,
        string=_snowflake_string,
        number=lambda value: f"CAST('{value!r}' AS DOUBLE)",
    ),
    "oracle": Dialect(
        title="Oracle",
        double="CAST({} AS BINARY_DOUBLE)",  # its DOUBLE PRECISION is decimal
        text="VARCHAR2(99)",
        identifier=_as_stored,
        number=lambda value: f"{_double(value)}d",
        has_empty_text=False,
    ),
}
