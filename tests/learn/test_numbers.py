"""The lessons' numbers, and the claims of their prose, against independent sources."""

import math
import re
from itertools import permutations

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad
from sklearn import metrics

from rejectcore import InputError, chow_rule, evaluate, roc, roc_rule
from rejectcore.learn import contest, duel, glaucoma, ranking, review, space
from rejectcore.learn.cases import by_class, lecture_cases, of_classes
from rejectcore.learn.confusion import Confusion, first_cases
from rejectcore.learn.page import (
    building,
    chow_fails,
    glaucoma as glaucoma_lesson,
    hull as hull_lesson,
    reject,
    relative,
)
from rejectcore.learn.pairs import MOST_DRAWS, Pairs, draw_pairs, one_decimal
from rejectcore.learn.skew import Skew, balanced_cases
from rejectcore.learn.walk import Walk, step_past_tie, with_case, with_tie
from rejectcore.methods import ROC
from rejectcore.present.views.two_classes import empty_band


@pytest.mark.parametrize("threshold", [0, 0.25, 0.5, 0.575, 0.8, 1])
def test_counts_and_measures_match_scikit_learn(threshold):
    cases = first_cases()
    truth, flags = cases.is_positive, cases.scores >= threshold
    counts = Confusion.at(cases.curve, threshold)
    cells = metrics.confusion_matrix(truth, flags).ravel().tolist()
    assert [counts.tn, counts.fp, counts.fn, counts.tp] == cells
    assert counts.tpr == metrics.recall_score(truth, flags)
    assert counts.specificity == metrics.recall_score(~truth, ~flags)
    assert counts.fpr == pytest.approx(1 - counts.specificity)
    assert counts.accuracy == metrics.accuracy_score(truth, flags)
    assert counts.f_measure == pytest.approx(metrics.f1_score(truth, flags))
    assert counts.precision == (metrics.precision_score(truth, flags) if flags.any() else None)
    assert counts.negated == Confusion.at(roc(truth, 1.0 - flags), 0.5)
    assert Confusion.at(counts.cases.curve, 0.5) == counts


def test_no_threshold_clears_both_mistakes_and_the_top_one_flags_nothing():
    cases = first_cases()
    assert min(Confusion.at(cases.curve, score).errors for score in cases.scores) > 0
    assert Confusion.at(cases.curve, 1).flagged == 0


@pytest.mark.parametrize("size", [100, 500])
def test_luck_is_fishers_exact_test(size):
    for fpr, tpr in [(0.35, 0.45), (0.45, 0.35), (0, 0.05), (0.5, 0.5), (0, 0), (0.97, 1), (0, 1)]:
        counts = space.classifier_at(fpr, tpr, size)
        fisher = stats.fisher_exact([[counts.tp, counts.fp], [counts.fn, counts.tn]]).pvalue
        assert space.chance_of_luck(counts) == pytest.approx(fisher)


@pytest.mark.parametrize("size", [100, 2000])
def test_the_band_holds_just_the_points_that_could_be_luck(size):
    _, outline = space.luck_region(size)
    tops, bottoms = outline[:101], outline[101:][::-1]
    for across in range(0, 101, 10):
        for up in range(max(across - 16, 0), min(across + 17, 101)):
            chance = space.chance_of_luck(space.classifier_at(across / 100, up / 100, size))
            assert (bottoms[across] <= up / 100 <= tops[across]) == (chance >= space.LEVEL)


@pytest.mark.parametrize("cases", [lecture_cases(), with_tie(lecture_cases())])
def test_the_walk_draws_scikit_learns_curve(cases):
    fpr, tpr, _ = metrics.roc_curve(cases.is_positive, cases.scores, drop_intermediate=False)
    whole = Walk(cases, 20)
    np.testing.assert_allclose(whole.path, [fpr, tpr])
    assert len(whole.steps) == len(fpr)
    for point, step in enumerate(whole.steps):
        walk = Walk(cases, step)
        assert (walk.counts.fpr, walk.counts.tpr) == (fpr[point], tpr[point])
        assert len(walk.moves) == point


def test_a_tie_is_one_diagonal_move_which_averages_every_order():
    tied = with_tie(lecture_cases())
    walk = Walk(tied, step_past_tie(tied))
    assert (walk.moves, walk.latest_move) == (["up", "up", "right", "tie"], (2, 3))
    scores = lecture_cases().scores
    areas = [
        roc(tied.is_positive, [*scores[:3], *order, *scores[8:]]).auc
        for order in permutations(scores[3:8])
    ]
    assert tied.curve.auc == pytest.approx(np.mean(areas))


def test_edits_leave_the_original_and_one_class_gets_a_sentence():
    edited = with_case(lecture_cases(), 19, is_positive=True, score=0.95)
    assert [row.number for row in Walk(edited, 1).latest] == [20]
    assert (lecture_cases().scores[19], lecture_cases().is_positive[19]) == (0.1, False)
    with pytest.raises(InputError, match="change one to n"):
        Walk(of_classes([0.1, 0.2], []), 1)


