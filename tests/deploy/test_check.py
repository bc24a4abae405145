"""`rejectcore check`, from the files to the exit status."""

import json

import numpy as np
import pandas as pd
import pytest

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings
from rejectcore.core.targets import Targets
from rejectcore.deploy.policy import policy_for
from rejectcore.io.meaning.choices import Choices
from rejectcore.io.meaning.reader import read_cases
from tests.support import row_costs

COSTS = rc.Costs(fp=5, fn=10, reject=1)


def cases(rows, *, seed=1, prior=0.3, shift=0.0):
    generator = np.random.default_rng(seed)
    labels = generator.random(rows) < prior
    margins = generator.normal(size=rows) + 1.5 * labels + shift
    return pd.DataFrame(
        {"other": margins**2, "outcome": np.where(labels, "fraud", "ok"), "m": margins}
    )


class Desk:
    def __init__(self, folder, command):
        self.folder, self.command = folder, command

    def file(self, frame, **options):
        frame.to_csv(self.folder / "cases.csv", index=False, **options)
        return self.folder / "cases.csv"

    def fit(self, frame, choices=None, **settings):
        usual = {"label": "outcome", "scores": ("m",), "positive": "fraud"}
        return self.fit_file(self.file(frame), Choices(**usual | (choices or {})), **settings)

    def fit_file(self, path, choices=None, **settings):
        dataset, settings = read_cases(path, choices), Settings(**{"costs": COSTS} | settings)
        policy = policy_for(analyse(dataset, settings))
        policy.save(self.folder / "policy.json")
        return policy

    def run(self, frame, *flags, **options):
        files = self.folder / "policy.json", self.file(frame, **options)
        ran = self.command("check", *files, *flags)
        return ran.code, ran.out, ran.err

    def check(self, frame, *flags, **options):
        status, printed, self.said = self.run(frame, "--json", *flags, **options)
        assert printed, self.said
        result = json.loads(printed, parse_constant=pytest.fail)
        assert status == (0 if result["holds"] else 1)
        result["by"] = {(each["measure"], each["zone"]): each for each in result["findings"]}
        result["drifted"] = {key for key, each in result["by"].items() if each["drifted"]}
        result["notes"] = " ".join(result["notes"])
        return result


@pytest.fixture
def desk(tmp_path, command):
    return Desk(tmp_path, command)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_figures_are_those_of_the_rows(desk, sign):
    fitting, new = (cases(3000, seed=seed).assign(m=lambda f: sign * f.m) for seed in (0, 1))
    policy = desk.fit(fitting, {"direction": "higher" if sign > 0 else "lower"})
    result = desk.check(new)
    assert result["holds"]
    decisions, labels = policy.decide(new.m), (new.outcome == "fraud").to_numpy()
    for zone, code in (("negative", 0), ("reject", -1), ("positive", 1)):
        share = result["by"]["zone_share", zone]
        assert share["observed"] == pytest.approx(np.mean(decisions == code))
        assert share["expected"] == pytest.approx(np.mean(policy.decide(fitting.m) == code))
        positives = result["by"]["positives", zone]["observed"]
        assert positives == pytest.approx(labels[decisions == code].mean())
    paid = row_costs(labels, COSTS)[np.arange(len(new)), np.array([0, 2, 1])[decisions]]
    assert result["by"]["cost", None]["observed"] == pytest.approx(paid.mean())


def test_refitting_on_unchanged_cases_shows_no_phantom_saving(desk):
    policy = desk.fit(cases(3000, seed=0))
    held_out, in_sample = [], []
    for seed in range(1, 13):
        new = cases(300, seed=seed)
        held_out.append(desk.check(new)["refit"]["saving"])
        curve = rc.roc(new.outcome == "fraud", new.m)
        kept, refitted = (
            rc.evaluate(r, curve, COSTS) for r in (policy.rule, rc.roc_rule(curve, COSTS))
        )
        in_sample.append(kept.cost - refitted.cost)
    assert np.mean(held_out) < 0.02 < 0.05 < np.mean(in_sample)


def test_drift_exits_1_and_the_refit_saves_what_it_would_on_fresh_cases(desk):
    policy = desk.fit(cases(3000, seed=0), rule="roc")
    new, fresh = cases(4000, shift=-1), cases(300_000, seed=2, shift=-1)
    status, printed, _ = desk.run(new)
    assert status == 1
    assert printed.startswith("The rule has drifted")
    assert "would save" in printed

    curves = [rc.roc(each.outcome == "fraud", each.m) for each in (new, fresh)]
    kept, refitted = (
        rc.evaluate(rule, curves[1], COSTS).cost
        for rule in (policy.rule, rc.roc_rule(curves[0], COSTS))
    )
    refit = desk.check(new)["refit"]
    assert 0 < refit["low"] < kept - refitted < refit["high"]


