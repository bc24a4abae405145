import json
import socket
import subprocess
import sys

import pytest

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings
from rejectcore.deploy.policy import policy_for
from rejectcore.io.meaning.examples import EXAMPLES, example_cases
from tests.support import ROOT

LECTURE = ROOT / "data" / "lecture_cases.csv"
COSTS = ["--fp", "10", "--fn", "10", "--reject", "3"]


@pytest.fixture
def fitted(command):
    def fit(*arguments, file=LECTURE):
        done = command("fit", file, *arguments, "--json")
        assert done.code == 0, done.err
        return json.loads(done.out, parse_constant=pytest.fail)

    return fit


def four_keys(rule):
    return [rule[key] for key in ("lower", "upper", "cost", "reject_rate")]


def test_json_holds_the_worked_answer(fitted):
    found = fitted(*COSTS)
    assert [found[key] for key in ("rows", "positives", "dropped_rows", "auc")] == [20, 10, 0, 0.68]
    assert four_keys(found["rules"]["roc"]) == pytest.approx([0.2, 0.535, 2.45, 0.65])
    assert four_keys(found["rules"]["chow"]) == pytest.approx([0.3, 0.7, 2.9, 0.8])
    assert four_keys(found["rules"]["no_reject"]) == pytest.approx([0.535, 0.535, 3, 0])


def test_the_text_gives_the_answer_first_and_the_reading_apart(command):
    done = command("fit", LECTURE, *COSTS, "--rule", "roc", "--cost-ranges")
    assert "Saving over" in done.out.split("Caution")[0]
    assert "from 0.2 to below 0.535" in done.out
    assert "all the others stay put, these thresholds cost within 1% of a refit" in done.out
    assert "label" in done.err


def test_infinite_thresholds_are_strings_and_margins_have_no_chow_rule(fitted, tmp_path):
    file = tmp_path / "margins.csv"
    file.write_text("label,score\n1,-2\n0,6\n0,10\n")
    rules = fitted("--fp", "10", "--fn", "1", "--reject", "5", file=file)["rules"]
    assert (rules["roc"]["lower"], rules["roc"]["upper"], rules["chow"]) == ("inf", "inf", None)


def test_limits_reach_the_library(fitted):
    limits = "--reviewer-miss 0.1 --reviewer-false-alarm 0.05 --prior 0.4 --score-prior 0.5"
    more = "--max-reject-rate 0.2 --volume 1000 --current 0.3 0.7"
    rules = fitted(*COSTS, *limits.split(), *more.split())["rules"]
    costs = rc.Costs(fp=10, fn=10, reject=3, reviewer_miss=0.1, reviewer_false_alarm=0.05)
    chow = rc.chow_rule(costs, prior=0.4, score_prior=0.5)
    assert four_keys(rules["chow"])[:2] == [chow.lower, chow.upper]
    assert rules["roc"]["reviews_per_period"] <= 200 < rules["current"]["reviews_per_period"]
    assert (rules["roc"]["exceeds_cap"], rules["current"]["exceeds_cap"]) == (False, True)


