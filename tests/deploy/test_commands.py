import gzip
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

import rejectcore as rc
from rejectcore.deploy.apply import apply_policy
from tests.deploy.support import LECTURE_POLICY, in_sqlite, run

CASES = b"id,score\n007,0.1\n008,\n009,0.9\n"
DECIDED = b"id,score,decision\n007,0.1,negative\n008,,review\n009,0.9,positive\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    LECTURE_POLICY.save("policy.json")
    (tmp_path / "cases.csv").write_bytes(CASES)
    return tmp_path


@pytest.mark.slow
def test_two_rows_go_from_fit_to_apply_and_sql(folder):
    (folder / "two.txt").write_text("0 1.0\n1 1.0000000000000002\n")
    costs = ["--fp", 5, "--fn", 5, "--reject", 1, "--rule", "roc"]
    assert run("fit", "two.txt", "--label", 1, *costs, "--save", "two.json").returncode == 0
    result = run("apply", "two.json", "two.txt", "-o", "-", "--names", "no,look,yes")
    assert result.stdout == "0 1.0 no\n1 1.0000000000000002 yes\n"
    assert "--score" in run("sql", "two.json").stderr
    expression = run("sql", "two.json", "--score", "s", "--names", "no,look,yes").stdout
    assert in_sqlite(expression, [1.0, 1.0000000000000002, None], "s") == ["no", "yes", "look"]


def test_apply_says_what_it_did(folder):
    result = run("apply", "policy.json", "cases.csv", "-o", "out.csv")
    assert (folder / "out.csv").read_bytes() == DECIDED
    assert result.stdout == "Decided 3 rows: 1 negative, 1 review, 1 positive.\n"
    assert "Sent 1 row to review with a missing score: line 3." in result.stderr


def test_pipes_and_gzip(folder):
    packed = gzip.compress(CASES)
    assert run("apply", "policy.json", "-", "-o", "-", input=packed, text=False).stdout == DECIDED
    apply_policy(LECTURE_POLICY, "cases.csv", folder / "out.csv.gz")
    assert gzip.decompress((folder / "out.csv.gz").read_bytes()) == DECIDED
    table = pd.read_csv("cases.csv").to_parquet()
    run("apply", "policy.json", "-", "-o", "out.parquet", input=table, text=False)
    assert pd.read_parquet("out.parquet").decision.tolist() == ["negative", "review", "positive"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["apply", "policy.json", "cases.csv", "-o", "policy.json"], "is the policy file"),
        (["apply", "cases.csv", "policy.json", "-o", "out.csv"], "is not a rejectcore policy"),
        (["sql", "policy.json", "--dialect", "db2"], "use standard, sqlite"),
    ],
)
def test_bad_input_exits_2_with_a_sentence(arguments, message):
    result = run(*arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("cases.csv", "cases.csv", "never overwritten"),
        ("cases.csv", "soft.csv", "never overwritten"),
        ("hard.csv", "cases.csv", "never overwritten"),
        ("cases.csv", "out.xlsx", "end its name in .csv, not .xlsx"),
        ("absent.csv", "out.csv", "There is no file"),
        ("cut.gz", "out.csv", "cut off or damaged"),
        ("late.csv", "out.csv", "On line 200,002, .* holds 'oops', .* to review"),
    ],
)
def test_a_refusal_changes_nothing(folder, source, output, message):
    (folder / "soft.csv").symlink_to("cases.csv")
    (folder / "hard.csv").hardlink_to("cases.csv")
    (folder / "out.csv").write_text("earlier")
    (folder / "cut.gz").write_bytes(gzip.compress(CASES)[:-9])
    (folder / "late.csv").write_bytes(b"id,score\n" + b"case,0.5\n" * 200_000 + b"a,oops\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(rc.InputError, match=message):
        apply_policy(LECTURE_POLICY, source, folder / output)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.slow
@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_it_writes_before_the_input_ends_and_an_interrupt_leaves_no_trace(folder, interrupt):
    (folder / "out.csv").write_text("earlier")
    command = [sys.executable, "-m", "rejectcore", "apply", "policy.json", "-", "-o", "out.csv"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell's background job inherits an ignored SIGINT, and nohup ignores SIGHUP.
        preexec_fn=lambda: signal.signal(interrupt, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"id,score\n" + (b"x" * 95 + b",0.5\n") * 80_000)
        while not any(path.stat().st_size for path in folder.glob(".*.part")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(interrupt)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 128 + interrupt
    assert (folder / "out.csv").read_text() == "earlier"
    assert not list(folder.glob(".*"))