def test_without_labels_only_the_shares_are_checked(desk):
    desk.fit(cases(3000, seed=0))
    for new in (cases(2000).drop(columns="outcome"), cases(2000).assign(outcome=None)):
        result = desk.check(new)
        assert (result["holds"], result["refit"], result["labelled_rows"]) == (True, None, 0)
        assert {measure for measure, _ in result["by"]} == {"zone_share"}
    assert not desk.check(cases(2000, shift=0.5)[["m"]])["holds"]


def test_labels_of_the_reviewed_and_the_flagged_show_what_the_shares_cannot(desk):
    policy = desk.fit(cases(3000, seed=0))
    new = cases(4000)
    seen = policy.decide(new.m) != 0
    assert desk.check(new.assign(outcome=new.outcome.where(seen)))["holds"]
    new["outcome"] = new.outcome.sample(frac=1, random_state=0).to_numpy()
    result = desk.check(new.assign(outcome=new.outcome.where(seen)))
    assert result["drifted"] == {("positives", "reject"), ("positives", "positive")}
    assert not {("positives", "negative"), ("cost", None)} & set(result["by"])
    assert "no labels in the negative zone" in result["notes"]


def test_a_stray_blank_label_leaves_the_cost_in_the_check(desk):
    desk.fit(cases(1000, seed=0))
    new = cases(3000)
    new.loc[new.m.idxmin(), "outcome"] = None
    result = desk.check(new)
    assert result["labelled_rows"] == 2999
    assert result["by"]["cost", None]["p_value"] is not None


def test_a_policy_from_a_down_sampled_file(desk):
    fitting = cases(3000, seed=0, prior=0.5)
    desk.fit(fitting, prior=0.05)
    real = desk.check(cases(8000, prior=0.05))
    assert (real["holds"], real["prior"]) == (True, None)
    assert desk.check(cases(8000, prior=0.05)[["m"]])["holds"]
    for alike in (fitting, cases(2000, prior=0.5)):
        status, printed, said = desk.run(alike)
        assert (status, printed, "Was it down-sampled too?" in said) == (2, "", True)
        result = desk.check(alike, "--prior", "0.05")
        assert (result["holds"], result["prior"]) == (True, 0.05)
        assert not desk.check(alike, "--prior", "none")["holds"]
    assert not desk.check(fitting, "--prior", "0.5")["holds"]

    risen = desk.check(cases(4000, prior=0.2))
    assert not risen["holds"]
    assert "If it was down-sampled" in risen["notes"]
    assert desk.check(cases(4000, prior=0.2), "--prior", "0.05")["holds"]


@pytest.mark.parametrize("unit", [1, 1e200])
def test_weights_set_the_shares_but_are_not_cases(desk, unit):
    def thinned(frame):
        kept = frame[(frame.outcome == "fraud") | (frame.index % 5 == 0)]
        return kept.assign(w=np.where(kept.outcome == "fraud", 1.0, 5.0))

    desk.fit(thinned(cases(6000, seed=0)), {"weight": "w"})
    new = thinned(cases(500))
    assert desk.check(new.assign(w=new.w * unit))["holds"]
    assert not desk.check(thinned(cases(6000)).drop(columns="w"))["holds"]
    assert "every row counts once" in desk.said


def test_missing_scores_are_counted_and_many_are_drift(desk):
    desk.fit(cases(3000, seed=0), max_reject_rate=0.7)
    new = cases(2000)
    few = desk.check(new.assign(m=new.m.mask(new.index < 5)))
    assert (few["holds"], few["missing_scores"], few["rows"]) == (True, 5, 2000)
    blank = new.assign(w=2.0)
    blank.loc[:4, ["m", "w"]] = None
    assert desk.check(blank, "--weight", "w")["holds"]
    many = desk.check(new.assign(m=new.m.mask(new.index < 1200)))
    assert many["drifted"] == {("missing", None)}
    assert "above the cap" in many["notes"]
    assert desk.check(new.assign(m=None))["drifted"] == {("missing", None)}


def test_a_policy_without_costs_is_held_to_its_targets(desk):
    desk.fit(cases(3000, seed=0), costs=None, targets=Targets(sensitivity=0.95, specificity=0.9))
    result = desk.check(cases(3000))
    assert (result["holds"], result["refit"]) == (True, None)
    assert ("cost", None) not in result["by"]
    assert ("sensitivity", None) in desk.check(cases(3000, shift=-0.6))["drifted"]


