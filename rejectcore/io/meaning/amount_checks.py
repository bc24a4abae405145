"""Amounts that cannot be taken as they stand: codes, other currencies, another unit."""

import math
from dataclasses import replace

import numpy as np

from rejectcore.core import Control, listed, shown
from rejectcore.core.amount_rule import as_table
from rejectcore.core.errors import Notice
from rejectcore.core.setting import NONE
from rejectcore.io import names
from rejectcore.io.meaning import codes
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.meaning.money import currencies_in
from rejectcore.io.questions import Answer, asking
from rejectcore.wording import amount, capitalised, exact

_LEAST_CODE, _FAR = 99_999, 5  # a code lies so many times above the largest real amount
_FEWEST_TO_DOUBT = 10
_OTHER_UNIT = 30  # times the fit's median, or a part of it
_SAME_CURRENCY = {"€": "EUR", "EURO": "EUR", "EUROS": "EUR", "£": "GBP", "US$": "$", "USD": "$"}


def codes_for_a_gap(inspection: Inspection) -> None:
    amounts, notation = inspection.cases.amounts, inspection.cases.notation
    if amounts is None or not inspection.cases.has_amounts:
        return
    largest = float(np.nanmax(amounts))
    if largest < _LEAST_CODE or not codes.looks_like_code(largest):
        return
    code, others = exact(largest), amounts[amounts < largest]
    if code in notation.real_codes or not others.size or largest < _FAR * others.max():
        return
    if NONE in inspection.choices.missing:
        inspection.note(real_codes=(*notation.real_codes, code))
        return
    raise asking(
        f"The amount {code} stands far above all others. Is it a code for a gap?",
        Answer("missing", code, label=f"Yes, {code}"),
        Answer("missing", NONE, "it is a real amount", "No, it is a real amount"),
    )


def other_currencies(inspection: Inspection) -> None:
    """Nothing is ever converted, so the one answer is that they are the same."""
    fitted, column = inspection.fitted, inspection.found.roles.get("amount")
    if column is None:
        return
    written = currencies_in(inspection.table, column)
    own = [*filter(None, [fitted.notation.currency])] if fitted else []
    is_mixed = len(_distinct(written)) > 1
    is_settled = inspection.choices.amount_unit is not None or (
        is_mixed and fitted is not None and "amount_unit" in fitted.answers
    )
    if len(_distinct(written + own)) > 1 and not is_settled:
        other = "" if is_mixed else f", and the policy's were in {shown(own[0])}"
        raise asking(
            f"The amounts are in {listed(written)}{other}. Convert them to the currency of the "
            "costs, or are they all in it?",
            Answer("amount_unit", "same", "they are", "They are all in it"),
        )
    if is_mixed:
        answers = {**inspection.cases.answers, "amount_unit": "same"}
        inspection.cases = replace(inspection.cases, answers=answers)
    inspection.note(currency=written[0] if written and not is_mixed else None)


def _distinct(currencies: list[str]) -> set[str]:
    return {_SAME_CURRENCY.get(each.upper(), each.upper()) for each in currencies}


def another_unit(inspection: Inspection) -> None:
    fitted, amounts = inspection.fitted, inspection.cases.amounts
    assert fitted is not None
    if inspection.choices.amount_unit is not None or amounts is None:
        return
    median = inspection.cases.median_amount
    if median is None or sum(inspection.cases.class_sizes(amounts > 0)) < _FEWEST_TO_DOUBT:
        return
    if usual := fitted.median_amount:
        is_larger, is_smaller = median >= _OTHER_UNIT * usual, median <= usual / _OTHER_UNIT
        then = f"the policy's was {amount(usual)}"
    else:  # an older policy knows only where its bands of amounts start
        starts = as_table(fitted.rule).starts[1:]
        middle = float(np.median(starts)) if starts else math.nan
        is_larger = median >= 10 * middle
        is_smaller = median <= middle / 100 and median <= starts[0] / 10
        then = f"the policy's bands lie around {amount(middle)}" if starts else ""
    if is_larger or is_smaller:
        unit, meaning = ("cents", "in cents") if is_larger else ("hundreds", "in hundreds")
        raise asking(
            f"The median amount is {amount(median)}, and {then}. In which unit are they?",
            Answer(
                "amount_unit", unit, f"they are {meaning} of the policy's", capitalised(meaning)
            ),
            Answer("amount_unit", "same", "they are in the policy's unit", "In the policy's own"),
        )


def as_weights(inspection: Inspection) -> list[str]:
    """Asks what a cap counts where the weights are amounts, since a reviewer takes rows."""
    table, choices, column = (
        inspection.table,
        inspection.choices,
        inspection.found.roles.get("weight"),
    )
    if column is None or not names.is_amount(table.titles[column]):
        return []
    looks = f"{table.describe(column)} looks like an amount."
    if choices.has_cap and choices.cap_counts is None:
        raise asking(
            f"{looks} Does the cap on review count rows, or that weight?",
            Answer("cap_counts", "rows", label="Rows"),
            Answer("cap_counts", "weight", label="The weight"),
        )
    if choices.defer or inspection.purpose != "fit":
        return []
    return [
        Notice.of(
            f"{looks} As a weight it leaves the thresholds the same for every case, and makes "
            "shares count money. For costs that grow with it, choose it as ",
            *(Control("amount"), " instead, with ", Control("fn_per_amount"), "."),
        )
    ]
