"""Files that could be misread in silence. Each gives the right result, or one question."""

import gzip
import json
import shutil
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rejectcore as rc
from rejectcore.io.formats import limits
from tests.cli.safety.support import BY_AMOUNT, COSTS, DEFER, as_json, offers, thresholds

pytestmark = [pytest.mark.usefixtures("unsafe"), pytest.mark.filterwarnings("ignore::UserWarning")]


@pytest.fixture(scope="module")
def prepared(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unsafe")
    for file in (shared / "unsafe").glob("*.csv"):
        shutil.copyfile(file, folder / file.name)
    amounts = {"amount": "amount", "fn_per_amount": 1, "fp": 5, "fp_per_amount": 0.1, "reject": 2}
    for name, options in {
        "plain": {"fp": 5, "fn": 20, "reject": 1},
        "ans": {"defer": True, "error": 10, "reject": 1},
        "amt": amounts,
    }.items():
        rc.advise(folder / f"{name}.csv", **options).policy.save(folder / f"{name}.json")
    return folder


@pytest.fixture
def unsafe(prepared, here):
    shutil.copytree(prepared, here, dirs_exist_ok=True)


@pytest.fixture
def summary(command):
    return lambda *arguments: as_json(command(*arguments, "--json"))


def test_the_default_rule_is_the_blended_one_everywhere(summary):
    frame, costs = pd.read_csv("plain.csv"), rc.Costs(fp=5, fn=20, reject=1)
    curve = rc.roc(frame.label, frame.score)
    right = rc.blended_rule(curve, costs)
    assert right != rc.roc_rule(curve, costs)
    assert rc.Rule(*thresholds(summary("fit", "plain.csv", *COSTS))) == right
    assert rc.advise(frame, costs=costs).rule == rc.Policy.fit(curve, costs).rule == right
    asked = summary("fit", "plain.csv", *COSTS, "--rule", "roc")
    assert rc.Rule(*thresholds(asked)) == rc.roc_rule(curve, costs)


def test_a_cap_counts_the_rows_without_a_score(command, summary, decided):
    refused = command("fit", "gaps.csv", *COSTS, "--max-reject-rate", 0.05, "--save", "p.json")
    assert offers(refused, "--max-reject-rate")
    assert not Path("p.json").exists()
    found = summary("fit", "gaps.csv", *COSTS, "--max-reject-rate", 0.3, "--save", "p.json")
    reviewed = (decided("p.json", "gaps.csv") == "review").mean()
    assert found["capacity"]["share"] == pytest.approx(reviewed)
    assert 0.2 < reviewed < 0.29


def test_a_cap_with_money_as_the_weight_can_count_rows(command, decided):
    fit = ("fit", "amt.csv", *COSTS, "--weight", "amount", "--max-reject-rate", 0.05)
    assert offers(command(*fit), "--cap-counts rows", "--cap-counts weight")
    assert command(*fit, "--cap-counts", "rows", "--save", "rows.json").code == 0
    assert 0.02 < (decided("rows.json", "amt.csv") == "review").mean() < 0.05
    assert command(*fit, "--cap-counts", "weight", "--save", "money.json").code == 0
    is_reviewed = decided("money.json", "amt.csv") == "review"
    assert 0 < np.average(is_reviewed, weights=pd.read_csv("amt.csv").amount) < 0.05


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ((*COSTS, "--rule", "chow", "--max-reject-rate", 0.02), "--rule"),
        (
            ("--sensitivity", 0.98, "--specificity", 0.98, "--max-reject-rate", 0.05),
            "--sensitivity",
        ),
    ],
)
def test_a_rule_over_its_cap_is_shown_and_not_saved(command, summary, options, remedy):
    assert not summary("fit", "plain.csv", *options)["capacity"]["holds"]
    refused = command("fit", "plain.csv", *options, "--save", "p.json")
    assert offers(refused, "--max-reject-rate", remedy)
    assert not Path("p.json").exists()


def test_an_id_that_repeats_is_the_group(summary):
    fit = ("fit", "patients.csv", "--sensitivity", 0.95)
    found, apart = summary(*fit), summary(*fit, "--group", "none")
    assert thresholds(found) == thresholds(summary(*fit, "--group", "patient_id"))
    assert thresholds(found)[0] < thresholds(apart)[0]
    assert any("patient_id" in note for note in found["notes"])
    assert found["group"]
    assert not apart["group"]


