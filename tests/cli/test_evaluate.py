"""`evaluate` against pROC, scikit-learn, dcurves, SciPy and counting by hand."""

import json
import re
from html import unescape

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy import stats
from sklearn import metrics

import rejectcore as rc
from tests.cli.safety.support import BY_AMOUNT, COSTS, offers, simulated
from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
DIGITS, PAYMENTS = (ROOT / "data" / name for name in ("digit_probabilities.csv", "payments.csv"))
PAIR = ("--thresholds", 0.1, 0.6)
# Net benefit by `dcurves.dca` 1.1.7 (Sjoberg, Porwal and Singh) on that package's own df_binary, by
# the prevalence given. The two cuts are `cancerpredmarker` from 0.1 and from 0.35, as 0/1 tests.
PROBABILITIES = (0.05, 0.1, 0.2, 0.35, 0.6)
DCURVES = {
    None: {
        "treat_all": [0.094736842105, 0.044444444444, -0.075, -0.323076923077, -1.15],
        "model": [0.105543859649, 0.087407407407, 0.067333333333, 0.050153846154, 0.016666666667],
        "rule_in": [0.073473684211, 0.070666666667, 0.064, 0.050153846154, 0.004],
        "rule_out": [0.102456140351, 0.087407407407, 0.051666666667, -0.022564102564, -0.27],
    },
    0.2: {
        "treat_all": [0.157894736842, 0.111111111111, 0.0, -0.230769230769, -1.0],
        "model": [0.161967709973, 0.139116525163, 0.112469545958, 0.084528494761, 0.030786267996],
        "rule_in": [0.106221367372, 0.103610188261, 0.097408637874, 0.084528494761, 0.041594684385],
        "rule_out": [
            0.153115346506,
            0.139116525163,
            0.105869324474,
            0.03681744612,
            -0.193355481728,
        ],
    },
}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def evaluate(command):
    """Gives the JSON, with the exit code under "exit"."""

    def run(cases, *flags):
        if isinstance(cases, pd.DataFrame):
            cases.to_csv("cases.csv", index=False)
            cases = "cases.csv"
        result = command("evaluate", cases, *flags, "--json")
        assert result.code != 2, result.err
        return json.loads(result.out) | {"exit": result.code}

    return run


@pytest.fixture(scope="module")
def reference(shared):
    datasets = json.loads((shared / "reference" / "reference.json").read_bytes())["datasets"]
    for each in datasets.values():
        path = shared / "reference" / each["file"]
        each["flags"] = (path, "--label", each["label_column"], "--positive", each["positive"])
    return datasets


def counted_by_hand(frame, lower, upper, weights=None):
    zones = np.digitize(frame.score, [lower, upper])
    return np.bincount(3 * frame.label.astype(int) + zones, weights, 6).reshape(2, 3)


