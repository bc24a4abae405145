"""Three forms of file give one rule, and a file that cannot be read gets one sentence."""

import numpy as np
import pandas as pd
import pytest

import rejectcore as rc
from tests.samples.deferral import COLUMNS, FORMS, answers, fitted, written

CASES = answers()
TARGET = ("--max-error", 0.02)
PLAIN = rc.advise(CASES[FORMS["correct"]], defer=True, max_error=0.02).to_frame().loc["guaranteed"]
BY_CLASS, PREDICTED, CORRECT = (CASES[columns] for columns in FORMS.values())
NUMBERED = BY_CLASS.set_axis(["y", "p1", "p2", "p3", "p10"], axis=1).assign(
    y=CASES.truth.map(
        dict(zip(["cat", "Sea lion", "<b>dog's</b>", "none"], [1, 2, 3, 10], strict=True))
    )
)


@pytest.mark.parametrize(
    ("frame", "flags"),
    [
        (BY_CLASS, ()),
        (PREDICTED, ()),
        (CORRECT, ()),
        (CASES, ()),
        (NUMBERED, ()),
        (CASES, ("--label", "correct")),
        (BY_CLASS.rename(columns=lambda name: name.removeprefix("p_")), ()),
        (BY_CLASS.assign(p_max=CASES.confidence), ()),
        (BY_CLASS.assign(margin=CASES.confidence), ("--score", "margin")),
        (BY_CLASS.assign(**{name: np.log(CASES[name] + 1e-9) for name in COLUMNS}), ()),
        (PREDICTED.assign(predicted=CASES.predicted.str.upper()), ()),
        (PREDICTED.assign(confidence=np.log(CASES.confidence)), ()),
        (CORRECT.assign(confidence=1 - CASES.confidence), ("--direction", "lower")),
        (CASES[["confidence"]].assign(is_wrong=CASES.correct == 0), ()),
        (CASES[["confidence"]].assign(correct=CASES.correct.map({0: "wrong", 1: "right"})), ()),
    ],
)
def test_every_form_gives_the_same_rule(command, tmp_path, frame, flags):
    found = fitted(command, written(frame, tmp_path), *TARGET, *flags)
    assert (found["answered"], found["error"]) == pytest.approx((PLAIN.answered, PLAIN.error))


def test_a_class_that_is_never_true_can_still_be_the_answer(command, tmp_path):
    kept = CASES[CASES.truth != "cat"]
    found = fitted(command, written(kept[FORMS["columns"]], tmp_path), *TARGET)
    assert found["wrong"] == (1 - kept.correct).sum()


def test_a_code_for_a_gap_leaves_its_rows_out(command, tmp_path):
    path = written(
        CORRECT.assign(confidence=CASES.confidence.mask(CASES.index < 7, -999)), tmp_path
    )
    assert "--missing=-999" in command("fit", path, "--defer", *TARGET).err
    assert fitted(command, path, *TARGET, "--missing=-999")["dropped_rows"] == 7


@pytest.mark.parametrize(
    ("frame", "flags", "said"),
    [
        (BY_CLASS.drop(columns="p_cat"), TARGET, "class 'cat' in 'truth' has no column"),
        (PREDICTED.replace({"predicted": {"cat": "feline"}}), TARGET, "seems to be 'cat'"),
        (PREDICTED.assign(predicted=CASES[COLUMNS].values.argmax(1)), TARGET, "spell each class"),
        (
            CASES[["p_cat"]].assign(label=CASES.truth == "cat", predicted=CASES.p_cat > 0.5),
            TARGET,
            "one class's score",
        ),
        (CORRECT.assign(correct=1), TARGET, "right in every case"),
        (CORRECT.assign(correct=0), TARGET, "wrong in every case"),
        (CORRECT.rename(columns={"correct": "label"}), TARGET, "which value means right?"),
        (CASES[["truth", "confidence"]], TARGET, "No column holds the model's answers"),
        (CASES.assign(confidence=CASES.p_cat), TARGET, "--score 'p_*' or --score confidence"),
        (BY_CLASS, (*TARGET, "--fp", 3), "leave out --fp"),
        (BY_CLASS, (*TARGET, "--prior", 0.2), "leave out --prior"),
        (BY_CLASS, (*TARGET, "--positive", "cat"), "leave out --positive"),
        (BY_CLASS, (*TARGET, "--current", 0.2, 0.8), "one threshold"),
        (BY_CLASS, (*TARGET, "--cost-ranges"), "leave out --cost-ranges"),
        (BY_CLASS, ("--max-error", 2), "--max-error"),
        (BY_CLASS, ("--error", 2), "add --reject"),
        (BY_CLASS, ("--error", 2, "--reject", 0), "above 0"),
        (BY_CLASS, (), "--max-error 0.02"),
    ],
)
def test_bad_input_gets_one_sentence(command, tmp_path, frame, flags, said):
    done = command("fit", written(frame, tmp_path), "--defer", *flags)
    assert (done.code, done.out) == (2, "")
    assert said in done.err.splitlines()[-1]


@pytest.mark.parametrize("frame", [BY_CLASS, PREDICTED])
@pytest.mark.parametrize("flags", [TARGET, ("--fp", 5, "--fn", 5, "--reject", 1), ()])
def test_many_classes_are_pointed_to_defer(command, tmp_path, frame, flags):
    done = command("fit", written(frame, tmp_path), *flags)
    assert done.code == 2
    assert "--defer" in done.err


def test_a_hundred_classes_are_pointed_to_defer_and_read(command, tmp_path):
    generator = np.random.default_rng(0)
    shares = generator.dirichlet(np.full(100, 0.02), 300)
    truth = np.array([generator.choice(100, p=row) for row in shares])
    header = ",".join(["label", *(f"prob_{at}" for at in range(100))])
    path = tmp_path / "wide.csv"
    np.savetxt(path, np.column_stack([truth, shares]), "%.8g", ",", header=header, comments="")
    assert "--defer" in command("fit", path, "--sensitivity", 0.9).err
    found = fitted(command, path, "--error", 3, "--reject", 1)
    assert found["wrong"] == (shares.argmax(axis=1) != truth).sum()


def test_whole_numbers_beside_a_plain_label_are_not_taken_for_many_classes(command, tmp_path):
    generator = np.random.default_rng(0)
    columns = {name: generator.integers(0, 5, 300) for name in ("children", "loans")}
    columns |= {"label": np.arange(300) % 2, "a": generator.random(300), "b": generator.random(300)}
    columns["loans"][::2] = columns["children"][::2]
    pd.DataFrame(columns).to_csv(tmp_path / "wide.csv", index=False)
    asked = command("fit", tmp_path / "wide.csv", "--max-reject-rate", 0.1).err
    assert ("--score a" in asked, "--defer" in asked) == (True, False)
