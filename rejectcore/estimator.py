"""A scikit-learn classifier that sends doubtful cases to review."""

import math
import warnings
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv, cross_validate
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.metadata_routing import (
    MetadataRequest,
    MetadataRouter,
    MethodMapping,
    get_routing_for_object,
    process_routing,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, has_fit_parameter

from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings, confidence_of_cap
from rejectcore.core import Cases, Control, CostBatch, Costs, InputError, inputs, roc
from rejectcore.core.amount_rule import zones_for
from rejectcore.core.outcome import expected_cost, rule_rates
from rejectcore.core.targets import MEASURES, Targets
from rejectcore.core.types import Floats, Integers, Scale, Scores
from rejectcore.deploy.policy import Policy, policy_for
from rejectcore.methods import BLENDED, CALIBRATED, GUARANTEED, METHODS, NO_REJECT, ROC
from rejectcore.present import promises

_RESPONSES = ("predict_proba", "decision_function")


class _Routed(NamedTuple):
    """The keywords for the estimator's own `fit`, for `cross_validate`, and for `split`."""

    whole: dict[str, Any]
    folds: dict[str, Any]
    splitter: dict[str, Any]


class RejectClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):  # type: ignore[misc]
    """Wraps a binary classifier, and learns the two thresholds from its out-of-fold scores.

    `decide` gives negative, reject or positive. `predict` always names a class, at the cheapest
    single threshold. A `FrozenEstimator` is not refitted, so give it cases that it has not seen.

    `rule` is blended, roc, chow, calibrated, no_reject, or guaranteed with a target.
    A cap holds on new cases with `confidence`, unless `cap_confidence` gives another or "none".
    `cv` is a number of stratified folds, or any splitter that tests no row twice.
    After `fit` there are `estimator_`, `rule_`, `threshold_` (that of `predict`), `curve_` (of
    the scores that set the thresholds), `classes_` and `pos_label_`.
    """

    # The thresholds and `score` always take the weights, and the folds the groups.
    __metadata_request__fit: ClassVar = {"sample_weight": True, "groups": True}
    __metadata_request__score: ClassVar = {"sample_weight": True}
    # For pickles from before these were parameters.
    cap_confidence: float | Literal["none"] | None = None
    npv: float | None = None
    ppv: float | None = None

    def __init__(
        self,
        estimator: Any,
        costs: Costs,
        *,
        rule: str = METHODS.recommended,
        prior: float | None = None,
        score_prior: float | None = None,
        max_reject_rate: float | None = None,
        cap_confidence: float | Literal["none"] | None = None,
        sensitivity: float | None = None,
        specificity: float | None = None,
        npv: float | None = None,
        ppv: float | None = None,
        confidence: float = 0.95,
        pos_label: object = None,
        response_method: Literal["auto", "predict_proba", "decision_function"] = "auto",
        cv: Any = 5,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.costs = costs
        self.rule = rule
        self.prior = prior
        self.score_prior = score_prior
        self.max_reject_rate = max_reject_rate
        self.cap_confidence = cap_confidence
        self.sensitivity = sensitivity
        self.specificity = specificity
        self.npv = npv
        self.ppv = ppv
        self.confidence = confidence
        self.pos_label = pos_label
        self.response_method = response_method
        self.cv = cv
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        **fit_params: Any,
    ) -> Self:
        """`groups` goes to the splitter, and `fit_params` to the estimator."""
        self._settings, self._method = self._checked_settings(), self._checked_method()
        X, labels = indexable(X, _labels(y))
        weights = None if sample_weight is None else inputs.weights(sample_weight, len(labels))
        self.classes_ = _two_classes(labels, weights)
        self.pos_label_ = _positive_class(self.classes_, self.pos_label)
        if isinstance(self.estimator, FrozenEstimator):
            self.estimator_ = self.estimator
            rows, scores = np.arange(len(labels)), self._scores(self.estimator, X)
        else:
            routed = self._routed(fit_params, weights, groups)
            self.estimator_ = clone(self.estimator).fit(X, labels, **routed.whole)
            rows, scores = self._out_of_fold(X, labels, routed)
        self.curve_ = roc(
            labels[rows] == self.pos_label_,
            scores,
            sample_weight=None if weights is None else weights[rows],
        )
        analysis = analyse(Cases.of_curve(self.curve_, scale=self._scale), self._settings)
        for name in analysis.chosen.unmet_targets:
            shortfall = promises.shortfall(analysis, analysis.chosen, name)
            warnings.warn(f"{shortfall} Its zone is empty.", stacklevel=2)
        self.rule_, single = analysis.chosen.pair, analysis.results[NO_REJECT.key].pair.lower
        # Inside the band, so that `predict` never contradicts `decide`.
        self.threshold_ = min(max(single, self.rule_.lower), self.rule_.upper)
        for name in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
            if hasattr(self.estimator_, name):
                setattr(self, name, getattr(self.estimator_, name))
        return self

    def score_samples(self, X: Any) -> Scores:
        """The estimator's score for the positive class, to which `rule_` and the policy apply."""
        check_is_fitted(self, "rule_")
        return self._scores(self.estimator_, X)

    def decide(self, X: Any) -> NDArray[np.int8]:
        """0 for negative, 1 for positive and -1 for reject."""
        scores = self.score_samples(X)
        return self.rule_.decide(scores)

    def decision_function(self, X: Any) -> Floats:
        """The score less `threshold_`, signed so that above 0 means `classes_[1]`."""
        margins = _margins(self.score_samples(X), self.threshold_)
        return margins if self.pos_label_ == self.classes_[1] else -margins

    def predict(self, X: Any) -> NDArray[Any]:
        """One of `classes_` for every case: what to do where no review is to be had."""
        chosen = (self.decision_function(X) > 0).astype(np.intp)
        return self.classes_.take(chosen)

    def to_policy(self, *, score: str = "score", label: str = "label") -> Policy:
        """The policy for a column named `score` that holds what `score_samples` returns."""
        check_is_fitted(self, "rule_")
        (negative,) = self.classes_[self.classes_ != self.pos_label_]
        cases = Cases.of_curve(
            self.curve_,
            score_name=score,
            label_name=label,
            negative_name=str(negative),
            positive_name=str(self.pos_label_),
            scale=self._scale,
        )
        return policy_for(analyse(cases, self._settings, adopted=self.rule_))

    @staticmethod
    def cost_scorer(
        estimator: Any, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Minus the cost per case of `decide`, for `scoring=`: scikit-learn takes the greatest.

        `estimator` is a `RejectClassifier`, or a `Pipeline` or a fitted search that ends in one.
        The cases may all be of one class. Where there is a `prior`, the other class then counts
        as it did in the fit.
        """
        last = _innermost(estimator)
        if not isinstance(last, RejectClassifier):
            raise InputError(
                f"The cost scorer was given a {type(last).__name__}",
                "wrap it in a RejectClassifier",
            )
        scores = estimator.score_samples(X)
        counts = last._counts(scores, y, sample_weight)
        sizes = counts.sum(axis=1, keepdims=True)
        rates = np.divide(counts, sizes, out=rule_rates(last.rule_, last.curve_), where=sizes > 0)
        prior = sizes[1, 0] / sizes.sum() if last.prior is None else last.prior
        return -float(expected_cost(rates, CostBatch.of(last.costs), prior)[0])

    def _counts(self, scores: Scores, y: ArrayLike, sample_weight: ArrayLike | None) -> Floats:
        """The 2×3 weighted cases, by their class and by their zone under `rule_`."""
        labels = _labels(y)
        inputs.same_length(len(scores), labels, "labels", "scores")
        if not np.isin(labels, self.classes_).all():
            raise InputError(
                f"The estimator was fitted to the classes {inputs.listed(self.classes_)}, and y "
                f"has {inputs.listed(np.unique(labels))}",
                "give only those two",
            )
        weights = None if sample_weight is None else inputs.weights(sample_weight, len(labels))
        cells = 3 * (labels == self.pos_label_) + zones_for(self.rule_, scores, None)
        counts = np.bincount(cells, weights, 6).astype(np.float64)
        if not counts.any():
            raise InputError("Every weight is zero", "give some cases a weight")
        return counts.reshape(2, 3)

    def get_metadata_routing(self) -> Any:
        """What `fit` is given goes to the estimator and to the splitter, as each requests."""
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        if isinstance(self.estimator, FrozenEstimator):
            return router
        fit, split = (MethodMapping().add(caller="fit", callee=name) for name in ("fit", "split"))
        router.add(estimator=self.estimator, method_mapping=fit)
        return router.add(splitter=self.cv, method_mapping=split)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the settings of the fit as plain options, by their keywords."""
        state = dict(super().__getstate__())
        if "_settings" in state:
            state["fitted_options"] = state.pop("_settings").options
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if "fitted_options" in state:
            state["_settings"] = Settings.of(state.pop("fitted_options"))
        super().__setstate__(state)

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.classifier_tags.multi_class = False
        tags.input_tags = replace(inner.input_tags, pairwise=False)
        return tags

    @property
    def _scale(self) -> Scale:
        return "probability" if self._method == "predict_proba" else "raw"

    def _checked_settings(self) -> Settings:
        CostBatch.of(self.costs)
        offered = tuple(
            key for key, method in METHODS.items() if method.needs in ("costs", "targets")
        )
        inputs.one_of(self.rule, "The rule", offered)
        method, targets = METHODS[self.rule], None
        if any(getattr(self, name) is not None for name in MEASURES):
            if method.needs != "targets":
                raise InputError(
                    "Only the guaranteed rule has targets",
                    ("add ", Control("rule", GUARANTEED.key)),
                )
            targets = Targets(**{name: getattr(self, name) for name in (*MEASURES, "confidence")})
        if self.max_reject_rate is not None and method.reviews and not method.keeps_cap:
            raise InputError(
                "This rule does not keep to a cap on rejects",
                ("use ", Control("rule", BLENDED.key), " or ", Control("rule", ROC.key)),
            )
        return Settings(
            costs=replace(self.costs),  # a copy, since costs cache what follows from them
            prior=self.prior,
            score_prior=self.score_prior,
            max_reject_rate=self.max_reject_rate,
            cap_confidence=confidence_of_cap(
                self.max_reject_rate, self.cap_confidence, self.confidence
            ),
            targets=targets,
            rule=self.rule,
        )

    def _checked_method(self) -> str:
        inputs.one_of(self.response_method, "The response method", ("auto", *_RESPONSES))
        wanted = _RESPONSES if self.response_method == "auto" else (self.response_method,)
        method = next((name for name in wanted if hasattr(self.estimator, name)), None)
        if method is None:
            raise InputError(
                f"{type(self.estimator).__name__} has no {' or '.join(wanted)}",
                "give a classifier that has, or another response_method",
            )
        if METHODS[self.rule].trusts_scores and method != "predict_proba":
            raise InputError(
                "Chow's rule needs probabilities, and decision_function gives none",
                ("use ", Control("rule", CALIBRATED.key), " or ", Control("rule", ROC.key)),
            )
        return method

    def _routed(
        self, given: dict[str, Any], weights: Floats | None, groups: ArrayLike | None
    ) -> _Routed:
        if not get_config()["enable_metadata_routing"]:
            given = self._with_weights(given, weights)
            return _Routed(given, given, {"groups": groups})
        own = {"sample_weight": weights, "groups": groups}
        given = given | {name: value for name, value in own.items() if value is not None}
        routed = process_routing(self, "fit", **given)
        wanted = get_routing_for_object(self.estimator).consumes("fit", given)
        folds = {name: given[name] for name in wanted}
        return _Routed(routed.estimator.fit, folds, {"groups": groups, **routed.splitter.split})

    def _with_weights(self, fit_params: dict[str, Any], weights: Floats | None) -> dict[str, Any]:
        if weights is None or any(name.endswith("__sample_weight") for name in fit_params):
            return fit_params
        if has_fit_parameter(self.estimator, "sample_weight"):
            return {**fit_params, "sample_weight": weights}
        warnings.warn(
            f"{type(self.estimator).__name__} takes no sample_weight, so the weights set only the "
            "thresholds; for a step of a pipeline, pass them as step__sample_weight too.",
            stacklevel=4,
        )
        return fit_params

    def _out_of_fold(
        self, X: Any, labels: NDArray[Any], routed: _Routed
    ) -> tuple[Integers, Scores]:
        """The tested rows, and each one's score from a model that did not see it."""
        more = dict(routed.splitter)
        groups = more.pop("groups")
        splits = list(_splitter(self.cv, labels, groups).split(X, labels, groups, **more))
        rows = np.concatenate([test for _, test in splits])
        if len(np.unique(rows)) < len(rows):
            raise InputError(
                "This cv tests some rows more than once, which would count them as new cases",
                "use one that does not, such as StratifiedKFold or TimeSeriesSplit",
            )
        models = cross_validate(
            self.estimator,
            X,
            labels,
            cv=splits,
            scoring=_unscored,
            params=routed.folds,
            n_jobs=self.n_jobs,
            return_estimator=True,
            error_score="raise",
        )["estimator"]
        tests = (_safe_indexing(X, test) for _, test in splits)
        return rows, np.concatenate(list(map(self._scores, models, tests)))

    def _scores(self, model: Any, X: Any) -> Scores:
        if not np.array_equal(model.classes_, self.classes_):
            raise InputError(
                f"The estimator was fitted to the classes {inputs.listed(model.classes_)}, and y "
                f"has {inputs.listed(self.classes_)}",
                "give it, and every fold, the same two",
            )
        response = np.asarray(getattr(model, self._method)(X))
        is_second = self.pos_label_ == self.classes_[1]
        if self._method == "predict_proba":
            return response[:, int(is_second)]
        return response.ravel() if is_second else -response.ravel()


def _innermost(estimator: Any) -> Any:
    """What decides in the end, inside any pipelines, fitted searches and frozen estimators."""
    if isinstance(estimator, Pipeline):
        return _innermost(estimator[-1])
    if isinstance(estimator, FrozenEstimator):
        return _innermost(estimator.estimator)
    if hasattr(estimator, "best_estimator_"):
        return _innermost(estimator.best_estimator_)
    if hasattr(estimator, "refit"):
        raise InputError(
            "The cost scorer was given a search that has no best estimator",
            "fit it first, with refit=True",
        )
    return estimator


def _cost_scorer_request() -> Any:
    request = MetadataRequest(owner="RejectClassifier.cost_scorer")
    request.score.add_request(param="sample_weight", alias=True)
    return request


# With routing on, scikit-learn gives a scorer only what it asks for.
RejectClassifier.cost_scorer.get_metadata_routing = _cost_scorer_request  # type: ignore[attr-defined]


def _labels(y: ArrayLike | None) -> NDArray[Any]:
    if y is None:
        raise InputError("RejectClassifier requires y to be passed, but the target y is None.")
    labels: NDArray[Any] = column_or_1d(
        check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True
    )
    check_classification_targets(labels)
    return labels


def _two_classes(labels: NDArray[Any], weights: Floats | None) -> NDArray[Any]:
    classes: NDArray[Any] = np.unique(labels)
    if len(classes) > 2:
        # scikit-learn's checks look for the first sentence.
        raise InputError(
            f"Only binary classification is supported. The labels are {inputs.listed(classes)}",
            "give y == label for the one that is positive",
        )
    if weights is not None and not weights.any():
        raise InputError("Every weight is zero", "give some cases of both classes a weight")
    if len(classes) < 2:
        inputs.positive_flags(labels)  # says that there is only one class
    return classes


def _positive_class(classes: NDArray[Any], pos_label: object) -> Any:
    if pos_label is None and classes.tolist() not in ([0, 1], [-1, 1]):
        # scikit-learn requires any two labels to work, so this cannot be an error as in `roc`.
        warnings.warn(
            f"The labels are {inputs.listed(classes)}, and {inputs.shown(classes[1])} is taken as "
            "positive because it sorts last; name the positive one with pos_label.",
            stacklevel=3,
        )
    if pos_label is None:
        return classes[1]
    return classes[inputs.positive_flags(classes, pos_label).argmax()]


def _splitter(cv: Any, labels: NDArray[Any], groups: ArrayLike | None) -> Any:
    if isinstance(cv, str | float) or cv is None:
        raise InputError(
            f"cv is {inputs.shown(cv)}",
            "give a number of folds or a splitter, or wrap a fitted estimator in FrozenEstimator",
        )
    if not isinstance(cv, Integral):
        return check_cv(cv, labels, classifier=True)
    fewest = int(np.unique(labels, return_counts=True)[1].min())
    if fewest < 2:
        raise InputError("One class has only 1 sample, so none can be held out", "add more")
    folds = min(inputs.whole_number(cv, "cv", least=2), fewest)
    return StratifiedKFold(folds) if groups is None else StratifiedGroupKFold(folds)


def _unscored(*_: Any) -> float:
    """`cross_validate` insists on a scorer, and only its models are wanted."""
    return 0.0


def _margins(scores: Scores, threshold: float) -> Floats:
    """Rises with the score, and is above 0 from the threshold on and below 0 short of it."""
    values, tiny = scores.astype(np.float64), math.ulp(0)
    if math.isinf(threshold):
        # Every case is on one side, and the ranking must survive for metrics such as the AUC.
        side = -math.copysign(1, threshold)
        return np.asarray(side * (np.logaddexp(0, side * values) + tiny))
    return np.where(values == threshold, tiny, values - threshold)