def with_counts(counts):
    """Cases that `PAIR` puts in these cells."""
    cells = np.repeat(np.arange(6), np.ravel(counts))
    jitter = np.random.default_rng(0).random(len(cells)) / 100
    return pd.DataFrame(
        {"label": cells // 3, "score": np.array([0.05, 0.3, 0.8])[cells % 3] + jitter}
    )


def saved(frame, **options):
    rc.advise(frame, label="label", score="score", **options).policy.save("policy.json")
    return "--policy", "policy.json"


def by_measure(claims):
    return {each["measure"]: each for each in claims}


def test_aucs_intervals_and_counts_are_those_of_proc(evaluate, reference):
    for dataset in reference.values():
        for score, values in dataset["scores"].items():
            (best, *_) = values["youden"]["value"]
            cut = ("--thresholds", best["threshold"], best["threshold"])
            found = evaluate(*dataset["flags"], "--score", score, "--count", "none", *cut)
            interval = values["delong_ci95"]["value"]
            assert found["auc"] == pytest.approx(values["auc"]["value"], abs=1e-12)
            assert found["auc_interval"] == pytest.approx(
                {"low": interval["lower"], "high": interval["upper"]}, abs=1e-9
            )
            counts = [[best["tn"], 0, best["fp"]], [best["fn"], 0, best["tp"]]]
            assert found["counts"] == np.rint(counts).tolist()  # pROC's are products of rates
            for zone in ("negative", "positive"):
                for name in ("sensitivity", "specificity"):
                    assert found["zones"][zone][name]["estimate"] == pytest.approx(best[name])


@pytest.mark.parametrize("name", ["asah", "dcurves_df_binary"])
def test_paired_tests_are_those_of_proc(evaluate, reference, name):
    dataset = reference[name]
    scores = [word for score in dataset["scores"] for word in ("--score", score)]
    found = evaluate(*dataset["flags"], *scores)["paired_tests"]
    tests = {(each["first"], each["second"]): each for each in found}
    assert len(tests) == 3
    for known in dataset["paired_delong"]:
        test, value = tests[known["first"], known["second"]], known["value"]
        assert [test["z"], test["p_value"], test["low"], test["high"]] == pytest.approx(
            [value["z"], value["p"], *value["difference_ci95"]], rel=1e-7
        )


@pytest.mark.parametrize("prior", DCURVES)
def test_the_decision_curve_is_that_of_dcurves(evaluate, reference, prior):
    flags = ("--score", "cancerpredmarker", "--thresholds", 0.1, 0.35)
    flags += ("--prior", prior) if prior else ()
    curve = evaluate(*reference["dcurves_df_binary"]["flags"], *flags)["decision_curve"]
    places = [curve["threshold_probability"].index(each) for each in PROBABILITIES]
    for name, known in DCURVES[prior].items():
        assert np.take(curve[name], places) == pytest.approx(known, abs=1e-11)


def test_a_decision_curve_is_the_same_on_every_scale_and_a_marker_takes_its_best_cut(evaluate):
    frame = simulated(300)
    odds, prior = frame.score / (1 - frame.score), frame.label.mean()
    plain = evaluate(frame)["decision_curve"]
    for scale, scores in {
        "percent": 100 * frame.score,
        "likelihood_ratio": odds * (1 - prior) / prior,
    }.items():
        found = evaluate(frame.assign(score=scores), "--scale", scale)["decision_curve"]
        assert found["model"] == pytest.approx(plain["model"])
    found = evaluate(frame.assign(score=np.log(odds)))["decision_curve"]
    treated = frame.score.to_numpy() >= np.append(frame.score, 2)[:, None]
    best = [
        (treated @ np.where(frame.label, 1, -t / (1 - t))).max() / len(frame)
        for t in found["threshold_probability"]
    ]
    assert "model" not in found
    assert found["best_cut"] == pytest.approx(best)


def test_an_answers_decision_curve_has_the_rules_points_on_it():
    frame = simulated(400)
    advice = rc.advise(frame, fp=5, fn=20, reject=1)
    marks = advice.figures["decision-curve"].data[-1]
    assert marks.x == (advice.rule.lower, advice.rule.upper)
    assert marks.y == pytest.approx(
        [((frame.score >= t) * np.where(frame.label, 1, -t / (1 - t))).mean() for t in marks.x]
    )


@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_file_alone_gives_what_scikit_learn_does(evaluate, is_weighted):
    frame = simulated(1500).round(2).assign(w=np.random.default_rng(1).uniform(0.5, 3, 1500))
    weights, flags = (frame.w, ["--weight", "w"]) if is_weighted else (None, [])
    found = evaluate(frame, "--score", "score", "--points", "points.csv", *flags)
    given = {"y_true": frame.label, "y_score": frame.score, "sample_weight": weights}
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(**given))
    assert found["average_precision"] == pytest.approx(metrics.average_precision_score(**given))
    fpr, tpr, cuts = metrics.roc_curve(**given, drop_intermediate=False)
    assert pd.read_csv("points.csv").to_numpy() == pytest.approx(np.column_stack([cuts, fpr, tpr]))
    assert (found["counts"], found["verdict"], found["cost"]) == (None, None, None)


