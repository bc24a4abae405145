"""A box reads a number as people type it, or refuses it. It never reads another number."""

import pytest
from hypothesis import given, strategies as st

from rejectcore.core import InputError
from rejectcore.dashboard import link, typed
from tests.dashboard.pages import Tab
from tests.support import ROOT


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        *(("fp", "2,5", 2.5), ("fp", "0,05", 0.05), ("fp", "0,050", 0.05), ("fp", ",5", 0.5)),
        *(("fn", "200k", 200_000), ("fn", "1.5M", 1.5e6), ("fn", "1,5 m", 1.5e6)),
        *(("fn", "1.500", 1.5), ("fn", "1,234,567", 1234567), ("fn", "1.234,5", 1234.5)),
        *(("fn", "1,234.5", 1234.5), ("fn", "1 500", 1500), ("fn", "1'500.25", 1500.25)),
        *(("fn", "$40", 40), ("fn", "40 €", 40), ("tp", "−5", -5), ("fn", "1e3", 1000)),
        *(("fn", "1,2345", 1.2345), ("fn_per_amount", "75%", 0.75), ("prior", "0,5", 0.005)),
        *(("volume", "200,000", 2e5), ("volume", "200.000", 2e5), ("volume", "1.500k", 1500)),
        *(("size", "2k", 2000), ("current_lower", "-∞", float("-inf"))),
    ],
)
def test_what_people_type_is_read(name, text, value):
    assert typed.read(name, text) == value


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("fp", each) for each in ("1,500", "5%", "1,2,3", "1.2.3", "1 5", "1_000", "5x", "k")),
        *(("fp", each) for each in ("inf", "nan", "1e999", "1,234,5", "12 34", "none", "--5")),
        *(("size", "2.5"), ("prior", "0"), ("sensitivity", "0.95"), ("current_lower", "high")),
    ],
)
def test_the_rest_is_refused_with_its_box_named(name, text):
    with pytest.raises(InputError, match=typed.LABELS[name]):
        typed.check(name, typed.read(name, text))


def test_refused_text_does_not_come_back_from_a_link_as_a_number():
    assert link.written("sensitivity", typed.read("sensitivity", "0.95")) is None


@given(st.floats(-1e200, 1e200).filter(lambda number: number == 0 or abs(number) > 1e-200))
def test_a_box_reads_back_what_it_shows(number):
    assert typed.read("fp", typed.shown("fp", number)) == number


@pytest.mark.parametrize(("top", "value"), [(1, 0.2), (97, 20), (850, "20%")])
def test_a_threshold_in_percent_follows_the_scores(top, value):
    assert typed.threshold_in_percent("20%", 0, top) == value


def test_no_page_has_streamlits_number_box_which_drops_commas_and_letters():
    files = [*(ROOT / "rejectcore").rglob("*.py"), *(ROOT / "pages").glob("*.py")]
    assert [each.name for each in files if "number_input" in each.read_text("utf-8")] == []


@pytest.mark.slow
def test_on_the_page_a_refused_number_stays_in_its_box():
    tab = Tab().type("reject", "2,5").type("fn", "1,500")
    assert tab.errors == ["“False negative cost” holds “1,500”; type 1500 or 1.5."]
    assert (tab.box("reject"), tab.box("fn")) == ("2.5", "1,500")
    tab.type("fn", "1.5k").type("prior", 0)
    assert (tab.box("prior"), tab.headline) == ("0", None)
    assert tab.errors == ["“Prevalence” is 0%; type a percentage above 0 and below 100."]
