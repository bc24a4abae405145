import dataclasses
import re

import numpy as np
import plotly.graph_objects as go
import pytest
from scipy.spatial import ConvexHull
from sklearn.metrics import brier_score_loss

import rejectcore as rc
from rejectcore.analysis.analysis import analyse
from rejectcore.analysis.cost_map import winners
from rejectcore.analysis.models.two_classes import compare_models
from rejectcore.analysis.reliability import reliability
from rejectcore.analysis.settings import Settings, Volume
from rejectcore.analysis.validation import (
    has_clear_winner,
    miscalibration,
    steadiness,
    target_checks,
)
from rejectcore.core.cases import Cases
from rejectcore.core.targets import Targets
from rejectcore.methods import ROC
from rejectcore.present import validation as words
from rejectcore.present.figures.models import joint_hull_figure, precision_recall_figure
from rejectcore.present.figures.validation import (
    differences_figure,
    reliability_figure,
    steadiness_figure,
)
from rejectcore.present.figures.validation_map import cost_map_figure
from rejectcore.present.models.two_classes import models_sentences
from rejectcore.present.records.compare import compare_record
from rejectcore.stats.joint_hull import joint_hull
from rejectcore.stats.scenario import distort
from tests.support import RULE_KINDS, as_cases, case_weights, problem_of

COSTS = rc.Costs(fp=5, fn=10, reject=1)


def sample(size=1000, prior=0.3):
    return rc.GaussianScenario(size=size, prior=prior).sample()


def analysis_of(labels, scores, *, others=None, rows=None, direction="higher", **settings):
    cases = Cases(labels, scores, rows or {}, others or {}, direction)
    return analyse(cases, Settings(**{"costs": COSTS, **settings}))


def said(analysis):
    """The held-out evidence, and the verdict with its notes."""
    return analysis.hold_out(), " ".join([words.verdict(analysis), *words.notes(analysis)])


def cheapest_of(analysis):
    return min(RULE_KINDS, key=lambda kind: analysis.hold_out().cost(kind).estimate)


def over_the_cap(analysis):
    return {kind for kind, result in analysis.all_results.items() if not result.keeps_cap}


def test_a_lead_that_is_too_close_to_call_is_not_given_as_the_reason():
    generator = np.random.default_rng(258)  # where the cheapest is not the one that beats the blend
    scores = generator.random(400)
    analysis = analysis_of(generator.random(400) < scores, scores)
    found, text = said(analysis)
    leads = {kind: found.saving(kind, "blended") for kind in RULE_KINDS}
    use = analysis.recommendation.use
    assert leads[cheapest_of(analysis)].low < 0 < leads[use].low
    assert f"that saves {leads[use].estimate:#.3g} (" in text


def test_a_rule_that_clearly_beats_the_blend_is_named_with_its_lead():
    labels, scores = sample(3000)
    # The probabilities are exact on the test part, and worthless on the part that fits the others.
    is_test = np.arange(3000) % 2 == 0
    scores = np.where(is_test, scores, np.random.default_rng(0).permutation(scores))
    analysis = analysis_of(labels, scores, rows={"split": is_test})
    found, text = said(analysis)
    assert (analysis.recommendation.use, has_clear_winner(analysis)) == ("chow", True)
    lead = found.cost("blended").estimate - found.cost("chow").estimate
    assert text.startswith(f"Use Chow's rule: on held-out cases that saves {lead:#.3g} (")
    assert "a case over the blended rule." in text


def test_with_exact_probabilities_the_blend_stays_and_review_pays():
    analysis = analysis_of(*sample(), volume=Volume(1000, currency="$"), current=(0.5, 0.5))
    found, text = said(analysis)
    assert text.startswith("Keep the blended rule: on held-out cases no other rule clearly does")
    assert "It clearly beats the best single threshold" in text
    saving = found.cost("current").estimate - found.cost("blended").estimate
    assert re.search(rf"It saves \${1000 * saving:.0f} \(.*?\) a month over today's", text)
    _, price = miscalibration(analysis)
    assert price.low < 0 < price.high


