import json
import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rejectcore as rc
from rejectcore import compare_rules
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings, Volume
from rejectcore.core.cases import Cases
from rejectcore.core.targets import Targets
from rejectcore.deploy.policy import policy_for
from rejectcore.io.formats.atomic import replacing
from tests.deploy.support import COSTS, LECTURE_POLICY, policy_with
from tests.support import letters

# Never edit or regenerate this file: every later rejectcore must go on reading it.
VERSION_1 = Path(__file__).with_name("policy_version_1.json")
LABELS, SCORES = rc.GaussianScenario(size=400, prior=0.3).sample()
CURVE = rc.roc(LABELS, SCORES)


def test_format_version_1_is_read_for_good():
    policy = rc.Policy.load(VERSION_1)
    assert policy.rule == rc.Rule(-math.inf, 0.002877, "lower")
    assert letters(policy.decide([-math.inf, 0.002877, 0.0028771, None])) == "RRNR"
    assert policy.settings == Settings(
        costs=rc.Costs(
            fp=5, fn=10, reject=1, tp=-1, tn=-0.5, reviewer_miss=0.1, reviewer_false_alarm=0.05
        ),
        prior=0.2,
        score_prior=0.5,
        max_reject_rate=0.3,
        cap_confidence=0.9,
        targets=Targets(sensitivity=0.9, confidence=0.8, joint=True),
        current=(-math.inf, 0.002877),
        volume=Volume(1200, "week", "€"),
        rule="current",
    )
    assert (policy.score_name, policy.score_position, policy.scale) == ("p value", 2, "raw")
    assert (policy.negative_name, policy.positive_name) == ("ok", "défaut")
    assert (policy.label_name, policy.weight_name) == ("outcome", "w")
    assert policy.expected.fitted.counts.tolist() == [[70, 10.5, 0], [4, 36, 0]]
    assert policy.expected.held_out_cost.variance == 0.0025
    assert rc.Policy.from_json(policy.to_json()) == policy


def test_the_lecture_policy_expects_what_was_worked_by_hand():
    assert LECTURE_POLICY.rule == rc.Rule(0.2, 0.535)
    assert LECTURE_POLICY.expected.fitted.counts.tolist() == [[1, 8, 1], [0, 5, 5]]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["roc", "chow", "calibrated", "no_reject"])
def test_the_held_out_part_is_that_of_compare_rules(kind):
    options = {"prior": 0.1, "score_prior": 0.3, "max_reject_rate": 0.2}
    policy = rc.Policy.fit(CURVE, COSTS, rule=kind, **options)
    held = compare_rules(LABELS, SCORES, COSTS, **options)[kind]
    assert policy.expected.held_out_cost.mean == pytest.approx(held.cost)
    assert policy.expected.held_out_cost.variance == pytest.approx(held.variance)
    assert policy.expected.held_out.counts == pytest.approx(held.counts)
    assert rc.Policy.from_json(policy.to_json()) == policy


def test_copies_of_a_case_stay_in_one_fold_when_they_are_a_group():
    labels, scores, groups = (np.repeat(each, 5) for each in (LABELS, SCORES, np.arange(400)))
    curve = rc.roc(labels, scores)
    grouped = Cases(labels, scores, {"group": groups})
    held = policy_for(analyse(grouped, Settings(costs=COSTS))).expected.held_out_cost
    assert held.mean == pytest.approx(
        compare_rules(labels, scores, COSTS, groups=groups)["blended"].cost
    )
    assert held.variance > 3 * rc.Policy.fit(curve, COSTS).expected.held_out_cost.variance


def test_a_rule_of_ones_own_is_the_same_held_out():
    policy = rc.Policy.fit(CURVE, COSTS, rule=rc.Rule(0.1, 0.9), classes=("ok", "fraud"))
    assert (policy.settings.kind, policy.positive_name) == ("current", "fraud")
    assert policy.expected.held_out == policy.expected.fitted


def test_a_guaranteed_rule_needs_no_costs():
    guarantee = rc.guaranteed_rule(CURVE, sensitivity=0.9, specificity=0.9, joint=True)
    policy = rc.Policy.from_json(rc.Policy.fit(CURVE, rule=guarantee).to_json())
    assert policy.rule == guarantee.rule
    assert policy.settings.targets.confidence_each() == pytest.approx(0.95**0.5)
    assert policy.expected.held_out is not None
    assert policy.expected.held_out_cost is None


def test_nothing_is_held_out_where_the_folds_cannot_keep_the_guarantee():
    guarantee = rc.guaranteed_rule(CURVE, sensitivity=0.975)  # needs 119 of the 120 positives
    assert guarantee.sensitivity.holds
    assert rc.Policy.fit(CURVE, rule=guarantee).expected.held_out is None


def test_two_rows_are_enough():
    policy = rc.Policy.fit(rc.roc([0, 1], [1.0, 1.0000000000000002]), COSTS)
    assert policy.expected.held_out is None
    assert letters(rc.Policy.from_json(policy.to_json()).decide([1.0, 1.0000000000000002])) == "NP"


def test_the_file_is_strict_json_that_does_not_grow_with_the_rows():
    text = policy_with(rc.Rule(-math.inf, math.inf)).to_json()
    assert json.loads(text, parse_constant=pytest.fail)["rule"]["upper"] == "inf"
    large = rc.Policy.fit(rc.roc(*rc.GaussianScenario(size=20_000).sample()), COSTS)
    assert len(large.to_json()) < len(text) + 100