def test_each_zones_figures_are_those_of_scipy_and_scikit_learn(evaluate):
    frame = simulated(500)
    found, counts = evaluate(frame, *PAIR, *COSTS), counted_by_hand(frame, 0.1, 0.6)
    assert found["counts"] == counts.tolist()
    shares = {
        ("negative", "sensitivity"): (counts[1, 1:].sum(), counts[1].sum()),
        ("negative", "specificity"): (counts[0, 0], counts[0].sum()),
        ("negative", "npv"): (counts[0, 0], counts[:, 0].sum()),
        ("reject", "share"): (counts[:, 1].sum(), 500),
        ("positive", "sensitivity"): (counts[1, 2], counts[1].sum()),
        ("positive", "specificity"): (counts[0, :2].sum(), counts[0].sum()),
        ("positive", "ppv"): (counts[1, 2], counts[:, 2].sum()),
    }
    for (zone, name), (hits, cases) in shares.items():
        ends = stats.binomtest(hits, cases).proportion_ci(method="wilson")
        assert [*found["zones"][zone][name].values()] == pytest.approx([hits / cases, *ends])
    ratios = {zone: each["likelihood_ratio"]["estimate"] for zone, each in found["zones"].items()}
    for zone, cut, which in (("positive", 0.6, 0), ("negative", 0.1, 1)):
        known = metrics.class_likelihood_ratios(frame.label, (frame.score >= cut).astype(int))
        assert ratios[zone] == pytest.approx(known[which])
    assert found["cost"] == pytest.approx((counts * [[0, 1, 5], [20, 1, 0]]).sum() / 500)


def test_counts_and_a_turned_score_give_what_the_rows_do(evaluate):
    frame, flags = simulated(600).round(1), ("--sensitivity", 0.9, "--max-reject-rate", 0.5, *COSTS)
    rows = evaluate(frame, "--thresholds", 0.15, 0.55, *flags)
    grouped = frame.value_counts().rename("n").reset_index()
    others = (
        evaluate(grouped, "--count", "n", "--thresholds", 0.15, 0.55, *flags),
        evaluate(
            frame.assign(score=-frame.score),
            *("--direction", "lower", "--thresholds", -0.55, -0.15, *flags),
        ),
    )
    for found in others:
        assert found["counts"] == rows["counts"]
        for key in ("auc_interval", "cost_interval"):
            assert found[key] == pytest.approx(rows[key])
        assert found["limits"] == [pytest.approx(each) for each in rows["limits"]]


def test_copies_of_a_patient_add_no_certainty(evaluate):
    frame = with_counts([[60, 30, 10], [1, 9, 30]]).assign(patient=lambda each: each.index)
    flags = (*PAIR, "--score", "score", "--sensitivity", 0.9, "--require", "--group")
    once, copies = evaluate(frame, *flags, "none"), pd.concat([frame] * 6)
    assert (once["exit"], evaluate(copies, *flags, "none")["exit"]) == (3, 0)
    related = evaluate(copies, *flags, "patient")
    assert related["exit"] == 3
    assert related["auc_interval"] == pytest.approx(once["auc_interval"])


@pytest.mark.parametrize("missed", [0, 2, 3, 4, 5, 10, 16, 17, 18, 30])
def test_the_gate_follows_the_exact_binomial_test(evaluate, missed):
    found = evaluate(
        with_counts([[60, 30, 10], [missed, 20, 80 - missed]]),
        *PAIR,
        "--sensitivity",
        0.9,
        "--require",
    )
    few, many = stats.binom.cdf(missed, 100, 0.1), stats.binom.sf(missed - 1, 100, 0.1)
    code = 0 if few <= 0.05 else 1 if many <= 0.025 else 3
    assert found["exit"] == code
    assert found["verdict"] == {0: "confirmed", 1: "refuted", 3: "cannot_tell"}[code]
    assert (found["cases_needed"] is not None) == (code == 3 and missed != 10)


def test_one_refuted_limit_fails_the_gate_and_only_the_gate_changes_the_exit(evaluate):
    frame = with_counts([[60, 30, 10], [0, 20, 80]])
    flags = (*PAIR, "--sensitivity", 0.9, "--specificity", 0.88, "--max-reject-rate", 0.1)
    found = evaluate(frame, *flags)
    assert [each["verdict"] for each in found["limits"]] == ["confirmed", "cannot_tell", "refuted"]
    assert (found["exit"], evaluate(frame, *flags, "--require")["exit"]) == (0, 1)
    assert "refute the cap of 10%: they show 25%" in found["headline"]


