"""The commands' help, and their arguments on Windows."""

import os
import re
import shlex
from types import SimpleNamespace

import pytest
import typer.core
import typer.main

from rejectcore.cli.commands import cli
from tests.cli.safety.support import simulated
from tests.support import ROOT

DIGITS = ROOT / "data" / "digit_probabilities.csv"


@pytest.fixture
def help_of(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    return lambda *words: re.sub(r"\x1b\[[\d;]*m", "", command(*words, "--help").out)


@pytest.mark.parametrize("words", ["", "reproduce real", *typer.main.get_command(cli).commands])
def test_a_switch_shows_no_value(help_of, words):
    text = help_of(*words.split())
    assert "--help" in text
    assert "<bool>" not in text


def test_fit_lists_the_usual_flags_first(help_of):
    flags = re.findall(r"^│ (--[\w-]+)", help_of("fit"), re.MULTILINE)
    assert flags[:6] == ["--label", "--score", "--positive", "--fp", "--fn", "--reject"]
    assert flags.index("--save") < flags.index("--tp") < flags.index("--amount")
    assert flags.index("--amount") < flags.index("--defer") < flags.index("--sheet")


def test_the_examples_in_the_help_work(command, help_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    simulated(300).assign(amount=[20.5, 80.25, 300.75] * 100).to_csv("cases.csv", index=False)
    (tmp_path / "answers.csv").write_bytes(DIGITS.read_bytes())
    command("fit", "cases.csv", "--sensitivity", 0.8, "--save", "policy.json")
    text = re.sub(r"\\\s+", "", help_of("fit") + help_of("evaluate"))
    examples = re.findall(r"\w: +rejectcore (\w+ \w+\.csv.*)", text)
    assert len(examples) == 8
    for example in examples:
        result = command(*shlex.split(example))
        assert result.code == 0, (example, result.err)


def test_a_pattern_of_columns_is_not_taken_for_files_on_windows(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prob_notes.txt").touch()
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    result = command("evaluate", DIGITS, "--defer", "--score", "prob_*")
    assert result.code == 0, result.err
