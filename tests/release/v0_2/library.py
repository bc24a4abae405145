"""The names and results that 0.2.0 added, and the links that it writes, as plain data."""

import numpy as np
import pandas as pd

import rejectcore as rc
from tests.release import library as first, links
from tests.release.library import COSTS, letters
from tests.release.record import policy_fields
from tests.release.upgrade import deciding_any_score, upgraded_link
from tests.release.v0_2.commands import FROZEN

PATHS = [
    *(name for name in rc.__all__ if name not in first.RESULTS),
    *(f"{owner}.{name}" for owner, names in first.METHODS.items() for name in names),
]
LINKS = [
    "data=calibrated&way=costs&fp=10&fn=14&reject=2&rule=blended",
    "data=calibrated&way=targets&npv=0.97&ppv=0.7&confidence=0.9",
    "data=calibrated&way=capacity&max_reject_rate=0.1&miss_weight=5",
    "data=digits&defer=True&way=targets&max_error=0.03",
    "data=digits&defer=True&way=costs&error=10&reject=1",
    "data=payments&way=costs&fp=5&fn=0&reject=3&fp_per_amount=0.2&fn_per_amount=0.9"
    "&tp_per_amount=-0.01&tn_per_amount=-0.02",
]
AMOUNTS = {"amount": "amount", "fp": 2, "fp_per_amount": 0.1, "fn_per_amount": 0.2, "reject": 2}


def zones(link):
    """The numbers of the headline and the zones."""
    return links.figures(upgraded_link(link), '.*?<div class="rc-figures')


def advice():
    loans, columns = FROZEN / "loans.csv", {"label": "label", "score": "score", "group": "none"}
    return {
        "costs": rc.advise(loans, costs=COSTS, by="country", **columns),
        "targets": rc.advise(loans, npv=0.9, ppv=0.8, **columns),
        "amounts": rc.advise(loans, rule="blended", **AMOUNTS, **columns),
        "defer": rc.advise(FROZEN / "classes.csv", defer=True, max_error=0.15),
    }


def advice_answers(found):
    frame = found.to_frame()
    return {
        "frame": dict.fromkeys([*frame.index, *frame.columns], True),
        "figures": {name: type(figure).__name__ for name, figure in found.figures.items()},
        "policy": policy_fields(found.policy.to_json()),
    }


def objects():
    """One of each new thing that a user may have pickled."""
    labels, scores, _ = first.cases()
    curve, found = rc.roc(labels, scores), advice()
    model = rc.RejectClassifier(first.FirstColumn(), COSTS, rule="blended")
    return {
        "rule": rc.blended_rule(curve, COSTS, 0.3, 0.2, "probability"),
        "curve": curve,
        "guarantee": rc.guaranteed_rule(curve, npv=0.9, ppv=0.8),
        "comparison": rc.compare_rules(labels, scores, COSTS),
        "classifier": model.fit(scores[:, None], labels),
        "policy": deciding_any_score(rc.Policy.fit(curve, COSTS, rule="blended")),
        "table": found["amounts"].rule,
        "table_policy": found["amounts"].policy,
        "deferring": found["defer"].policy,
    }


def answers(name, thing):
    if name.startswith("table"):
        loans = pd.read_csv(FROZEN / "loans.csv")
        bands = getattr(thing, "rule", thing).bands
        amounts = {"amount" if name.endswith("policy") else "amounts": loans.amount}
        return {
            "decisions": letters(thing.decide(loans.score, **amounts)),
            "bands": [[start, str(end), str(rule.lower)] for start, end, rule in bands],
        }
    if name == "deferring":
        return letters(np.asarray(thing.decide(pd.read_csv(FROZEN / "classes.csv"))))
    if name == "guarantee":
        held = {target: bool(getattr(thing, target).holds) for target in ("npv", "ppv")}
        return held | first.answers("rule", thing.rule)
    return first.answers(name, thing)