@pytest.mark.parametrize(("missed", "target"), [(2, 0.9), (6, 0.9), (1, 0.95), (0, 0.99)])
def test_the_cases_said_to_be_needed_settle_it_about_four_times_in_five(evaluate, missed, target):
    found = evaluate(
        with_counts([[30, 8, 2], [missed, 10, 30 - missed]]), *PAIR, "--sensitivity", target
    )
    positives, rate = found["cases_needed"] // 2, missed / 40
    misses = np.arange(positives + 1)
    if rate < 1 - target:
        settles = stats.binom.cdf(misses, positives, 1 - target) <= 0.05
    else:
        settles = stats.binom.sf(misses - 1, positives, 1 - target) <= 0.025
    power = stats.binom.pmf(misses, positives, rate) @ settles
    assert 0.75 < power < 0.92 or (missed == 0 and 299 <= positives <= 310)


def test_rows_without_a_score_count_against_the_cap(evaluate):
    frame = with_counts([[700, 50, 50], [20, 30, 150]])
    flags = (*PAIR, "--max-reject-rate", 0.12, "--require")
    assert evaluate(frame, *flags)["exit"] == 0
    found = evaluate(pd.concat([frame, frame[::10].assign(score=np.nan)]), *flags)
    assert (found["exit"], found["limits"][0]["found"]) == (1, pytest.approx(180 / 1100))


def test_a_policy_is_confirmed_on_its_kind_of_cases_and_refuted_on_others(evaluate):
    # These thresholds truly have 95.3% sensitivity and 94.8% specificity, and review 31.7%.
    limits = {"sensitivity": 0.9, "specificity": 0.9, "max_reject_rate": 0.4}
    policy = saved(simulated(20_000, 1), current=(0.1, 0.6), rule="current", **limits)
    rule, same = rc.Policy.load("policy.json").rule, simulated(8000, 2)
    found = evaluate(same, *policy, "--require")
    assert found["counts"] == counted_by_hand(same, rule.lower, rule.upper).tolist()
    assert found["exit"] == 0
    assert [*by_measure(found["limits"])] == ["sensitivity", "specificity", "cap"]
    assert {each["verdict"] for each in found["expected"]} == {"confirmed"}
    assert evaluate(same[:40], *policy, "--require")["exit"] == 3
    worse = evaluate(simulated(8000, 3, distance=1), *policy, "--require")
    assert worse["exit"] == 1
    assert by_measure(worse["expected"])["reject_rate"]["verdict"] == "refuted"


def test_a_policys_own_cases_confirm_only_what_its_fit_proved(evaluate):
    frame = simulated(1500)
    found = evaluate(frame, *saved(frame, sensitivity=0.9), "--npv", 0.5)
    claims = by_measure(found["limits"])
    assert (claims["sensitivity"]["verdict"], claims["npv"]["why_not"]) == (
        "confirmed",
        "fitted_here",
    )
    assert found["expected"] == []
    assert "fitted on these very cases" in found["notes"][0]


def test_a_table_by_amount_is_counted_and_costed_case_by_case(evaluate, command):
    payments = pd.read_csv(PAYMENTS)
    columns = ("--time", "none")
    payments[:3000].to_csv("first.csv", index=False)
    done = command(
        "fit", "first.csv", *columns, *BY_AMOUNT, "--rule", "blended", "--save", "policy.json"
    )
    assert done.code == 0, done.err
    policy, later = rc.Policy.load("policy.json"), payments[3000:]
    assert len(policy.rule.bands) > 1
    found = evaluate(later, "--policy", "policy.json", "--sensitivity", 0.5)
    decided = policy.decide(later[policy.score_name], amount=later.amount)
    is_fraud = (later[policy.label_name].astype(str) == policy.positive_name).to_numpy()
    assert found["counts"] == pd.crosstab(is_fraud, decided)[[0, -1, 1]].to_numpy().tolist()
    losses = np.select(
        [decided == -1, is_fraud & (decided == 0), ~is_fraud & (decided == 1)],
        [2, later.amount, 5 + 0.1 * later.amount],
    )
    assert found["cost"] == pytest.approx(losses.mean())
    assert by_measure(found["expected"])["cost"]["found"] == pytest.approx(losses.mean())
    assert found["limits"][0]["found"] == pytest.approx((decided[is_fraud] != 0).mean())


