"""On groups that are really alike, by simulation. Run this file for a longer measurement."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases
from rejectcore.core.segments import Segments

SETTINGS = Settings(costs=rc.Costs(fp=5, fn=20, reject=1))
WORLDS = {
    "two groups": {"groups": 2},
    "six groups": {},
    "forty uneven groups": {"groups": 40, "is_uneven": True},
    "rare positives": {"rows": 5000, "prevalence": 0.02},
    "weights": {"spread": 1.0},
    "wild weights": {"spread": 2.5, "groups": 2},
    "a prior": {"prior": 0.03},
    "customers within groups": {"visits": 10},
    "customers across groups": {"visits": 10, "is_nested": False},
    "few customers": {"visits": 50, "is_uneven": True},
    "two groups of few customers": {"visits": 50, "groups": 2},
}


def alike(seed, rows=1500, groups=6, prevalence=0.3, visits=1, spread=0.0, **more):
    """A customer's visits share a label, and most of their score."""
    generator = np.random.default_rng(seed)
    who = np.arange(rows) if visits == 1 else generator.integers(rows // visits, size=rows)
    labels = (generator.random(rows) < prevalence)[who]
    noise = 0.96 * generator.normal(size=rows)[who] + 0.28 * generator.normal(size=rows)
    sizes = 1 / np.arange(1, groups + 1) ** more.get("is_uneven", False)
    codes = generator.choice(groups, rows, p=sizes / sizes.sum())
    columns = {"by": codes[who] if more.get("is_nested", True) else codes}
    columns |= {"group": who} if visits > 1 else {}
    columns |= {"weight": generator.lognormal(0, spread, rows)} if spread else {}
    segments = Segments("shop", tuple(map(str, range(groups))))
    return Cases(labels, 2 * labels + noise, columns, segments=segments)


def broken_down(cases, settings=SETTINGS):
    """The rule is fitted on these very cases, as it is in `fit`."""
    return analyse(cases, settings).breakdown


def false_gaps(world, runs):
    settings = replace(SETTINGS, prior=world.get("prior"))
    found = (broken_down(alike(seed, **world), settings) for seed in range(runs))
    return np.mean([each.gaps[0].is_beyond_chance for each in found])


@pytest.mark.slow
@pytest.mark.parametrize("world", ["six groups", "weights", "customers within groups"])
def test_alike_groups_show_a_gap_at_most_one_time_in_twenty(world):
    assert false_gaps(WORLDS[world], 150) <= 0.05


def test_related_rows_would_raise_false_gaps_if_they_were_not_named():
    worlds = (alike(seed, visits=10).alone("group") for seed in range(20))
    assert sum(broken_down(cases).gaps[0].is_beyond_chance for cases in worlds) > 10


def coverage(world, runs):
    """Of the cost and of the share of misses, for the thresholds 0.5 and 1.5."""
    settings, prior = replace(SETTINGS, rule="current", current=(0.5, 1.5)), world.get("prior")
    share, wrong = prior or world.get("prevalence", 0.3), ndtr(-1.5)
    cost = wrong * (20 * share + 5 * (1 - share)) + ndtr(-0.5) - wrong
    found = [
        each
        for seed in range(runs)
        for each in broken_down(alike(seed, **world), replace(settings, prior=prior)).segments
    ]
    return [
        np.mean([it.low <= true <= it.high for each in found if (it := each.interval(measure))])
        for measure, true in (("cost", cost), ("misses", wrong))
    ]


def test_the_intervals_cover_the_truth():
    assert min(coverage({}, 60)) >= 0.92


if __name__ == "__main__":
    import sys

    for name, world in WORLDS.items():
        runs = int(sys.argv[1])
        covered = "{:.1%} and {:.1%}".format(*coverage(world, runs // 5))
        print(
            f"{name}: false gaps {false_gaps(world, runs):.1%}; cost and misses covered {covered}"
        )
