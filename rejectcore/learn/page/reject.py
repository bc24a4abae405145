"""Lesson 9: a third answer, and two ways to find its thresholds, one step at a time."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.core import Costs
from rejectcore.core.chow import chow_rule
from rejectcore.dashboard.widgets import steps
from rejectcore.learn import cost_questions, review
from rejectcore.learn.contest import iso_slope
from rejectcore.learn.figures import rejects
from rejectcore.learn.numbers import decimal
from rejectcore.learn.page.markup import formula, formulas, fraction, table
from rejectcore.learn.page.stage import Knob, Stage
from rejectcore.methods import CHOW, ROC
from rejectcore.wording import counted, joined

SAME_VERTEX, RULED_OUT = 4.5, 6  # a review cost for each reason that nothing is reviewed
CASE = (
    "A payment has an even chance of being fraud, so either answer is a gamble. The bank has a "
    "third: a **review** by a person, who gets it right. Here a false alarm and a miss "
    f"each cost {review.ERROR_COST}, and a review costs less."
)
IDEAS = {
    "1 Case": (
        "Say that a payment is fraud with probability p. Clearing it risks a miss, and flagging it "
        "a false alarm. A mistake's chance times its cost is the **expected cost**. Slide p: when "
        "is a review the cheapest answer?"
    ),
    "2 Chow": (
        "Now draw those three costs for every p, and always take the lowest line. That is **Chow's "
        "rule**: clear below a lower threshold, flag from an upper one, and review in between. It "
        "needs no data, but the scores must be true probabilities."
    ),
    "3 ROC": (
        "The **ROC rule** needs only cases whose true class is known: here, those of lesson 3. It "
        "plays lesson 7 twice. A line of slope **m1** weighs clearing against review, and one of "
        "slope **m2** review against flagging. Where they touch the hull are its thresholds."
    ),
    "4 Both": (
        "Chow's rule takes the scores at their word, and the ROC rule looks at where the positives "
        "really lie. On the same cases they draw different **bands** of scores to review."
    ),
}
NOTES = {
    "When a review can pay": (
        "The hardest case is the one for which clearing and flagging cost the same. That cost, "
        f"here {review.costs_with(0).break_even:g}, is the **break-even**. Try a review cost of "
        f"{RULED_OUT} in step 2: above the break-even, no rule reviews anything."
    ),
    "When the cases say no": (
        f"Try {SAME_VERTEX} in step 4. A review could pay, and Chow's rule has a band. But the ROC "
        "rule has none, since both of its lines touch the same corner of this hull."
    ),
    "Other names": (
        "Papers call review the **reject option**. The other pages of this tool call clearing "
        "negative, and flagging positive. They call a case whose true class is known "
        "**labelled**, and choosing thresholds on some cases **fitting** a rule."
    ),
}
QUESTIONS = (cost_questions.chows_threshold, cost_questions.break_even)
STEPS = tuple(IDEAS)
CHANCE = Knob("chance", "Probability p of fraud", steps(0, 1, 0.01), 0.5)
REJECT = Knob("reject", "Cost of a review", steps(0.1, 7, 0.1), 3)


def show(stage: Stage) -> None:
    step = stage.steps(STEPS)
    stage.explain(IDEAS[step])
    if step == STEPS[0]:
        reject = stage.value(REJECT)
        _one_case(stage, review.costs_with(reject), stage.slider(CHANCE))
    else:
        reject = stage.slider(REJECT)
    if step == STEPS[1]:
        _chow(stage, review.costs_with(reject))
    elif step == STEPS[2]:
        _roc(stage, review.costs_with(reject), review.analysis_with(reject))
    elif step == STEPS[3]:
        _both(stage, review.costs_with(reject), review.analysis_with(reject))
    stage.offer(lambda: review.analysis_with(reject).cases, review.costs_with(reject))


def _one_case(stage: Stage, costs: Costs, chance: float) -> None:
    cost_of, (best, *tied) = review.answer_costs(costs, chance), review.cheapest(costs, chance)
    names = joined(name.lower() for name in (best, *tied))
    verdict = f"{names} tie" if tied else f"the cheapest answer is to {names}"
    stage.say(f"At p = {chance:g}, **{verdict}**, at a cost of {decimal(cost_of[best])}.")
    stage.split()
    figure = rejects.one_case_figure(costs, chance)
    stage.chart("left", "case", figure, "The expected cost of each answer for one payment")
    sides = (
        ("p × miss cost", f"{chance:g} × {costs.fn:g}"),
        ("review cost",),
        ("(1 − p) × false alarm cost", f"(1 − {chance:g}) × {costs.fp:g}"),
    )
    cards = (
        formula(name, *side, value=cost)
        for (name, cost), side in zip(cost_of.items(), sides, strict=True)
    )
    stage.html("right", formulas(cards, "list"))


def _chow(stage: Stage, costs: Costs) -> None:
    rule = chow_rule(costs)
    fp, fn, reject = (f"{cost:g}" for cost in (costs.fp, costs.fn, costs.reject))
    both = "false alarm cost + miss cost"
    if costs.rejecting_pays:
        stage.say(
            f"Chow's rule **reviews from {decimal(rule.lower)} to {decimal(rule.upper)}**.",
            "The dearer a review, the fewer cases are worth one.",
        )
        lower = fraction("review cost", "miss cost"), fraction(reject, fn)
        upper = fraction("review cost", "false alarm cost"), fraction(reject, fp)
        cards = [
            formula("Lower threshold", *lower, value=rule.lower),
            formula("Upper threshold", *(f"1 − {side}" for side in upper), value=rule.upper),
        ]
    else:
        stage.say("**Chow's rule reviews nothing.** A review is never cheaper than both answers.")
        sides = fraction("false alarm cost", both), fraction(fp, f"{fp} + {fn}")
        cards = [formula("The one threshold", *sides, value=rule.lower)]
    sides = fraction("false alarm cost × miss cost", both), fraction(f"{fp} × {fn}", f"{fp} + {fn}")
    note = "a review pays only below it"
    cards.append(formula("Break-even", *sides, value=costs.break_even, note=note))
    stage.split()
    description = "The expected cost of each answer against the probability of a positive"
    stage.chart("left", CHOW.key, rejects.chow_figure(costs, rule), description)
    stage.html("right", formulas(cards, "list"))


def _roc(stage: Stage, costs: Costs, analysis: Analysis) -> None:
    rule, prior = analysis.results[ROC.key].pair, analysis.prior
    if reviewed := review.cases_reviewed(analysis, ROC):
        stage.say(
            f"The ROC rule **reviews {counted(reviewed, 'case')}**, scored from {rule.lower:g} to",
            f"{rule.upper:g}: the amber stretch of the curve.",
        )
    elif costs.rejecting_pays:
        stage.say("**The ROC rule reviews nothing.** Both lines touch the same corner of the hull.")
    else:
        stage.say("**The ROC rule reviews nothing.** A review is too dear, so one line is left.")
    fp, fn, reject = (f"{cost:g}" for cost in (costs.fp, costs.fn, costs.reject))

    def slope(name: str, note: str, words: str, numbers: str, value: float) -> str:
        odds = fraction("1 − prevalence", "prevalence"), fraction(f"{1 - prior:g}", f"{prior:g}")
        sides = f"{odds[0]} × {words}", f"{odds[1]} × {numbers}"
        return formula(name, *sides, value=value, note=note)

    if costs.rejecting_pays:
        m1, m2 = costs.slopes(prior)
        lower = fraction("review", "miss − review"), fraction(reject, f"{fn} − {reject}")
        upper = fraction("false alarm − review", "review"), fraction(f"{fp} − {reject}", reject)
        cards = [
            slope("Slope m1", "gives the lower threshold", *lower, m1),
            slope("Slope m2", "gives the upper threshold", *upper, m2),
        ]
    else:
        sides = fraction("false alarm", "miss"), fraction(fp, fn)
        cards = [slope("Slope", "as in lesson 7", *sides, iso_slope(costs, prior))]
    stage.split()
    description = "The ROC curve and its hull, with the lines that give the thresholds"
    stage.chart("left", "lines", rejects.two_lines_figure(costs, analysis), description)
    stage.html("right", formulas(cards, "list"))


def _both(stage: Stage, costs: Costs, analysis: Analysis) -> None:
    reviewed = {method: review.cases_reviewed(analysis, method) for method in review.COMPARED}
    stage.say(
        f"**Chow's rule reviews {counted(reviewed[CHOW], 'case')}, and the ROC rule",
        f"{reviewed[ROC] or 'none'}.** The ROC rule was chosen on these very cases, so here it",
        "cannot lose. Lesson 10 makes it a fair contest.",
    )
    description = "The cases by score, with the band that each rule reviews"
    figure = rejects.bands_figure(costs, analysis)
    stage.chart("wide", "bands", figure, description, height=340)
    rows = [
        (
            method.name,
            count,
            review.mistakes(analysis, method),
            decimal(analysis.fitted_outcomes[method.key].cost),
        )
        for method, count in reviewed.items()
    ]
    stage.html("wide", table(("", "Reviews", "Mistakes", "Cost per case"), rows))
