import json

import numpy as np
import pandas as pd
import pytest

import rejectcore as rc

COSTS = rc.Costs(fp=5, fn=10, reject=1)
FLAGS = ["--fp", "5", "--fn", "10", "--reject", "1"]


@pytest.fixture
def table():
    labels, scores = rc.GaussianScenario(size=400, prior=0.3).sample()
    generator = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "label": labels.astype(int),
            "score": scores,
            "margin": 4 * scores + generator.normal(size=400),
            "w": generator.uniform(1, 2, 400),
            "patient": [f"p{row // 2}" for row in range(400)],
            "part": np.resize(["validation", "validation", "test", "test"], 400),
        }
    )


@pytest.fixture
def compare(command, table, tmp_path):
    def run(*arguments, rows=table):
        rows.to_csv(tmp_path / "scores.csv", index=False)
        return command("compare", tmp_path / "scores.csv", "--label", "label", *arguments)

    return run


def parsed(done):
    assert done.code == 0, done.err
    return json.loads(done.out, parse_constant=pytest.fail)


def test_json_matches_the_library_with_every_option(compare, table):
    flags = "--weight w --group patient --prior 0.1 --score-prior 0.3 --reviewer-miss 0.1 --seed 4"
    flags += " --max-reject-rate 0.2 --cap-confidence 0.9 --score score --json"
    found = parsed(compare(*FLAGS, *flags.split()))
    expected = rc.compare_rules(
        table.label,
        table.score,
        rc.Costs(fp=5, fn=10, reject=1, reviewer_miss=0.1),
        sample_weight=table.w,
        groups=table.patient,
        prior=0.1,
        score_prior=0.3,
        max_reject_rate=0.2,
        cap_confidence=0.9,
        seed=4,
    )
    for kind, held in expected.items():
        assert (found["rules"][kind]["cost"], found["rules"][kind]["high"]) == pytest.approx(
            (held.cost, held.high)
        )
    assert found["method"]["groups"] == 200
    assert found["verdict"]["use"] not in found["verdict"]["over_the_cap"]


def test_a_split_column_is_the_test(compare, table):
    found = parsed(compare(*FLAGS, "--score", "score", "--split", "part", "--json"))
    fit, test = (
        rc.roc(p.label, p.score) for p in (table[table.part == n] for n in ("validation", "test"))
    )
    expected = rc.evaluate(rc.roc_rule(fit, COSTS), test, COSTS).cost
    assert found["rules"]["roc"]["cost"] == pytest.approx(expected)


@pytest.mark.slow
def test_several_models(compare, table):
    arguments = [*FLAGS, "--score", "margin", "--score", "score", "--group", "none"]
    found = parsed(compare(*arguments, "--json"))
    assert found["rules"]["chow"] is None
    assert found["models"]["best_auc"] == "score"
    expected = rc.compare_auc(table.label, table.margin, table.score).p_value
    assert found["models"]["tests"][0]["p_value"] == pytest.approx(expected)
    text = compare(*arguments).out
    assert "For “margin”, k" + found["verdict"]["sentence"][1:] in text
    assert "the 400 rows that all of them scored" in text


def test_targets_need_no_costs(compare):
    arguments = ["--score", "score", "--sensitivity", "0.9"]
    found = parsed(compare(*arguments, "--json"))
    assert found["rules"]["roc"] is None
    assert found["rules"]["guaranteed"]["upper"] == "inf"
    assert 0.9 < found["targets"]["sensitivity"]["held_out"] < 1
    assert compare(*arguments).out.startswith("On held-out cases the guaranteed rule")


def test_a_file_of_counts_is_its_cases(command, compare, table, tmp_path):
    rows = table.assign(score=table.score.round(2)).drop(columns="patient")
    pd.crosstab(rows.score, rows.label).set_axis(["n", "p"], axis=1).to_csv(tmp_path / "counts.csv")
    columns = ["--score", "score", "--positive-counts", "p", "--negative-counts", "n", "--json"]
    counted = parsed(command("compare", tmp_path / "counts.csv", *FLAGS, *columns))
    assert (
        counted["rules"]["roc"]
        == parsed(compare(*FLAGS, *columns[:2], "--json", rows=rows))["rules"]["roc"]
    )


