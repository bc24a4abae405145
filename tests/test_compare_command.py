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


def test_several_models(compare, table):
    arguments = [*FLAGS, "--score", "margin", "--score", "score"]
    found = parsed(compare(*arguments, "--json"))
    assert found["rules"]["chow"] is None
    assert found["models"]["best_auc"] == "score"
    expected = rc.compare_auc(table.label, table.margin, table.score).p_value
    assert found["models"]["tests"][0]["p_value"] == pytest.approx(expected)
    text = compare(*arguments).out
    assert found["verdict"]["sentence"] in text
    assert "the 400 rows that all of them scored" in text


def test_targets_need_no_costs(compare):
    arguments = ["--score", "score", "--sensitivity", "0.9"]
    found = parsed(compare(*arguments, "--json"))
    assert found["rules"]["roc"] is None
    assert found["rules"]["guaranteed"]["upper"] == "inf"
    assert 0.9 < found["targets"]["sensitivity"]["held_out"] < 1
    assert compare(*arguments).out.startswith("On held-out cases the guaranteed rule")


def test_a_file_of_counts_is_its_cases(command, compare, table, tmp_path):
    rows = table.assign(score=table.score.round(2))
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
