import numpy as np
import pytest

import rejectcore as rc

COSTS = rc.Costs(fp=25, fn=40, reject=3, tp=-5, tn=-2)


@pytest.mark.parametrize(
    ("distance", "prior", "expected"),
    [
        (1.5, 0.5, [0.855578, 0.135135, 2.75, 1.373000, 0.547318]),
        (3, 0.5, [0.983053, 0.135135, 2.75, -1.860458, 0.138361]),
        (4.5, 0.5, [0.999269, 0.135135, 2.75, -3.187033, 0.023378]),
        (3, 0.1, [0.983053, 1.216216, 24.75, -1.387998, 0.074082]),
    ],
)
def test_worked_answers(distance, prior, expected):
    scenario = rc.GaussianScenario(distance=distance, prior=prior)
    bayes = scenario.bayes_outcome(COSTS)
    found = [scenario.ideal_auc, *COSTS.slopes(prior), bayes.cost, bayes.reject_rate]
    assert found == pytest.approx(expected, abs=1e-6)


def test_a_large_sample_approaches_the_closed_forms():
    scenario = rc.GaussianScenario(prior=0.3, size=400_000)
    curve = rc.roc(*scenario.sample())
    fpr, tpr = scenario.ideal_curve()
    assert np.interp(fpr, curve.fpr, curve.tpr) == pytest.approx(tpr, abs=0.006)
    for rule in (rc.chow_rule(COSTS), rc.roc_rule(curve, COSTS)):
        cost = rc.evaluate(rule, curve, COSTS).cost
        assert cost == pytest.approx(scenario.bayes_outcome(COSTS).cost, abs=0.04)


@pytest.mark.parametrize(
    ("noise", "mean", "variance"),
    [("gaussian", 0, 0.001), ("uniform", 0.0005, 1e-6 / 12), ("uniform_centred", 0, 1e-6 / 12)],
)
def test_noise_has_the_stated_mean_and_variance(noise, mean, variance):
    exact, noisy = (
        rc.GaussianScenario(distance=0.1, size=50_000, noise=noise, level=level).sample()[1]
        for level in (0, 0.001)
    )
    assert (noisy - exact).mean() == pytest.approx(mean, abs=variance**0.5 / 50)
    assert (noisy - exact).var() == pytest.approx(variance, rel=0.03)