def test_a_policy_without_held_out_counts_judges_only_the_shares(desk):
    desk.fit(cases(9, seed=3))
    result = desk.check(cases(3000))
    tested = {each["measure"] for each in result["findings"] if each["p_value"] is not None}
    assert tested == {"zone_share"}
    assert "too few cases to hold any out" in result["notes"]


def test_tiny_files_and_files_of_one_class_get_an_answer(desk):
    desk.fit(cases(1000, seed=0))
    assert desk.check(cases(1))["holds"]
    assert "Too few cases" in desk.check(cases(8))["notes"]
    result = desk.check(cases(2000).assign(outcome="ok"))
    assert ("positives", "reject") in result["drifted"]
    assert "No label is 'fraud'" in desk.said


def test_a_table_of_counts_is_checked_as_its_rows_are(desk):
    desk.fit(cases(1000, seed=0))
    new = cases(3000, shift=0.3).round(1)
    new.loc[:9, "m"] = None
    table = pd.crosstab(new.m.astype(str).fillna(""), new.outcome).reset_index()
    by_rows = desk.check(new)
    named = desk.check(table.rename(columns={"fraud": "positives", "ok": "negatives"}))
    chosen = desk.check(table, "--positive-counts", "fraud", "--negative-counts", "ok")
    for result in (named, chosen):
        assert (result["rows"], result["missing_scores"]) == (3000, 10)
        assert result["findings"] == [pytest.approx(each) for each in by_rows["findings"]]
        assert result["refit"] == pytest.approx(by_rows["refit"])


@pytest.mark.slow
def test_awkward_files_and_policies_get_an_answer_and_never_a_nan(desk):
    generator = np.random.default_rng(0)
    for trial in range(40):
        unit = generator.choice([1e-200, 1, 1e90])
        reject = unit * generator.choice([0, 1, 20])
        desk.fit(
            cases(generator.choice([8, 60]), seed=trial, prior=0.5).round(generator.choice([0, 3])),
            costs=rc.Costs(fp=5 * unit, fn=10 * unit, reject=reject),
            prior=generator.choice([None, 1e-6, 0.5]),
        )
        new = cases(generator.choice([2, 40]), seed=trial, prior=generator.choice([0, 0.5, 1]))
        for column in ("m", "outcome"):
            new[column] = new[column].mask(
                generator.random(len(new)) < generator.choice([0, 0, 0.5, 1])
            )
        new["w"] = np.append(1, generator.choice([0, 1e-150, 1, 1e150], len(new) - 1))
        flags = ("--weight", "w") if trial % 2 else ()
        assert desk.check(new, *flags, "--rows", "all", "--prior", "none")["rows"] == len(new)


def test_other_names_no_header_and_a_policy_from_counts(desk):
    desk.fit(cases(1000, seed=0))
    usual = desk.check(cases(1000))["findings"]
    renamed = cases(1000).assign(outcome=lambda f: f.outcome.replace("fraud", "bad"))
    renamed.columns = ["x", "truly", "p"]
    flags = ("--score", "p", "--label", "2", "--positive", "bad")
    assert desk.check(renamed, *flags)["findings"] == usual

    def plain(seed):
        return (
            cases(1000, seed=seed).assign(outcome=lambda f: 1 * (f.outcome == "fraud")).iloc[:, 1:]
        )

    desk.fit_file(desk.file(plain(0), header=False))
    assert desk.check(plain(1), header=False)["findings"] == usual
    counts = plain(0).assign(positives=lambda f: f.outcome, negatives=lambda f: 1 - f.outcome)
    desk.fit_file(desk.file(counts.drop(columns="outcome")))
    assert desk.check(plain(1).rename(columns={"outcome": "label"}))["labelled_rows"] == 1000


@pytest.mark.parametrize(
    ("change", "flags", "words"),
    [
        (lambda f: f.drop(columns="m"), (), "takes its scores from 'm'"),
        (
            lambda f: f.assign(outcome=f.outcome.replace("fraud", "bad")),
            (),
            "label 'bad' in",
        ),
        (lambda f: f.drop(columns="outcome"), ("--prior", "0.1"), "needs a label in every row"),
        (lambda f: f.assign(w=0), ("--weight", "w"), "no cases to check"),
        (lambda f: f, ("--prior", "5"), "The prior is 5"),
        (lambda f: f, ("--floor", "2"), "The floor is 2"),
        (lambda f: f, ("--direction", "lower"), "for the direction 'higher'"),
        (lambda f: f[:0], (), "Error"),
    ],
)
def test_bad_input_exits_2_and_never_1(desk, change, flags, words):
    desk.fit(cases(100, seed=0))
    status, printed, said = desk.run(change(cases(100)), *flags)
    assert (status, printed) == (2, "")
    assert words in said
