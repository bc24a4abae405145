"""The reader as a command shows it."""

import gzip
import json
import subprocess
import sys

import pytest

COSTS = ["--fp", "5", "--fn", "5", "--reject", "1"]


def fit(data, *flags, python=()):
    command = [sys.executable, *python, "-m", "rejectcore", "fit", "-", *COSTS, "--json", *flags]
    done = subprocess.run(command, input=data, capture_output=True)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_results_go_to_standard_output_and_the_reading_to_standard_error():
    data = gzip.compress("\ufeffscore;label\n0,1;0\n;1\n0,9;1\n".encode())
    status, printed, said = fit(data, python=["-X", "importtime"])
    result = json.loads(printed)
    assert (status, result["rows"], result["dropped_rows"], result["auc"]) == (0, 2, 1, 1)
    assert "Scores from 'score', labels from 'label'" in said
    assert "missing score: line 3." in said
    assert "pyarrow.csv" in said
    assert "pandas" not in said


@pytest.mark.slow
def test_a_question_exits_2_with_the_flags_that_answer_it():
    data = b"y,**a**,[b]\x1b\n" + 20 * b"cat,0.1,0.2\ndog,0.9,0.1\n"
    status, printed, said = fit(data)
    assert (status, printed) == (2, "")
    assert "--score '**a**' or --score '[b]\\x1b'" in said
    assert "--positive cat or --positive dog" in said
    assert fit(data, "--score", "**a**", "--positive", "dog")[0] == 0
