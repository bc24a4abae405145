"""What the ROC chart draws is true on its log axis too, between the points as well as at them."""

import html

import numpy as np
import plotly.graph_objects as go
import pytest

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings
from rejectcore.methods import CURRENT
from rejectcore.present.figures.roc import roc_figure
from rejectcore.present.figures.scores import scores_figure
from tests.support import from_lists

COSTS = rc.Costs(fp=25, fn=400, reject=5)
PIXEL = 1 / 300  # of the true positive rate


def cases_of(negatives, positives=300, decimals=12):
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], [negatives, positives])
    scores = rng.normal(2 * labels).round(decimals)
    return from_lists("normal", labels, scores)


def analysed(cases, prior=0.005, costs=COSTS):
    return analyse(cases, Settings(costs=costs, prior=prior, rule="roc"))


def trace(figure, name):
    return next(each for each in figure["data"] if name in each["name"])


def as_read(figure, name):
    """A line's points and the middles of its strokes, as a reader takes them from the ticks."""
    line, axis = trace(figure, name), figure["layout"]["xaxis"]
    x, y = np.log10(line["x"]), np.asarray(line["y"])
    x, y = (np.concatenate([each, (each[1:] + each[:-1]) / 2]) for each in (x, y))
    zero, knee = np.log10(axis["tickvals"][:2])
    assert axis["ticktext"][0] == "0"
    return np.where(x < knee, 10**knee * (x - zero) / (knee - zero), 10**x), y


@pytest.mark.parametrize(
    ("negatives", "prior", "scale"),
    [(5000, 0.005, "log"), (5000, 0.3, None), (10, 0.005, None), (5000, 0.049, "log")],
)
def test_the_axis_is_logarithmic_where_positives_are_rare_and_the_cases_resolve_it(
    negatives, prior, scale
):
    figure = roc_figure(analysed(cases_of(negatives), prior))
    go.Figure(figure)
    assert figure["layout"]["xaxis"].get("type") == scale
    labels = figure["layout"]["annotations"]
    assert [each["text"][:5] for each in labels] == ["<b>m1", "<b>m2"]
    left, right = figure["layout"]["xaxis"]["range"]
    assert left < labels[1]["x"] < labels[0]["x"] - (right - left) / 4 < right


@pytest.mark.parametrize(
    "costs", [COSTS, rc.Costs(fp=1, fn=1e5, reject=0.5), rc.Costs(fp=9, fn=1, reject=5)]
)
@pytest.mark.parametrize("negatives", [400, 200_000])
def test_straight_lines_stay_true_on_the_log_axis(negatives, costs):
    analysis = analysed(cases_of(negatives), costs=costs)
    figure, hull = roc_figure(analysis), analysis.cases.curve.hull.cuts
    fpr, tpr = as_read(figure, "Chance")
    assert (fpr.min(), fpr.max()) == pytest.approx((0, 1))
    assert tpr == pytest.approx(fpr, abs=PIXEL)

    fpr, tpr = as_read(figure, "Convex hull")
    rising = fpr > 1e-12
    expected = np.interp(fpr[rising], hull.fpr[::-1], hull.tpr[::-1])
    assert tpr[rising] == pytest.approx(expected, abs=PIXEL)

    for name, slope, touch_fpr, touch_tpr in analysis.cost_lines:
        fpr, tpr = as_read(figure, f"Iso-cost {name} =")
        seen = (tpr >= 0) & (tpr <= 1) & (fpr <= 1)
        assert tpr[seen] == pytest.approx(touch_tpr + slope * (fpr[seen] - touch_fpr), abs=PIXEL)
        assert fpr.min() < 1e-12 or tpr.min() < 0
        assert fpr.max() >= 1 or tpr.max() > 1


@pytest.mark.parametrize(("negatives", "decimals"), [(200_000, 12), (500, 0), (50_000, 0)])
def test_the_curve_is_as_fine_in_the_corner_as_elsewhere(negatives, decimals):
    cases = cases_of(negatives, 20_000 if negatives > 500 else 300, decimals)
    curve = cases.curve
    fpr, tpr = as_read(roc_figure(analysed(cases)), "Curve")
    least = np.interp(fpr * 0.98 - 1e-12, curve.fpr, curve.tpr, left=0)
    most = np.interp(fpr * 1.02 + 1e-12, curve.fpr, curve.tpr)
    assert np.all((least - PIXEL <= tpr) & (tpr <= most + PIXEL))
    assert len(fpr) < 3000


def test_a_threshold_without_false_positives_sits_at_the_tick_for_0():
    analysis = analysed(cases_of(5000), costs=rc.Costs(fp=1e6, fn=400, reject=5))
    figure = roc_figure(analysis)
    marks, axis = trace(figure, "ROC rule"), figure["layout"]["xaxis"]
    assert marks["customdata"][1] == 0
    assert marks["x"][1] == axis["tickvals"][0] > 10 ** axis["range"][0]


def test_rules_that_coincide_lie_around_the_adopted_one():
    settings = Settings(costs=COSTS, current=(0.5, 2), rule="current")
    figure = roc_figure(analyse(cases_of(500), settings))
    marks = {each["name"]: each["marker"] for each in figure["data"] if "marker" in each}
    adopted = marks.pop(f"<b>{CURRENT.name}</b>")
    assert all(each["symbol"].endswith("-open") for each in marks.values())
    assert min(np.diff([adopted["size"], *(each["size"] for each in marks.values())])) >= 8


def test_long_class_names_take_short_lines_and_stay_apart():
    names = [
        f"Diagnosis at the visit: <i>{word}</i> at the second reading" for word in ("no", "yes")
    ]
    cases = from_lists("long", [0, 1], [1, 2], negative_name=names[0], positive_name=names[1])
    for name, each in zip(names, scores_figure(cases)["data"], strict=True):
        assert "<i>" not in each["name"]
        lines = [html.unescape(line) for line in each["name"].split("<br>")]
        assert " ".join(lines) == f"Truly {name}"
        assert max(map(len, lines)) <= 32