def test_answer_or_defer_has_its_curve_and_judges_a_threshold_and_a_policy(evaluate):
    digits = pd.read_csv(DIGITS)
    shares = digits.filter(like="prob_").to_numpy()
    sure, is_wrong = shares.max(axis=1), shares.argmax(axis=1) != digits.iloc[:, 0]
    risks = [is_wrong[sure >= each].mean() for each in sure]
    assert evaluate(DIGITS, "--defer")["aurc"] == pytest.approx(np.mean(risks))
    found = evaluate(DIGITS, "--defer", "--thresholds", 0.9, "--max-error", 0.03, "--require")
    assert found["limits"][0]["found"] == pytest.approx(is_wrong[sure >= 0.9].mean())
    assert (found["exit"], found["reject_rate"]) == (0, pytest.approx((sure < 0.9).mean()))
    policy = rc.advise(digits[::2], defer=True, max_error=0.05).policy
    policy.save("policy.json")
    found, is_answered = (
        evaluate(digits[1::2], "--policy", "policy.json"),
        sure >= policy.rule.upper,
    )
    assert by_measure(found["limits"])["error"]["found"] == pytest.approx(
        is_wrong[1::2][is_answered[1::2]].mean()
    )


@pytest.mark.parametrize("seed", range(4))
def test_the_observed_grey_zone_is_the_narrowest_that_reaches_the_targets(evaluate, seed):
    frame = simulated(200, seed, distance=1).round(2)
    zones = evaluate(frame, "--sensitivity", 0.9, "--specificity", 0.9, "--grey-zone")["grey_zones"]
    negatives, positives = (frame.score[frame.label == label] for label in (0, 1))
    cuts = np.unique(frame.score)
    lower = max(cut for cut in cuts if 10 * (positives >= cut).sum() >= 9 * len(positives))
    upper = min(cut for cut in cuts if 10 * (negatives < cut).sum() >= 9 * len(negatives))
    observed, guaranteed = zones["observed"], zones["guaranteed"]
    assert observed["reject_rate"] == pytest.approx(
        frame.score.between(lower, upper, "left").mean()
    )
    rule = rc.guaranteed_rule(
        rc.roc(frame.label, frame.score), sensitivity=0.9, specificity=0.9
    ).rule
    assert (guaranteed["lower"], guaranteed["upper"]) == (rule.lower, rule.upper)


def thinned(frame, chances):
    is_kept = np.random.default_rng(5).random(len(frame)) < chances
    return frame.assign(label=frame.label.where(is_kept).astype("Int64"))


def test_chosen_labels_are_asked_about_and_then_weighted(evaluate, command):
    whole = simulated(20_000)
    counts, chosen = (
        counted_by_hand(whole, 0.1, 0.6),
        thinned(whole, np.where(whole.score > 0.3, 1, 0.15)),
    )
    found = evaluate(chosen, *PAIR, "--labelled-by", "score", "--specificity", 0.9)
    assert offers(command("evaluate", "cases.csv", *PAIR), "--labelled-by score")
    assert found["reject_rate"] == pytest.approx(counts[:, 1].sum() / 20_000)
    assert found["limits"][0]["found"] == pytest.approx(
        1 - counts[0, 2] / counts[0].sum(), abs=0.005
    )
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(whole.label, whole.score), abs=0.01)
    assert "inverse of its stratum" in found["methods"]


def test_labels_that_a_policys_own_decision_chose_are_weighted_unasked(evaluate):
    policy, whole = saved(simulated(1500, 1), specificity=0.9), simulated(20_000)
    is_flagged = whole.score >= rc.Policy.load("policy.json").rule.upper
    found = evaluate(thinned(whole, np.where(is_flagged, 1, 0.1)), *policy)
    truth = 1 - is_flagged[whole.label == 0].mean()
    assert found["limits"][0]["found"] == pytest.approx(truth, abs=0.005)


