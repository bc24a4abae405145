"""The words for the three decisions."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from rejectcore.core import InputError, inputs


class Names(NamedTuple):
    negative: str
    reject: str
    positive: str

    @staticmethod
    def of_deferring(text: str) -> "Names":
        """The names, from the words for answer and for defer."""
        words = [word.strip() for word in text.split(",")]
        if len(words) != 2 or len(set(words) - {""}) != 2 or has_control_characters(text):
            raise InputError(
                f"The names are {inputs.shown(text)}",
                "give two different, printable ones in the order answer, defer, such as auto,human",
            )
        return Names(words[1], words[1], words[0])

    @property
    def are_deferring(self) -> bool:
        return self.negative == self.reject

    @property
    def text(self) -> str:
        """The names in the form in which they are parsed."""
        return ",".join((self.positive, self.reject) if self.are_deferring else self)

    def or_given(self, text: str | None) -> "Names":
        """The user's words for the same decisions, if they gave any."""
        if text is None:
            return self
        return Names.of_deferring(text) if self.are_deferring else Names.parse(text)

    @staticmethod
    def parse(text: str) -> "Names":
        """
        >>> Names.parse("approve, review, decline").reject
        'review'
        """
        return Names.of(text.split(","))

    @staticmethod
    def of(given: Iterable[str]) -> "Names":
        given = list(given)
        text, words = ",".join(given), [word.strip() for word in given]
        if len(words) != 3 or len(set(words) - {""}) != 3:
            raise InputError(
                f"The names are {inputs.shown(text)}",
                "give three different ones in the order negative, review, positive, such as "
                "approve,review,decline",
            )
        if has_control_characters("".join(words)):
            raise InputError(
                f"The names {inputs.shown(text)} hold an unprintable character", "remove it"
            )
        return Names(*words)


DEFAULT_NAMES = Names("negative", "review", "positive")
NAMES_BEFORE_VERSION_3 = Names("negative", "reject", "positive")
DEFERRING_NAMES = Names("defer", "defer", "answer")  # its negative zone is empty


def usual_names(defer: bool | None) -> Names:
    return DEFERRING_NAMES if defer else DEFAULT_NAMES


def column_title(text: str) -> str:
    """The name of the column of decisions."""
    title = text.strip()
    if not title or title[0] in "=+-@" or has_control_characters(title):
        raise InputError(
            f"The decisions' column cannot be called {inputs.shown(text)}",
            "give a name that starts with a letter, such as routing",
            "column",
        )
    return title


def has_control_characters(text: str) -> bool:
    return any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text)
