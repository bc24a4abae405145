"""The words, tables and figures of an analysis."""

import json
import math
import re

import numpy as np
import plotly.graph_objects as go
import pytest

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings, Volume
from rejectcore.analysis.simulation import simulate
from rejectcore.core.targets import Targets
from rejectcore.deploy.names import DEFAULT_NAMES
from rejectcore.io.meaning.examples import EXAMPLES, example_cases
from rejectcore.present import answer, tables
from rejectcore.present.document import Detail, Table
from rejectcore.present.figures.roc import roc_figure
from rejectcore.present.figures.scores import scores_figure
from rejectcore.present.figures.what_if import reject_cost_figure, trade_off_figure
from rejectcore.present.flags import as_flag
from rejectcore.present.records.fit import fit_record
from rejectcore.present.render.spreadsheet import as_csv
from rejectcore.present.render.text import as_text
from rejectcore.present.views import view_of
from tests.support import LECTURE_LABELS, LECTURE_SCORES, as_cases, from_lists

LECTURE = example_cases("lecture")
COSTS = rc.Costs(fp=10, fn=10, reject=3)


def words(dataset=LECTURE, **settings):
    taught = {} if "targets" in settings else {"rule": "roc"}
    analysis = analyse(dataset, Settings(**{"costs": COSTS, **taught, **settings}))
    figures = [f"{each.label} {each.value}" for each in view_of(analysis).metrics(analysis)]
    return " ".join([answer.headline(analysis), *figures, *fit_record(analysis)["notes"]])


def zones_of(analysis):
    (block,) = view_of(analysis).zones(analysis, DEFAULT_NAMES)
    return block.zones


def whole_text(analysis):
    return as_text(answer.answer_document(analysis), as_flag, up_to=Detail.WHAT_IF)


def test_the_lectures_answer_does_not_flatter_its_twenty_cases():
    assert LECTURE.digest == from_lists("", LECTURE_LABELS, LECTURE_SCORES).digest
    held_out = rc.compare_rules(LECTURE_LABELS, LECTURE_SCORES, COSTS)["roc"].cost
    assert held_out > COSTS.reject
    assert words().startswith(
        "At these costs the scores earn nothing: reviewing everything costs no more. "
        f"Cost a case {held_out:.2f}"
    )
    zones = zones_of(analyse(LECTURE, Settings(costs=COSTS, rule="roc")))
    assert [zone.scores for zone in zones] == ["below 0.2", "from 0.2 to below 0.535", "from 0.535"]


def test_low_scores_as_positive_read_the_other_way():
    curve = rc.roc(LECTURE_LABELS, -np.array(LECTURE_SCORES), direction="lower")
    zones = zones_of(analyse(as_cases(curve), Settings(costs=COSTS, rule="roc")))
    assert [zone.scores for zone in zones] == [
        "above -0.2",
        "above -0.535, up to -0.2",
        "up to -0.535",
    ]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"costs": rc.Costs(fp=10, fn=10, reject=5)}, "The costs rule out review"),
        ({"costs": rc.Costs(fp=10, fn=10, reject=4.9)}, "touch the same vertex"),
        ({"max_reject_rate": 0.01}, "no band that fits within the cap"),
        ({"max_reject_rate": 0.1, "cap_confidence": 0.95}, "too small to permit a band"),
        ({"max_reject_rate": 0.7, "rule": "chow"}, "80% of cases to review, which is over the cap"),
        ({"prior": 0.1, "rule": "chow"}, "give --score-prior 0.5"),
        ({"prior": 0.1}, "Chow's thresholds take the probabilities to assume your prevalence"),
        ({"current": (0.3, 0.7)}, "Switching from today's thresholds makes no clear difference"),
        ({"current": (0.2, 0.535)}, "Switching from today's thresholds changes nothing"),
        ({"current": (30, 70)}, "the scores run from 0.1 to 0.9"),
        ({"volume": Volume(200_000, "month", "€")}, "Reviews a month 130,000"),
        ({"volume": Volume(currency="€")}, "Cost a case €"),
        ({"costs": None, "targets": Targets(sensitivity=0.98)}, "from 10 positives, but 7"),
        ({"dataset": from_lists("", [0, 1] * 50, [1] * 100)}, "the scores earn nothing"),
        ({"dataset": from_lists("", [0, 1], [12, 87])}, "in percent, say so (--scale percent)"),
        ({"dataset": from_lists("", [0, 1], [0, 1])}, "too few cases to hold any out"),
        ({"targets": Targets(sensitivity=0.7, specificity=0.7)}, "per target"),
        (
            {"dataset": from_lists("", [1, 0, 1], [1, 2, 3]), "targets": Targets(sensitivity=0.2)},
            "holds only if nothing is ruled out",
        ),
    ],
)
def test_the_answer_gives_its_reason(settings, expected):
    assert expected in words(**settings)


