"""One error or notice, worded by each front end with its own controls."""

import pickle
import re

import pytest

import rejectcore as rc
from rejectcore.analysis.settings import SETTINGS, Settings
from rejectcore.core.errors import Notice, aside, worded
from rejectcore.dashboard.text import for_page
from rejectcore.present.flags import as_flag, flag


def test_an_error_names_a_keyword_a_flag_or_a_box():
    with pytest.raises(rc.InputError) as raised:
        Settings.of({"fp": 1, "reject": 1})
    error = pickle.loads(pickle.dumps(raised.value))
    assert str(error) == "The costs are incomplete; add fn."
    assert worded(error, as_flag) == "The costs are incomplete; add --fn."
    assert for_page(error) == "The costs are incomplete; add “False negative cost”."


def test_an_error_knows_its_setting():
    with pytest.raises(rc.InputError) as raised:
        rc.Costs(fp=1, fn=1, reject=1, reviewer_miss=5)
    assert raised.value.problem == "The reviewers' miss rate is 5"
    assert worded(raised.value, as_flag).endswith("for 5% (--reviewer-miss).")


def test_users_text_that_looks_like_a_flag_is_left_alone():
    notice = Notice.of("'x (--weight)' may be weights", aside("weight"), ".")
    assert notice == "'x (--weight)' may be weights."
    assert for_page(notice) == "'x (--weight)' may be weights (see “Weights”)."


def test_what_was_not_given_is_absent():
    settings = Settings.of({"sensitivity": 0.9})
    assert (settings.costs, settings.prior, settings.volume, settings.rule) == (None,) * 4
    assert Settings.of(settings.options) == settings


def test_each_declaration_is_a_flag(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    assert set(map(flag, SETTINGS)) <= set(re.findall(r"--[a-z-]+", command("fit", "-h").out))