def test_a_question_that_repeats_is_the_group(summary, shared):
    file = shared / "outputs" / "repeated_questions.csv"
    found = summary("fit", file, "--defer", "--max-error", 0.3)
    assert "question_id" in json.dumps(found["group"])
    assert any("question_id" in note for note in found["notes"])


def test_percentages_are_decided_as_their_probabilities(command, decided):
    assert offers(command("apply", "plain.json", "percent.csv", "-o", "out.csv"), "--scale percent")
    right = decided("plain.json", "plain.csv")
    assert list(decided("plain.json", "percent.csv", "--scale", "percent")) == list(right)
    assert set(right) == {"negative", "review", "positive"}


def test_codes_go_to_review(command, decided):
    assert offers(command("apply", "plain.json", "code.csv", "-o", "-"), "--missing -999")
    codes = ("--missing=-999", "--missing=-1", "--missing=999")
    for answer in (codes, ("--missing", "none")):
        assert set(decided("plain.json", "code.csv", *answer)[[0, 1, 3]]) == {"review"}


def test_an_empty_prediction_is_no_answer(command, decided):
    assert offers(command("apply", "ans.json", "noanswer.csv", "-o", "-"), "--scale probability")
    found = decided("ans.json", "noanswer.csv", "--scale", "probability")
    assert list(found) == ["defer", "answer", "defer", "defer"]


def test_cents_are_decided_as_their_amounts(command, decided):
    assert offers(command("apply", "amt.json", "amt_cents.csv", "-o", "-"), "--amount-unit cents")
    right = list(decided("amt.json", "amt.csv"))
    assert list(decided("amt.json", "amt_cents.csv", "--amount-unit", "cents")) == right
    assert list(decided("amt.json", "amt_cents.csv", "--amount-unit", "same")) != right


def test_two_currencies_are_a_question(command, decided):
    assert offers(command("apply", "amt.json", "cur.csv", "-o", "-"), "--amount-unit same")
    codes = rc.Policy.load("amt.json").decide([0.02, 0.02], amount=[1200, 12])
    right = [("negative", "positive", "review")[code] for code in codes]
    assert list(decided("amt.json", "cur.csv", "--amount-unit", "same")) == right


def test_a_pending_label_is_no_class(command, summary):
    fit = ("fit", "pending.csv", *COSTS, "--positive", 1)
    assert offers(command(*fit), "--missing pending")
    pd.read_csv("pending.csv").query("label != 'pending'").to_csv("known.csv", index=False)
    right = thresholds(summary("fit", "known.csv", *COSTS))
    assert thresholds(summary(*fit, "--missing", "pending")) == right


def test_a_new_label_can_be_positive(command, summary):
    assert offers(command("check", "plain.json", "third.csv"), "--also-positive chargeback")
    pd.read_csv("third.csv").replace("chargeback", "1").to_csv("merged.csv", index=False)
    found = summary("check", "plain.json", "third.csv", "--also-positive", "chargeback")
    assert found["findings"] == summary("check", "plain.json", "merged.csv")["findings"]


def test_check_asks_whether_a_file_is_down_sampled(command, decided):
    command("fit", "plain.csv", *COSTS, "--prior", 0.02, "--max-reject-rate", 0.1, "--save", "p")
    check = ("check", "p", "plain.csv")
    assert offers(command(*check), "--prior 0.02", "--prior none")
    assert command(*check, "--prior", 0.02).code == 0
    assert (decided("p", "plain.csv") == "review").mean() > 0.1
    assert command(*check, "--prior", "none").code == 1


def test_scores_that_run_backwards_are_a_question(command, summary, shared):
    file = shared / "scores" / "alzheimer_csf.csv"
    fit = ("fit", file, "--score", "Ab_42", "--positive", "Impaired", "--sensitivity", 0.9)
    stopped = command(*fit, "--save", "p.json")
    assert offers(stopped, "--direction lower")
    assert not stopped.out
    assert not Path("p.json").exists()
    assert summary(*fit, "--direction", "lower")["auc"] == pytest.approx(0.76, abs=0.01)
    assert summary(*fit, "--direction", "higher")["auc"] == pytest.approx(0.24, abs=0.01)
    with pytest.raises(rc.InputError, match="direction="):
        rc.advise(file, score="Ab_42", positive="Impaired", sensitivity=0.9)


