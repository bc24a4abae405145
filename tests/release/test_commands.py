"""A script written against the release's commands keeps working."""

import json
import re
import signal
import socket

import pytest

from tests.release import commands
from tests.release.record import FROZEN, assert_kept, breaches, frozen, policy_fields
from tests.release.upgrade import revised, upgraded

RESULTS = frozen("commands")
# Values that were wrong in the release. Their keys must stay, and their own tests hold them now.
CORRECTED = {
    # The cheapest of a noisy comparison is a worse choice than the blended rule.
    "compare": r"verdict\.use",
    # With a split, it gave the thresholds of a refit, and an AUC that included the fitting rows.
    "compare reading": r"rules\.\w+\.(lower|upper)|models\.(rows|scores\.other\.(auc|low|high|av))",
    # The guarantee and the cap's confidence took the rows of one group as independent.
    "compare settings": r"rules\.(roc|guaranteed)\.|differences|targets\.specificity",
    # The intervals did not allow for picking the cheapest of several models.
    "compare models": r"models\.scores\.\w+\.rules\.\w+\.(low|high)",
}
REVISED = {"check": {"zero": ["out.refit"]}, "check counts": {"wider": ["out.refit"]}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    commands.lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("name", RESULTS)
def test_a_line_gives_the_same(command, name):
    then, now = RESULTS[name], commands.result(command, commands.LINES[name])
    if name.startswith("sql"):
        then, now = _without_gap_tests(then), _without_gap_tests(now)
    then = revised(then, now, **REVISED.get(name, {}))
    if name == "compare settings":  # 24.6% is under the cap of 25%, but not with 80% confidence
        then["out"]["verdict"]["over_the_cap"].append("current")
    paths = [CORRECTED[key] for key in (name.split()[0], name) if key in CORRECTED]
    corrected = re.compile(rf"\$\.out\.({'|'.join(paths) or '$^'}).* (was |or changed)")
    assert [each for each in breaches(then, now) if not corrected.match(each)] == []


def _without_gap_tests(result):
    """The release decided '' and 'NA' wrongly. What finds NULL and NaN is run in test_sql.py."""
    opening = re.compile(r"(?<=IS NULL)(?:.* THEN '\w+'\n  WHEN .* <> \S+|.*)(?= THEN )")
    # CHANGELOG.md: text that is no number now ends the query, which test_every_engine.py runs.
    kept = re.sub(r".* no plain number.*\n", "", result["out"])
    return result | {"out": opening.sub("", kept, count=1)}


@pytest.mark.parametrize(("line", "code"), commands.EXITS.items())
def test_a_line_exits_the_same(command, line, code):
    assert command(*upgraded(line)).code == code


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "line"), commands.POLICIES.items())
def test_fit_saves_the_same_policy(command, folder, kind, line):
    assert command(*upgraded(f"fit {line} --save saved.json")).code == 0
    then, now = FROZEN / f"policy_{kind}.json", folder / "saved.json"
    assert_kept(policy_fields(then.read_bytes()), policy_fields(now.read_bytes()))
    decided = [command("apply", each, "cases.csv", "-o", "-").out for each in (then, now)]
    assert decided[0] == decided[1] != ""


def test_app_starts_streamlit_the_same(command, folder, monkeypatch):
    started = []

    def start(arguments, **_):
        started.append(arguments)

    monkeypatch.setattr("streamlit.web.cli.main", start)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    assert command("app").code == 0
    given = ("plain.csv", "--port", port, "--host", "localhost", "--no-browser")
    assert command("app", *given).code == 0
    plain, full = started
    assert "--server.address=127.0.0.1" in plain
    assert not [each for each in plain if each.startswith(("--server.port", "--server.headless"))]
    wanted = {f"--server.port={port}", "--server.address=localhost", "--server.headless=true"}
    assert wanted | {str((folder / "plain.csv").resolve())} <= set(full)


@pytest.mark.slow
def test_reproduce_has_the_same_defaults(command, folder):
    assert command("reproduce", "synthetic", "-o", "out", "--workers", 1).code == 0
    record = json.loads((folder / "out" / "synthetic.json").read_text(encoding="utf-8"))
    assert "synthetic --repeats 1 --seed 0 " in record["command"]