def test_targets_need_no_costs(fitted):
    found = fitted("--sensitivity", "0.98", "--specificity", "0.7")
    assert four_keys(found["rules"]["guaranteed"]) == ["-inf", 0.75, None, pytest.approx(0.9)]
    assert found["targets"]["sensitivity"]["cases_needed"] == 149
    assert found["zones"]["positive"]["likelihood_ratio"]["high"] == "inf"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "give --fp, --fn and --reject"),
        (["--fp", "1"], "add --fn and --reject"),
        ([*COSTS, "--tn", "11"], "must be above the true negative cost (11)"),
        ([*COSTS, "--prior", "1"], "The prior is 1"),
        ([*COSTS, "--prior", "nan"], "The prior is nan"),
        ([*COSTS, "--rule", "best"], "The rule is 'best'"),
        ([*COSTS, "--current", "0.7", "0.3"], "swap them"),
        ([*COSTS, "--cap-confidence", "0.9"], "set the cap too"),
        ([*COSTS, "--rule", "chow", "--direction", "lower"], "Chow's rule does not apply"),
        (["--sensitivity", "98"], "such as 0.98 for 98%"),
        (["--max-reject-rate", "0.1", "--rule", "roc"], "needs costs"),
        (["--sensitivity", "0.9", "--miss-weight", "2"], "but no cap"),
        (["--max-reject-rate", "0.1", "--miss-weight", "0"], "A miss weighs 0 false alarms"),
        (["--npv", "0.9", "--prior", "0.1"], "cannot be guaranteed at a prevalence of 10%"),
        ([*COSTS, "--save", LECTURE], "never overwritten"),
        ([*COSTS, "--score", "1", "--score", "2"], "takes one score"),
    ],
)
def test_bad_input_exits_2_with_a_sentence(command, arguments, words):
    done = command("fit", LECTURE, *arguments)
    assert (done.code, done.out) == (2, "")
    assert words in done.err.splitlines()[-1]


@pytest.mark.parametrize("key", EXAMPLES)
def test_a_policy_made_on_an_example_holds_on_that_examples_file(command, key, tmp_path):
    analysis = analyse(example_cases(key), Settings(costs=rc.Costs(fp=5, fn=20, reject=2)))
    policy_for(analysis).save(tmp_path / "policy")
    done = command("check", tmp_path / "policy", ROOT / "data" / EXAMPLES[key].file)
    assert done.code == 0, done.err


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        (["fit", LECTURE, "--fn", "50,000"], "--fn cannot be '50,000'; give a plain number"),
        (["compare", LECTURE, "--seed", "1.5"], "--seed cannot be '1.5'; give a whole number."),
        (["app", "--port", "70000"], "--port cannot be '70000'; give 65535 or less."),
    ],
)
def test_a_flags_bad_number_is_named(command, arguments, sentence):
    refused = command(*arguments)
    assert refused.code == 2
    assert sentence in refused.err


def test_a_busy_port_gets_a_sentence(command):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = command("app", "--port", busy.getsockname()[1], "--no-browser")
    assert done.code == 2
    assert "choose another with --port" in done.err


def test_help_and_version_load_nothing_heavy(command):
    assert command("--version").out == f"rejectcore {rc.__version__}\n"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rejectcore", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"streamlit", "plotly", "pandas", "sklearn", "scipy", "pyarrow"}


@pytest.mark.slow
@pytest.mark.parametrize("weights", [(1, 1e-200), (1e-320, 1e-320), (1e100, 1e-200)])
def test_the_tiniest_weights_give_a_policy_that_opens_or_a_sentence(command, tmp_path, weights):
    rows = (f"{at % 2},{(at * 7 % 31 + at % 2 * 9) / 40},{weights[at % 2]}\n" for at in range(60))
    file, policy = tmp_path / "cases.csv", tmp_path / "policy.json"
    file.write_text("label,score,w\n" + "".join(rows))
    flags = ("--weight", "w", "--fp", 5, "--fn", 10, "--reject", 1)
    assert command("fit", file, *flags, "--json", "--save", policy).code == 0
    assert command("apply", policy, file, "-o", "-").code == 0
    for line in (
        ("compare", file, *flags),
        ("check", policy, file),
        ("report", file, *flags, "-o-"),
    ):
        done = command(*line)
        assert done.code == 0 or "next to none of the weight" in done.err
        assert line[0] == "report" or "nan" not in done.out


def test_a_few_large_groups_are_told_what_a_group_is(command, tmp_path):
    rows = (f"{at % 2},{at / 60},{'fm'[at % 3 == 0]}\n" for at in range(60))
    (tmp_path / "a.csv").write_text("label,score,sex\n" + "".join(rows))
    done = command(
        "compare", tmp_path / "a.csv", "--group", "sex", "--fp", 5, "--fn", 5, "--reject", 1
    )
    assert "only 2 groups, so they are kinds of case and no identifiers" in done.err