@pytest.mark.slow
def test_the_blend_is_recommended_even_where_another_came_out_cheapest():
    cheapest = set()
    for seed in range(4):
        analysis = analysis_of(*rc.GaussianScenario(size=300, seed=seed).sample())
        leads = [analysis.hold_out().saving(kind, "blended").low for kind in RULE_KINDS]
        is_kept = analysis.recommendation.use == "blended"
        assert is_kept == (max(leads) <= 0)
        cheapest.add(cheapest_of(analysis) if is_kept else "blended")
    assert cheapest - {"blended"}


def test_rules_that_decide_alike_are_no_rivals():
    labels = np.arange(200) < 100
    analysis = analysis_of(labels, np.where(labels, 0.95, 0.05))
    assert analysis.recommendation.use == "blended"
    assert "every other rule decides just as it does" in said(analysis)[1]


def test_over_confidence_has_a_cost():
    labels, scores = sample(3000)
    analysis = analysis_of(labels, distort(scores, confidence=4))
    assert re.search(r"It clearly beats [^.]*Chow's rule", said(analysis)[1])
    assert miscalibration(analysis)[1].low > 0


@pytest.mark.slow
@pytest.mark.parametrize("confidence", [None, 0.95])
def test_a_rule_over_the_cap_is_never_recommended(confidence):
    analysis = analysis_of(*sample(), max_reject_rate=0.1, cap_confidence=confidence)
    found, text = said(analysis)
    assert found.cost("chow").estimate < found.cost("roc").estimate
    assert analysis.recommendation.use == "blended"
    assert over_the_cap(analysis) == {"chow", "calibrated"}
    assert "Left out for not keeping the cap of 10%" in text
    assert ("95% confidence" in text) == bool(confidence)


def test_a_rule_that_only_just_keeps_the_cap_does_not_keep_it_with_confidence():
    labels, scores = sample()
    cap = np.mean(rc.chow_rule(COSTS).decide(scores) == -1) + 0.005
    loose, sure = (
        analysis_of(labels, scores, max_reject_rate=cap, cap_confidence=confidence)
        for confidence in (None, 0.95)
    )
    assert "chow" in loose.recommendation.allowed
    assert "chow" not in sure.recommendation.allowed


def test_with_too_few_cases_it_does_not_guess():
    analysis = analysis_of(*sample(1000, prior=0.012))
    assert compare_record(analysis, None)["verdict"]["use"] is None
    assert (
        said(analysis)[1]
        == "There are too few cases to choose a rule: that needs 20 positives, and you have 12."
    )
    labels, scores = sample(40)
    copies = labels.repeat(9), scores.repeat(9)
    _, text = said(analysis_of(*copies, rows={"group": np.arange(40).repeat(9)}))
    assert "you have 108, which the groups make worth 12" in text


def test_a_split_that_divides_groups_is_pointed_out():
    groups = np.arange(1000) // 4
    whole, divided = (
        said(analysis_of(*sample(), rows={"group": groups, "split": np.arange(1000) < tested}))[1]
        for tested in (500, 502)
    )
    assert "divides" not in whole
    assert "Your split divides 1 group," in divided


@pytest.mark.parametrize("costs", [None, COSTS])
def test_targets_are_checked_on_held_out_cases(costs):
    targets = Targets(sensitivity=0.95, specificity=0.9)
    analysis = analysis_of(*sample(3000), costs=costs, targets=targets)
    checks = target_checks(analysis, analysis.promising)
    assert [check.measure for check in checks] == ["sensitivity", "specificity"]
    assert all(check.target < check.held_out.estimate < check.target + 0.03 for check in checks)
    assert said(analysis)[1].startswith("On held-out cases the guaranteed rule meets its targets")
    assert "(target 95%)" in said(analysis)[1]


@pytest.mark.parametrize(
    ("positives", "expected"),
    [(61, "from 61 positives, but 95."), (150, "cannot be tested on held-out cases")],
)
def test_a_target_that_cannot_be_tested_is_not_reported_as_met(positives, expected):
    analysis = analysis_of(
        *sample(2 * positives, 0.5), costs=None, targets=Targets(sensitivity=0.98)
    )
    assert target_checks(analysis, analysis.promising) == []
    assert expected in said(analysis)[1]


