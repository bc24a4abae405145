"""The bootstrap beside SciPy's around `roc_curve`, and the paired DeLong test beside MLstatkit."""

import numpy as np
import scipy.stats
from MLstatkit import Delong_test
from sklearn.metrics import roc_curve

import rejectcore as rc
from benchmarks.harness import both, race, report, simulated

COSTS = rc.Costs(fp=5, fn=10, reject=1)
REFITS = 1000


def thresholds_by_scikit_learn(negatives, positives):
    labels = np.repeat([0, 1], [len(negatives), len(positives)])
    fpr, tpr, thresholds = roc_curve(labels, np.concatenate([negatives, positives]))
    return [thresholds[np.argmax(tpr - slope * fpr)] for slope in COSTS.slopes(labels.mean())]


def bootstrap(labels, scores):
    found = {}

    def ours():
        found["ours"] = rc.bootstrap(rc.roc(labels, scores), COSTS, replicates=REFITS).thresholds.T

    def theirs():
        found["theirs"] = scipy.stats.bootstrap(
            (scores[labels == 0], scores[labels == 1]),
            thresholds_by_scikit_learn,
            n_resamples=REFITS,
            vectorized=False,
            batch=10,
            method="percentile",
            random_state=0,
        ).bootstrap_distribution

    our_time, their_time = race(ours, theirs, rounds=3)
    # Their threshold is a score and ours lies just below it, so compare the next positive up.
    positives = np.sort(scores[labels == 1])
    for one, other in zip(found["ours"], found["theirs"], strict=True):
        ranks = [positives.searchsorted(thresholds) for thresholds in (one, other)]
        assert scipy.stats.ks_2samp(*ranks, method="asymp").pvalue > 0.001, "the refits differ"
    work = "1,000 bootstrap refits, 1e5, beside SciPy and roc_curve"
    report(work, their_time / our_time, at_least=150, detail=both(our_time, their_time))


def delong(labels, scores):
    # A rival of nearly the same AUC, so that the p-value is not simply 0.
    noise = np.random.default_rng(1).normal(scale=1e-4, size=len(scores))
    rival, found = scores + noise, {}

    def ours():
        found["ours"] = rc.compare_auc(labels, scores, rival)

    def theirs():
        found["theirs"] = Delong_test(labels, scores, rival, return_ci=False, return_auc=False)

    our_time, their_time = race(ours, theirs, rounds=3)
    z, p_value = found["theirs"]  # its z is for the second model minus the first
    np.testing.assert_allclose([found["ours"].z, found["ours"].p_value], [-z, p_value], atol=1e-5)
    work = "paired DeLong, 1e6, beside MLstatkit"
    report(work, their_time / our_time, at_least=20, detail=both(our_time, their_time))


def main():
    bootstrap(*simulated(10**5))
    delong(*simulated(10**6))


if __name__ == "__main__":
    main()