@pytest.mark.parametrize(
    "line", [("fit", "plain.csv", *COSTS), ("refit", "plain.json", "rows.csv")]
)
def test_saving_replaces_only_a_policy(command, line):
    data = Path("gaps.csv").read_bytes()
    assert command(*line, "--save", "gaps.csv").code == 2
    with pytest.raises(rc.InputError):
        rc.Policy.load("plain.json").save("gaps.csv")
    assert Path("gaps.csv").read_bytes() == data
    assert command(*line, "--save", "ans.json").code == 0
    assert rc.Policy.load("ans.json").score_name == "score"


def test_a_refit_asks_for_the_policys_groups(command, summary):
    fit = ("fit", "grp.csv", "--score", "score", "--sensitivity", 0.95)
    grouped = summary(*fit, "--group", "site", "--save", "grp.json")
    assert offers(command("refit", "grp.json", "grp_nocol.csv"), "--group site", "--group none")
    assert summary("refit", "grp.json", "grp.csv")["new"]["lower"] == thresholds(grouped)[0]
    apart = summary("refit", "grp.json", "grp_nocol.csv", "--group", "none")
    assert apart["new"]["lower"] == thresholds(summary(*fit, "--group", "none"))[0]


@pytest.mark.parametrize(("file", "code"), [("ans_unknown.csv", "unknown"), ("ans_m1.csv", "-1")])
def test_an_unknown_truth_is_no_wrong_answer(command, summary, file, code):
    frame = pd.read_csv(file)
    frame[frame.truth != code].to_csv("known.csv", index=False)
    right = summary("fit", "known.csv", *DEFER)["threshold"]
    assert offers(command("fit", file, *DEFER), f"--missing {code}")
    assert summary("fit", file, *DEFER, f"--missing={code}")["threshold"] == right
    checked = summary("check", "ans.json", file)
    assert (checked["holds"], checked["labelled_rows"]) == (True, (frame.truth != code).sum())
    assert command("refit", "ans.json", file, "--save", "new.json").code == 0
    assert rc.Policy.load("new.json").rule.upper == right


def test_a_table_of_counts_is_checked_and_refitted_as_its_rows(command, summary):
    for name in ("check", "refit"):
        assert offers(command(name, "plain.json", "cnt.csv"), "--count n")
    files = (("cnt.csv", "--count", "n"), ("rows.csv",))
    counts, rows = (summary("check", "plain.json", *file)["findings"] for file in files)
    assert [each["observed"] for each in counts] == pytest.approx([e["observed"] for e in rows])
    counts, rows = (summary("refit", "plain.json", *file)["new"] for file in files)
    assert (counts["lower"], counts["upper"]) == (rows["lower"], rows["upper"])


def test_a_refit_on_percentages_decides_that_file(command, decided):
    refit = ("refit", "plain.json", "percent.csv", "--save", "new.json")
    assert offers(command(*refit), "--scale percent")
    assert command(*refit, "--scale", "percent").code == 0
    assert list(decided("new.json", "percent.csv")) == list(decided("plain.json", "plain.csv"))


def test_partial_labels_do_not_hide_a_dead_model(summary):
    frame, generator = pd.read_csv("plain.csv"), np.random.default_rng(0)
    frame["label"] = generator.permutation(frame.label)
    frame.to_csv("all.csv", index=False)
    frame["label"] = frame.label.astype("Int64").mask(generator.random(len(frame)) < 0.5)
    frame.to_csv("some.csv", index=False)
    whole, part = (summary("check", "plain.json", file) for file in ("all.csv", "some.csv"))
    assert not part["holds"]
    assert part["next_step"] == whole["next_step"] != "refit"
    assert part["refit_command"] is None


def test_a_refit_without_scores_names_the_cause_and_the_fix(command):
    pd.read_csv("plain.csv").assign(score=np.nan).to_csv("empty.csv", index=False)
    refused = command("refit", "plain.json", "empty.csv")
    assert refused.code == 2
    assert "A refit needs cases with both a score and a label; add some." in refused.err


def test_apply_keeps_the_limits_of_fit(command, monkeypatch):
    columns = limits.COLUMNS + 1
    header = "label,score," + ",".join(f"c{at}" for at in range(columns))
    Path("wide.csv").write_text("\n".join([header, *(f"{y},0.{y}" + ",1" * columns for y in "01")]))
    monkeypatch.setattr(limits, "ANY_RATIO_BYTES", 100_000)
    Path("packed.csv.gz").write_bytes(gzip.compress(b"label,score\n" + b"0,0.1\n1,0.9\n" * 100_000))
    for file, word in (("wide.csv", "columns"), ("packed.csv.gz", "unpacks")):
        assert offers(command("fit", file, *COSTS), word)
        assert offers(command("apply", "plain.json", file, "-o", f"out_{file}"), word)
        assert not Path(f"out_{file}").exists()


