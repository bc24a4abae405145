"""The same simulated cases in each way of writing a score or an amount that `fit` reads."""

import json
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from scipy.special import expit, logit, softmax

ROWS = 240
_generator = np.random.default_rng(0)
P = _generator.beta(1, 1.3, ROWS).clip(0.002, 0.998).round(3)
LABELS = (_generator.random(ROWS) < P).astype(int)
AMOUNTS = np.exp(_generator.normal(5, 1.8, ROWS)).round(2)
SHIFT = _generator.normal(0, 3, ROWS).round(3)  # of all the logits of a row
LOGITS = _generator.normal(0, 2, (ROWS, 3)).round(3)
SHARES = softmax(LOGITS, axis=1)
TRUTH = np.array([_generator.choice(3, p=row) for row in SHARES])
ANIMALS = ["ant", "bee", "cat"]

COSTS = ("--fp", 5, "--fn", 8, "--reject", 1.5)
BY_AMOUNT = ("--amount", "amount", "--fp", 5, "--fn-per-amount", 0.1, "--reject", 1.5)
BY_AMOUNT += ("--rule", "blended")
DEFER = ("--defer", "--error", 4, "--reject", 1)


@dataclass
class Form:
    columns: dict  # without the labels
    flags: tuple = COSTS
    labels: list = field(default_factory=LABELS.tolist)
    plain: dict | None = None  # where the columns are text: the same as numbers
    probabilities: np.ndarray | None = None  # that the policy's thresholds are for

    @property
    def table(self):
        """With a last row of gaps, which every route must send to review."""
        return with_gap(self.columns).append_column(
            "label", pa.array([*self.labels, self.labels[0]])
        )

    @property
    def is_nested(self):
        return any(pa.types.is_nested(each.type) for each in self.table.columns)


def with_gap(columns):
    arrays = {name: pa.array(cells) for name, cells in columns.items()}
    return pa.table({n: pa.concat_arrays([a, pa.nulls(1, a.type)]) for n, a in arrays.items()})


def _text(cells, plain=P, flags=COSTS):
    return Form({"score": [*cells]}, flags, plain={"score": plain}, probabilities=plain)


def _money(cells, amounts=AMOUNTS):
    columns = {"score": P, "amount": [*cells]}
    return Form(columns, BY_AMOUNT, plain={"score": P, "amount": amounts}, probabilities=P)


def _two(flags=COSTS, probabilities=P, **columns):
    return Form(columns, flags, probabilities=probabilities)


def _many(flags=DEFER, labels=TRUTH, **columns):
    return Form(columns, flags, [*np.asarray(labels).tolist()], probabilities=SHARES.max(axis=1))


def _each(stem, values):
    return {f"{stem}_{at}": column for at, column in enumerate(values.T)}


def _german(number, digits=2):
    return f"{number:,.{digits}f}".translate(str.maketrans(",.", ".,"))


def _ranked(names, rows):
    return [
        [
            {"label": name, "score": score}
            for score, name in sorted(zip(row, names, strict=True))[::-1]
        ]
        for row in rows.tolist()
    ]


def _vectors(rows):
    """As Spark ML stores dense vectors in Parquet."""
    fields = {"type": pa.int8(), "size": pa.int32(), "indices": pa.list_(pa.int32())}
    kind = pa.struct(fields | {"values": pa.list_(pa.float64())})
    return pa.array([{"type": 1, "values": row} for row in rows.tolist()], kind)


PAIRS = np.column_stack([(1 - P).round(3), P])
TWO_LOGITS = np.column_stack([SHIFT, SHIFT + logit(P)]).round(6)
_OF_TWO = expit(TWO_LOGITS[:, 1] - TWO_LOGITS[:, 0])
_NAMED = np.take(ANIMALS, TRUTH)
# Whole amounts, of which only the first shows by its comma what the points mean.
_THOUSANDS = np.append(3.5, np.maximum(AMOUNTS[1:].round(), 1))

