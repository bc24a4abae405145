"""The ways to choose a rule where costs grow with an amount. Their keys are the usual ones."""

import re
from functools import partial

from rejectcore.core import Cases, Costs, Rule, prior_of
from rejectcore.core.amount_costs import AmountCosts
from rejectcore.core.amount_rule import AmountRule
from rejectcore.methods.blended import BLENDED
from rejectcore.methods.method import Method
from rejectcore.methods.problem import Problem
from rejectcore.methods.roc import ROC
from rejectcore.wording import exact, percent


def cost_formula(costs: Costs | AmountCosts, name: str) -> str:
    """
    >>> cost_formula(AmountCosts(reject=4, fp=5, fn=15, fn_per_amount=0.75), "fn")
    '15 + 0.75 × amount'
    """
    fixed, rate = getattr(costs, name), getattr(costs, f"{name}_per_amount", 0)
    parts = [exact(fixed + 0.0)] if fixed or not rate else []
    if rate:
        parts.append(f"{exact(rate)} × amount")
    return re.sub("^-", "−", " + ".join(parts).replace("+ -", "− "))


def in_words(costs: AmountCosts) -> str:
    fp, fn, review = (cost_formula(costs, name) for name in ("fp", "fn", "reject"))
    return f"costs of {fp} a false alarm, {fn} a miss and {review} a review"


class _ByAmount(Method):
    needs = "amount_costs"
    keeps_cap = True

    @property
    def follows_costs(self) -> bool:
        return True

    def origin(self, problem: Problem, data: str) -> str:
        costs, cap = _costs(problem), problem.max_reject_rate
        capped = "" if cap is None else f", with at most {percent(cap)} in review"
        return f"This is {self.phrase} for {in_words(costs)}{capped}, on {data}."


class Table(_ByAmount):
    key, name, phrase = BLENDED.key, "Table by amount", "the table by amount"
    colour, marker = BLENDED.colour, BLENDED.marker

    def fit(  # type: ignore[override]  # the only rule that is more than a pair
        self, cases: Cases, problem: Problem, **shape: bool
    ) -> AmountRule:
        from rejectcore.stats.amount_table import amount_table

        prior = prior_of(cases.curve, problem.prior)
        return problem.fit_under_cap(
            cases, partial(amount_table, cases, _costs(problem), prior, **shape)
        )


class Pair(_ByAmount):
    key, name, phrase = ROC.key, "Best single pair", "the best single pair"
    colour = ROC.colour

    def fit(self, cases: Cases, problem: Problem) -> Rule:
        from rejectcore.stats.amount_pair import best_pair

        prior = prior_of(cases.curve, problem.prior)
        return problem.fit_under_cap(cases, partial(best_pair, cases, _costs(problem), prior))


def _costs(problem: Problem) -> AmountCosts:
    assert problem.amount_costs is not None
    return problem.amount_costs


TABLE, PAIR = Table(), Pair()
