"""What models write is read rightly, at once or after a question whose every answer is sound."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

import rejectcore as rc
from tests.samples.written_forms import (
    ANIMALS,
    COSTS,
    DEFER,
    LABELS,
    LOGITS,
    PAIRS,
    SHARES,
    SHIFT,
    TRUTH,
    TWO_LOGITS,
    P,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
IS_RIGHT, NAMED = SHARES.argmax(axis=1) == TRUTH, np.take(ANIMALS, TRUTH)
MANY = {"wrong": (~IS_RIGHT).sum(), "auc": roc_auc_score(IS_RIGHT, SHARES.max(axis=1))}
TWO = {"positives": LABELS.sum(), "auc": roc_auc_score(LABELS, P)}
CALLS = (P >= 0.5).astype(int)


def each(stem, values, names=None):
    return {f"{stem}{n}": column for n, column in zip(names or range(99), values.T, strict=False)}


def ranked(names, rows, entry=lambda name, score: {"name": name, "p": score}):
    return [
        [entry(n, s) for s, n in sorted(zip(row, names, strict=True))[::-1]]
        for row in rows.tolist()
    ]


def saved(folder, columns, kind="csv"):
    frame, path = pd.DataFrame(columns), folder / f"cases.{kind}"
    if kind == "jsonl":
        frame.to_json(path, orient="records", lines=True, double_precision=15)
    else:
        getattr(frame, f"to_{kind}")(path, index=False)
    return path


def readings(command, *line, depth=2):
    """What `fit` finds, once for each way through the flags that its messages offer."""
    done = command("fit", *line, "--json")
    if done.code == 0:
        return [json.loads(done.out) | {"said": done.err}]
    message = " ".join(done.err.split())
    assert depth, message
    offers = [[flag, *shlex.split(value)] for flag, value in _OFFER.findall(message)]
    ways = [[*line, *offer] for offer in offers]
    if "leave out --defer" in message:
        ways = [[line[0], *COSTS]]
    assert ways, message
    return [found for way in ways for found in readings(command, *way, depth=depth - 1)]


_OFFER = re.compile(r"(--[a-z-]+) ('[^']*'|[\w.]*\w)")


def assert_reads(found, right):
    assert {key: found[key] for key in right} == pytest.approx(right, abs=2e-4), found["said"]


MANY_FORMS = {
    "probabilities from 1": {"y": TRUTH + 1, **each("p", SHARES)},
    "columns from 1": {"y": TRUTH, **each("p", SHARES, [1, 2, 3])},
    "named columns": {"y": TRUTH, **each("p.", SHARES, ["zebra", "yak", "emu"])},
    "bare columns": {"y": TRUTH, **each("", SHARES, ANIMALS)},
    "named columns and their top": {
        "y": TRUTH,
        **each("p_", SHARES, ANIMALS),
        "p_max": SHARES.max(1),
    },
    "named truth": {"y": NAMED, **each("prob_", SHARES)},
    "an order of its own": {"y": NAMED, **each("prob_", SHARES[:, [2, 0, 1]])},
    "log-probabilities": {"y": TRUTH, **each("out", np.log(SHARES))},
    "log-likelihoods": {"y": TRUTH, **each("ll", np.log(SHARES) - abs(SHIFT[:, None]) - 1)},
    "logits": {"y": NAMED, **each("logit_", LOGITS + SHIFT[:, None], ANIMALS)},
    "logits and probabilities": {"y": TRUTH, **each("logit_", LOGITS), **each("prob_", SHARES)},
    "verdict": {"acc": 1.0 * IS_RIGHT, **each("p", SHARES)},
    "verdict by its values": {"judge": 1 * IS_RIGHT, **each("p", SHARES)},
    "text from NumPy": {"y": TRUTH, "p": [np.array2string(row, precision=12) for row in SHARES]},
    "text from PyTorch": {
        "y": TRUTH,
        "logits": [f"tensor({row}, device='cpu')" for row in LOGITS.tolist()],
    },
}
NESTED_FORMS = {
    "list": {"y": TRUTH + 1, "p": SHARES.tolist()},
    "list beside features": {
        "y": TRUTH,
        "features": (LOGITS + SHIFT[:, None] * [1, 0, 2]).tolist(),
        "p": SHARES.tolist(),
    },
    "logits beside probabilities": {
        "y": TRUTH,
        "rawPrediction": LOGITS.tolist(),
        "probability": SHARES.tolist(),
        "prediction": SHARES.argmax(axis=1),
    },
    "batch of one": {"y": TRUTH, "logits": LOGITS[:, None].tolist()},
    "record": {
        "y": NAMED,
        "out": [dict(zip(ANIMALS, row, strict=True)) for row in SHARES.tolist()],
    },
    "ranked records": {"y": NAMED, "out": ranked(ANIMALS, SHARES)},
    "ranked numbered records": {
        "y": TRUTH,
        "out": ranked(["LABEL_0", "LABEL_1", "LABEL_2"], SHARES),
    },
    "top two": {"y": NAMED, "out": [row[:2] for row in ranked(ANIMALS, SHARES)]},
    "list and verdict": {"correct": IS_RIGHT, "logits": LOGITS.tolist()},
}
TWO_FORMS = {
    "logits": {"y": LABELS, **each("logit", TWO_LOGITS)},
    "logits or margins": {"y": LABELS, **each("score_", TWO_LOGITS)},
    "log-probabilities": {"y": LABELS, **each("lp_", np.log(PAIRS))},
    "named columns": {"y": LABELS, **each("p_", PAIRS, ["keep", "leave"])},
    "named truth": {"y": np.take(["ham", "spam"], LABELS), **each("p", PAIRS)},
    "list of logits": {"y": LABELS, "logits": TWO_LOGITS.tolist()},
    "ranked pairs": {
        "y": np.take(["no", "yes"], LABELS),
        "out": ranked(["no", "yes"], PAIRS, lambda *pair: pair),
    },
    "beside a verdict": {"finding": LABELS, "correct": CALLS == LABELS, "probability": P},
    "beside a band": {
        "y": LABELS,
        "pd": P,
        "risk": np.take(["low", "medium", "high"], (3 * P).astype(int)),
    },
}


@pytest.mark.parametrize("name", MANY_FORMS)
def test_a_number_for_each_class(command, tmp_path, name):
    line = (saved(tmp_path, MANY_FORMS[name]), *DEFER)
    if name == "verdict by its values":
        assert "which value means right" in command("fit", *line).err
        line += ("--label", "judge")
    (found,) = readings(command, *line, depth=0)
    assert_reads(found, MANY)


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("name", NESTED_FORMS)
def test_numbers_in_one_cell(command, tmp_path, name, kind):
    path, policy = saved(tmp_path, NESTED_FORMS[name], kind), tmp_path / "policy.json"
    (found,) = readings(command, path, *DEFER, "--save", policy, depth=0)
    assert_reads(found, MANY)
    out = tmp_path / f"out.{kind}"
    assert command("apply", policy, path, "-o", out).code == 0
    lines = {"lines": True} if kind == "jsonl" else {}
    decided = getattr(pd, f"read_{kind.removesuffix('l')}")(out, **lines)
    is_sure = SHARES.max(axis=1) >= found["threshold"]
    assert decided.decision.tolist() == np.where(is_sure, "answer", "defer").tolist()
    assert decided.decision_class.notna().tolist() == is_sure.tolist()
    if "y" in decided:
        answered = decided[is_sure].astype({"decision_class": decided.y.dtype})
        assert (answered.decision_class == answered.y).tolist() == IS_RIGHT[is_sure].tolist()
    assert json.loads(command("check", policy, path, "--json").out)["rows"] == len(TRUTH)


@pytest.mark.parametrize("name", NESTED_FORMS)
def test_a_frame_is_read_like_its_file(name):
    columns = NESTED_FORMS[name]
    advice = rc.advise(pd.DataFrame(columns), defer=True, error=4, reject=1)
    assert advice.to_dict()["wrong"] == MANY["wrong"]


@pytest.mark.parametrize("name", TWO_FORMS)
def test_two_classes(command, tmp_path, name):
    path, policy = saved(tmp_path, TWO_FORMS[name]), tmp_path / "policy.json"
    found = readings(command, path, *COSTS, "--save", policy, depth=int("margins" in name))
    assert len(found) == 1 + ("margins" in name)
    for one in found:
        assert_reads(one, TWO)
    assert command("refit", policy, path, "--save", tmp_path / "new.json").code == 0
    old, new = (rc.Policy.load(each) for each in (policy, tmp_path / "new.json"))
    assert (new.rule, new.notation, new.score_name) == (old.rule, old.notation, old.score_name)


def test_a_long_list_is_read_and_an_embedding_is_not(command, tmp_path):
    generator = np.random.default_rng(0)
    shares = generator.dirichlet(np.full(30, 0.05), 200)
    truth = np.array([generator.choice(30, p=row) for row in shares])
    columns = {
        "y": truth,
        "vector": generator.normal(size=(200, 30)).tolist(),
        "out": shares.tolist(),
    }
    (found,) = readings(command, saved(tmp_path, columns, "jsonl"), *DEFER, depth=0)
    assert found["wrong"] == (shares.argmax(axis=1) != truth).sum()


def test_numbers_that_may_be_margins_get_a_question(command, tmp_path):
    path = saved(tmp_path, {"y": TRUTH, **each("out_", LOGITS)})
    as_logits, as_margins = readings(command, path, *DEFER, depth=1)
    assert_reads(as_logits, MANY)
    assert "softmax" in as_logits["said"]
    assert_reads(as_margins, MANY | {"auc": roc_auc_score(IS_RIGHT, LOGITS.max(axis=1))})


def test_two_models_are_not_taken_for_two_classes(command, tmp_path):
    logits = np.log(P / (1 - P))
    path = saved(tmp_path, {"y": LABELS, "logit_0": logits, "logit_1": logits + SHIFT / 9})
    assert "--score logit_0 or --score logit_1" in command("fit", path, *COSTS).err


def test_one_class_is_refused_as_the_confidence(command, tmp_path):
    path = saved(tmp_path, MANY_FORMS["named columns"])
    (found,) = readings(command, path, *DEFER, depth=0)
    assert "--score 'p.*'" in command("fit", path, *DEFER, "--score", "p.yak").err
    assert "'p.zebra' as '0'" in found["said"]


@pytest.mark.parametrize("beside", [{"prediction": CALLS}, {"finding": LABELS}, {}])
def test_the_positive_probability_is_no_confidence(command, tmp_path, beside):
    path = saved(tmp_path, {"correct": CALLS == LABELS, "probability": P, **beside})
    done = command("fit", path, *DEFER)
    assert (done.code, "no confidence" in done.err) == (2, True)


def test_a_verdict_is_no_true_class(command, tmp_path):
    path = saved(tmp_path, {"correct": CALLS == LABELS, "probability": P, "prediction": CALLS})
    assert "is no true class" in command("fit", path, *COSTS).err
    columns = {"correct": 1 * IS_RIGHT, "said": SHARES.argmax(axis=1), "sure": SHARES.max(axis=1)}
    assert_reads(
        readings(command, saved(tmp_path, columns), *DEFER, "--predicted", "said")[0], MANY
    )


def test_a_true_class_may_be_called_correct(command, tmp_path):
    path = saved(tmp_path, {"correct": LABELS, "prediction": CALLS, **each("confidence.", PAIRS)})
    assert_reads(readings(command, path, *COSTS)[0], TWO)
    assert readings(command, path, *DEFER)[0]["wrong"] == (CALLS != LABELS).sum()


def test_a_sheet_names_one_of_several_lists(command, tmp_path):
    records = [{"y": y, "p": p} for y, p in zip(LABELS.tolist(), P.tolist(), strict=True)]
    (path := tmp_path / "log.json").write_text(
        json.dumps({"dev": records[:90], "runs": {"test": records}})
    )
    assert [found["rows"] for found in readings(command, path, *COSTS)] == [90, len(P)]
    assert "choose 'dev' or 'runs.test'" in command("fit", path, *COSTS, "--sheet", "x").err


def test_a_policy_for_logits_asks_about_probabilities(command, tmp_path):
    policy = tmp_path / "policy.json"
    command("fit", saved(tmp_path, {"y": TRUTH, **each("logit", LOGITS)}), *DEFER, "--save", policy)
    assert json.loads(policy.read_text())["score"]["step"] == "softmax"
    due = pd.read_csv(_applied(command, policy, tmp_path)).decision.tolist()
    path = saved(tmp_path, each("logit", softmax(LOGITS, axis=1)))
    assert "--scale probability" in command("apply", policy, path, "-o", "-").err
    assert (
        pd.read_csv(_applied(command, policy, tmp_path, "--scale", "probability")).decision.tolist()
        == due
    )
    with pytest.raises(rc.InputError, match="damaged"):
        rc.Policy.from_json(policy.read_text().replace("softmax", "difference"))


def _applied(command, policy, folder, *flags):
    assert (
        command("apply", policy, folder / "cases.csv", "-o", folder / "out.csv", *flags).code == 0
    )
    return folder / "out.csv"


def test_a_file_of_one_record_is_one_case(command, tmp_path):
    path, policy = saved(tmp_path, NESTED_FORMS["ranked records"], "jsonl"), tmp_path / "p.json"
    command("fit", path, *DEFER, "--save", policy)
    path.write_text(path.read_text().splitlines()[0])
    assert json.loads(command("apply", policy, path, "-o", "-").out)["decision_class"] == "bee"


def test_a_cell_that_is_no_list_names_its_line(command, tmp_path):
    path = saved(tmp_path, {"y": TRUTH, "p": [*SHARES.tolist()[:-1], "oops"]})
    assert "line 241, the column 'p' holds 'oops'" in command("fit", path, *DEFER).err


@pytest.mark.parametrize("at", range(18))
def test_the_reference_files_and_every_flag_that_they_offer(command, shared, at):
    entry = json.loads((shared / "outputs" / "index.json").read_text())[at]
    right = {key: n for key, n in entry["right"].items() if not isinstance(n, str)}
    line = (shared / "outputs" / entry["file"], *shlex.split(entry["flags"]))
    if entry["file"] == "positive_probability_and_correct.csv":  # which has two classes
        frame = pd.read_csv(line[0])
        truth = frame.finding == "lesion"
        assert "one class's score" in command("fit", *line).err
        line = (line[0], *COSTS, "--positive", "lesion")
        right = {"positives": truth.sum(), "auc": roc_auc_score(truth, frame.probability)}
    found = readings(command, *line)
    if entry["file"] == "probability_and_band.csv":  # its second score is the first, rounded
        assert found.pop()["auc"] == pytest.approx(right["auc"], abs=0.01)
    for one in found:
        assert_reads(one, right)
