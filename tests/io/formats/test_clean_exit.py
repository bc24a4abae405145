"""A program that leaves a long file half read neither hangs nor aborts on its way out."""

import subprocess
import sys
from threading import get_ident

import pytest

from rejectcore import InputError
from rejectcore.io.formats import delimited
from rejectcore.io.formats.opening import read_table

INTERRUPTED_AT_THE_FIRST_BATCH = """
import sys
from rejectcore.io.formats import delimited_stream

def interrupt(*_):
    raise KeyboardInterrupt

delimited_stream._ColumnFile.add = interrupt
try:
    delimited_stream.read_if_large(sys.argv[1], 0)
except KeyboardInterrupt:
    sys.exit(130)
"""


def test_a_faulty_row_is_met_on_the_thread_that_reads(tmp_path, monkeypatch):
    """A worker of Arrow's would outlive the refusal, and now and then deadlock or abort."""
    threads = set()
    monkeypatch.setattr(delimited, "is_no_case", lambda _: threads.add(get_ident()))
    rows = f"1,0.5,{'x' * 200}\n" * 15_000
    (path := tmp_path / "cases.csv").write_text(f"label,score,note\n{rows}1,0.5,a,b\n{rows}")
    with pytest.raises(InputError, match="Line 15,002 has 4 cells"):
        read_table(path)
    assert threads == {get_ident()}


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_interrupt_while_a_file_is_streamed(tmp_path, encoding):
    rows = f"1,0.5,café {'x' * 200}\n" * 300_000
    (path := tmp_path / "cases.csv").write_text(f"label,score,note\n{rows}", encoding)
    command = [sys.executable, "-c", INTERRUPTED_AT_THE_FIRST_BATCH, path]
    for _ in range(5):  # it is a race with the thread that reads ahead
        done = subprocess.run(command, capture_output=True, timeout=120)
        assert (done.returncode, done.stderr) == (130, b"")