@pytest.mark.parametrize("chooser", ["score", "unknown"])
def test_nothing_is_confirmed_that_depends_on_rows_without_a_label(evaluate, chooser):
    whole = simulated(6000)
    limits = ("--sensitivity", 0.5, "--specificity", 0.5, "--npv", 0.5, "--ppv", 0.2)
    found = evaluate(
        thinned(whole, whole.score < 0.8),
        *(*PAIR, "--labelled-by", chooser, *limits, "--max-reject-rate", 0.6, "--require"),
    )
    # No blank lies in the negative zone, and a share of all rows needs no label.
    confirmed = [each["measure"] for each in found["limits"] if each["verdict"] == "confirmed"]
    assert (found["exit"], confirmed, found["cases_needed"]) == (3, ["npv", "cap"], None)
    assert "No label stands for" in found["notes"][0]


def test_a_file_alone_has_each_groups_auc(evaluate, command):
    frame = simulated(400).round(1).assign(site=np.resize(["north", "south"], 400))
    frame.loc[frame.index[frame.label == 0][:3], "site"] = "west"
    known = {
        site: metrics.roc_auc_score(part.label, part.score)
        for site, part in frame[frame.site != "west"].groupby("site")
    }
    grouped = frame.value_counts().rename("n").reset_index()
    for cases, count in ((frame, "none"), (grouped, "n")):
        found = evaluate(cases, "--by", "site", "--count", count)["by"]
        assert {each["value"]: each["auc"] for each in found} == pytest.approx(
            known | {"west": None}
        )
        assert sum(each["cases"] for each in found) == 400
    assert "one class only" in command("evaluate", "cases.csv", "--by", "site", "--count", "n").out


def test_a_breakdown_counts_the_rows_that_no_label_stands_for(evaluate):
    whole = simulated(3000).assign(site=np.resize(["north", "south"], 3000))
    found = evaluate(
        thinned(whole, whole.score < 0.8), *PAIR, "--labelled-by", "score", "--by", "site"
    )
    assert [each["cases"] for each in found["by"]] == [1500, 1500]


def test_a_breakdown_has_each_groups_counts(evaluate):
    frame = simulated(400).assign(site=np.resize(["north", "south"], 400))
    groups = evaluate(frame, *PAIR, "--by", "site")["by"]
    assert {each["value"]: each["counts"] for each in groups} == {
        site: counted_by_hand(part, 0.1, 0.6).tolist() for site, part in frame.groupby("site")
    }


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--require",), "nothing to confirm"),
        ((*PAIR, *COSTS, "--require"), "nothing to confirm"),
        (("--sensitivity", 0.9, "--grey-zone", "--require"), "add --thresholds or --policy"),
        (("--sensitivity", 0.9), "no thresholds to judge"),
        (COSTS, "leave out --fp, --fn and --reject"),
        (("--by", "label", "--score", "score", "--score", "label"), "for one score"),
        ((*PAIR, "--fp", 1), "add --fn and --reject"),
        (("--grey-zone",), "add --sensitivity and --specificity"),
        (("--thresholds", 0.6, 0.1), "swap them"),
        (("--thresholds", "nan", 0.1), "give a number"),
        ((*PAIR, "--confidence", 0.9), "belongs to a target or a cap"),
        ((*PAIR, "--sensitivity", 95), "such as 0.95 for 95%"),
        ((*PAIR, "--score", "score", "--score", "label"), "for one score"),
        (("--defer", "--thresholds", 0.1, 0.6), "one threshold"),
        (("--policy", "absent.json"), "no policy file"),
        (("--points", "cases.csv"), "never overwritten"),
        (("--report", "cases.csv"), "never overwritten"),
    ],
)
def test_what_cannot_be_judged_is_refused_in_one_sentence(command, flags, words):
    simulated(50).to_csv("cases.csv", index=False)
    result = command("evaluate", "cases.csv", *flags)
    assert offers(result, words), result.err
    assert (result.out, result.err.count("Error")) == ("", 1)


