"""One model's answers in each form of file."""

import json
import re

import numpy as np
import pandas as pd

CLASSES = ["cat", "Sea lion", "<b>dog's</b>", "none"]
COLUMNS = ["p_cat", "p_sea_lion", "p_<b>dog's</b>", "p_none"]
TWO_CLASS_WORDS = re.compile(
    r"positive|negative|false alarm|\bmiss(es)?\b|PPV|\bnan\b|\binf\b", re.I
)


def answers(rows=1500, seed=0, skill=2.5):
    """Every column that any form has. The probabilities are exact."""
    generator = np.random.default_rng(seed)
    truth = generator.integers(4, size=rows)
    odds = np.exp(skill * (generator.normal(size=(rows, 4)) + skill * np.eye(4)[truth]))
    shares = (odds / odds.sum(axis=1, keepdims=True)).round(6)
    frame = pd.DataFrame(shares, columns=COLUMNS)
    return frame.assign(
        truth=np.take(CLASSES, truth),
        predicted=np.take(CLASSES, shares.argmax(axis=1)),
        confidence=shares.max(axis=1),
        correct=(shares.argmax(axis=1) == truth).astype(int),
    )


FORMS = {
    "columns": ["truth", *COLUMNS],
    "predicted": ["truth", "predicted", "confidence"],
    "correct": ["correct", "confidence"],
}


def written(frame, folder, name="cases.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name


def fitted(command, path, *flags):
    done = command("fit", path, "--defer", "--json", *flags)
    assert done.code == 0, done.err
    return json.loads(done.out)
