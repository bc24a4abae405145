"""The library's signatures and results, as plain data."""

import inspect
import math
from importlib import import_module

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone

import rejectcore as rc
from tests.release.record import FROZEN, policy_fields
from tests.release.upgrade import deciding_any_score

COSTS = rc.Costs(fp=10, fn=14, reject=2, tp=-1, tn=-0.5, reviewer_miss=0.02)
SCORES = np.linspace(-0.05, 1.05, 45)
METHODS = {
    "Costs": ["slopes"],
    "GaussianScenario": ["sample", "ideal_curve", "bayes_outcome"],
    "Policy": ["fit", "decide", "to_json", "from_json", "save", "load"],
    "RejectClassifier": [
        *("fit", "decide", "predict", "score_samples", "decision_function"),
        *("to_policy", "cost_scorer"),
    ],
    "Rule": ["decide"],
}
# Users are handed these, and never call the class.
RESULTS = ("Curve", "InputError", "Outcome", "Policy")


class FirstColumn(ClassifierMixin, BaseEstimator):
    """The pickles name this class. Unlike scikit-learn's models, it loads under any version."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        first = np.asarray(X)[:, 0]
        return np.column_stack([1 - first, first])


def callable_at(path):
    if path == "comparison.difference":
        return rc.compare_rules(*cases()[:2], COSTS).difference
    first, *rest = path.split(".")
    found = import_module("rejectcore.spark") if first == "spark" else getattr(rc, first)
    return getattr(found, *rest) if rest else found


def parameters(function):
    """Each as its name, its kind and the text of its default."""
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
        if each.name not in ("self", "cls")
    ]


def cases():
    """Simulated labels, and two models' scores."""
    table = np.loadtxt(FROZEN / "cases.csv", delimiter=",", skiprows=1, usecols=(0, 1, 2))
    return table[:, 0].astype(int), table[:, 1], table[:, 2]


def objects():
    """One of each thing that a user may have pickled."""
    labels, scores, others = cases()
    curve, table = rc.roc(labels, scores), scores[:, None]
    rule = rc.roc_rule(curve, COSTS)
    guarantee = rc.guaranteed_rule(curve, sensitivity=0.9, specificity=0.9)
    named = np.where(labels, "bad", "good")
    weights = 1 + np.arange(len(labels)) % 3 / 2
    targets = {"rule": "guaranteed", "sensitivity": 0.9, "specificity": 0.85, "confidence": 0.9}
    capped = {"rule": "roc", "max_reject_rate": 0.2, "cap_confidence": "none"}
    return {
        "costs": COSTS,
        "rule": rule,
        "rule_lower": rc.Rule(0.3, math.inf, "lower"),
        "rule_chow": rc.chow_rule(COSTS),
        "rule_calibrated": rc.calibrated_rule(curve, COSTS),
        "rule_no_reject": rc.no_reject_rule(curve, COSTS),
        "curve": curve,
        "curve_weighted": rc.roc(labels, 1 - scores, sample_weight=weights, direction="lower"),
        "curve_counts": rc.roc_from_counts([0.1, 0.4, 0.6, 0.9], [1, 8, 20, 60], [70, 15, 9, 2]),
        "hull": curve.hull,
        "outcome": rc.evaluate(rule, curve, COSTS, prior=0.3),
        "guarantee": guarantee,
        "comparison": rc.compare_rules(labels, scores, COSTS),
        "comparison_raw": rc.compare_rules(labels, 10 * scores - 5, COSTS),
        "bootstrap": rc.bootstrap(curve, COSTS, replicates=50),
        "interval": rc.auc_interval(curve),
        "auctest": rc.compare_auc(labels, scores, others),
        "scenario": rc.GaussianScenario(distance=1.5, prior=0.3, size=20, level=0.01, seed=3),
        "error": rc.InputError("The prior is 2; give a share."),
        "policy": deciding_any_score(
            rc.Policy.fit(curve, COSTS, classes=("good", "bad"), **capped)
        ),
        "policy_targets": deciding_any_score(rc.Policy.fit(curve, rule=guarantee)),
        "policy_own": deciding_any_score(rc.Policy.fit(curve, COSTS, rule=rc.Rule(0.25, 0.75))),
        "policy_volume": rc.Policy.load(FROZEN / "policy_guaranteed.json"),
        "classifier": rc.RejectClassifier(FirstColumn(), COSTS, rule="roc").fit(table, labels),
        "classifier_guaranteed": rc.RejectClassifier(
            FirstColumn(), COSTS, pos_label="good", **targets
        ).fit(1 - table, named),
    }


def answers(name, thing):
    """All that the docs say of this object. The first word of its name says what it is."""
    return _plain(_READERS[name.partition("_")[0]](thing))


def letters(decisions):
    assert decisions.dtype == np.int8
    return "".join("NPR"[decision] for decision in decisions)


def _plain(value):
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _read(thing, names):
    return thing and {name: getattr(thing, name) for name in names.split()}


