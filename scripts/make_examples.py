"""Writes the examples in data/: handwritten digits, German credit, simulated payments and markers.

Usage: python scripts/make_examples.py [FOLDER]

FOLDER holds the data files that `rejectcore reproduce real` reads; without it they are downloaded.
"""

import sys
from pathlib import Path

import numpy as np
from scipy.special import expit, logit
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rejectcore.io.meaning.examples import DIGITS, PAYMENTS
from rejectcore.locations import DATA_FOLDER
from rejectcore.paper.uci import load_all

MODELS = {
    "logistic": (LogisticRegression(C=0.1), "predict_proba"),
    "naive_bayes": (GaussianNB(), "predict_proba"),
    "svm_margin": (SVC(), "decision_function"),
}
# Each one's share of the payments, and what it adds to the log odds of fraud.
COUNTRIES = {"DE": (0.34, 0), "FR": (0.26, 0), "ES": (0.18, 0), "NL": (0.14, 0), "US": (0.08, 1)}


def write_digits() -> None:
    """Ten components leave the model unsure often enough for deferring to matter."""
    images, digits = load_digits(return_X_y=True)
    model = make_pipeline(PCA(10, svd_solver="full"), StandardScaler(), LogisticRegression())
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    probabilities = cross_val_predict(model, images, digits, cv=folds, method="predict_proba")
    second, first = np.sort(probabilities)[:, -2:].T
    np.savetxt(
        DATA_FOLDER / DIGITS.file,
        np.column_stack([digits, probabilities, first - second]),
        fmt="%.5g",
        delimiter=",",
        header=",".join(["label", *(f"prob_{digit}" for digit in range(10)), "margin"]),
        comments="",
    )


def write_routing() -> None:
    """A small model that sees ten principal components, and a large one that sees every pixel."""
    images, digits = load_digits(return_X_y=True)
    small = make_pipeline(PCA(10, svd_solver="full"), StandardScaler(), LogisticRegression())
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    probabilities = cross_val_predict(small, images, digits, cv=folds, method="predict_proba")
    large = cross_val_predict(SVC(), images, digits, cv=folds)
    np.savetxt(
        DATA_FOLDER / "digit_routing.csv",
        np.column_stack([digits, probabilities.argmax(axis=1), probabilities.max(axis=1), large]),
        fmt="%.5g",
        delimiter=",",
        header="label,predicted,confidence,large_model",
        comments="",
    )


def write_loans(count: int = 9_000) -> None:
    """Two years of invented applications. The old rule declined from a score of 0.25 up.

    One in ten of those was granted all the same, as a test. Defaults grow commoner with time, and
    most of the last three months' have not happened yet.
    """
    generator = np.random.default_rng(0)
    days = np.sort(generator.integers(0, 730, count))
    seen = generator.normal(-2.0, 1.3, count)
    is_bad = generator.random(count) < expit(seen + 0.9 * (days / 730 - 0.3))
    is_bad &= (days < 640) | (generator.random(count) < 0.2)
    is_granted = (expit(seen).round(4) < 0.25) | (generator.random(count) < 0.1)
    labels = np.where(is_granted, is_bad.astype(int).astype(str), "")
    rows = zip(np.datetime64("2024-01-01") + days, expit(seen), labels, strict=True)
    text = "date,score,default\n" + "".join("{},{:.4f},{}\n".format(*row) for row in rows)
    (DATA_FOLDER / "loans.csv").write_text(text, encoding="utf-8", newline="")


def write_payments(count: int = 12_000) -> None:
    """A year of invented card payments. The model knows neither the country nor the season."""
    generator = np.random.default_rng(0)
    days = np.sort(generator.integers(0, 365, count))
    countries = generator.choice(list(COUNTRIES), count, p=[each[0] for each in COUNTRIES.values()])
    amounts = np.maximum(generator.lognormal(np.log(60), 1.2, count).round(2), 0.5)
    seen = generator.normal(-5.2, 2.3, count) + 0.2 * np.log(amounts / 60)
    unseen = np.array([COUNTRIES[each][1] for each in countries]) + 0.5 * (days >= 320)
    is_fraud = generator.random(count) < expit(seen + unseen)
    scores = expit(1.15 * (seen - logit(0.05)) + logit(0.05))  # a little over-confident
    dates = np.datetime64("2025-01-01") + days
    rows = zip(dates, countries, amounts, scores, is_fraud.astype(int), strict=True)
    lines = ["{},{},{:.2f},{:.4g},{}\n".format(*row) for row in rows]
    text = "date,country,amount,score,fraud\n" + "".join(lines)
    (DATA_FOLDER / PAYMENTS.file).write_text(text, encoding="utf-8", newline="")


def write_markers() -> None:
    """Two invented cohorts, with a log-normal marker and a weaker, related one that is in use."""
    generator = np.random.default_rng(0)
    for name, count, prevalence in (("derivation", 600, 0.3), ("validation", 1200, 0.25)):
        is_ill = generator.random(count) < prevalence
        own, other = generator.standard_normal((2, count))
        marker = 12 * np.exp(0.7 * (own + 1.8 * is_ill))
        older = 40 * np.exp(0.5 * (0.6 * own + 0.8 * other + 1.3 * is_ill))
        rows = zip(np.where(is_ill, "yes", "no"), marker, older, strict=True)
        text = "disease,marker,old_marker\n" + "".join(
            "{},{:.1f},{:.0f}\n".format(*row) for row in rows
        )
        (DATA_FOLDER / f"marker_{name}.csv").write_text(text, encoding="utf-8", newline="")


def write_credit(folder: Path | None) -> None:
    (credit,) = (cases for cases in load_all(folder) if cases.source.name.lower() == "german")
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    columns = [credit.is_positive]
    for model, method in MODELS.values():
        pipeline = make_pipeline(StandardScaler(), model)
        scores = cross_val_predict(
            pipeline, credit.features, credit.is_positive, cv=folds, method=method
        )
        columns.append(scores[:, 1] if scores.ndim == 2 else scores)
    np.savetxt(
        DATA_FOLDER / "credit_scores.csv",
        np.column_stack(columns),
        fmt="%.8g",
        delimiter=",",
        header=",".join(["label", *MODELS]),
        comments="",
    )


if __name__ == "__main__":
    write_payments()
    write_markers()
    write_digits()
    write_routing()
    write_loans()
    write_credit(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
