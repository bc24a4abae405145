"""A new pickle names only classes that users are handed, and holds nothing that was cached."""

import io
import pickle

import pytest

import rejectcore as rc
from tests.release import library
from tests.release.record import FROZEN
from tests.release.v0_2 import library as additions

# The exported classes, and those of the results that docs/api.md describes. Every later release
# must be able to import each of these from the same place.
PUBLIC = {
    "rejectcore.core.amount_rule.AmountRule",
    "rejectcore.core.costs.Costs",
    "rejectcore.core.curve.Curve",
    "rejectcore.core.errors.InputError",
    "rejectcore.core.hull.Hull",
    "rejectcore.core.outcome.Outcome",
    "rejectcore.core.rule.Rule",
    "rejectcore.deploy.policy.Policy",
    "rejectcore.estimator.RejectClassifier",
    "rejectcore.stats.bootstrap.Bootstrap",
    "rejectcore.stats.crossval.Comparison",
    "rejectcore.stats.crossval.HeldOut",
    "rejectcore.stats.delong.AucTest",
    "rejectcore.stats.guarantee.Guarantee",
    "rejectcore.stats.guarantee.Promise",
    "rejectcore.stats.interval.Interval",
    "rejectcore.stats.scenario.GaussianScenario",
}
releases = pytest.mark.parametrize("release", [library, additions], ids=["0.1", "0.2"])
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def own_globals(thing):
    """The classes and functions of this package that the pickle's stream names."""
    names = set()

    class Recording(pickle.Unpickler):
        def find_class(self, module, name):
            names.add(f"{module}.{name}")
            return super().find_class(module, name)

    Recording(io.BytesIO(pickle.dumps(thing))).load()
    return {name for name in names if name.startswith("rejectcore.")}


def reopened(thing):
    return pickle.loads(pickle.dumps(thing))


@releases
def test_a_new_pickle_names_only_public_classes_and_answers_the_same(release):
    for name, thing in release.objects().items():
        answers = release.answers(name, thing)  # which fills its caches
        named = own_globals(thing)
        assert f"{type(thing).__module__}.{type(thing).__name__}" in named, name
        assert named <= PUBLIC, name
        assert release.answers(name, reopened(thing)) == answers, name


@releases
def test_use_adds_nothing_to_a_pickle(release):
    things = release.objects()
    unused = {name: pickle.dumps(thing) for name, thing in things.items()}
    for name, thing in things.items():
        release.answers(name, thing)
        assert pickle.dumps(thing) == unused[name], name


def test_a_policy_stays_equal_and_still_names_the_file_that_it_was_read_from():
    policy = rc.Policy.load(FROZEN / "policy_roc.json")
    assert reopened(policy) == policy
    rewritten = rc.Policy.from_json(policy.to_json())
    assert reopened(policy).file_digest == policy.file_digest != rewritten.file_digest


@pytest.mark.parametrize(
    "options",
    [
        {"max_reject_rate": 0.2, "prior": 0.1},
        {"max_reject_rate": 0.2, "cap_confidence": "none"},
        {"rule": "chow", "prior": 0.1, "score_prior": 0.3},
        {"rule": "guaranteed", "sensitivity": 0.8, "confidence": 0.9},
    ],
)
def test_a_classifier_keeps_the_settings_of_its_fit(options):
    labels, scores, _ = library.cases()
    model = rc.RejectClassifier(library.FirstColumn(), library.COSTS, **options)
    policy = model.fit(scores[:, None], labels).to_policy()
    assert reopened(model.set_params(prior=0.5)).to_policy() == policy


def test_an_error_that_names_a_keyword_holds_plain_data():
    with pytest.raises(rc.InputError, match="add fn and reject") as raised:
        rc.advise(FROZEN / "cases.csv", fp=1)
    assert own_globals(raised.value) <= PUBLIC
    assert list(map(repr, reopened(raised.value).parts)) == list(map(repr, raised.value.parts))
