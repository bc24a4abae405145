import subprocess
import sys

from tests.not_run import last_line

TESTS = """
import pytest

def test_runs(): assert True

@pytest.mark.parametrize("each", range(2))
def test_skips(each): pytest.skip("needs a kite: fly one")
"""


def test_the_last_line_names_what_was_not_run_and_how_to_get_it(tmp_path):
    (tmp_path / "test_some.py").write_text(TESTS)
    (tmp_path / "test_file.py").write_text(
        "import pytest\npytest.importorskip('nosuch', reason='needs it: get it')"
    )
    command = [sys.executable, "-m", "pytest", "--junitxml", "results.xml"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    line = last_line([tmp_path / "results.xml"])
    assert line == "Not run: 2 that need a kite: fly one; 1 that need it: get it."


def test_a_file_that_cannot_be_imported_is_not_taken_to_have_run(tmp_path):
    (tmp_path / "test_broken.py").write_text("import no_such_module\n")
    command = [sys.executable, "-m", "pytest", "--junitxml", "results.xml"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert "could not be imported" in last_line([tmp_path / "results.xml"])
