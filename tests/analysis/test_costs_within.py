import json
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from streamlit.testing.v1 import AppTest

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.costs_within import costs_within
from rejectcore.analysis.reviewers import reviewers
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, InputError
from rejectcore.core.amount_rule import zones_of_cases
from rejectcore.present import costs_off
from rejectcore.present.flags import as_flag
from rejectcore.present.render.text import as_text
from rejectcore.stats.blend import fit_blend
from rejectcore.stats.selection import strata_of, with_selection
from tests.support import ROOT

COSTS = {"fp": 5, "fn": 20, "reject": 1}
FLAGS = ("--fp=5", "--fn=20", "--reject=1")
BY_AMOUNT = {"fp": 5, "fn_per_amount": 1, "reject": 2}
ON_SAMPLE = {"max_reject_rate": 0.15, "cap_confidence": "none"}


def simulated(rows=400, seed=0):
    generator = np.random.default_rng(seed)
    scores = expit(generator.normal(-1, 2, rows)).round(2)
    amounts = generator.lognormal(3, 1, rows).round(2)
    return Cases(generator.random(rows) < scores, scores, {"amount": amounts})


def plain(cases):
    return replace(cases, columns={})


def expected_by_case(cases, prior):
    """Each case's share of all, as a negative and as a positive on the blended curve."""
    blend, labels = fit_blend(cases.curve, cases.scale), cases.is_positive
    weights = np.ones(len(labels)) if cases.weights is None else cases.weights
    prior = prior or np.average(labels, weights=weights)
    sizes = weights * np.where(
        labels, prior / weights[labels].sum(), (1 - prior) / weights[~labels].sum()
    )
    pools = blend.pools.lowest.searchsorted(cases.scores * cases.curve.sign)
    chances = expit(blend.log_ratios[pools] + logit(prior))
    return sizes * (1 - chances), sizes * chances


def avoidable_losses(cases, options, costs):
    """By zone and case, the expected loss above the cheapest outcome of each class."""
    costs = dict.fromkeys(("fp", "fn", "tp", "tn"), 0) | costs
    if "error" in costs:
        costs["fp"] = costs["fn"] = costs["error"]
    amounts = np.ones(len(cases.scores)) if cases.amounts is None else cases.amounts
    amounts = np.where(np.isnan(amounts), np.nanmean(amounts), amounts)
    fp, fn, tp, tn, reject = (
        costs[name] + costs.get(f"{name}_per_amount", 0) * amounts
        for name in ("fp", "fn", "tp", "tn", "reject")
    )
    missed = options.get("reviewer_miss", 0) * (fn - tp)
    tables = np.array([tn, reject, fp]), np.array([fn, reject + missed, tp])
    shares = expected_by_case(cases, options.get("prior"))
    return sum(
        (table - table.min(axis=0)) * share for table, share in zip(tables, shares, strict=True)
    )


def sweep(analysis, options, guesses, steps):
    """Tries every pair of cuts at each point of a grid: the excess, and the lead over today's."""
    cases = analysis.cases
    scores = cases.scores * cases.curve.sign
    is_below = scores < np.append(np.unique(scores), np.inf)[:, None]
    share_below = is_below @ sum(expected_by_case(cases, options.get("prior")))
    reviewed = share_below - share_below[:, None]
    allowed = (reviewed >= 0) & (reviewed <= options.get("max_reject_rate", 1) + 1e-12)
    if options.get("defer"):
        allowed[1:] = False
    rules = (analysis.chosen, analysis.today or analysis.chosen)
    zones = [zones_of_cases(each.rule, cases) for each in rules]
    found = []
    for factors in product(2.0**steps, repeat=len(guesses)):
        costs = {name: guesses[name] * each for name, each in zip(guesses, factors, strict=True)}
        losses = avoidable_losses(cases, options, costs)
        negative, review, positive = losses @ is_below.T
        pairs = negative[:, None] + review - review[:, None] + positive[-1] - positive
        ours, today = (np.choose(each, losses).sum() for each in zones)
        found.append((ours / pairs[allowed].min() - 1, today - ours))
    return np.array(found).T


