"""Every kind of doubtful input, crossed with every way to read a file and with every task."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
import typer.main

import rejectcore as rc
from rejectcore.cli.commands import cli
from rejectcore.dashboard.open_file import OpenFile
from rejectcore.io.formats.source import NamedBytes
from rejectcore.io.meaning import input_checks
from rejectcore.io.meaning.choices import Choices
from tests.cli.safety.support import simulated
from tests.samples.history import dated

ROWS = 150
TASKS = {
    "two classes": {"fp": 5, "fn": 20, "reject": 1},
    "by amount": {"amount": "amount", "fn_per_amount": 1, "fp": 5, "reject": 2},
    "answer or defer": {"defer": True, "error": 10, "reject": 1},
}
FIRST_FITS = ("fit", "compare", "report", "evaluate", "advise", "page")
LATER_LABELS = ("check", "refit", "evaluate --policy")
WITH_LABELS = (*FIRST_FITS, *LATER_LABELS)
WITH_POLICY = (*LATER_LABELS, "apply")
ALL_BUT_CHECK = tuple(way for way in WITH_LABELS if way != "check")  # which runs unattended
WAYS = (*WITH_LABELS, "apply")
SLOW = ("compare", "report", "refit")  # which hold cases out
# `app` opens its file on the page, and the others take no file of cases.
OTHER_COMMANDS = {"app", "sql", "reproduce"}


def sound_file(task):
    frame, generator = simulated(ROWS).round(4), np.random.default_rng(1)
    if task == "by amount":
        return frame.assign(amount=generator.lognormal(4, 1, ROWS).round(2))
    if task == "answer or defer":
        classes, said = np.array(["cat", "dog", "owl"]), generator.integers(3, size=ROWS)
        is_wrong = generator.random(ROWS) > (sure := 1 - frame.score * 0.6).to_numpy()
        truth = classes[(said + is_wrong) % 3]
        return pd.DataFrame({"label": truth, "predicted": classes[said], "score": sure.round(4)})
    return frame


def every_tenth(column, value):
    return lambda frame: frame.assign(
        **{column: frame[column].astype(object).mask(frame.index % 10 == 3, value)}
    )


def of_amounts(spoil):
    """The other tasks get such a column too, which they have no use for."""
    return lambda frame: spoil(frame.assign(amount=sound_file("by amount").amount))


def in_two_currencies(frame):
    return frame.assign(amount=[f"{'$€'[at % 2]}{each}" for at, each in frame.amount.items()])


def as_counts(frame):
    rounded = frame.assign(score=frame.score.round(1))
    if "amount" in frame:
        rounded["amount"] = np.where(frame.amount > 55, 120.5, 30.5)
    return rounded.value_counts().rename("n").reset_index()


def as_confidence(frame):
    if "predicted" in frame:
        return frame
    return frame.assign(
        predicted=(frame.score > 0.5).astype(int), score=np.maximum(frame.score, 1 - frame.score)
    )


def along_dates(frame):
    return dated(frame.sort_values("score", ignore_index=True))


def with_late_labels(frame):
    if "predicted" in frame:
        return frame
    late = dated(pd.concat([frame] * 4, ignore_index=True))
    return late.assign(
        label=late.label.mask(late.date > "2025-10", 0), score=late.score + late.index / 1e8
    )


def with_total(frame):
    total = {"label": "Total", "score": frame.score.sum().round(4)}
    return pd.concat([frame, pd.DataFrame([total])], ignore_index=True)


class Doubt(NamedTuple):
    """The ways that are not named have no use for the doubt, and must go on without a question."""

    check: str | None  # its name in the list of checks, unless the file's parser sees to it
    spoil: Callable
    asks: tuple = ()  # the ways that stop, and offer the `answer`
    answer: dict | None = None
    tells: tuple = ()  # the ways that go on, and say the `word`
    word: str = ""
    tasks: tuple = tuple(TASKS)  # in which the doubt arises
    options: dict | None = None  # of the fit


DOUBTS = {
    "a label that is pending": Doubt(
        "a label of neither class",
        every_tenth("label", "pending"),
        asks=FIRST_FITS,
        answer={"missing": "pending"},
        tells=LATER_LABELS,
        word="pending",
        options={"positive": "1"},
    ),
    "a third label": Doubt(
        "a label of neither class",
        every_tenth("label", "chargeback"),
        asks=WITH_LABELS,
        answer={"also_positive": "chargeback"},
        options={"positive": "1"},
        tasks=("two classes", "by amount"),
    ),
    "a patient in three rows": Doubt(
        "an id that repeats",
        lambda frame: frame.assign(patient_id=[f"P{at // 3}" for at in frame.index]),
        tells=WITH_LABELS,
        word="patient_id",
    ),
    "a score of -999": Doubt(
        "a code among the scores", every_tenth("score", -999), WAYS, {"missing": "-999"}
    ),
    "scores in percent": Doubt(
        "scores on another scale",
        lambda frame: frame.assign(score=(100 * frame.score).round(2)),
        WITH_POLICY,
        {"scale": "percent"},
    ),
    "an amount of 999999": Doubt(
        "a code among the amounts",
        of_amounts(every_tenth("amount", 999_999)),
        WAYS,
        {"missing": "999999"},
        tasks=("by amount",),
    ),
    "dollars and euros": Doubt(
        "mixed currencies",
        of_amounts(in_two_currencies),
        WAYS,
        {"amount_unit": "same"},
        tasks=("by amount",),
    ),
    "amounts in cents": Doubt(
        "amounts in another unit",
        of_amounts(lambda frame: frame.assign(amount=(100 * frame.amount).round())),
        WITH_POLICY,
        {"amount_unit": "cents"},
        tasks=("by amount",),
    ),
    "the confidence in a predicted class": Doubt(
        "a prediction taken for a score",
        as_confidence,
        FIRST_FITS,
        {"predicted": "predicted"},
        tasks=("two classes", "by amount"),
    ),
    "the result of a GROUP BY": Doubt("a table of counts", as_counts, WITH_LABELS, {"count": "n"}),
    "scores turned round": Doubt(
        "scores that run backwards",
        lambda frame: frame.assign(score=(frame.score.min() + frame.score.max() - frame.score)),
        FIRST_FITS,
        {"direction": "lower"},
    ),
    "money as the weight, under a cap": Doubt(
        "weights that are amounts",
        lambda frame: frame.assign(order_amount=20.5 + frame.index % 50),
        FIRST_FITS,
        {"cap_counts": "rows"},
        options={"weight": "order_amount", "max_reject_rate": 0.95},
    ),
    "one score for all": Doubt(
        "scores that say nothing",
        lambda frame: frame.assign(score=0.5),
        tells=FIRST_FITS,
        word="same",
    ),
    "a column of weights": Doubt(
        "weights that are not used",
        lambda frame: frame.assign(sample_weight=1.5 + frame.index % 3),
        tells=FIRST_FITS,
        word="sample_weight",
    ),
    "no label for the highest scores": Doubt(
        "labels that were chosen",
        lambda frame: frame.assign(label=frame.label.astype(object).mask(frame.score.rank() > 110)),
        ALL_BUT_CHECK,
        {"labelled_by": "score"},
    ),
    "scores that rise with the date": Doubt(
        "cases that drift",
        along_dates,
        tuple(way for way in ALL_BUT_CHECK if not way.startswith("evaluate")),
        {"time": "none"},
    ),
    "the last positives not yet known": Doubt(
        "labels that have not matured",
        with_late_labels,
        ALL_BUT_CHECK,
        {"mature_until": "2025-09-22"},
        tells=("check",),
        word="set aside",
        tasks=("two classes", "by amount"),
    ),
    "a reviewer's decisions": Doubt(
        "a fallback's answers",
        lambda frame: frame.assign(
            reviewer=frame.label.mask(frame.index % 5 == 0, frame.label.shift(-1))
        ),
        FIRST_FITS,
        {"fallback": "none"},
    ),
    "a row of totals": Doubt(None, with_total, tells=WAYS, word="total"),
}


class Outcome(NamedTuple):
    has_stopped: bool
    said: str


def as_flags(options):
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in options.items()
    ]


def by_advise(options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            advice = rc.advise("new.csv", **options)
        except rc.InputError as error:
            return Outcome(True, str(error))
    return Outcome(False, " ".join([repr(advice), *(str(each.message) for each in caught)]))


def on_the_page(here, options, answer):
    """The answer is given with the button that the question has for it."""
    given = options | {"score": [options["score"]]}
    choices = Choices.of(given)
    file = OpenFile("1", "new.csv", NamedBytes("new.csv", (here / "new.csv").read_bytes()), choices)
    for button in [each for question in file.reading().questions for each in question.answers]:
        if answer.get(button.setting) in button.values:
            file.answer(button)
    reading = file.reading()
    if reading.cases is not None:
        return Outcome(False, " ".join(reading.cases.notices))
    buttons = (each for question in reading.questions for each in question.answers)
    return Outcome(True, " ".join([reading.problem, *(f"{b.setting} {b.value}" for b in buttons)]))


@pytest.fixture(scope="module")
def policies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    for task, options in TASKS.items():
        advice = rc.advise(sound_file(task), label="label", score="score", **options)
        advice.policy.save(folder / f"{task}.json")
    return folder


@pytest.fixture
def read(command, here, policies):
    def run(doubt, way, task, answer):
        doubt.spoil(sound_file(task)).to_csv("new.csv", index=False)
        options = {"label": "label", "score": "score"} | TASKS[task] | (doubt.options or {})
        if "defer" in options:
            options.pop("positive", None)  # its classes are all alike
        if way == "page":
            return on_the_page(here, options, answer)
        if way == "advise":
            return by_advise(options | answer)
        output = {"report": ["-o", "out.html"], "apply": ["-o", "out.csv"]}.get(way, [])
        if way == "evaluate":
            output = ["--thresholds", *([0.6] if "defer" in options else [0.2, 0.6])]
        if way in WITH_POLICY:
            policy = policies / f"{task}.json"
            result = command(*way.split(), policy, "new.csv", *output, *as_flags(answer))
        else:
            result = command(way, "new.csv", *output, *as_flags(options | answer))
        if result.code == 2:
            assert [path.name for path in here.iterdir()] == ["new.csv"]
        return Outcome(result.code == 2, result.err + result.out)

    return run


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(
    "way", [pytest.param(way, marks=pytest.mark.slow) if way in SLOW else way for way in WAYS]
)
@pytest.mark.parametrize("name", DOUBTS)
def test_doubtful_input_gets_one_question_or_a_word(read, name, way, task):
    doubt = DOUBTS[name]
    arises, first = task in doubt.tasks, read(doubt, way, task, {})
    assert first.has_stopped == (arises and way in doubt.asks), first.said
    if first.has_stopped:
        [(setting, value)] = doubt.answer.items()
        named = setting if way in ("advise", "page") else "--" + setting.replace("_", "-")
        assert named in first.said
        assert value in first.said.partition(named)[2]
        answered = read(doubt, way, task, doubt.answer)
        assert not answered.has_stopped, answered.said
    elif arises and way in doubt.tells:
        assert doubt.word in first.said.lower()


def test_every_command_is_crossed():
    commands = set(typer.main.get_command(cli).commands)
    assert commands == {*WAYS, *OTHER_COMMANDS} - {"advise", "page", "evaluate --policy"}


@pytest.mark.parametrize("check", input_checks.CHECKS, ids=lambda check: check.looks_for)
def test_every_check_is_crossed(read, monkeypatch, check):
    """One of the doubts is there for it, and fares otherwise once the check is taken away."""
    doubt = next((each for each in DOUBTS.values() if each.check == check.looks_for), None)
    assert doubt is not None, "add an input that this check looks for to DOUBTS"
    way = next(way for way in ("check", "page") if way in doubt.asks + doubt.tells)
    before = read(doubt, way, doubt.tasks[0], {})
    others = tuple(each for each in input_checks.CHECKS if each is not check)
    monkeypatch.setattr(input_checks, "CHECKS", others)
    assert read(doubt, way, doubt.tasks[0], {}) != before
