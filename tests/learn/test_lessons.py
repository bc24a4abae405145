"""Every lesson, played without a browser over the whole range of its controls."""

import json
import re
from itertools import product

import plotly.graph_objects as go
import pytest
from plotly.io.json import to_json_plotly

from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.settings import Settings
from rejectcore.core.costs import Costs
from rejectcore.dashboard import glossary
from rejectcore.learn.cases import lecture_cases
from rejectcore.learn.exercise import draw
from rejectcore.learn.page import glaucoma, reject, space
from rejectcore.learn.page.course import LESSONS
from rejectcore.learn.page.stage import Knob, Stage
from rejectcore.learn.walk import with_tie

CHOICES = {
    1: [{}, {"more": True}],
    2: [{"size": size} for size in space.SIZES],
    3: [{}, {"cases": with_tie(lecture_cases())}],
    5: [{}, {"tied": True}],
    8: [{"step": step} for step in glaucoma.STEPS],
    9: [
        {"step": step, **cost}
        for step in reject.STEPS
        for cost in ({}, {"reject": reject.SAME_VERTEX})
    ],
}


class Rehearsal(Stage):
    """A lesson as a held slider plays it, with its idea and what it offers to Explore."""

    def __init__(self, number, **values):
        super().__init__(number, values)
        LESSONS[number].show(self)

    def explain(self, idea):
        self.idea = idea

    def offer(self, dataset, costs=None, prior=None):
        settings = Settings(costs=costs or Costs(fp=5, fn=5, reject=1), prior=prior)
        self.in_explore = lambda: analyse(dataset(), settings)

    @property
    def words(self):
        markup = re.sub(r"</?b>", "**", " ".join(self.markup.values()))
        return " ".join(re.sub(r"<[^>]+>", " ", markup).split())


def knobs(number):
    return [value for value in vars(LESSONS[number]).values() if isinstance(value, Knob)]


@pytest.mark.slow
@pytest.mark.parametrize("number", LESSONS)
def test_a_lesson_holds_up_at_the_ends_of_its_controls(number):
    names = [knob.name for knob in knobs(number)]
    ends = [(knob.stops[0], knob.stops[-1]) for knob in knobs(number)]
    settings = [{}, *(dict(zip(names, values, strict=True)) for values in product(*ends))]
    for choice, setting in product(CHOICES.get(number, [{}]), settings):
        played = Rehearsal(number, **choice | setting)
        assert not re.search(r"\b(nan|inf|None)\b|\d\.\d{7}|\de-", played.words), played.words
        assert played.in_explore().chosen.outcome is not None
        assert played.figures
        # A preview can replace the parts of the page, but cannot add any.
        start = Rehearsal(number, **choice)
        assert [*played.markup, *played.figures] == [*start.markup, *start.figures]
        for figure in played.figures.values() if not setting else ():
            go.Figure(json.loads(to_json_plotly(figure)))  # raises on any invalid property


@pytest.mark.parametrize("number", LESSONS)
def test_a_slider_takes_its_own_stops_and_nothing_beyond_them(number):
    for knob in knobs(number):
        assert knob.start in knob.stops
        assert list(knob.stops) == sorted(set(knob.stops))
        assert [knob.complaint(stop) for stop in knob.stops] == [None] * len(knob.stops)
        for beyond in (knob.stops[0] - 1, knob.stops[-1] + 1, 1e308):
            assert knob.label in knob.complaint(beyond)
        assert (knob.complaint(knob.stops[0] + 0.003) is None) == (knob.step is None)


def test_the_formulas_on_screen_add_up():
    shown = []
    for number, values in [
        (1, {"more": True}),
        (5, {"tied": True}),
        (6, {}),
        (7, {}),
        *((9, {"step": step, "reject": cost}) for step in reject.STEPS for cost in (3, 6)),
    ]:
        markup = "".join(Rehearsal(number, **values).markup.values())
        markup = re.sub(r"<span>(.*?)</span><i> / </i><span>(.*?)</span>", r"((\1) / (\2))", markup)
        shown += re.findall(r"= ([^=≈a-zA-Z]+) [=≈]&nbsp;\[([\d.]+)", _bare(markup))
    assert len(shown) == 6 + 1 + 2 + 1 + (2 + 2) + (3 + 2) + (2 + 1)
    for sums, value in shown:
        arithmetic = sums.translate(str.maketrans({"×": "*", "−": "-", ",": "", "½": "0.5"}))
        assert eval(arithmetic) == pytest.approx(float(value), abs=5.001e-4)


