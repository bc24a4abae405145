import numpy as np
import pandas as pd
import pytest

import rejectcore as rc
from rejectcore.deploy.exports import fits_a_spreadsheet, python_function, spreadsheet_formula
from rejectcore.deploy.names import Names
from tests.deploy.support import for_numbers

RULE = rc.Rule(0.2, 0.7)


def exported(rule, **options):
    namespace = {}
    exec(python_function(rule, **options), namespace)
    return namespace["decide"]


def test_the_function_takes_scores_as_they_come():
    decide = exported(RULE)
    assert {decide(gap) for gap in (None, float("nan"), pd.NA, "", " ", "NaN")} == {"review"}
    assert [decide(score) for score in ("0.7", 0, np.int8(1))] == [
        "positive",
        "negative",
        "positive",
    ]
    assert decide(np.float32(0.7)) == "review"  # it is 0.69999999


def test_the_function_does_not_guess_at_text():
    with pytest.raises(ValueError, match="high"):
        exported(RULE)("high")


def test_words_stay_text():
    names = Names('"""', "it's\\", '=A1&"x"')
    assert [exported(RULE, names=names)(score) for score in (0, 0.5, 1)] == list(names)
    assert '"=A1&""x"""' in spreadsheet_formula(RULE, "A2", names=names)


@pytest.mark.parametrize(
    ("rule", "options", "formula"),
    [
        (
            rc.Rule(-1.5, 2e-7, "lower"),
            {"cell": " c7", "decimal_comma": True, "names": Names("a.", "b", "c")},
            '=IF(ISNUMBER(C7);IF(C7>2E-07;"a.";IF(C7<=-1,5;"c";"b"));"b")',
        ),
        (rc.Rule(-np.inf, 3), {}, '=IF(ISNUMBER(A2),IF(A2>=3,"positive","review"),"review")'),
        (rc.Rule(np.inf, np.inf), {}, '=IF(ISNUMBER(A2),"negative","review")'),
    ],
)
def test_formulas(rule, options, formula):
    assert for_numbers(spreadsheet_formula(rule, options.pop("cell", "A2"), **options)) == formula


@pytest.mark.parametrize("cell", ["", "A", "2", "A0", "A2)+1"])
def test_a_formula_needs_a_cell(cell):
    with pytest.raises(rc.InputError, match="is not a cell"):
        spreadsheet_formula(RULE, cell)


def test_long_thresholds_do_not_fit_a_spreadsheet():
    assert fits_a_spreadsheet(rc.Rule(0.123456789012345, np.inf))
    assert not fits_a_spreadsheet(rc.Rule(0.2, 1 / 3))
    assert not fits_a_spreadsheet(rc.Rule(5e-324, 1))
