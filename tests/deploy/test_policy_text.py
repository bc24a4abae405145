import math
from dataclasses import replace

import pytest

import rejectcore as rc
from rejectcore.present import policy as policy_text
from tests.deploy.support import COSTS, LECTURE_POLICY, policy_with


@pytest.mark.parametrize(
    ("rule", "headline", "line"),
    [
        (
            rc.Rule(0.2, 1 / 3),
            "Review a case if “score” is from 0.2 to below 0.3333333333333333.",
            "negative below 0.2, positive from 0.3333333333333333",
        ),
        (
            rc.Rule(-math.inf, 5, "lower"),
            "Review a case if “score” is up to 5.",
            "negative above 5",
        ),
        (
            rc.Rule(math.inf, math.inf),
            "Decide every case by “score”, with no review.",
            "negative for every score",
        ),
        (rc.Rule(-math.inf, math.inf), "Send every case to review.", "review for every score"),
    ],
)
def test_the_zones_in_words(rule, headline, line):
    assert policy_text.headline(policy_with(rule)) == headline
    assert policy_text.zones_in_a_line(policy_with(rule)) == line


def test_a_policy_without_costs_or_held_out_cases_says_so():
    curve = rc.roc([0, 1], [0.1, 0.9])
    policy = rc.Policy.fit(curve, rule=rc.guaranteed_rule(curve, sensitivity=0.9))
    assert (
        policy_text.origin(policy)
        == "This is the guaranteed rule for targets of 90% sensitivity, on 2 cases."
    )
    assert "too few cases to hold any out" in policy_text.expectation(policy)


def test_the_cause_of_a_difference_from_the_refit():
    other = policy_with(rc.Rule(0, 1))
    dearer = replace(other.settings, costs=replace(COSTS, reject=4))
    for refit, cause in (
        (LECTURE_POLICY, "the same thresholds"),
        (replace(other, digest="other"), "not the data"),
        (replace(other, settings=dearer), "settings now differ"),
        (other, "edited"),
    ):
        assert cause in policy_text.against_refit(LECTURE_POLICY, refit)
