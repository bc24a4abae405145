"""How a source writes its scores. A policy keeps this, so that every route reads them alike."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rejectcore.core import class_scores, inputs
from rejectcore.core.class_scores import Chosen, Read, Step
from rejectcore.core.comparisons import REVIEW_ZONE, Branch, Chain, Condition, Exportable, OnSurest
from rejectcore.core.errors import InputError
from rejectcore.core.paths import Path, follow, is_list, vector_numbers
from rejectcore.core.types import Direction, Flags, Floats, Scores, WrittenScale

# The usual texts for a missing score, in lower case. Every export sends these to review.
GAP_WORDS = ("", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "\\n", "?", ".", "-")
# What one program saves as True, the next saves as 1.
SYNONYMS = (("0", "false", "no", "falsch", "faux"), ("1", "true", "yes", "wahr", "vrai"))


_STATED: dict[Step, WrittenScale] = {
    "exp": "log_probability",
    "logistic": "logit",
    "softmax": "logit",
    "difference": "raw",
}
_RANGES: dict[float, tuple[float, float]] = {1: (-1e-6, 1.000001), 100: (-1e-4, 100.0001)}


@dataclass(frozen=True)
class Confidence:
    """The score is the confidence in a predicted class, which is written as one of these two."""

    negative: str
    positive: str
    certain: float = 1  # 100 for percentages

    @property
    def spellings(self) -> tuple[list[str], list[str]]:
        """Each class in lower case, as it may read once a database has made text of it.

        >>> Confidence("1", "2").spellings, Confidence("No", "Yes").spellings[1][:3]
        ((['1', '1.0'], ['2', '2.0']), ['yes', '1', 'true'])
        """
        pair = [self.negative.lower(), self.positive.lower()]
        known = [next((words for words in SYNONYMS if name in words), ()) for name in pair]
        if not all(known) or known[0] == known[1]:
            known = [(), ()]
        sides = ([name, *words] for name, words in zip(pair, known, strict=True))
        negative, positive = (
            list(dict.fromkeys([*words, *(f"{w}.0" for w in words if w.lstrip("-").isdecimal())]))
            for words in sides
        )
        return negative, positive

    def of_positive(self, scores: Scores, is_negative: Flags, is_positive: Flags) -> Floats:
        """The probability of the positive class; NaN where neither class is predicted."""
        values = scores.astype(np.float64)
        return np.where(is_positive, values, np.where(is_negative, self.certain - values, np.nan))


@dataclass(frozen=True, kw_only=True)
class Notation:
    missing: tuple[str, ...] = ()  # codes that stand in for a score
    unlabelled: tuple[str, ...] = ()  # and for a label
    unit: str | None = None
    element: int = 1  # the positive class's place in a vector of two probabilities
    header: str | None = None  # the score column's name, where the file has stray spaces in it
    confidence: Confidence | None = None
    classes: tuple[tuple[str, str], ...] = ()  # each with its column
    scored_class: str | None = None  # the one that the score is of; by default the surest
    step: Step | None = None  # from the written numbers to the score
    paths: tuple[tuple[str, Path], ...] = ()  # the way to each column that lies in a nested cell
    decimal_comma: tuple[str, ...] = ()  # "score" and "amount", where they were written with one
    # 1 for probabilities and 100 for percentages: a score outside 0 to this goes to review.
    top: float | None = None
    needs_prediction: bool = False  # whether an answer without a predicted class is deferred
    real_codes: tuple[str, ...] = ()  # scores and labels that only look like codes for a gap
    also_positive: tuple[str, ...] = ()  # further labels of the positive class
    missing_amounts: tuple[float, ...] = ()  # codes that stand in for an amount
    currency: str | None = None  # that the amounts were written with

    @property
    def roles(self) -> tuple[str, ...]:
        """The roles of the further columns that a score is worked out from."""
        return ("predicted",) if self.confidence or self.needs_prediction else ()

    @property
    def stated_scale(self) -> WrittenScale | None:
        """The scale that a user would state to get this step."""
        return _STATED[self.step] if self.step else None

    @property
    def scored_place(self) -> int | None:
        """The place of the scored class among the classes."""
        names = [name for name, _ in self.classes]
        return None if self.scored_class is None else names.index(self.scored_class)

    @property
    def gap_words(self) -> list[str]:
        words = (code.strip().lower() for code in self.missing if number_of(code) is None)
        return list(dict.fromkeys([*GAP_WORDS, *words]))

    @property
    def gap_numbers(self) -> list[float]:
        """Each code that is a number, and what a float32 column makes of it."""
        codes = [code for code in map(number_of, self.missing) if code is not None]
        with np.errstate(over="ignore"):
            rounded = np.array(codes).astype(np.float32).tolist()
        return list(dict.fromkeys(filter(math.isfinite, codes + rounded)))

    def without_codes(self, scores: Scores) -> Scores:
        """One column's numbers after any step, with NaN for a code and for one off the scale."""
        if codes := self.gap_numbers:
            scores = np.where(np.isin(scores, np.array(codes)), np.nan, scores)
        scores = class_scores.probabilities(scores, self.step)
        if self.score_range is None:
            return scores
        low, high = np.array(self.score_range)
        is_outside = (scores < low) | (scores > high)
        return np.where(is_outside, np.nan, scores) if is_outside.any() else scores

    @property
    def score_range(self) -> tuple[float, float] | None:
        """The scores that can be the policy's, with room for rounding at either end."""
        return None if self.top is None or self.step == "softmax" else _RANGES[self.top]

    @property
    def no_prediction(self) -> list[str]:
        """The texts of an empty prediction. "none" may well be one of many classes."""
        codes = (code.strip().lower() for code in self.unlabelled)
        return [word for word in dict.fromkeys([*self.gap_words, *codes]) if word != "none"]

    def chain_for(self, rule: Exportable) -> Chain:
        """What an export compares. With a column for each class, each has a role, "score 0" on.

        The role "score" is then the scored class's probability or margin.
        """
        if self.classes and self.scored_class is None:
            rule = OnSurest(rule, len(self.classes))
        return self.guarded(rule.comparisons())

    def guarded(self, chain: Chain) -> Chain:
        """The chain, after branches that send to review what the rule is not meant for.

        Its thresholds are in the written units, where one number a case becomes a probability.
        """
        guards: list[tuple[Condition, ...]] = []
        if self.score_range is not None:
            low, high = self.score_range
            for role in (role for role in chain.roles if role.startswith("score")):
                guards += [(Condition(role, "<", low),), (Condition(role, ">", high),)]
        for code in self.missing_amounts if "amount" in chain.roles else ():
            guards.append((Condition("amount", ">=", code), Condition("amount", "<=", code)))
        first = (Branch(tests, REVIEW_ZONE) for tests in guards)
        guarded = chain._replace(branches=(*first, *chain.branches))
        return class_scores.before_step(guarded, self.step)

    @property
    def class_columns(self) -> list[str]:
        return [column for _, column in self.classes]

    def of_classes(self, read: Read, direction: Direction) -> tuple[Floats, Chosen]:
        """Each row's score from its number for each class, and the class that the score is of."""
        count, place = len(self.classes), self.scored_place
        if place is None:
            own, chosen = class_scores.surest(read, count, 1 if direction == "higher" else -1)
        else:
            own = read(place).astype(np.float64)
            chosen = np.full(len(own), place, np.int16)
        if self.step == "softmax":
            own = class_scores.softmax(read, count, own, chosen)
        elif self.step == "difference" and place is not None:
            with np.errstate(invalid="ignore", over="ignore"):
                own = own - read(1 - place)
        return own, chosen

    def read_classes(self, table: Any, direction: Direction) -> Scores:
        """The score of each row of a table in memory. It is missing if any class's number is."""
        wanted, paths = self.class_columns, dict(self.paths)
        if hasattr(table, "columns") or isinstance(table, Mapping):
            titles = {str(title): title for title in getattr(table, "columns", table)}
            outer = {n: n if n in titles else str(paths.get(n, (n,))[0]) for n in wanted}
            if missing := [name for name in wanted if outer[name] not in titles]:
                problem = f"The table has no column {inputs.listed(missing, 'or')}"
                raise InputError(problem, "give a column for each class, named as in the policy")
            columns = [self.reached(name, table[titles[outer[name]]]) for name in wanted]
        elif paths.keys() >= set(wanted) and not np.isscalar(table) and any(map(_is_nested, table)):
            columns = [self.reached(name, table) for name in wanted]
        else:
            cells = table if isinstance(table, np.ndarray) else np.array(table, object)
            if cells.ndim != 2 or cells.shape[1] != len(wanted):
                raise InputError(
                    f"The scores have the shape {cells.shape}",
                    f"give a row for each case, and a column for each of {len(wanted)} classes",
                )
            columns = list(cells.T)
        return self.of_classes(lambda at: self.read(columns[at]), direction)[0]

    def reached(self, name: str, cells: Any) -> Any:
        """A column's values in memory, where they are given as the nested cells that hold them."""
        path = dict(self.paths).get(name)
        if path is None or cells is None:
            return cells
        return [follow(cell, path[1:]) if _is_nested(cell) else cell for cell in cells]

    def read(self, scores: ArrayLike, predicted: ArrayLike | None = None) -> Scores:
        """Scores in memory as a rule takes them."""
        cells = inputs.column(scores, "scores")
        if cells.dtype.kind in "OUS":
            gaps = set(self.gap_words)
            cells = np.array([None if _as_word(cell) in gaps else cell for cell in cells], object)
        values = self.without_codes(inputs.numbers(cells, "scores"))
        if predicted is not None and not self.roles:
            raise InputError("This policy takes no predicted classes", "leave them out")
        if predicted is None and self.confidence is None:
            return values
        if predicted is None:
            raise InputError(
                "This policy's scores are the confidence in a predicted class",
                "give those classes as predicted, or give the positive class's probabilities to "
                "policy.rule.decide",
            )
        classes = inputs.column(predicted, "predicted classes")
        words = np.array(["" if inputs.is_missing(cell) else _as_word(cell) for cell in classes])
        if len(words) != len(values):
            raise InputError(
                f"There are {len(values):,} scores and {len(words):,} predicted classes",
                "give one of each for every case",
            )
        if self.confidence is None:
            return np.where(np.isin(words, self.no_prediction), np.nan, values)
        is_negative, is_positive = (np.isin(words, side) for side in self.confidence.spellings)
        return self.confidence.of_positive(values, is_negative, is_positive)


PLAIN = Notation()


def number_of(code: str) -> float | None:
    """
    >>> number_of("−99,9"), number_of("n.d.")
    (-99.9, None)
    """
    with suppress(ValueError):
        number = float(code.replace("−", "-").replace(",", "."))
        return number if math.isfinite(number) else None
    return None


def _is_nested(cell: Any) -> bool:
    return isinstance(cell, Mapping) or is_list(vector_numbers(cell))


def _as_word(cell: Any) -> str:
    return str(cell).strip().lower()