def _bare(markup):
    return re.sub(r"<[^>]+>", "", markup.replace("<strong>", "[").replace("</strong>", "]"))


def test_the_lectures_worked_answers_appear():
    assert "**AUC**, is 1." in LESSONS[4].IDEA
    assert "**Accuracy 0.8**" in Rehearsal(4).words
    assert "the area, **0.68**" in Rehearsal(5).words
    _, chow, roc, both = (Rehearsal(9, step=step).words for step in reject.STEPS)
    assert "from 0.3 to 0.7" in chow
    assert "**reviews 13 cases**" in roc
    assert re.search(r"No review 0 6 3 .* ROC rule 13 1 2.45$", both)
    assert "undefined" in Rehearsal(1, threshold=1, more=True).words


def as_read(number):
    """A lesson's words in the order that a student meets them. A new term is in bold."""
    lesson = LESSONS[number]
    steps = [Rehearsal(number, step=step) for step in getattr(lesson, "STEPS", ())]
    shown = (f"{played.idea} {played.words}" for played in steps or [Rehearsal(number)])
    asked = (draw(question, 0) for question in lesson.QUESTIONS)
    tasks = (f"{exercise.formula} {exercise.question}" for exercise in asked)
    return " ".join([lesson.CASE, *shown, *lesson.NOTES.values(), *tasks])


def test_a_term_is_introduced_where_it_is_first_used():
    course = " ".join(map(as_read, LESSONS))
    terms = (
        "score, threshold, positives, negatives, classifier, TP, FP, FN, TN, TPR, FPR, precision, "
        "accuracy, sensitivity, specificity, recall, ROC, ROC curve, tie, naive Bayes, log odds, "
        "AUC, calibrated, prevalence, hull, slope, review, expected cost, Chow's rule, ROC rule, "
        "break-even, m1, m2, validation set, Bayes cost, blended rule"
    )
    for term in terms.split(", "):
        first = re.search(rf"\b{term}\b", course, re.IGNORECASE).start()
        assert course[:first].count("**") % 2, (term, course[first - 60 : first + 60])
    assert "**receiver operating characteristic**" in LESSONS[2].IDEA


def test_the_first_lesson_names_the_four_counts_before_two_formulas():
    markup = "".join(Rehearsal(1).markup.values())
    assert markup.count('class="rc-formula"') == 2
    assert markup.index("true negatives") < markup.index('class="rc-formula"')


def test_review_comes_one_rule_at_a_time_and_an_empty_band_names_its_rule():
    played = [Rehearsal(9, step=step, reject=reject.SAME_VERTEX) for step in reject.STEPS]
    rules = [set(re.findall(r"Chow|ROC", each.idea + each.words)) for each in played]
    assert rules == [set(), {"Chow"}, {"ROC"}, {"Chow", "ROC"}]
    assert "Chow's rule reviews 5 cases, and the ROC rule none" in played[-1].words


@pytest.mark.parametrize(
    ("number", "values", "terms"),
    [
        (7, {"miss": 8, "prior": 0.1}, "false alarm 1, miss 8; prevalence 0.1"),
        (8, {"step": glaucoma.STEPS[-1]}, "false alarm 1, miss 20; prevalence 0.1"),
        *((9, {"step": step}, "false alarm 10, miss 10, review 3") for step in reject.STEPS),
        (10, {}, "mistake 10, review 2; confidence 1"),
    ],
)
def test_a_picture_that_rests_on_costs_states_them(number, values, terms):
    for figure in Rehearsal(number, **values).figures.values():
        assert figure["layout"]["title"]["subtitle"]["text"] == f"Costs: {terms}"


def test_explore_picks_the_lessons_pressure():
    played = Rehearsal(8, step=glaucoma.STEPS[-1])
    pressure = int(re.search(r"flag from (\d+) mmHg", played.words)[1])
    assert played.in_explore().chosen.rule.decide([pressure - 1, pressure]).tolist() == [0, 1]


@pytest.mark.parametrize("term", glossary.TERMS)
def test_a_term_links_to_a_lesson_that_teaches_it(term):
    explanation, number = glossary.TERMS[term]
    lesson = as_read(number).lower()
    assert any(word.lower() in lesson for word in re.findall(r"\*\*(.+?)\*\*", explanation))