def midpoints(count):
    return (2 * np.arange(count) + 1) / count - 1


@pytest.mark.parametrize(
    ("guesses", "options"),
    [
        (COSTS, {}),
        (COSTS, ON_SAMPLE),
        (COSTS, {"prior": 0.1}),
        (COSTS, {"prior": 0.5, **ON_SAMPLE, "rule": "roc"}),
        (COSTS, {"reviewer_miss": 0.1}),
        (COSTS | {"tp": -3}, {}),
        ({"error": 4, "reject": 2}, {"defer": True}),
        ({"error": 10, "reject": 1}, {"defer": True, **ON_SAMPLE}),
    ],
)
@pytest.mark.parametrize("kind", ["plain", "weighted", "lower"])
def test_the_excess_is_that_of_a_brute_force_sweep(guesses, options, kind):
    cases, current = plain(simulated()), (0.3, 0.3) if options.get("defer") else (0.1, 0.6)
    if kind == "weighted" and not options.get("defer"):
        cases = replace(cases, columns={"weight": 1.0 + np.arange(400) % 3})
    if kind == "lower":
        cases = replace(cases, scores=1 - cases.scores, direction="lower")
    analysis = analyse(cases, Settings.of(guesses | options | {"current": current}))
    found = costs_within(analysis, 2.0)
    excess, lead = sweep(analysis, options, guesses, midpoints(round(400 ** (1 / len(guesses)))))
    assert found.mean_excess == pytest.approx(excess.mean(), rel=0.1, abs=1e-3)
    assert found.beats_current == pytest.approx((lead > 1e-12).mean(), abs=0.06)
    with_corners, _ = sweep(analysis, options, guesses, np.array([-1.0, 0, 1]))
    assert found.worst_excess == pytest.approx(max(with_corners.max(), excess.max()), abs=1e-9)
    (at_worst,), _ = sweep(analysis, options, found.worst_costs, np.zeros(1))
    assert found.worst_excess == pytest.approx(at_worst, abs=1e-9)


@pytest.mark.parametrize("options", [{}, {"prior": 0.1}, {"rule": "roc"}])
def test_with_amounts_the_excess_is_near_that_over_each_case_decided_alone(options):
    cases = simulated(1000)
    analysis = analyse(cases, Settings.of(BY_AMOUNT | {"rule": "blended"} | options))
    zones = zones_of_cases(analysis.rule, cases)

    def excess(steps):
        for factors in product(2.0**steps, repeat=3):
            costs = {name: BY_AMOUNT[name] * x for name, x in zip(BY_AMOUNT, factors, strict=True)}
            losses = avoidable_losses(cases, options, costs)
            yield np.choose(zones, losses).sum() / losses.min(axis=0).sum() - 1

    # No table does as well as that, but its bands come within a few percent.
    found = costs_within(analysis, 2.0)
    assert -0.005 < np.mean([*excess(midpoints(7))]) - found.mean_excess < 0.02
    assert 1 <= (1 + max(excess(np.array([-1.0, 1])))) / (1 + found.worst_excess) < 1.02


def test_with_a_cap_and_missing_amounts_the_worst_is_over_a_refit_for_those_costs():
    cases = simulated(600)
    cases.amounts[::50] = np.nan
    options = BY_AMOUNT | ON_SAMPLE | {"rule": "blended"}
    analysis = analyse(cases, Settings.of(options))
    found = costs_within(analysis, 2.0)
    refit = analyse(cases, Settings.of(options | found.worst_costs))
    losses = avoidable_losses(cases, options, found.worst_costs)
    ours, best = (np.choose(zones_of_cases(x.rule, cases), losses).sum() for x in (analysis, refit))
    assert found.worst_excess == pytest.approx(ours / best - 1, abs=0.01)
    assert 0 < found.mean_excess < found.worst_excess