def test_too_few_cases_get_a_sentence(compare, table):
    done = compare(*FLAGS, "--score", "score", rows=table.groupby("label").head(3))
    assert (done.code, done.out) == (2, "")
    assert "needs 5 positive cases, and you have 3" in done.err


@pytest.mark.slow
def test_each_score_has_its_own_direction(command, shared):
    file = (shared / "scores" / "alzheimer_csf.csv", "--label", "Class", "--positive", "Impaired")
    given = (*file, "--score", "tau", "--score", "Ab_42", "--fp", 5, "--fn", 10, "--reject", 1)
    unturned = command("compare", *given)
    assert (unturned.code, unturned.out) == (2, "")
    assert "--direction higher --direction lower" in unturned.err
    both = ("--direction", "higher", "--direction", "lower")
    found = json.loads(command("compare", *given, *both, "--json").out)["models"]
    (test,) = found["tests"]
    assert (round(test["difference"], 3), round(test["p_value"], 2)) == (0.023, 0.55)
    frame = pd.read_csv(file[0])
    sick = frame.Class == "Impaired"
    pair = rc.compare_auc(sick, frame.tau, frame.Ab_42, direction=("higher", "lower"))
    assert pair == rc.compare_auc(sick, frame.tau, -frame.Ab_42)
    assert found["scores"]["Ab_42"]["rules"]["roc"]["cost"] < 1.05  # reviewing everything costs 1
    assert "3 directions for 2 scores" in command("compare", *given, *both, *both[:2]).err


def test_a_split_reports_the_thresholds_that_were_tested_and_the_test_parts_auc(command, tmp_path):
    labels, scores = rc.GaussianScenario(size=600).sample()
    is_test, costs = np.arange(600) % 3 == 0, rc.Costs(fp=5, fn=10, reject=1)
    parts = np.where(is_test, "test", "validation")
    pd.DataFrame({"label": 1 * labels, "score": scores, "part": parts}).to_csv(
        tmp_path / "s.csv", index=False
    )
    flags = ("--split", "part", "--fp", 5, "--fn", 10, "--reject", 1, "--json")
    found = json.loads(command("compare", tmp_path / "s.csv", *flags).out)
    tested = rc.roc(labels[is_test], scores[is_test])
    for rule in found["rules"].values():
        shown = rc.Rule(float(rule["lower"]), float(rule["upper"]))
        assert rule["cost"] == pytest.approx(rc.evaluate(shown, tested, costs).cost)
    assert found["models"]["scores"]["score"]["auc"] == pytest.approx(tested.auc)


@pytest.mark.slow
def test_models_are_ranked_by_the_blended_rule_where_that_is_in_use(compare, table):
    done = compare("--score", "score", "--score", "margin", *FLAGS, "--group", "none")
    assert "Blended rule (in use)" in done.out
    held_out = rc.compare_rules(table.label, table.score, COSTS)["blended"].cost
    ranking = done.out.split("Held-out cost of the blended rule")[1].splitlines()
    row = next(line.split() for line in ranking if line.strip().startswith("score"))
    assert float(row[1]) == pytest.approx(held_out, rel=0.005)


@pytest.mark.slow
def test_for_a_capacity_models_are_held_out_and_set_against_today(command, tmp_path):
    labels, scores = rc.GaussianScenario(distance=2, size=1000).sample()
    noise = np.random.default_rng(0).random(len(scores))
    models = {"old": (scores + 2 * noise) / 3, "new": scores, "twin": 0.99 * scores + 0.01 * noise}
    pd.DataFrame({"label": labels.astype(int), **models}).to_csv(tmp_path / "m.csv", index=False)

    def said(*names):
        flags = ["--max-reject-rate", 0.1, "--miss-weight", 2, "--current", 0.4, 0.6]
        columns = [word for name in names for word in ("--score", name)]
        return " ".join(command("compare", tmp_path / "m.csv", *flags, *columns).out.split())

    assert "“new” makes the fewest errors at this capacity." in said("old", "new")
    assert "Against today's thresholds on “old”, “new” gives" in said("old", "new")
    assert "could be chance" in said("new", "twin")