def _costs(costs):
    assert isinstance(costs, rc.Costs)
    names = "fp fn reject tp tn reviewer_miss reviewer_false_alarm break_even rejecting_pays"
    more = {"slopes": costs.slopes(0.3), "chow": _rule(rc.chow_rule(costs))}
    return _read(costs, names) | more | {"equal": costs == COSTS and hash(costs) == hash(COSTS)}


def _rule(rule):
    assert isinstance(rule, rc.Rule)
    return _read(rule, "lower upper direction") | {"decisions": _decisions(rule, rule)}


def _decisions(decider, rule):
    edges = [np.nextafter(cut, [-math.inf, cut, math.inf]) for cut in (rule.lower, rule.upper)]
    return letters(decider.decide(np.concatenate([SCORES, *edges, [math.nan]])))


def _hull(hull):
    return _read(hull, "fpr tpr thresholds auc")


def _curve(curve):
    assert isinstance(curve, rc.Curve)
    rule = rc.roc_rule(curve, COSTS)
    return _read(curve, "auc positives negatives prior direction") | {
        "points": [len(curve.fpr), curve.fpr[::20], curve.tpr[::20], curve.thresholds[::20]],
        "hull": _hull(curve.hull),
        "rule": _rule(rule),
        "capped": _rule(rc.roc_rule(curve, COSTS, max_reject_rate=0.1)),
        "cost": rc.evaluate(rule, curve, COSTS).cost,
    }


def _outcome(outcome):
    assert isinstance(outcome, rc.Outcome)
    names = "cost reject_rate error_rate table rates counts tpr fpr tnr fnr"
    return _read(outcome, f"{names} reviewer_misses reviewer_false_alarms")


def _guarantee(guarantee):
    names = "holds cases cases_needed errors_allowed observed"
    return {
        "rule": _rule(guarantee.rule),
        "crossed": guarantee.crossed,
        "sensitivity": _read(guarantee.sensitivity, names),
        "specificity": _read(guarantee.specificity, names),
        "policy": _policy(deciding_any_score(rc.Policy.fit(rc.roc(*cases()[:2]), rule=guarantee))),
    }


def _interval(interval):
    return _read(interval, "estimate low high level") | {"method": type(interval.method).__name__}


def _comparison(comparison):
    rules = {name: _read(held, "cost low high reject_rate") for name, held in comparison.items()}
    return rules | {"difference": _interval(comparison.difference("roc", "no_reject"))}


def _bootstrap(found):
    names = ("lower", "upper", "reject_rate", "cost")
    return {name: _interval(getattr(found, name)) for name in names} | _read(found, "empty_band")


def _scenario(scenario):
    assert isinstance(scenario, rc.GaussianScenario)
    return _read(scenario, "distance prior size noise level seed ideal_auc") | {
        "sample": scenario.sample(1),
        "ideal_curve": [part[::50] for part in scenario.ideal_curve()],
        "bayes_outcome": _outcome(scenario.bayes_outcome(COSTS)),
    }


def _error(error):
    assert isinstance(error, rc.InputError)
    assert isinstance(error, ValueError)
    return {"message": str(error), "args": error.args}


def _policy(policy):
    assert isinstance(policy, rc.Policy)
    assert rc.Policy.from_json(policy.to_json()).to_json() == policy.to_json()
    return {
        "rule": _rule(policy.rule),
        "decisions": _decisions(policy, policy.rule),
        "file": policy_fields(policy.to_json()),
    }


def _classifier(model):
    assert isinstance(model, rc.RejectClassifier)
    table, (labels, scores, _) = SCORES[2:-2:2, None], cases()
    assert isinstance(model.estimator_, FirstColumn)
    assert model.get_params()["costs"] == COSTS
    refitted = clone(model).fit(scores[:, None], model.classes_[labels])
    return _read(model, "threshold_ classes_ pos_label_") | {
        "rule_": _rule(model.rule_),
        "curve_": _read(model.curve_, "auc positives negatives"),
        "decide": letters(model.decide(table)),
        "predict": model.predict(table),
        "score_samples": model.score_samples(table),
        "decision_function": model.decision_function(table),
        "score": model.score(scores[:, None], model.classes_[labels]),
        "cost": rc.RejectClassifier.cost_scorer(model, scores[:, None], model.classes_[labels]),
        "policy": _policy(deciding_any_score(model.to_policy(score="risk"))),
        "refitted": _read(refitted.rule_, "lower upper"),
    }


_READERS = {
    "auctest": lambda test: _read(test, "z p_value") | {"difference": _interval(test.difference)},
    "bootstrap": _bootstrap,
    "classifier": _classifier,
    "comparison": _comparison,
    "costs": _costs,
    "curve": _curve,
    "error": _error,
    "guarantee": _guarantee,
    "hull": _hull,
    "interval": _interval,
    "outcome": _outcome,
    "policy": _policy,
    "rule": _rule,
    "scenario": _scenario,
}
