"""A question that a file leaves open, with the answers that settle it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from rejectcore.core import Control, InputError
from rejectcore.core.errors import Part
from rejectcore.core.setting import NONE

_MOST_NAMED = 8


class Answer(NamedTuple):
    setting: str
    value: Any  # several values of a repeatable setting are a tuple; a switch has None
    meaning: str = ""  # follows "if" in a message
    label: str = ""  # of its button; by default the meaning, or else the value

    @property
    def values(self) -> tuple[Any, ...]:
        return self.value if isinstance(self.value, tuple) else (self.value,)

    @property
    def parts(self) -> list[Part]:
        flags: list[Part] = [
            part for each in self.values for part in (" ", Control(self.setting, each))
        ]
        return [*flags[1:], f" if {self.meaning}" if self.meaning else ""]


@dataclass(frozen=True)
class Question:
    about: str  # the name of a choice
    text: str
    options: tuple[str, ...]  # the likeliest first; none for a switch
    otherwise: str = ""  # what the answer `NONE` means, where it is one
    explained: tuple[Answer, ...] = ()  # in place of those, where each answer needs its meaning

    @staticmethod
    def offering(text: str, *answers: Answer) -> "Question":
        about = answers[0].setting
        own = (each for each in answers if each.setting == about and each.value != NONE)
        options = (value for each in own for value in each.values)
        return Question(about, text, tuple(options), explained=answers)

    @property
    def answers(self) -> tuple[Answer, ...]:
        if self.explained:
            return self.explained
        answers = [Answer(self.about, option) for option in self.options or [None]]
        if self.otherwise:
            answers.append(Answer(self.about, NONE, self.otherwise, f"No, {self.otherwise}"))
        return tuple(answers)

    @property
    def parts(self) -> list[Part]:
        answers, parts = self.answers, list[Part]()
        more = len(self.options) - _MOST_NAMED if len(self.options) > _MOST_NAMED + 1 else 0
        for at, answer in enumerate(answers):
            if more and at == _MOST_NAMED:
                parts.append(f", or one of {more:,} more")
            if not more or at < _MOST_NAMED or answer.meaning:
                parts += [", or " if answer.meaning else " or ", *answer.parts]
        return [f"{self.text} Add ", *parts[1:], "."]


class AmbiguousFile(InputError):
    """The file can be read in several ways. The message names the choices that settle it."""

    def __init__(self, *questions: Question) -> None:
        self.questions = questions
        super().__init__(questions[0].text, setting=questions[0].about)

    @property
    def parts(self) -> list[Part]:
        return [part for question in self.questions for part in ("\n", *question.parts)][1:]


def asking(text: str, *answers: Answer) -> AmbiguousFile:
    return AmbiguousFile(Question.offering(text, *answers))
