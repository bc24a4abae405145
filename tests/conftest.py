import os
import sys
from types import SimpleNamespace

import pytest
from hypothesis import settings

from rejectcore.cli.main import main
from tests.support import NEEDS_SPARK, SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data that lies beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs third-party data, which is not shipped: put it in ../shared")
    return SHARED


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `rejectcore` in this process, and gives its `.code`, `.out` and `.err`."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["rejectcore", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return SimpleNamespace(code=stop.value.code or 0, **capsys.readouterr()._asdict())

    return run


@pytest.fixture(scope="session")
def spark_session(tmp_path_factory):
    """One local Spark for all the tests, since it is slow to start."""
    sql = pytest.importorskip("pyspark.sql", reason=NEEDS_SPARK)
    options = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        # Both take longer than they save on so few rows.
        "spark.sql.adaptive.enabled": "false",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        running = sql.SparkSession.builder.master("local[2]").config(map=options).getOrCreate()
        yield running
        running.stop()


def pytest_addoption(parser):
    parser.addoption(
        "--quick",
        action="store_true",
        help="Leave out what needs a browser, a server or LibreOffice.",
    )
    parser.addoption("--served", action="store_true", help="Run only what --quick leaves out.")


def pytest_ignore_collect(collection_path, config):
    # Not even imported, since that alone needs Playwright or PySpark.
    return (config.getoption("--quick") and _is_served(collection_path)) or None


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick") or config.getoption("--served"):
        kept, left_out = [], []
        for item in items:
            marks = {mark.name for mark in item.iter_markers()}
            is_served = _is_served(item.path) or bool(
                marks & {"libreoffice", "mariadb", "postgres", "spark"}
            )
            (kept if is_served == config.getoption("--served") else left_out).append(item)
        config.hook.pytest_deselected(items=left_out)
        items[:] = kept


def _is_served(path):
    return "browser" in (path.name, path.parent.name) or path.name.startswith("test_spark")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skips_in_ci((yield))


def _fail_skips_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr}"
    return report