def test_the_order_of_the_rows_does_not_change_the_file():
    backwards = rc.roc(LABELS[::-1], SCORES[::-1])
    assert rc.Policy.fit(backwards, COSTS).to_json() == rc.Policy.fit(CURVE, COSTS).to_json()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_survives_a_windows_editor(encoding, tmp_path):
    text = VERSION_1.read_text("utf-8").replace("\n", "\r\n")
    (tmp_path / "p.json").write_bytes(text.encode(encoding))
    assert rc.Policy.load(tmp_path / "p.json") == rc.Policy.load(VERSION_1)


def test_a_file_name_that_is_not_unicode_survives(tmp_path):
    policy = policy_with(rc.Rule(0, 1), data_name=os.fsdecode(b"caf\xe9.csv"))
    policy.save(tmp_path / "p.json")
    assert rc.Policy.load(tmp_path / "p.json") == policy


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 3', '"version": 4', "format version 4.*upgrade rejectcore"),
        ('"version": 3', '"version": true', "'version' is true"),
        ('"rejectcore policy"', '"other"', "is not a rejectcore policy"),
        ('"lower": 0.2', '"lower": 0.9', "lower threshold .* is above the upper"),
        ('"lower": 0.2', '"lower": NaN', "'rule.lower' is NaN"),
        ('"lower": 0.2', '"lower": 1e999', "'rule.lower' is Infinity"),
        ('"lower": 0.2', '"lower": "0.2"', "'rule.lower' is \"0.2\" and not a number"),
        ('"lower": 0.2', '"lower": 0.2, "lower": 0.3', "'lower' appears twice"),
        ('"lower": 0.2', '"lower": 0.2, "lowest": 0', "'rule.lowest' is unknown"),
        ('"lower": 0.2,', "", "'rule.lower' is missing"),
        ('"lower": 0.2', '"lower": 0,2', "invalid at line 6"),
        ('"higher"', '"up"', "not 'higher' or 'lower'"),
        ('"fp": 10', '"fp": -1', "false positive cost .* must be above"),
    ],
)
def test_damage_is_named(old, new, message):
    with pytest.raises(rc.InputError, match=message):
        rc.Policy.from_json(LECTURE_POLICY.to_json().replace(old, new))


def test_no_file_that_breaks_off_is_accepted():
    whole = VERSION_1.read_bytes().rstrip()
    for length in range(len(whole)):
        with pytest.raises(rc.InputError, match=r"is damaged|is not a rejectcore policy"):
            rc.Policy.from_json(whole[:length])


def test_any_value_in_any_field_gives_a_policy_or_one_sentence():
    document = json.loads(VERSION_1.read_bytes())

    def fields(section):
        for key, value in section.items():
            yield section, key, value
            yield from fields(value) if isinstance(value, dict) else ()

    refusals = []
    for section, key, original in list(fields(document)):
        for value in (None, True, -1, 0, 0.5, 10**400, 1e308, "", "a; b", "inf", [], [1], {}):
            section[key] = value
            try:
                policy = rc.Policy.from_json(json.dumps(document))
            except rc.InputError as error:
                refusals.append(str(error))
            else:
                assert rc.Policy.from_json(policy.to_json()) == policy
        section[key] = original
    assert len(refusals) > 500
    assert all(text.startswith("The policy ") and text.endswith(".") for text in refusals)


@pytest.mark.parametrize("text", [b"", b"score,label\n", b"[" * 100_000, b"\x89PNG\xff", "[1]"])
def test_other_files_are_not_policies(text):
    with pytest.raises(rc.InputError, match="is not a rejectcore policy"):
        rc.Policy.from_json(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"costs": None}, "needs costs"),
        ({"rule": "best"}, "The rule is 'best'"),
        ({"rule": rc.Rule(0, 1, "lower")}, "direction"),
        ({"score": 2}, "score column is 2"),
        ({"classes": "no"}, "negative and the positive label"),
    ],
)
def test_fit_refuses(options, message):
    with pytest.raises(rc.InputError, match=message):
        rc.Policy.fit(CURVE, **{"costs": COSTS, **options})


def test_deciding_loads_no_table_library():
    code = (
        f"import sys, rejectcore as rc; rc.Policy.load({str(VERSION_1)!r}).decide([0.5]); "
        "print({'pandas', 'pyarrow', 'sklearn', 'streamlit', 'plotly'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_a_failed_write_leaves_the_earlier_file_whole(failure, tmp_path):
    path = tmp_path / "policy.json"
    path.write_text("earlier")

    def write_half():
        with replacing(path) as file:
            file.write(b"half")
            raise failure

    with pytest.raises(failure):
        write_half()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


def test_saving_keeps_a_link_and_the_permissions(tmp_path):
    target, link = tmp_path / "policy.json", tmp_path / "live.json"
    target.touch(0o600)
    link.symlink_to(target)
    LECTURE_POLICY.save(link)
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600
    assert rc.Policy.load(target) == LECTURE_POLICY


def test_paths_that_cannot_be_used(tmp_path):
    with pytest.raises(rc.InputError, match="is a folder"):
        LECTURE_POLICY.save(tmp_path)
    with pytest.raises(rc.InputError, match="There is no folder"):
        LECTURE_POLICY.save(tmp_path / "absent" / "policy.json")
    with pytest.raises(rc.InputError, match="There is no policy file"):
        rc.Policy.load(tmp_path / "policy.json")
