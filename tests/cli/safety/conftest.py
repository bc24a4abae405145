import io

import pandas as pd
import pytest


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def decided(command):
    """The decisions that `apply` gives."""

    def run(*arguments):
        result = command("apply", *arguments, "-o", "-")
        assert result.code == 0, result.err
        return pd.read_csv(io.StringIO(result.out), skip_blank_lines=False).decision

    return run
