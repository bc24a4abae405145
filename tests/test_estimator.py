import pickle
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError, UnsetMetadataPassedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, make_scorer, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    RepeatedKFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    TunedThresholdClassifierCV,
    cross_val_predict,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

import rejectcore as rc
from rejectcore.deploy.policy import Policy
from tests.docs import python_blocks
from tests.support import brute_force, row_costs

COSTS = rc.Costs(fp=5, fn=20, reject=1)
X, Y = make_classification(600, n_features=6, weights=[0.7], flip_y=0.1, random_state=0)


def classifier(estimator=None, costs=COSTS, **options):
    return rc.RejectClassifier(
        LogisticRegression() if estimator is None else estimator, costs, **options
    )


def mean_cost(labels, decisions, weights=None):
    zones = np.select([decisions == 0, decisions == -1], [0, 1], 2)
    return np.average(row_costs(labels, COSTS)[np.arange(len(labels)), zones], weights=weights)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("estimator", [LogisticRegression(), LinearSVC(dual=False, tol=1e-12)])
def test_it_passes_check_estimator_with_no_failure_excused(estimator):
    results = check_estimator(classifier(estimator), on_fail=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []
    assert sum(each["status"] == "passed" for each in results) > 50


@pytest.mark.parametrize("cap", [None, 0.1])
def test_the_rule_is_the_cheapest_on_the_out_of_fold_scores(cap):
    forest = RandomForestClassifier(10, random_state=0)
    weights = np.random.default_rng(0).integers(1, 4, len(Y))
    on_sample = {"max_reject_rate": cap, "cap_confidence": "none"} if cap else {}
    model = classifier(forest, rule="roc", **on_sample).fit(X, Y, weights)
    params = {"sample_weight": weights}
    scores = cross_val_predict(forest, X, Y, method="predict_proba", params=params)[:, 1]
    least, *_ = brute_force(Y, scores, COSTS, weights, cap=cap or 1)
    assert mean_cost(Y, model.rule_.decide(scores), weights) == pytest.approx(least)
    final = forest.fit(X, Y, weights).predict_proba(X)[:, 1]
    np.testing.assert_array_equal(model.decide(X), model.rule_.decide(final))


RULES = {
    "roc": lambda curve: rc.roc_rule(curve, COSTS, prior=0.2),
    "chow": lambda curve: rc.chow_rule(COSTS),
    "calibrated": lambda curve: rc.calibrated_rule(curve, COSTS, prior=0.2),
    "no_reject": lambda curve: rc.no_reject_rule(curve, COSTS, prior=0.2),
    "guaranteed": lambda curve: rc.guaranteed_rule(curve, sensitivity=0.9, specificity=0.9).rule,
}


@pytest.mark.parametrize("kind", RULES)
def test_every_rule_on_a_frozen_estimator_reaches_its_policy(kind):
    fitted = LogisticRegression().fit(X[:200], Y[:200])
    targets = {"sensitivity": 0.9, "specificity": 0.9} if kind == "guaranteed" else {}
    model = classifier(FrozenEstimator(fitted), rule=kind, prior=0.2, **targets)
    model.fit(X[200:], Y[200:])
    scores = fitted.predict_proba(X)[:, 1]
    assert model.rule_ == RULES[kind](rc.roc(Y[200:], scores[200:]))

    policy = Policy.from_json(model.to_policy(score="risk").to_json())
    assert (policy.score_name, policy.settings.kind, policy.expected.prior) == ("risk", kind, 0.2)
    decisions = model.decide(X)
    np.testing.assert_array_equal(policy.decide(scores), decisions)
    np.testing.assert_array_equal(model.predict(X)[decisions >= 0], decisions[decisions >= 0])


def test_predict_uses_the_cheapest_single_threshold():
    fitted = LogisticRegression().fit(X, Y)
    model = classifier(FrozenEstimator(fitted)).fit(X, Y)
    least, *_ = brute_force(Y, fitted.decision_function(X), COSTS, cap=0)
    assert mean_cost(Y, model.predict(X)) == pytest.approx(least)
    assert least < mean_cost(Y, fitted.predict(X))


@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
def test_the_positive_class_may_sort_first(method):
    words = np.where(Y, "fraud", "ok")
    by_word = classifier(pos_label="fraud", response_method=method).fit(X, words)
    by_number = classifier(response_method=method).fit(X, Y)
    np.testing.assert_array_equal(by_word.decide(X), by_number.decide(X))
    np.testing.assert_array_equal(by_word.predict(X) == "fraud", by_number.predict(X))
    np.testing.assert_array_equal(by_word.decision_function(X) > 0, by_word.predict(X) == "ok")
    policy = by_word.to_policy()
    assert (policy.negative_name, policy.positive_name) == ("ok", "fraud")


@pytest.mark.parametrize(("costs", "always"), [((1e6, 1), 0), ((1, 1e6), 1)])
def test_an_infinite_threshold_keeps_the_ranking(costs, always):
    frozen = FrozenEstimator(LogisticRegression().fit(X, 1 - Y))
    model = classifier(frozen, rc.Costs(fp=costs[0], fn=costs[1], reject=1e7)).fit(X, Y)
    assert np.isinf(model.threshold_)
    assert set(model.predict(X)) == {always}
    assert roc_auc_score(Y, model.decision_function(X)) == pytest.approx(model.curve_.auc)


def test_groups_stay_in_one_fold_and_a_splitter_may_leave_rows_untested():
    groups = np.arange(len(Y)) // 7
    scores = cross_val_predict(
        LogisticRegression(), X, Y, groups=groups, cv=StratifiedGroupKFold(), method="predict_proba"
    )
    assert classifier().fit(X, Y, groups=groups).curve_.auc == rc.roc(Y, scores[:, 1]).auc
    curve = classifier(cv=TimeSeriesSplit(5)).fit(X, Y).curve_
    assert (curve.positives, curve.negatives) == (Y[100:].sum(), (1 - Y[100:]).sum())


@pytest.mark.parametrize("inside", [True, False])
def test_grid_search_scores_a_pipeline_by_its_cost(inside):
    if inside:
        model = classifier(make_pipeline(StandardScaler(), LogisticRegression()))
        name = "estimator__logisticregression__C"
    else:
        model, name = (
            make_pipeline(StandardScaler(), classifier()),
            "rejectclassifier__estimator__C",
        )
    frame = pd.DataFrame(X, columns=list("abcdef"))
    train, test = next(StratifiedKFold(3).split(X, Y))
    search = GridSearchCV(
        model, {name: [1e-4, 1]}, scoring=rc.RejectClassifier.cost_scorer, cv=[(train, test)]
    )
    search = pickle.loads(pickle.dumps(search.fit(frame, Y)))
    best = model.set_params(**search.best_params_).fit(frame.iloc[train], Y[train])
    rule = best.rule_ if inside else best[-1].rule_
    decisions = rule.decide(best.score_samples(frame.iloc[test]))
    assert search.best_score_ == pytest.approx(-mean_cost(Y[test], decisions))
    assert list(search.best_estimator_.feature_names_in_) == list("abcdef")


def test_weights_reach_a_step_of_a_pipeline_by_name_or_by_routing():
    weights = np.where(Y, 5.0, 1.0)
    plain = classifier().fit(X, Y, weights).rule_
    named = classifier(make_pipeline(LogisticRegression()))
    assert named.fit(X, Y, weights, logisticregression__sample_weight=weights).rule_ == plain
    with config_context(enable_metadata_routing=True):
        step = LogisticRegression().set_fit_request(sample_weight=True)
        assert classifier(make_pipeline(step)).fit(X, Y, weights).rule_ == plain
    with pytest.warns(UserWarning, match="set only the thresholds"):
        assert named.fit(X, Y, weights).rule_ != plain


class Spy(LogisticRegression):
    """Notes the weights of each fit."""

    seen: ClassVar = []

    def fit(self, X, y, sample_weight=None):
        self.seen.append(sample_weight is not None and len(sample_weight) == len(y))
        return super().fit(X, y, sample_weight)


def tuned(estimator, cv=5):
    scorer = make_scorer(accuracy_score).set_score_request(sample_weight=False)
    model = TunedThresholdClassifierCV(estimator, scoring=scorer, cv=cv, thresholds=5)
    return model.set_score_request(sample_weight=False)  # as scikit-learn 1.7 needs


@pytest.mark.parametrize("wrap", [classifier, tuned])
@config_context(enable_metadata_routing=True)
def test_metadata_is_routed_as_for_a_tuned_threshold(wrap):
    weights, groups = np.where(Y, 5.0, 1.0), np.arange(len(Y)) // 4

    def weighted_fits(request, params, **options):
        Spy.seen.clear()
        model = wrap(Spy().set_fit_request(sample_weight=request), **options)
        cross_validate(model, X, Y, params=params, cv=2, error_score="raise")
        return set(Spy.seen)

    assert weighted_fits(True, {"sample_weight": weights}) == {True}
    assert weighted_fits("amount", {"amount": weights}) == {True}
    assert weighted_fits(False, {"groups": groups}, cv=GroupKFold(2)) == {False}
    with pytest.raises(UnsetMetadataPassedError):
        weighted_fits(None, {"sample_weight": weights})
    with pytest.raises(TypeError, match="colour"):
        weighted_fits(True, {"colour": weights})


@config_context(enable_metadata_routing=True)
def test_routed_weights_reach_the_thresholds_and_the_cost_scorer():
    weights = np.random.default_rng(0).exponential(size=len(Y))
    train, test = np.arange(len(Y)).reshape(2, -1)
    model = classifier(LogisticRegression().set_fit_request(sample_weight=False))
    options = {"cv": [(train, test)], "scoring": model.cost_scorer, "return_estimator": True}
    done = cross_validate(model, X, Y, params={"sample_weight": weights}, **options)
    (fitted,) = done["estimator"]
    assert fitted.curve_.prior == pytest.approx(np.average(Y[train], weights=weights[train]))
    zones = np.array([0, 2, 1])[fitted.decide(X[test])]
    paid = row_costs(Y[test], fitted.costs)[np.arange(len(test)), zones]
    assert done["test_score"][0] == pytest.approx(-np.average(paid, weights=weights[test]))


@config_context(enable_metadata_routing=True)
def test_routed_groups_reach_the_inner_folds():
    groups, (train, test) = np.arange(len(Y)) % 40, np.arange(len(Y)).reshape(2, -1)
    options = {"params": {"groups": groups}, "cv": [(train, test)], "return_estimator": True}
    (fitted,) = cross_validate(classifier(), X, Y, **options)["estimator"]
    grouped = classifier().fit(X[train], Y[train], groups=groups[train])
    assert (
        fitted.curve_.auc == grouped.curve_.auc != classifier().fit(X[train], Y[train]).curve_.auc
    )


def test_it_warns_where_it_guesses_or_cannot_promise():
    with pytest.warns(UserWarning, match="'ok' is taken as positive"):
        classifier().fit(X, np.where(Y, "fraud", "ok"))
    with pytest.warns(UserWarning, match="with 2,995, not one may be ruled out"):
        classifier(rule="guaranteed", sensitivity=0.999).fit(X, Y)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"costs": {"fp": 1}}, r"give Costs\("),
        ({"rule": "best"}, "The rule is 'best'"),
        ({"rule": "guaranteed"}, "needs a target"),
        ({"sensitivity": 0.9}, "add rule='guaranteed'"),
        ({"rule": "chow", "max_reject_rate": 0.1}, "does not keep to a cap"),
        ({"rule": "chow", "estimator": LinearSVC()}, "needs probabilities"),
        ({"estimator": LinearRegression()}, "has no predict_proba or decision_function"),
        ({"pos_label": 2}, "No label is 2"),
        ({"cv": "prefit"}, "FrozenEstimator"),
        ({"cv": RepeatedKFold(n_repeats=2)}, "more than once"),
        ({"estimator": FrozenEstimator(LogisticRegression().fit(X, Y + 1))}, "classes 1 and 2"),
    ],
)
def test_bad_input_gets_a_sentence(options, words):
    with pytest.raises(rc.InputError, match=words):
        classifier(**options).fit(X, Y)


def test_nothing_is_decided_before_fitting():
    with pytest.raises(NotFittedError):
        classifier().decide(X)


def test_the_code_in_the_docs_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}
    for block in python_blocks("scikit-learn.md"):
        exec(block, variables)
    assert set(variables["decisions"]) == {-1, 0, 1}
    assert Policy.load("policy.json").score_name == "risk"