def test_a_row_of_totals_is_no_case(summary, decided):
    assert summary("fit", "ans_total.csv", *DEFER)["rows"] == 200
    assert summary("check", "ans.json", "ans_total.csv")["rows"] == 200
    assert list(decided("ans.json", "ans_total.csv").dropna()) == list(
        decided("ans.json", "ans.csv")
    )


def test_a_code_among_the_amounts_is_not_costed(command, summary, decided):
    assert offers(command("fit", "amt_code.csv", *BY_AMOUNT), "--missing 999999")
    frame = pd.read_csv("amt_code.csv")
    frame.replace(999_999, np.nan).to_csv("blank.csv", index=False)
    found = summary("fit", "amt_code.csv", *BY_AMOUNT, "--missing", 999_999, "--save", "p.json")
    assert found["rules"] == summary("fit", "blank.csv", *BY_AMOUNT)["rules"]
    assert set(decided("p.json", "amt_code.csv")[frame.amount == 999_999]) == {"review"}


def test_a_breakdown_joins_spellings(summary):
    groups = summary("fit", "by_case.csv", *COSTS, "--by", "country")["by"]
    assert [each["cases"] for each in groups if each["value"].upper() == "DE"] == [180]
    places = [unicodedata.normalize(form, "Zürich") for form in ("NFC", "NFD")] + ["Bern"]
    pd.read_csv("plain.csv").assign(town=places * 500).to_csv("towns.csv", index=False)
    groups = summary("fit", "towns.csv", *COSTS, "--by", "town")["by"]
    assert sorted(each["cases"] for each in groups) == [500, 1000]


@pytest.mark.parametrize(
    ("line", "idle"),
    [
        (("fit", "amt.csv", *BY_AMOUNT), ("--score-prior", 0.1)),
        (("fit", "plain.csv", "--sensitivity", 0.9), ("--score-prior", 0.1)),
        (("compare", "plain.csv", "--max-reject-rate", 0.1), ("--score-prior", 0.1)),
        (("fit", "ans.csv", *DEFER), ("--score-prior", 0.1)),
        (("fit", "plain.csv", "--sensitivity", 0.9), ("--joint",)),
        (("fit", "plain.csv", "--sensitivity", 0.9), ("--currency", "€")),
        (("fit", "plain.csv", "--sensitivity", 0.9), ("--cost-ranges",)),
        (("report", "plain.csv", *COSTS, "-o", "out.html"), ("--period", "week")),
        (("fit", "plain.csv", *COSTS), ("--cap-counts", "rows")),
        (("fit", "plain.csv", *COSTS), ("--amount-unit", "same")),
        (("fit", "ans.csv", *DEFER), ("--also-positive", "cat")),
        (("apply", "plain.json", "amt.csv", "-o", "out.csv"), ("--amount", "amount")),
        (("check", "plain.json", "amt.csv"), ("--amount-unit", "cents")),
        (("sql", "plain.json"), ("--amount-unit", "cents")),
    ],
)
def test_an_option_without_effect_is_refused(command, line, idle):
    assert offers(command(*line, *idle), idle[0])


@pytest.mark.parametrize("line", [("apply", "-o", "-"), ("check",), ("refit",)])
def test_a_column_that_is_not_there_is_refused(command, line):
    name, *output = line
    assert offers(command(name, "ans.json", "ans.csv", *output, "--predicted", "nosuch"), "nosuch")


def test_advise_takes_the_options_of_fit_and_refuses_idle_ones():
    frame, costs = pd.read_csv("plain.csv"), rc.Costs(fp=5, fn=20, reject=1)
    with pytest.raises(rc.InputError, match="skip"):
        rc.advise(frame, costs=costs, skip=500)
    with pytest.raises(rc.InputError, match="score_prior"):
        rc.advise(frame, sensitivity=0.9, score_prior=0.1)
    with_ranges, without = (rc.advise(frame, costs=costs, cost_ranges=b) for b in (True, False))
    assert len(repr(with_ranges)) > len(repr(without))