def test_a_single_positive_has_an_auc_without_an_interval(evaluate):
    found = evaluate(with_counts([[9, 3, 1], [0, 0, 1]]), *PAIR, "--sensitivity", 0.9, "--require")
    assert (found["auc_interval"], found["exit"]) == (None, 3)


def text_of(page):
    body = re.sub(r"<(script|style)>.*?</\1>", "", page, flags=re.S)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", body)).split())


@pytest.mark.parametrize("way", ["evaluate", "evaluate a policy", "report"])
def test_a_report_accounts_for_every_row_and_names_its_methods(command, here, way):
    odd = "<img src=x>"
    frame = simulated(400).assign(w=1.0 + np.arange(400) % 2)
    frame.loc[:4, "score"], frame.loc[3:9, "label"], frame.loc[10:12, "w"] = np.nan, np.nan, 0
    frame.rename(columns={"score": odd}).to_csv("cases.csv", index=False)
    flags = {
        "evaluate": ("evaluate", *PAIR, "--report"),
        "evaluate a policy": (
            "evaluate",
            *saved(simulated(300, 1), current=(0.1, 0.6), rule="current", sensitivity=0.5),
            "--report",
        ),
        "report": ("report", *COSTS, "--current", 0.1, 0.6, "--rule", "current", "-o"),
    }[way]
    done = command(*flags, "out.html", "cases.csv", "--score", odd, "--weight", "w")
    assert done.code == 0, done.err
    page = (here / "out.html").read_text(encoding="utf-8")
    text, counts = text_of(page), counted_by_hand(frame[13:], 0.1, 0.6)
    steps = [
        "In the file 400 Left out: without a label 7 Left out: without a score 3",
        "Left out: of weight or count 0, or of an unused part 3",
        "Analysed 387 {1} {0}".format(*counts.sum(axis=1)),
        *(
            f"{zone} zone {negatives + positives} {positives} {negatives}"
            for zone, (negatives, positives) in zip(
                ("Negative", "Review", "Positive"), counts.T, strict=True
            )
        ),
    ]
    assert " ".join(steps) in text
    for words in ("weighted by “w”", f"rejectcore {rc.__version__}", "Koopman 1984, Biometrics"):
        assert words in text
    assert "cluster" not in text
    assert odd not in page
    for figure in re.findall(r'data-figure="([^"]*)"', page):
        go.Figure(json.loads(unescape(figure)))


def test_a_split_leaves_only_its_test_part_to_judge(evaluate):
    frame = simulated(400).assign(part=np.resize(["train", "train", "train", "test"], 400))
    policy = saved(frame, split="part", current=(0.1, 0.6), rule="current", sensitivity=0.5)
    for rule in (PAIR, policy):
        found = evaluate(frame, *rule, "--split", "part")
        assert found["counts"] == counted_by_hand(frame[3::4], 0.1, 0.6).tolist()
        assert "without 300 others" in found["methods"]


def drifting(rows=3000):
    frame = simulated(rows)
    odds = frame.score / (1 - frame.score) * np.exp(np.linspace(0, -2, rows))
    days = np.datetime64("2025-01-01") + np.arange(rows) * 365 // rows
    return frame.assign(score=odds / (1 + odds), day=days)


def test_drift_stops_no_gate_and_is_a_caution_once_the_time_is_named(evaluate):
    assert evaluate(drifting(), *PAIR)["notes"] == []
    assert "change with time" in evaluate(drifting(), *PAIR, "--time", "day")["notes"][0]


