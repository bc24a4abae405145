import numpy as np
import pytest
from scipy.stats import fisher_exact

import rejectcore as rc
from rejectcore.core.targets import Targets
from rejectcore.stats.drift import Baseline, chance_of_difference, find_drift
from rejectcore.stats.sample import Sample, Share
from scripts.drift_alarms import CHANGES, PLAIN, UNCHANGED, alarm_rates, related_rates, weekly_rates

COSTS = rc.Costs(fp=5, fn=10, reject=1)
TABLE = np.array([[400, 280, 20], [20, 180, 100]], float)


def sample(table, *, unlabelled=(0, 0, 0), missing=0):
    cells = np.zeros((3, 4))
    cells[:2, :3], cells[2] = table, (*unlabelled, missing)
    return Sample(cells, cells)


def baseline(table=1e6 * TABLE, **more):
    cases = sample(table)
    given = {"fitted": cases, "held_out": cases, "costs": COSTS, "cost": cases.cost(COSTS)}
    return Baseline(rule=rc.Rule(0.1, 0.8), **(given | more))


def drifted(*arguments, **options):
    return {(each.measure, each.zone) for each in find_drift(*arguments, **options) if each.drifted}


def test_the_test_of_two_shares_follows_fisher():
    generator, compared = np.random.default_rng(0), 0
    for _ in range(400):
        sizes = generator.choice([30, 100, 300, 3000, 100_000], 2)
        rates = generator.choice([0.005, 0.03, 0.2, 0.5]) * np.array([1, 1.6])
        events = generator.binomial(sizes, rates)
        table = np.column_stack([events, sizes - events])
        exact = 2 * min(fisher_exact(table, side).pvalue for side in ("less", "greater"))
        if 1e-4 < exact < 0.2:
            compared += 1
            shares = map(Share, events / sizes, sizes)
            assert 0.5 < chance_of_difference(*shares) / exact < 2
    assert compared > 50


def test_effective_cases_give_the_variance_that_weighted_samples_show():
    generator = np.random.default_rng(1)
    units = np.array([[20.0], [1], [0]])  # one negative in 20 was kept
    due = np.array([[300, 80, 20, 0], [50, 150, 200, 0], [0, 0, 0, 0]])
    samples = [Sample(n * units, n * units**2) for n in generator.poisson(due, (2000, 3, 4))]
    for cells in ((np.s_[:, 2], np.s_[:]), (np.s_[1, 2], np.s_[:, 2])):
        shares = [each.share(*cells) for each in samples]
        claimed = np.mean([each.value * (1 - each.value) / each.cases for each in shares])
        assert np.var([each.value for each in shares]) == pytest.approx(claimed, rel=0.12)
    costs, variances = zip(*(each.cost(COSTS) for each in samples), strict=True)
    assert np.var(costs) == pytest.approx(np.mean(variances), rel=0.12)


def test_an_alarm_needs_a_change_that_is_both_sure_and_large():
    def moved(points, scale):
        return sample(np.zeros((2, 3)), unlabelled=scale * np.array([42 - points, 46 + points, 12]))

    both = {("zone_share", 0), ("zone_share", 1)}
    assert drifted(baseline(), moved(2, 1e4)) == both
    assert drifted(baseline(), moved(1.9, 1e4)) == set()
    assert drifted(baseline(), moved(1.9, 1e4), floor=0.01) == both
    assert drifted(baseline(), moved(8, 1)) == set()
    # The policy's own sample is small, however many new cases there are.
    assert drifted(baseline(TABLE / 10), moved(8, 1e4)) == set()


def test_a_share_of_positives_must_lie_beyond_both_expectations():
    def with_misses(extra):
        return sample(1e3 * (TABLE + np.array([[-extra, 0, 0], [extra, 0, 0]])))

    expected = baseline(held_out=with_misses(60), costs=None)
    for extra in (30, 65):
        assert drifted(expected, with_misses(extra), floor=0.02) == set()
    for extra in (70, -10):
        assert drifted(expected, with_misses(extra), floor=0.02) == {("positives", 0)}
    assert drifted(expected, with_misses(30)) == set()


@pytest.mark.parametrize(("ratio", "alarm"), [(1.06, True), (1.04, False), (0.5, False)])
def test_only_a_rise_in_cost_of_five_percent_is_drift(ratio, alarm):
    cost = (20 * 5 + 20 * 10 + 460) / 1000
    found = drifted(baseline(cost=(cost / ratio, 1e-9)), sample(1e3 * TABLE))
    assert found == ({("cost", None)} if alarm else set())


def test_one_dear_case_is_no_alarm_about_the_cost():
    assert drifted(baseline(), sample([[0, 0, 0], [1, 0, 0]])) == set()


def test_a_broken_target_is_drift_where_the_zones_barely_move():
    rare = TABLE * [[1e6], [1e4]]
    expected = baseline(rare, costs=None, targets=Targets(sensitivity=0.9))
    slightly = sample(rare + 1e4 * np.array([[0, 0, 0], [9, -9, 0]]))
    assert drifted(expected, slightly, floor=0.02) == set()
    worse = sample(rare + 1e4 * np.array([[0, 0, 0], [30, -30, 0]]))
    assert drifted(expected, worse, floor=0.02) == {("sensitivity", None)}
    # The usual floor is relative, so it also sees the rare misses multiply.
    assert drifted(expected, worse) == {("sensitivity", None), ("positives", 0)}


def test_p_values_are_corrected_for_the_tests_that_were_run():
    new = sample(np.zeros((2, 3)), unlabelled=(380, 500, 120))
    first, *others = find_drift(baseline(), new)
    assert len(others) == 2
    assert first.p_value == pytest.approx(
        3 * chance_of_difference(Share(0.42, 1e9), Share(0.38, 1000))
    )


@pytest.mark.slow
def test_simulated_alarms_are_rare_on_unchanged_cases_and_usual_on_changed_ones():
    """A quick run of scripts/drift_alarms.py. A true rate of 5% passes 11% in 0.4% of runs."""
    rates = alarm_rates(PLAIN, 300, (UNCHANGED, CHANGES[0]), trials=100)
    for (change, _, _), rate in rates.items():
        assert rate <= 0.11 if change is UNCHANGED else rate > 0.8


@pytest.mark.slow
def test_related_rows_raise_no_false_alarms_once_either_side_knows_the_groups():
    """A true rate of 5% passes 6 of 40 in 0.3% of runs."""
    rates = related_rates(40, 20, 0.7, trials=40)
    assert rates["neither"] > 0.6
    assert max(rates[known] for known in ("both", "the policy", "the check")) <= 0.15


@pytest.mark.slow
def test_a_year_of_weekly_checks_shares_one_risk():
    rates = weekly_rates(3000, 300, trials=40)
    assert rates[UNCHANGED.name, 1] > 0.4
    assert rates[UNCHANGED.name, 52] <= 0.15