def test_the_six_edits_that_the_note_names_make_the_curve_perfect():
    assert "six edits: make case 3 a p, and every p after case 6 an n" in str(building.NOTES)
    cases = with_case(lecture_cases(), 2, is_positive=True)
    for row in range(6, 20):
        cases = with_case(cases, row, is_positive=False)
    assert cases.curve.auc == 1
    assert np.count_nonzero(cases.is_positive != lecture_cases().is_positive) == 6


def test_the_naive_bayes_cases_are_the_lectures(shared):
    lecture = (shared / "papers" / "roc-lecture.txt").read_text(encoding="utf-8")
    rows = re.findall(r"\| ([pn]) \| [YN] \| ([\d.]+) \|", lecture)
    assert [(label == "p", float(score)) for label, score in rows] == list(
        zip(ranking.NAIVE_BAYES.is_positive, ranking.NAIVE_BAYES.scores, strict=True)
    )


def test_every_shift_leaves_the_curve_and_some_mend_the_accuracy():
    accuracy = {}
    for shift in relative.SHIFT.stops:
        curve = ranking.shifted(shift).curve
        assert curve.auc == 1
        assert len(set(ranking.shifted(shift).scores.round(5))) == len(curve.fpr) - 1
        assert curve.tpr.tolist() == ranking.NAIVE_BAYES.curve.tpr.tolist()
        accuracy[shift] = Confusion.at(curve, 0.5).accuracy
    assert (accuracy[0], accuracy[-2], accuracy[-9]) == (0.8, 1, 0.7)


@pytest.mark.parametrize("cases", [lecture_cases(), one_decimal(lecture_cases())])
def test_pairs_count_mann_whitneys_u_and_random_ones_converge(cases):
    pairs = Pairs(cases)
    u = stats.mannwhitneyu(by_class(cases).positives, by_class(cases).negatives).statistic
    assert pairs.won + pairs.tied / 2 == u == pytest.approx(cases.curve.auc * pairs.total)
    draws = draw_pairs(pairs, MOST_DRAWS)
    assert draws.share == pytest.approx(cases.curve.auc, abs=3 * 0.5 / math.sqrt(MOST_DRAWS))
    assert draws.running_share[29] == draw_pairs(pairs, 30).share
    under_the_curve = draws.y < np.interp(draws.x, cases.curve.fpr, cases.curve.tpr)
    untied = draws.credit != 0.5
    assert (under_the_curve[untied] == draws.credit[untied]).all()


def test_rounding_makes_ties_and_the_area_falls_for_the_stated_reason():
    rounded = one_decimal(of_classes([0.34, 0.35], [0.7, 0.505]))
    assert rounded.scores.tolist() == [0.3, 0.4, 0.7, 0.5]
    before, after = Pairs(lecture_cases()), Pairs(one_decimal(lecture_cases()))
    assert before.tied == 0
    wins_tied = before.won - after.won
    assert wins_tied > after.tied - wins_tied > 0
    assert round(after.cases.curve.auc, 2) < before.cases.curve.auc == pytest.approx(0.68)


def test_skew_matches_repeated_rows_and_moves_only_precision():
    cases, skew = balanced_cases(), Skew(10)
    repeated = of_classes(by_class(cases).positives, np.repeat(by_class(cases).negatives, 10))
    expected = metrics.average_precision_score(repeated.is_positive, repeated.scores)
    assert skew.precision_recall.average_precision == pytest.approx(expected)
    assert expected < Skew(1).precision_recall.average_precision
    assert skew.counts == Confusion.at(repeated.curve, 0.5)
    np.testing.assert_allclose([skew.curve.fpr, skew.curve.tpr], [cases.curve.fpr, cases.curve.tpr])
    assert skew.never_flagging.accuracy == 10 / 11


def test_every_hull_vertex_can_win_and_nothing_else_can():
    winners = set()
    for miss in hull_lesson.MISS.stops:
        for prior in (0.01, 0.25, 0.5, 0.99):
            match = contest.ClassifierComparison(contest.without_review(fp=1, fn=miss), prior)
            costs = {
                name: (1 - prior) * fpr + prior * (1 - tpr) * miss
                for name, (fpr, tpr) in contest.CLASSIFIERS.items()
            }
            assert match.cost_of == pytest.approx(costs)
            assert match.slope == pytest.approx((1 - prior) / (prior * miss))
            winners |= set(match.winners)
            outcome = evaluate(
                roc_rule(contest.graded_cases().curve, match.costs, prior=prior),
                contest.graded_cases().curve,
                match.costs,
                prior=prior,
            )
            assert (outcome.cost, outcome.reject_rate) == pytest.approx((min(costs.values()), 0))
    assert winners == set(contest.on_hull())
    assert contest.under_hull() == ["B", "D"]
    assert contest.ClassifierComparison(contest.without_review(fp=1, fn=1.75), 0.5).winners == [
        "C",
        "E",
    ]


