"""What 0.3.0 saved still opens whole, and decides the same."""

import json
import pickle
import zipfile
from functools import reduce
from operator import getitem

import pytest

import rejectcore as rc
from tests.release.record import assert_kept, frozen, policy_fields
from tests.release.v0_3 import saved
from tests.release.v0_3.saved import FROZEN

ANSWERS, DECISIONS = frozen("answers", FROZEN), frozen("decisions", FROZEN)


def unpickled(name):
    with zipfile.ZipFile(FROZEN / "pickles.zip") as archive:
        return pickle.loads(archive.read(f"{name}.pickle"))


@pytest.mark.parametrize("kind", saved.POLICIES)
def test_a_policy_opens_and_loses_no_field(kind):
    text = (FROZEN / f"v3_{kind}.json").read_text(encoding="utf-8")
    document, (_, telling_field) = json.loads(text), saved.POLICIES[kind]
    assert document["version"] == 3
    assert reduce(getitem, telling_field.split("."), document)
    assert_kept(policy_fields(text), policy_fields(rc.Policy.from_json(text).to_json()))


@pytest.mark.parametrize("kind", saved.POLICIES)
def test_a_policy_decides_the_same_from_its_file_and_from_its_pickle(command, tmp_path, kind):
    assert len(set(DECISIONS[kind]["decision"].split())) > 1
    unpickled(f"policies/{kind}").save(tmp_path / "policy.json")
    for policy in (FROZEN / f"v3_{kind}.json", tmp_path / "policy.json"):
        assert_kept(DECISIONS[kind], saved.decisions(command, policy))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ANSWERS)
def test_a_pickle_loads_and_answers_the_same(name):
    loaded = unpickled(name)
    for thing in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert_kept(ANSWERS[name], saved.answers(name, thing))
