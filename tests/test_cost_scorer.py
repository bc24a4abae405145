import numpy as np
import pytest
from sklearn import config_context
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import rejectcore as rc

COSTS = rc.Costs(fp=5, fn=20, reject=1)
X, Y = make_classification(400, n_features=6, weights=[0.7], flip_y=0.1, random_state=0)
scorer = rc.RejectClassifier.cost_scorer


def classifier(**options):
    return rc.RejectClassifier(LogisticRegression(), COSTS, cv=2, **options)


def losses(model, rows, labels):
    decisions = model.decide(rows)
    return np.select([decisions == -1, decisions > labels, decisions < labels], [1, 5, 20])


@pytest.mark.parametrize("label", [0, 1])
def test_cases_of_one_class_cost_their_mean_loss(label):
    model, chosen = classifier().fit(X, Y), label == Y
    expected = -losses(model, X, Y)[chosen].mean()
    assert scorer(model, X[chosen], Y[chosen]) == pytest.approx(expected)
    assert scorer(model, X, Y, sample_weight=1.0 * chosen) == pytest.approx(expected)


def test_at_a_prior_an_absent_class_counts_as_in_the_fit():
    frozen = FrozenEstimator(LogisticRegression().fit(X[:100], Y[:100]))
    model = rc.RejectClassifier(frozen, COSTS, prior=0.1).fit(X[:200], Y[:200])
    paid, is_new = losses(model, X, Y), np.arange(len(Y)) >= 200
    quiet = is_new & (Y == 0)
    expected = 0.9 * paid[quiet].mean() + 0.1 * paid[~is_new & (Y == 1)].mean()
    assert scorer(model, X[quiet], Y[quiet]) == pytest.approx(-expected)


def test_a_quiet_period_leaves_a_search_its_scores():
    labels = np.where(np.arange(len(Y)) < 300, Y, 0)
    grid = {"estimator__C": [1e-4, 1]}
    search = GridSearchCV(classifier(), grid, scoring=scorer, cv=TimeSeriesSplit(3)).fit(X, labels)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()


def test_a_fitted_search_is_scored_by_its_best_estimator():
    search = GridSearchCV(classifier(), {"estimator__C": [1e-4, 1]}, scoring=scorer, cv=2)
    with pytest.raises(rc.InputError, match="no best estimator"):
        scorer(search, X, Y)
    best = search.fit(X, Y).best_estimator_
    for wrapped in (search, FrozenEstimator(search)):
        assert scorer(wrapped, X, Y) == pytest.approx(-losses(best, X, Y).mean())
    outer = make_pipeline(StandardScaler(), search).fit(X, Y)
    paid = losses(outer[-1].best_estimator_, outer[0].transform(X), Y)
    assert scorer(outer, X, Y) == pytest.approx(-paid.mean())


def test_labels_and_weights_that_cannot_be_scored_are_refused():
    model = classifier().fit(X, Y)
    with pytest.raises(rc.InputError, match="fitted to the classes"):
        scorer(model, X, 2 * Y)
    with pytest.raises(rc.InputError, match="weight"):
        scorer(model, X, Y, sample_weight=np.zeros(len(Y)))


@config_context(enable_metadata_routing=True)
def test_routed_weights_reach_score():
    weights = np.random.default_rng(0).exponential(size=len(Y))
    train, test = np.arange(len(Y)).reshape(2, -1)
    model = rc.RejectClassifier(LogisticRegression().set_fit_request(sample_weight=False), COSTS)
    options = {"cv": [(train, test)], "params": {"sample_weight": weights}}
    done = cross_validate(model, X, Y, return_estimator=True, **options)
    is_right = done["estimator"][0].predict(X[test]) == Y[test]
    assert done["test_score"][0] == pytest.approx(np.average(is_right, weights=weights[test]))