def test_no_single_rival_beats_the_classifiers_under_the_hull():
    for fpr, tpr in map(contest.CLASSIFIERS.get, contest.under_hull()):
        rivals = set(contest.CLASSIFIERS.values()) - {(fpr, tpr)}
        assert not any(x <= fpr and y >= tpr for x, y in rivals)


@pytest.mark.parametrize("people", [10, 1000])
def test_the_chosen_pressure_is_the_cheapest(people):
    cases = glaucoma.eye_pressures(people)

    def cost(threshold, miss):
        false_alarms, misses = (
            by_class(cases).negatives >= threshold,
            by_class(cases).positives < threshold,
        )
        return 0.9 * false_alarms.mean() + 0.1 * miss * misses.mean()

    for miss in glaucoma_lesson.MISS.stops:
        least = min(cost(threshold, miss) for threshold in range(50))
        assert cost(glaucoma.choose(cases, miss).threshold, miss) == pytest.approx(least)
    assert glaucoma.people_by_pressure(by_class(cases).positives)[1].sum() == people


def test_the_groups_overlap_in_the_smallest_sample_and_so_in_all():
    smallest = glaucoma.eye_pressures(round(glaucoma_lesson.PEOPLE.stops[0]))
    low, high = glaucoma.overlap(smallest)
    assert low <= high
    assert (glaucoma.eye_pressures(500).scores[:10] == smallest.scores[:10]).all()


def test_both_reasons_for_an_empty_band_appear_where_the_prose_says():
    reviewed = [review.cases_reviewed(review.analysis_with(cost), ROC) for cost in (3, 4, 5)]
    assert reviewed == [13, 7, 0]
    assert "costs rule out review" in empty_band(review.analysis_with(reject.RULED_OUT))
    same_vertex = review.analysis_with(reject.SAME_VERTEX)
    assert "same vertex" in empty_band(same_vertex)
    assert same_vertex.results["chow"].rule.lower < same_vertex.results["chow"].rule.upper


def test_the_lowest_line_is_chows_decision():
    probabilities = np.linspace(0.005, 0.995, 100)
    for costs in map(review.costs_with, (0.5, 3, 6)):
        lowest = review.decision_costs(costs, probabilities).argmin(axis=0)
        assert (np.array([0, -1, 1])[lowest] == chow_rule(costs).decide(probabilities)).all()


@pytest.mark.parametrize("confidence", [0.5, 1, 3])
def test_chows_true_cost_matches_numerical_integration(confidence):
    def loss(x):
        negative, positive = stats.norm.pdf(x, [-1, 1]) / 2
        score = 1 / (1 + (negative / positive) ** confidence)
        return (
            10 * positive
            if score < 0.2
            else 10 * negative
            if score >= 0.8
            else 2 * (negative + positive)
        )

    cut = math.log(4) / (2 * confidence)
    integral = quad(loss, -9, 9, points=[-cut, cut])[0]
    assert duel.Duel(confidence, 100).chow_cost == pytest.approx(integral)


def test_the_rules_agree_then_each_loses_to_what_it_trusts():
    most = duel.SIZES[-1]
    assert (chow_fails.CONFIDENCE.start, chow_fails.SIZE.start) == (1, most)
    assert duel.excess(duel.Duel(1, most).chow_cost) == 0
    verdicts = {
        (1, most): None,
        (2, most): "roc",
        (0.5, most): "roc",
        (1, 50): "chow",
        (2, 20): "chow",
    }
    assert {setting: duel.Duel(*setting).winner for setting in verdicts} == verdicts


def test_the_roc_rules_cost_matches_fresh_cases():
    scenario = duel.GaussianScenario(distance=2, size=50)
    fresh = roc(*scenario.sample(1000, per_class=200_000))
    rules = [roc_rule(roc(*scenario.sample(draw)), duel.COSTS) for draw in range(duel.REPEATS)]
    costs = [evaluate(rule, fresh, duel.COSTS).cost for rule in rules]
    assert duel.fitted_cost(50).mean == pytest.approx(np.mean(costs), rel=0.01)


def test_confidence_changes_what_chow_reviews_but_not_what_the_roc_rule_does():
    exact, reviewed = duel.Duel(1, 300).validation_set, []
    decisions = roc_rule(exact.curve, duel.COSTS).decide(exact.scores)
    for confidence in (0.4, 1, 4):
        match = duel.Duel(confidence, 300)
        cases = match.validation_set
        assert cases.curve.auc == exact.curve.auc
        assert (roc_rule(cases.curve, duel.COSTS).decide(cases.scores) == decisions).all()
        np.testing.assert_allclose(match.truth(cases.scores), exact.scores, atol=1e-6)
        reviewed.append(evaluate(chow_rule(duel.COSTS), cases.curve, duel.COSTS).reject_rate)
    assert reviewed == sorted(set(reviewed), reverse=True)
