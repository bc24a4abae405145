"""Guarantees and intervals for rows that come in groups, against the truth of a simulation."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm

import rejectcore as rc
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Targets
from rejectcore.methods import ROC
from rejectcore.stats.guarantee import guarantee_for
from rejectcore.stats.related import chance_of_so_few
from rejectcore.stats.zones import zone_statistics

SHIFT = 2.5


def patients(generator, count, rows, correlation=0.7):
    """Half are positive. A score is normal, and `SHIFT` higher for a positive."""
    sizes = np.full(count, rows) if rows else generator.geometric(0.15, count)
    who = np.repeat(np.arange(count), sizes)
    own = np.sqrt(correlation) * generator.normal(size=count)[who]
    labels = (generator.random(count) < 0.5)[who]
    scores = SHIFT * labels + own + np.sqrt(1 - correlation) * generator.normal(size=len(who))
    return Cases(labels, scores, {"group": who})


@pytest.mark.parametrize(("errors", "groups"), [(0, 59), (1, 93), (10, 340), (40, 1000)])
def test_groups_of_like_rows_get_the_binomial_test(errors, groups):
    wrong = 7.0 * (np.arange(groups) < errors)
    found = chance_of_so_few(wrong, np.full(groups, 7.0), 0.05, relatedness=1)
    assert found == pytest.approx(binom.cdf(errors, groups, 0.05), rel=0.03)


def test_the_saddlepoint_agrees_with_drawing_the_weights():
    generator = np.random.default_rng(0)
    sizes = generator.integers(1, 20, 150).astype(float)
    errors = generator.binomial(sizes.astype(int), generator.beta(0.2, 6, 150)).astype(float)
    excess = np.append(errors - 0.06 * sizes, 0.94 * (sizes @ sizes) / sizes.sum())
    drawn = np.mean(generator.exponential(size=(40_000, 151)) @ excess >= 0)
    assert 0.01 < drawn < 0.3
    assert chance_of_so_few(errors, sizes, 0.06, relatedness=1) == pytest.approx(drawn, rel=0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "correlation"), [(5, 0.7), (20, 0.7), (0, 0.7), (5, 1.0), (20, 0.1)]
)
def test_a_guarantee_holds_and_is_still_of_use(rows, correlation):
    generator, targets = np.random.default_rng(0), Targets(sensitivity=0.95)
    samples = [patients(generator, 300, rows, correlation) for _ in range(400)]
    lowers = np.array([guarantee_for(cases, targets).rule.lower for cases in samples])
    assert np.mean(norm.sf(lowers - SHIFT) < 0.95) <= 0.05
    # The threshold that is exactly on target rules out 80% of negatives.
    assert norm.cdf(lowers).mean() > 0.55
    if correlation == 0.7:
        naive = np.array(
            [rc.guaranteed_rule(each.curve, sensitivity=0.95).rule.lower for each in samples]
        )
        assert np.mean(norm.sf(naive - SHIFT) < 0.95) > 0.1


@pytest.mark.slow
def test_a_predictive_value_a_cap_and_the_zones_intervals_hold_too():
    generator, rule, found = np.random.default_rng(1), rc.Rule(0.5, 2), []
    settings = Settings(
        costs=rc.Costs(fp=9, fn=9, reject=1), max_reject_rate=0.2, cap_confidence=0.95
    )
    for cases in (patients(generator, 400, 10) for _ in range(200)):
        lower = guarantee_for(cases, Targets(npv=0.9)).rule.lower
        capped, zone = ROC.fit(cases, settings), zone_statistics(rule, cases)[1]
        ends = np.array([[capped.lower, capped.upper], [0.5, 2]])
        reviewed, share = np.diff(norm.cdf(ends) + norm.cdf(ends - SHIFT))[:, 0] / 2
        found.append(
            [
                norm.cdf(lower - SHIFT) > 0.1 * (norm.cdf(lower) + norm.cdf(lower - SHIFT)),
                reviewed > 0.2,
                not zone.share.low < share < zone.share.high,
                not zone.likelihood_ratio.low < 1 < zone.likelihood_ratio.high,
                np.isinf(lower),
            ]
        )
    assert np.mean(found, axis=0)[:2].max() <= 0.05
    assert np.mean(found, axis=0)[2:].max() <= 0.08  # 5%, and two standard errors


def test_fit_takes_an_id_that_repeats_as_the_group(command, tmp_path):
    cases, file = patients(np.random.default_rng(0), 300, 5), tmp_path / "visits.csv"
    frame = pd.DataFrame({"label": 1 * cases.is_positive, "score": cases.scores})

    def fit(*flags, **columns):
        frame.assign(**columns).to_csv(file, index=False)
        return command(
            "fit", file, "--label", "label", "--score", "score", "--sensitivity", 0.95, *flags
        )

    codes = [f"AB-{who:04}" for who in cases.groups]
    lower = guarantee_for(cases, Targets(sensitivity=0.95)).rule.lower
    for columns in ({"patient_id": cases.groups}, {"Subject": cases.groups}, {"who": codes}):
        done = fit(**columns)
        assert f"'{next(iter(columns))}' repeats, so its 300 values are taken as groups" in done.err
        assert f"below {lower}" in done.out
    assert (
        "Note" not in fit(id=np.arange(1500), site_id=cases.groups % 4, age=cases.groups % 60).err
    )
    grouped = fit("--group", "who", who=codes)
    assert "Note" not in grouped.err
    assert f"below {lower}" in grouped.out
    assert "Rows with the same “who” are taken as related." in grouped.out
    promise = json.loads(fit("--group", "who", "--json", who=codes).out)["targets"]["sensitivity"]
    assert promise["groups"] == len(set(cases.groups[cases.is_positive]))
