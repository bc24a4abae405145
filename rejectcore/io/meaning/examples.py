"""The shipped examples."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np

from rejectcore.core import Cases
from rejectcore.io.meaning.choices import Choices
from rejectcore.locations import DATA_FOLDER

_LABEL = "label"  # the column of 0 and 1 in every example


@dataclass(frozen=True)
class Example:
    title: str
    story: str
    file: str
    score: str


def _credit(title: str, model: str, score: str) -> Example:
    story = f"Out-of-fold scores of {model} for 1,000 real loans; 1 is a bad risk."
    story += " Data: H. Hofmann, CC BY 4.0."
    return Example(f"Credit: {title}", story, "credit_scores.csv", score)


EXAMPLES = {
    "lecture": Example(
        "The lecture's 20 cases",
        "Ten positives and ten negatives, from Fawcett's introduction to ROC analysis.",
        "lecture_cases.csv",
        "score",
    ),
    "calibrated": _credit("well calibrated", "a logistic regression", "logistic"),
    "overconfident": _credit("over-confident", "naive Bayes", "naive_bayes"),
    "margin": _credit("SVM margin", "a support vector machine", "svm_margin"),
}

# It is read for answer or defer, which no other example is.
DIGITS_KEY = "digits"
DIGITS = Example(
    "Digits: answer or defer",
    "Out-of-fold probabilities of a logistic regression for 1,797 handwritten digits. Data: "
    "E. Alpaydin and C. Kaynak, CC BY 4.0.",
    "digit_probabilities.csv",
    "prob_*",
)

# The only one with amounts, and with columns to break a result down by.
PAYMENTS_BY = ("country", "date")
PAYMENTS_KEY = "payments"
PAYMENTS = Example(
    "Simulated payments: costs by amount",
    "A year of invented card payments, each with an amount, a country and a date; 1 is fraud.",
    "payments.csv",
    "score",
)


@cache
def payments_cases(by: str | None = None) -> Cases:
    from rejectcore.io.meaning.reader import read_cases

    choices = Choices(label="fraud", scores=(PAYMENTS.score,), amount="amount", by=by)
    return replace(read_cases(DATA_FOLDER / PAYMENTS.file, choices), name=PAYMENTS.title)


@cache
def digits_cases() -> Cases:
    from rejectcore.io.meaning.reader import read_cases

    choices = Choices(defer=True, scores=(DIGITS.score, "margin"))
    return replace(read_cases(DATA_FOLDER / DIGITS.file, choices), name=DIGITS.title)


@lru_cache(maxsize=len(EXAMPLES))
def example_cases(key: str) -> Cases:
    example = EXAMPLES[key]
    table = np.genfromtxt(DATA_FOLDER / example.file, delimiter=",", names=True)
    # The file's other models come along, for Validate to compare.
    others = [name for name in table.dtype.names or () if name not in (_LABEL, example.score)]
    return Cases(
        table[_LABEL] == 1,
        table[example.score].copy(),
        rivals={name: table[name].copy() for name in others},
        name=example.title,
        score_name=example.score,
        label_name=_LABEL,
        negative_name="0",
        positive_name="1",
    )
