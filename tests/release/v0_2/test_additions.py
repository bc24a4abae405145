"""What 0.2.0 added keeps working, and what it saved still loads."""

import json
import pickle
import re
import zipfile

import pandas as pd
import pytest

import rejectcore as rc
from tests.release import library as first, links
from tests.release.record import assert_kept, breaches, frozen, policy_fields
from tests.release.test_library import signature_breaches
from tests.release.upgrade import (
    keep_cap_on_sample,
    revised,
    upgraded,
    upgraded_link,
    upgraded_signature,
)
from tests.release.v0_2 import commands, library
from tests.release.v0_2.commands import FROZEN

RESULTS, ANSWERS, LINKS = (frozen(name, FROZEN) for name in ("commands", "answers", "links"))
REFITTED_ALIKE = (
    *("blended", "roc", "calibrated", "no_reject", "table", "pair"),
    *("defer_costs", "predicted", "laboratory", "options"),
)
BASELINE, OVER_PAIR = "out.held_out.baseline", "out.held_out.table_over_pair"
REVISED = {
    **{f"check {name}": {"zero": ["out.refit"]} for name in REFITTED_ALIKE},
    "check chow": {"wider": ["out.refit"]},
    "check current": {"wider": ["out.refit"]},
    "check drift": {"wider": ["out.refit"]},
    "fit no_reject": {"zero": [BASELINE]},
    "fit pair": {"zero": [BASELINE], "wider": ["out.held_out", OVER_PAIR]},
    "fit table": {"wider": ["out.held_out", BASELINE, OVER_PAIR]},
    "compare amounts": {"wider": ["out.table_over_pair", "out.rules.blended", "out.rules.roc"]},
}
(BY_AMOUNT,) = (link for link in LINKS if "data=payments" in link)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    commands.lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_every_call_still_fits():
    for path, then in frozen("signatures", FROZEN).items():
        now = first.parameters(first.callable_at(path))
        assert list(signature_breaches(upgraded_signature(path, then), now)) == [], path


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_results_have_the_same_parts():
    now = {name: library.answers(name, each) for name, each in library.objects().items()}
    assert_kept(ANSWERS, now)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_advice_has_the_same_parts():
    now = {name: library.advice_answers(each) for name, each in library.advice().items()}
    wider = ["amounts.policy.expected.held_out_cost"]
    assert_kept(revised(frozen("advice", FROZEN), now, wider=wider), now)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_pickle_loads_and_answers_the_same(name):
    with zipfile.ZipFile(FROZEN / "pickles.zip") as archive:
        loaded = pickle.loads(archive.read(f"{name}.pickle"))
    for thing in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert_kept(ANSWERS[name], library.answers(name, thing))


@pytest.mark.parametrize("kind", commands.POLICIES)
def test_a_policy_loads_decides_the_same_and_loses_no_field(command, kind):
    saved = (FROZEN / f"v2_{kind}.json").read_text(encoding="utf-8")
    assert json.loads(saved)["version"] == 2
    assert_kept(policy_fields(saved), policy_fields(rc.Policy.from_json(saved).to_json()))
    assert commands.decisions(command, kind) == frozen("decisions", FROZEN)[kind]


@pytest.mark.slow
@pytest.mark.parametrize("kind", commands.POLICIES)
def test_fit_saves_the_same_policy(command, folder, kind):
    assert commands.save(command, kind, "now.json").code == 0
    then, now = FROZEN / f"v2_{kind}.json", folder / "now.json"
    old, new = (policy_fields(each.read_bytes()) for each in (then, now))
    wider = ["expected.held_out_cost"] if kind in ("table", "pair") else []
    assert_kept(revised(old, new, wider=wider), new)
    now.replace(folder / then.name)
    assert commands.decisions(command, kind) == frozen("decisions", FROZEN)[kind]


def test_every_flag_is_still_offered(command):
    assert_kept(frozen("flags", FROZEN), commands.flags(command))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in RESULTS if name != "refit"])
def test_a_line_gives_the_same(command, name):
    line = commands.LINES[name]
    if name.startswith("check"):
        keep_cap_on_sample(line.split()[1])
    now = commands.result(command, line)
    if name.startswith("fit defer"):
        now["out"]["classes"] = _by_true_class(now["out"])
    assert_kept(revised(RESULTS[name], now, **REVISED.get(name, {})), now)


def _by_true_class(fitted):
    """`classes` now goes by the predicted class. The released table follows from the threshold."""
    cases = pd.read_csv("classes.csv")
    shares = cases.filter(like="prob_")
    cases = cases.assign(
        deferred=shares.max(axis=1) < fitted["threshold"],
        wrong=shares.idxmax(axis=1) != "prob_" + cases.label,
    )
    assert sum(each["cases"] for each in fitted["classes"]) == len(cases)
    table = [
        {
            "name": name,
            "cases": len(own),
            "deferred": float(own.deferred.mean()),
            "error": float(own.wrong[~own.deferred].mean()),
        }
        for name, own in cases.groupby("label")
    ]
    return sorted(table, key=lambda each: (-each["error"], -each["deferred"], each["name"]))


def test_a_refit_differs_only_by_using_more_of_a_cap_on_tied_scores(command):
    then, now = RESULTS["refit"], commands.result(command, commands.LINES["refit"])
    moved = re.compile(r"\$\.out\.(new\.(upper|table|cost)|saving\.(saving|low|high))\S* was ")
    assert [each for each in breaches(then, now) if not moved.match(each)] == []
    before, after = (sum(row[1] for row in each["out"]["new"]["table"]) for each in (then, now))
    assert before < after < 0.25


@pytest.mark.parametrize(("line", "code"), commands.EXITS.items())
def test_a_line_exits_the_same(command, line, code):
    assert command(*upgraded(line)).code == code


@pytest.mark.slow
@pytest.mark.parametrize("link", [link for link in LINKS if link != BY_AMOUNT])
def test_a_link_shows_the_same_thresholds_and_shares(link):
    """A headline may add its saving as a share, in brackets."""
    added = (
        links.figures(upgraded_link(link), r"(?<=a case )\(\d+%\)|$") if "way=costs" in link else []
    )
    assert library.zones(link) == sorted({*LINKS[link], *added})


@pytest.mark.slow
def test_a_link_by_amount_reviews_the_same_and_gives_its_unclear_saving_as_an_interval():
    saving, reviewed = LINKS[BY_AMOUNT]
    assert links.figures(BY_AMOUNT, "<h2.*?</h2>") == [reviewed]
    page = "".join(links.markup(links.opened(BY_AMOUNT)))
    below, above = re.search(r"not clear.*?interval −([\d.]+) to ([\d.]+)", page).groups()
    assert (float(above) - float(below)) / 2 == pytest.approx(float(saving), abs=1e-3)
