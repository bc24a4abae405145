"""Wrote `frozen/`. It is of use only on 0.3.0 itself: python -m tests.release.v0_3.freeze"""

import contextlib
import pickle
import shlex
import tempfile
import zipfile

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from tests.release.freeze import command, write
from tests.release.v0_3 import saved
from tests.release.v0_3.saved import FROZEN

CLASSES = np.array(["a", "b", "c"])
LOGITS = [f"logit_{name}" for name in CLASSES]


def simulated_cases(size, seed):
    """Cases of two classes under `label`, and of three under `truth`."""
    generator = np.random.default_rng(seed)
    scores = expit(generator.normal(-1, 2, size)).round(4)
    labels = (generator.random(size) < scores).astype(int)
    logits = generator.normal(0, 3, (size, len(CLASSES))).round(3)
    chances = softmax(logits, axis=1)
    truth = np.array([generator.choice(CLASSES, p=row) for row in chances])
    columns = {
        "label": labels,
        "score": scores,
        "amount": generator.lognormal(3, 1.5, size).round(2),
        "reviewer": np.where(generator.random(size) < 0.97, labels, 1 - labels),
        "truth": truth,
        "predicted": CLASSES[logits.argmax(axis=1)],
        "confidence": chances.max(axis=1).round(4),
        "large": np.where(generator.random(size) < 0.9, truth, generator.choice(CLASSES, size)),
    }
    return pd.DataFrame(columns | dict(zip(LOGITS, logits.T, strict=True)))


def fitting_files():
    cases = simulated_cases(2000, seed=0)
    plain, rows = cases[["label", "score"]], cases.index
    risen = plain.score.where(rows < 1500, plain.score**0.5).round(4)
    return {
        "plain": plain,
        "amounts": cases[["label", "score", "amount"]],
        "answers": cases[["truth", "predicted", "confidence"]],
        "logits": cases[["truth", *LOGITS]],
        "chosen": plain.assign(label=plain.label.astype("Int64").where(plain.score < 0.8)),
        "drift": plain.assign(score=risen, date=pd.date_range("2020-01-01", periods=len(rows))),
        "split": plain.assign(part=np.where(rows % 3, "train", "test")),
        "reviewed": cases[["label", "score", "reviewer"]],
        "routed": cases[["truth", "predicted", "confidence", "large"]],
    }


def write_new_cases():
    cases = simulated_cases(120, seed=1).drop(columns=["label", "truth", "reviewer", "large"])
    cases.loc[:5, "score"] = [-0.01, 1.01, 0, 1, 0.2, 0.7]
    for row, column in enumerate(cases.columns, start=6):
        cases.loc[row, column] = None
    cases.to_csv(saved.NEW_CASES, index=False)


def write_policies():
    paths = {kind: FROZEN / f"v3_{kind}.json" for kind in saved.POLICIES}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, table in fitting_files().items():
            table.to_csv(f"{name}.csv", index=False)
        for kind, (line, _) in saved.POLICIES.items():
            assert command("fit", *shlex.split(line), "--save", paths[kind]).code == 0, kind
    decided = {kind: saved.decisions(command, path) for kind, path in paths.items()}
    write("decisions", decided, FROZEN)


def write_pickles():
    things = saved.objects()
    write("answers", {name: saved.answers(name, each) for name, each in things.items()}, FROZEN)
    with zipfile.ZipFile(FROZEN / "pickles.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, thing in things.items():
            archive.writestr(f"{name}.pickle", pickle.dumps(thing, 4))


if __name__ == "__main__":
    FROZEN.mkdir(exist_ok=True)
    write_new_cases()
    write_policies()
    write_pickles()