# Every export decides these.
NUMBERS = {
    "plain": _two(score=P),
    "float32": _two(probabilities=P.astype(np.float32), score=P.astype(np.float32)),
    "amounts": _two(BY_AMOUNT, score=P, amount=AMOUNTS),
    "one logit": _two((*COSTS, "--scale", "logit"), score=logit(P)),
    "two logits": _two(probabilities=_OF_TWO, **_each("logit", TWO_LOGITS)),
    "two logits and amounts": _two(
        BY_AMOUNT, _OF_TWO, **_each("logit", TWO_LOGITS), amount=AMOUNTS
    ),
    "two margins": _two(
        (*COSTS, "--scale", "raw"),
        TWO_LOGITS[:, 1] - TWO_LOGITS[:, 0],
        **_each("margin", TWO_LOGITS),
    ),
    "two log-probabilities": _two(**_each("logp", np.log(PAIRS))),
    "one class of three logits": Form(
        _each("logit", LOGITS),
        (*COSTS, "--positive", 2),
        TRUTH.tolist(),
        probabilities=SHARES[:, 2],
    ),
    "probabilities": _many(**_each("p", SHARES)),
    "log-probabilities": _many(**_each("logp", np.log(SHARES))),
    "logits": _many(**_each("logit", LOGITS + SHIFT[:, None])),
    "huge logits": _many(**_each("logit", LOGITS + 1000 * SHIFT[:, None].round())),
}
NUMBERS["one logit"].probabilities = expit(logit(P))
NUMBERS["two log-probabilities"].probabilities = np.exp(np.log(P))

# A database reaches into these, as its own types or as JSON.
NESTED = {
    "record": _two(model=[{"score": p, "version": "a"} for p in P.tolist()]),
    "pair": _two(score=PAIRS.tolist()),
    "vector of two": _two(probability=_vectors(PAIRS)),
    "two ranked names": Form(
        {"output": _ranked(["ham", "spam"], PAIRS)},
        labels=np.take(["ham", "spam"], LABELS).tolist(),
        probabilities=P,
    ),
    "amount in a record": _two(
        ("--amount", "order.total", *BY_AMOUNT[2:]),
        score=P,
        order=[{"total": amount} for amount in AMOUNTS.tolist()],
    ),
    "list": _many(probs=SHARES.tolist()),
    "list of logits": _many(logits=LOGITS.tolist()),
    "vector": _many(probability=_vectors(SHARES)),
    "map": _many(
        labels=_NAMED,
        probs=pa.array(
            [[*zip(ANIMALS, row, strict=True)] for row in SHARES.tolist()],
            pa.map_(pa.string(), pa.float64()),
        ),
    ),
    "ranked names": _many(labels=_NAMED, output=_ranked(ANIMALS, SHARES)),
}

# An export decides these as `apply` does, or fails.
TEXTS = {
    "digits": _text(f" {p:.2e}" for p in P),
    "percent": _text(f"{100 * p:.1f}%" for p in P),
    "decimal comma": _text(_german(p, 3) for p in P),
    "unit": _text((f"{100 * p:.1f} ng/mL" for p in P), (100 * P).round(1)),
    "limit": _text(("<0.01" if p < 0.01 else str(p) for p in P), np.where(P < 0.01, 0.009, P)),
    "minus sign": _text((f"{p - 1:.3f}".replace("-", "−") for p in P), (P - 1).round(3)),
    "thousands": _text((f"{10_000 * p:,.1f}" for p in P), (10_000 * P).round(1)),
    "quoted": _text(f"'{p}'" for p in P),
    "brackets": _text(f"[{p}]" for p in P),
    "tensor": _text(f"tensor({p})" for p in P),
    "pair in JSON": _text(map(json.dumps, PAIRS.tolist())),
    "pair from NumPy": _text(map(str, PAIRS)),
    "dollars": _money(f"${amount:,.2f}" for amount in AMOUNTS),
    "euros": _money(f"{_german(amount)} €" for amount in AMOUNTS),
    "currency code": _money(f"{amount} EUR" for amount in AMOUNTS),
    "amounts with a comma": _money(map(_german, AMOUNTS)),
    "points for thousands": _money(
        ["3,50", *(_german(amount, 0) for amount in _THOUSANDS[1:])], _THOUSANDS
    ),
}
FORMS = NUMBERS | NESTED | TEXTS