@pytest.mark.parametrize(
    ("rows", "settings"),
    [
        (None, {"prior": 0.1, "score_prior": 0.3}),
        ({"group": np.arange(4000) // 2}, {}),
        ({"split": np.arange(4000) % 2 == 0}, {"max_reject_rate": 0.3}),
    ],
)
@pytest.mark.slow
def test_cells_of_the_map_agree_with_validating_at_their_costs(rows, settings):
    labels, scores = sample(4000)
    data = {"labels": labels, "scores": distort(scores, confidence=2), "rows": rows}
    found = winners(analysis_of(**data, **settings))
    assert found.present.costs == COSTS
    assert found.ratios[found.present.row] == 2
    assert found.reject_costs[found.present.column] == 1
    for cell in (found.present, found.cells[3], found.cells[-2]):
        alone = analysis_of(**data, **settings, costs=cell.costs)
        for kind, cost in cell.held_out.items():
            rounded = kind in ("calibrated", "blended") and cell is not found.present
            expected = alone.hold_out().cost(kind).estimate
            assert cost == pytest.approx(expected, rel=0.02 if rounded else 1e-9)
        assert set(cell.verdict.excluded) == over_the_cap(alone)
    present, verdict = analysis_of(**data, **settings), found.present.verdict
    cheapest, *others = present.recommendation.allowed
    beaten = {kind for kind in others if present.hold_out().saving(cheapest, kind).low > 0}
    assert cheapest in (verdict.cheapest, *verdict.alike)
    assert (set(verdict.beaten), verdict.is_clear) == (beaten, has_clear_winner(present))


@pytest.mark.parametrize(
    "costs",
    [
        rc.Costs(fp=5, fn=5, reject=0),
        rc.Costs(fp=5, fn=5, reject=500),
        rc.Costs(fp=5, fn=5, reject=1, tn=2),
        rc.Costs(fp=0.3, fn=0.7, reject=-1, tp=-5.1, tn=-2.3),
    ],
)
def test_the_map_holds_unusual_costs(costs):
    found = winners(analysis_of(*sample(200), rows={"split": np.arange(200) < 100}, costs=costs))
    assert found.present.costs == costs
    assert len(found.cells) > 40


@pytest.mark.parametrize("prior", [None, 0.05])
def test_reliability_matches_the_rows(prior):
    labels, scores = sample()
    weights = np.random.default_rng(0).uniform(1, 3, 1000)
    found = reliability(
        as_cases(rc.roc(labels, scores, sample_weight=weights)), problem_of(COSTS, prior)
    )
    shares = case_weights(labels, weights, prior)
    assert found.brier == pytest.approx(brier_score_loss(labels, scores, sample_weight=shares))
    bins = np.array([[each.share, each.score, each.positives.estimate] for each in found.bins])
    assert bins[:, 0].sum() == pytest.approx(1)
    assert bins[:, 0] @ bins[:, 1:] == pytest.approx([shares @ scores, shares @ labels])


def test_every_scale_of_the_same_probabilities_has_the_same_brier_score():
    labels, scores = sample()
    problem = problem_of(COSTS, prior=0.05, score_prior=0.3)
    ratios = scores / (1 - scores) * 0.7 / 0.3
    given = {"probability": scores, "percent": 100 * scores, "likelihood_ratio": ratios}
    briers = [
        reliability(Cases(labels, s, scale=scale), problem).brier for scale, s in given.items()
    ]
    posterior = ratios * 0.05 / (ratios * 0.05 + 0.95)
    expected = case_weights(labels, prior=0.05) @ (posterior - labels) ** 2
    assert briers == pytest.approx([expected] * 3)


def test_each_grade_has_its_own_bin():
    labels, scores = sample()
    grades = np.digitize(scores, [0.2, 0.4, 0.7]).astype(float)
    found = reliability(Cases(labels, -grades, direction="lower"), problem_of(COSTS))
    assert [each.score for each in found.bins] == pytest.approx([-3, -2, -1, 0])
    assert found.bins[0].positives.estimate == pytest.approx(labels[grades == 3].mean())


def crossing_models(size=3000):
    """The second has the lower AUC, but is sure of a third of the positives."""
    generator = np.random.default_rng(0)
    labels = generator.random(size) < 0.3
    broad = generator.normal(size=size) + 1.2 * labels
    sharp = generator.normal(size=size) + 9 * (labels & (generator.random(size) < 0.4))
    return labels, broad, sharp


def test_the_joint_hull_matches_qhull_and_its_owners_reach_it():
    labels, *columns = crossing_models(400)
    curves = [rc.roc(labels, scores) for scores in columns]
    points = np.array([(1, 0), *(p for c in curves for p in zip(c.fpr, c.tpr, strict=True))])
    found = joint_hull(curves)
    assert np.trapezoid(found.tpr, found.fpr) == pytest.approx(ConvexHull(points).volume)
    assert (found.owners[1], found.owners[-2]) == ({1}, {0})
    for model, curve in enumerate(curves):
        reached = set(zip(curve.fpr, curve.tpr, strict=True))
        for part in found.parts(model):
            assert set(zip(found.fpr[part], found.tpr[part], strict=True)) <= reached


@pytest.mark.slow
def test_the_best_auc_need_not_be_cheapest_and_only_shared_rows_count():
    labels, broad, sharp = crossing_models()
    sharp[:100] = np.nan
    costs = rc.Costs(fp=50, fn=5, reject=4)
    analysis = analysis_of(labels, broad, others={"sharp": sharp}, costs=costs)
    found = compare_models(analysis)
    text = " ".join(models_sentences(analysis, found))
    assert "“score” has the best AUC, but is not the cheapest at these costs: “sharp” saves" in text
    assert "the 2,900 rows that all of them scored; that leaves out 100" in text
    assert found.tests[0, 1] == rc.compare_auc(labels[100:], broad[100:], sharp[100:])
    alone = rc.compare_rules(labels[100:], broad[100:], costs)["roc"]
    held = found.models[0].held_out["roc"]
    assert held.cost == pytest.approx(alone.cost)
    # Bonferroni for two models: the normal quantiles of 98.75% and 97.5%.
    assert held.high - held.cost == pytest.approx(
        (alone.high - alone.cost) * 2.241 / 1.96, rel=1e-3
    )


def all_figures(analysis):
    dataset, found = analysis.cases, compare_models(analysis)
    return [
        differences_figure(analysis),
        reliability_figure(dataset, reliability(dataset, analysis.settings)),
        steadiness_figure(dataset, ROC, steadiness(analysis, ROC)),
        cost_map_figure(winners(analysis)),
        joint_hull_figure(found),
        precision_recall_figure(found),
    ]


@pytest.mark.slow
def test_figures_are_valid_small_and_keep_names_as_text():
    labels, broad, sharp = crossing_models(40_000)
    others = {f"<b>%{{x}}{k}": sharp + k * broad for k in range(5)}
    analysis = analysis_of(labels, 1 / (1 + np.exp(-broad)), others=others)
    dataset = dataclasses.replace(analysis.cases, score_name="<b>%{x}")
    for figure in all_figures(dataclasses.replace(analysis, cases=dataset)):
        assert sum(len(trace["x"]) for trace in figure["data"]) < 4000
        assert "<b>%{x}" not in str(go.Figure(figure).to_dict())


@pytest.mark.parametrize(
    "scores",
    [
        np.full(60, 0.5),
        np.resize([-np.inf, 1, 2, np.inf], 60),
        np.resize([-np.inf, np.inf], 60),
        np.arange(60) * 1e-300,
        np.arange(60) * 1e306,
        np.float32(np.arange(60) % 7),
    ],
    ids=["constant", "some infinite", "all infinite", "tiny", "huge", "grades"],
)
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_awkward_scores_give_no_nan(scores, direction):
    rows = {"split": np.arange(60) % 5 < 2}
    analysis = analysis_of(np.arange(60) % 3 == 0, scores, direction=direction, rows=rows)
    assert "nan" not in str(all_figures(analysis))
    assert "nan" not in said(analysis)[1]