def test_true_classes_are_named_by_word_or_else_by_role():
    coded = from_lists("", [0, 1], [0, 1], negative_name="0", positive_name="fraud")
    assert tables.true_classes(coded) == ("Truly negative", "Truly fraud")


def test_the_examples_are_what_their_titles_say():
    excess = {}
    for key in ("calibrated", "overconfident"):
        dataset = example_cases(key)
        scores = dataset.scores
        sure = scores > 0.5
        excess[key] = scores[sure].mean() - dataset.is_positive[sure].mean()
    assert abs(excess["calibrated"]) < 0.05
    assert excess["overconfident"] > 0.2
    assert "Chow's rule does not apply" in words(example_cases("margin"))


def test_a_simulation_is_costed_on_fresh_cases_beside_the_bayes_cost():
    dataset, simulation = simulate(rc.GaussianScenario(size=60))
    analysis = analyse(dataset, Settings(costs=COSTS, prior=0.5), simulation)
    assert analysis.fitted_outcomes["roc"].cost < analysis.bayes.cost < analysis.chosen.outcome.cost


@pytest.mark.parametrize(("reject", "is_below"), [(5, False), (2500, True)])
def test_a_cost_below_the_bayes_cost_is_put_down_to_luck(reject, is_below):
    dataset, simulation = simulate(rc.GaussianScenario(distance=2))
    analysis = analyse(
        dataset, Settings(costs=rc.Costs(fp=25, fn=40, reject=reject), prior=0.5), simulation
    )
    least = min(result.cost for result in analysis.results.values())
    assert (least < analysis.bayes.cost) == ("luck" in whole_text(analysis)) == is_below


AWKWARD = [
    *map(example_cases, EXAMPLES),
    from_lists("constant", [0, 1], [3, 3]),
    from_lists("infinite", [0, 1, 0, 1], [-math.inf, math.inf, 1, 1]),
    from_lists("only infinite", [0, 1], [-math.inf, math.inf]),
    from_lists("huge", [0, 1, 1], [-1e308, 0, 1e308]),
    from_lists("neighbours", [0, 1], [1.0, 1.0000000000000002]),
]
SETTINGS = [
    Settings(costs=rc.Costs(fp=3, fn=50_000, reject=2), prior=0.0001, rule="calibrated"),
    Settings(costs=rc.Costs(fp=1, fn=2, reject=0), max_reject_rate=0.3, current=(0, math.inf)),
    Settings(costs=rc.Costs(fp=1, fn=1, reject=9, tp=-1), targets=Targets(specificity=0.5)),
    Settings(costs=rc.Costs(fp=3, fn=5, reject=1), max_reject_rate=0.5, rule="blended"),
    Settings(costs=rc.Costs(fp=5, fn=5, reject=-1, reviewer_miss=0.3), volume=Volume(10)),
    Settings(costs=rc.Costs(fp=5, fn=5, reject=5, reviewer_miss=1, reviewer_false_alarm=1)),
]


@pytest.mark.slow
@pytest.mark.parametrize("dataset", AWKWARD, ids=lambda dataset: dataset.name)
def test_awkward_data_gives_valid_figures_and_no_nan(dataset):
    for settings in SETTINGS:
        analysis = analyse(dataset, settings)
        figures = [
            roc_figure(analysis),
            scores_figure(dataset, analysis.chosen.rule),
            reject_cost_figure(analysis.reject_cost_sweep),
            trade_off_figure(analysis, "cost"),
        ]
        for figure in figures:
            go.Figure(figure)
        shown = [figures, fit_record(analysis), whole_text(analysis)]
        text = json.dumps(
            shown, default=lambda each: each.tolist() if hasattr(each, "tolist") else vars(each)
        )
        assert not re.search(r"\bnan\b", text, re.IGNORECASE)


def test_a_guarantee_that_is_dear_for_want_of_cases_says_so():
    def is_warned(size):
        labels, scores = rc.GaussianScenario(distance=1.5, size=size).sample()
        advice = rc.advise({"label": labels, "score": scores}, sensitivity=0.9, specificity=0.9)
        return "margin for chance" in " ".join(repr(advice).split())

    assert (is_warned(70), is_warned(10_000)) == (True, False)


def test_a_downloaded_table_runs_no_formula():
    content = as_csv(Table(["=group", "Cases"], [["@sum(1)", "1,200"]]))
    assert content.decode("utf-8-sig") == "'=group,Cases\r\n'@sum(1),1200\r\n"