def test_the_loss_grows_from_nothing_with_the_factor():
    analysis = analyse(plain(simulated()), Settings.of(COSTS))
    none, some, more = (costs_within(analysis, factor).mean_excess for factor in (1.0, 2.0, 4.0))
    assert none < 1e-4 < some < more


def test_settings_that_are_no_valid_costs_are_left_out_and_said_to_be():
    analysis = analyse(plain(simulated()), Settings.of(COSTS | {"tn": 2.5, "reject": 3}))
    assert costs_within(analysis, 2.0).left_out == pytest.approx(1 / 8, abs=0.03)
    assert "leaves out" in as_text(costs_off.section(analysis).blocks, as_flag)


def test_a_fallback_is_refused_since_the_curve_does_not_know_its_errors():
    cases = plain(simulated())
    cases = replace(cases, columns={"fallback": 1.0 * (np.arange(cases.count) % 9 == 0)})
    with pytest.raises(InputError, match="fallback"):
        costs_within(analyse(cases, Settings.of(COSTS)), 2.0)


def test_rows_that_no_label_stands_for_are_refused():
    rows = plain(simulated())
    is_labelled = rows.scores < 0.7
    rows = replace(rows, columns={"labelled": is_labelled})
    cases = with_selection(rows, strata_of(rows.scores, is_labelled), "the score").usable()
    analysis = analyse(cases, Settings.of(COSTS | ON_SAMPLE))
    with pytest.raises(InputError, match="no labelled case"):
        costs_within(analysis, 2.0)
    assert reviewers(analysis) is None


@pytest.mark.slow
def test_the_page_starts_at_a_factor_of_two_and_has_a_control_for_it():
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.query_params.update(data="overconfident", way="costs")

    def shown():
        app.session_state["explore-tab"] = "What if my costs are off?"
        assert not app.run().exception
        return "".join(part.proto.body for part in app.get("html"))

    assert "by up to a factor of 2," in shown()
    app.radio(key="costs-within").set_value(3.0)
    assert "by up to a factor of 3," in shown()


@pytest.fixture
def file(tmp_path):
    cases = simulated()
    frame = pd.DataFrame({"label": cases.is_positive.astype(int), "score": cases.scores})
    frame.to_csv(tmp_path / "cases.csv", index=False)
    return tmp_path / "cases.csv"


@pytest.mark.filterwarnings("ignore:The scores may earn nothing")
def test_the_flag_the_keyword_and_the_json_agree(command, file):
    asked = ("fit", file, *FLAGS, "--costs-within=3", "--current", 0.1, 0.6)
    record = json.loads(command(*asked, "--json").out)["costs_within"]
    advice = rc.advise(file, **COSTS, costs_within=3, current=(0.1, 0.6))
    assert advice.to_dict()["costs_within"] == record
    for text in (command(*asked).out, repr(advice)):
        words = " ".join(text.split())
        assert words.count("What if my costs are off?") == 1
        assert "all the costs are off at once, each by up to a factor of 3" in words
        assert f"on average {100 * record['mean_excess']:.1f}" in words
        assert f"today's thresholds in {record['beats_current']:.0%}" in words
        assert words.index("on average") < words.index("At worst") < words.index("One cost at a")
    assert "costs_within" not in json.loads(command("fit", file, *FLAGS, "--json").out)
    assert "costs are off" not in command("fit", file, *FLAGS).out


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        *(((*FLAGS, f"--costs-within={x}"), "factor for the costs") for x in (0, 0.5, "nan", 1e9)),
        (("--sensitivity=0.9", "--costs-within=2"), "no costs"),
        ((*FLAGS, "--costs-within=2", "--rule=chow", "--max-reject-rate=0.05"), "breaks the cap"),
        (("--fp=5", "--fn=20", "--reject=0", "--rule=no_reject", "--costs-within=2"), "nothing"),
    ],
)
def test_what_cannot_be_told_is_refused(command, file, flags, words):
    done = command("fit", file, *flags)
    assert (done.code, done.out) == (2, "")
    assert words in " ".join(done.err.split())