@pytest.mark.parametrize(
    ("cases", "options", "said", "unsaid"),
    [
        (simulated(300), {}, ["the blended rule", "Chow 1970, IEEE", "10-fold"], ["trend", "Horv"]),
        (simulated(300), {"by_hand": (0.1, 0.6)}, ["set on these cases", "not tested"], ["fold"]),
        (
            simulated(300).assign(part=np.resize(["train", "train", "test"], 300)),
            {"split": "part", "rule": "roc"},
            ["Fitted on 200", "Test part 100", "Tortorella 2005"],
            ["cross-validation", "Chow 1970"],
        ),
        (drifting(), {"time": "day"}, ["the scores change", "the latest 60"], ["cross-validation"]),
        (
            thinned(simulated(2000), np.where(simulated(2000).score > 0.3, 1, 0.3)),
            {"labelled_by": "score"},
            ["without a label", "Horvitz and Thompson 1952, J", "effective sample sizes"],
            ["Cases were weighted by"],
        ),
        (
            thinned(simulated(2000), simulated(2000).score < 0.8),
            {"labelled_by": "score"},
            ["No labelled case stood for", "given as bounds"],
            ["Horvitz"],
        ),
    ],
    ids=["plain", "by hand", "split", "drift", "chosen labels", "blind rows"],
)
def test_the_methods_say_what_was_done_and_no_more(here, cases, options, said, unsaid):
    rc.advise(cases, label="label", score="score", fp=5, fn=20, reject=1, **options).report(
        "r.html"
    )
    text = text_of((here / "r.html").read_text(encoding="utf-8"))
    study = text[text.index("The flow of cases") : text.index("Reproduce this report")]
    assert [words for words in said if words not in study] == [], study
    assert [words for words in unsaid if words in study] == [], study


def test_a_cap_that_one_group_breaks_gets_the_reports_box(here):
    frame = simulated(3000)
    site = np.where(frame.score.between(0.1, 0.6) & (frame.index % 2 == 0), "north", "south")
    options = {"fp": 5, "fn": 20, "reject": 1, "max_reject_rate": 0.4}
    rc.advise(frame, by=site, **options).report("r.html")
    front = (here / "r.html").read_text(encoding="utf-8").partition('class="evidence"')[0]
    [boxed] = re.findall(r'<p class="rc-caution">(.*?)</p>', front)
    assert "does not hold in “north”" in boxed


def with_second_opinion(seed):
    frame = simulated(3000, seed)
    errs = np.random.default_rng(seed + 100).random(3000) < 0.05
    return frame.assign(second=frame.label ^ errs)


def test_a_fallback_is_charged_for_its_own_errors(evaluate, here):
    frame = with_second_opinion(0)
    zones = np.digitize(frame.score, [0.1, 0.6])
    final = np.where(zones == 1, frame.second, zones // 2)
    losses = (zones == 1) + np.where(final == frame.label, 0, np.where(frame.label, 20, 5))
    columns = ("--label", "label", "--score", "score")
    found = evaluate(frame, *columns, *PAIR, *COSTS, "--fallback", "second")
    assert found["cost"] == pytest.approx(losses.mean())
    options = {"fp": 5, "fn": 20, "reject": 1, "fallback": "second"}
    policy = saved(with_second_opinion(1), **options, current=(0.1, 0.6), rule="current")
    assert evaluate(frame, *policy)["cost"] == pytest.approx(losses.mean())
    without = evaluate(frame.drop(columns="second"), *policy)
    assert (without["cost"], "cost" in by_measure(without["expected"])) == (None, False)
    rc.advise(frame, label="label", score="score", **options).report("r.html")
    assert "took the decision in “second”" in (here / "r.html").read_text(encoding="utf-8")


def test_a_limit_on_model_and_fallback_together_needs_the_fallbacks_answers(evaluate):
    def answers(seed):
        frame = with_second_opinion(seed)
        is_right = (frame.score > 0.5) == frame.label
        sure = np.maximum(frame.score, 1 - frame.score)
        return pd.DataFrame({"label": is_right, "score": sure, "big": frame.second == frame.label})

    first, later = (answers(seed).rename(columns={"label": "correct"}) for seed in (1, 2))
    policy = rc.advise(
        first, label="correct", score="score", defer=True, max_error=0.09, fallback="big"
    ).policy
    policy.save("policy.json")
    [limit] = evaluate(later, "--policy", "policy.json")["limits"]
    is_right = np.where(later.score >= policy.rule.upper, later.correct, later.big)
    assert (limit["measure"], limit["found"]) == (
        "system_error",
        pytest.approx(1 - is_right.mean()),
    )
    found = evaluate(later.drop(columns="big"), "--policy", "policy.json", "--require")
    assert (found["exit"], found["limits"][0]["why_not"]) == (3, "no_fallback")
