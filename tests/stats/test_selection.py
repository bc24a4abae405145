"""Noticing chosen labels, their strata, and the weighted test, against SciPy and closed forms."""

import numpy as np
import pytest
from scipy import stats

from rejectcore.core.cases import Cases
from rejectcore.core.history import Selection
from rejectcore.core.targets import MEASURES
from rejectcore.stats import selection, trend, weighted_test
from scripts import real_history


def test_blanks_at_random_rarely_go_with_the_score():
    generator = np.random.default_rng(0)
    draws = (
        selection.goes_with(generator.random(500), generator.random(500) < 0.7, 100)
        for _ in range(1000)
    )
    assert sum(draws) <= 5


@pytest.mark.parametrize("pattern", real_history.PATTERNS | real_history.BLIND)
def test_every_pattern_is_noticed_in_300_rows(pattern):
    generator, chances = (
        np.random.default_rng(0),
        (real_history.PATTERNS | real_history.BLIND)[pattern],
    )
    draws = (generator.random((2, 300)) for _ in range(50))
    noticed = [selection.goes_with(ranks, luck < chances(ranks), 60) for ranks, luck in draws]
    assert np.mean(noticed) >= 0.9


def test_few_blanks_matter_where_they_hide_the_rare_class():
    scores = np.arange(100_000.0)
    assert selection.goes_with(scores, scores < 99_800, rare=300)
    assert not selection.goes_with(scores, abs(scores - 50_000) > 100, rare=300)


def test_strata_find_the_steps_and_the_range_without_labels():
    generator, values = np.random.default_rng(0), np.arange(6000.0)
    is_labelled = generator.random(6000) < np.repeat([0.9, 0.2, 0], 2000)
    strata = selection.strata_of(values, is_labelled)
    assert (strata[4000:] == selection.BLIND).all()
    assert (strata[:3950] != selection.BLIND).all()
    assert len({*strata[:1950]}) == len({*strata[2050:3950]}) == 1
    assert strata[0] != strata[3000]


def test_a_label_stands_for_its_stratums_rows():
    is_labelled = np.array([1, 1, 1, 0, 1, 0, 0, 0], bool)
    rows = Cases(is_labelled & (np.arange(8) > 1), np.arange(8.0), {"labelled": is_labelled})
    cases = selection.with_selection(rows, np.repeat([0, 1], 4), "it").usable()
    assert cases.weights.tolist() == pytest.approx([4 / 3] * 3 + [4])
    assert (cases.rows, cases.count, cases.has_own_weights) == (8, 4, False)


@pytest.mark.parametrize("name", MEASURES)
def test_with_equal_weights_the_weighted_test_is_the_binomial_one(name):
    generator, measure = np.random.default_rng(0), MEASURES[name]
    labels = generator.random(400) < 0.4
    scores, cuts = generator.normal(3 * labels), np.linspace(0, 3, 7)
    cases = Cases(labels, scores, {"weight": np.full(400, 2.5)}, selection=Selection("it"))
    in_zone = (scores[:, None] >= cuts) == bool(measure.zone)
    errors = in_zone[labels == measure.label].sum(axis=0)
    among = in_zone.sum(axis=0) if measure.is_predictive else (labels == measure.label).sum()
    found = weighted_test.chances_of_so_few(cases, measure, 0.9, cuts)
    assert found == pytest.approx(stats.binom.cdf(errors, among, 0.1))


def test_a_steady_year_rarely_drifts_or_looks_immature():
    generator, alarms = np.random.default_rng(0), 0
    for _ in range(200):
        labels = generator.random(1000) < 0.2
        cases = Cases(labels, generator.normal(labels), {"time": generator.random(1000)})
        alarms += bool(trend.drift_of(cases)) or trend.last_mature_time(cases) is not None
    assert alarms <= 2


def test_a_real_fall_in_prevalence_is_not_taken_for_late_labels():
    generator, times = np.random.default_rng(0), np.linspace(0, 1, 20_000)
    labels = generator.random(20_000) < np.where(times > 0.85, 0.04, 0.2)
    cases = Cases(labels, generator.normal(2.0 * labels), {"time": times})
    assert trend.last_mature_time(cases) is None
    assert trend.drift_of(cases).prevalence


@pytest.mark.slow
@pytest.mark.parametrize("pattern", [*real_history.PATTERNS][::2])
def test_intervals_cover_and_promises_hold_on_real_scores(shared, pattern):
    model = ("adult", "logistic")
    whole, costs = real_history.whole_file(shared / "scores", *model), real_history.MODELS[model]
    found = real_history.with_chosen_labels(whole, costs, real_history.PATTERNS[pattern], 30)
    assert found["covered"] >= 0.9
    assert sum(found[name] for name in MEASURES) / len(MEASURES) <= 0.07
    assert found["specificity promised"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("year", real_history.YEARS)
def test_next_month_is_covered_in_a_drifting_year(shared, year):
    model = ("bank", "boosting")
    whole, costs = real_history.whole_file(shared / "scores", *model), real_history.MODELS[model]
    found = real_history.in_drifting_years(whole, costs, real_history.YEARS[year], 15)
    assert found["covered"] >= 0.8
    assert found["excess"] <= 0.025
    assert found["noticed"] == (year != "do not change")


def test_scores_that_slide_up_are_not_taken_for_late_labels():
    generator, times, alarms = np.random.default_rng(0), np.linspace(0, 1, 1500), 0
    for _ in range(100):
        labels = generator.random(1500) < 0.2
        cases = Cases(labels, generator.normal(2.0 * labels) + 2 * times, {"time": times})
        alarms += trend.last_mature_time(cases) is not None
    assert alarms <= 3
