"""A program written against the release keeps working, and what the release saved still loads."""

import pickle
import zipfile

import pytest

import rejectcore as rc
from tests.release import library
from tests.release.record import FROZEN, assert_kept, breaches, frozen, policy_fields
from tests.release.upgrade import upgraded_signature
from tests.support import NEEDS_SPARK

SIGNATURES, ANSWERS, POLICIES = frozen("signatures"), frozen("answers"), frozen("policies")


@pytest.fixture(scope="module")
def objects():
    return library.objects()


def signature_breaches(then, now):
    current = {name: (place, kind, default) for place, (name, kind, default) in enumerate(now)}
    for place, (name, kind, default) in enumerate(then):
        if kind.startswith("VAR_"):
            if kind not in [each[1] for each in now]:
                yield f"{name} is gone"
        elif name not in current:
            yield f"{name} is gone"
        elif kind == "POSITIONAL_OR_KEYWORD" and current[name][:2] != (place, kind):
            yield f"{name} has moved"
        elif current[name][1] not in (kind, "POSITIONAL_OR_KEYWORD"):
            yield f"{name} is no keyword"
        elif default is not None and current[name][2] != default:
            yield f"{name} has another default"
    for name, kind, default in now:
        is_new = name not in [each[0] for each in then]
        if is_new and default is None and not kind.startswith("VAR_"):
            yield f"{name} is newly required"


def test_every_name_is_still_exported():
    names = {path for path in SIGNATURES if "." not in path} | set(library.RESULTS)
    assert names <= set(rc.__all__) & set(dir(rc))
    assert isinstance(rc.__version__, str)


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, marks=pytest.mark.spark if path.startswith("spark.") else ())
        for path in SIGNATURES
    ],
)
def test_every_call_still_fits(path):
    if path.startswith("spark."):
        pytest.importorskip("pyspark", reason=NEEDS_SPARK)
    now = library.parameters(library.callable_at(path))
    assert list(signature_breaches(upgraded_signature(path, SIGNATURES[path]), now)) == []


@pytest.mark.parametrize("name", ANSWERS)
def test_a_result_has_the_same_parts(name, objects):
    assert_kept(ANSWERS[name], library.answers(name, objects[name]))


@pytest.mark.parametrize("state", ["unused", "used"])
@pytest.mark.parametrize("name", ANSWERS)
def test_a_pickle_loads_and_answers_the_same(name, state):
    with zipfile.ZipFile(FROZEN / "pickles.zip") as archive:
        loaded = pickle.loads(archive.read(f"{state}/{name}.pickle"))
    saved_again = pickle.loads(pickle.dumps(loaded))
    for thing in (loaded, saved_again):
        assert_kept(ANSWERS[name], library.answers(name, thing))


@pytest.mark.parametrize("kind", POLICIES)
def test_a_policy_loads_decides_the_same_and_loses_no_field(kind):
    path = FROZEN / f"policy_{kind}.json"
    policy, fields = rc.Policy.load(path), policy_fields(path.read_bytes())
    assert_kept(POLICIES[kind], library.answers("policy", policy))
    assert fields["rule"]["kind"] == kind
    assert policy.rule.lower == float(fields["rule"]["lower"])
    assert policy.rule.upper == float(fields["rule"]["upper"])


@pytest.mark.parametrize(
    ("now", "is_kept"),
    [
        (lambda a, b=1, *, c=2: None, True),
        (lambda a=0, b=1, d=3, *, e=4, c=2: None, True),
        (lambda a, d=3, b=1, *, c=2: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda z, b=1, *, c=2: None, False),
        (lambda a, b=1: None, False),
        (lambda a, b=1, *, c=3: None, False),
        (lambda a, b=1, *, c: None, False),
        (lambda a, b=1, *, c=2, d: None, False),
    ],
)
def test_a_signature_may_only_grow(now, is_kept):
    then = library.parameters(lambda a, b=1, *, c=2: None)
    assert any(signature_breaches(then, library.parameters(now))) != is_kept


def test_a_record_may_only_grow():
    then = {"a": [{"b": 1}], "c": [1, None]}
    assert not any(breaches(then, {"a": [{"b": 2}, {"b": 1, "d": 0}], "c": [1.0, None], "e": 0}))
    for change in ({"a": [{"d": 1}]}, {"a": None}, {"c": [1]}, {"c": [True, None]}, {"c": [1, 0]}):
        assert any(breaches(then, then | change))
    assert any(breaches(then, {"a": then["a"]}))
