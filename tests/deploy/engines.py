"""Each place that an export runs in, as a function from a policy and a table to its decisions.

A query that fails, and an export that is refused, raise `Loud`.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import rejectcore as rc
from rejectcore.deploy import exports
from rejectcore.deploy.sql import policy_expression
from tests.deploy.support import quoted


class Loud(Exception):
    pass


@contextmanager
def loud(*errors):
    try:
        yield
    except (rc.InputError, *errors) as error:
        raise Loud(str(error)) from None


def _in_database(cursor, policy, table, dialect, errors, *, mark="%s", name=quoted, nested="TEXT"):
    """A nested cell is stored as JSON."""

    def kind(cells):
        if pa.types.is_nested(cells.type):
            return nested
        return "TEXT" if pa.types.is_string(cells.type) else "DOUBLE PRECISION"

    def stored(cells):
        if pa.types.is_map(cells.type):
            return [cell and json.dumps(dict(cell)) for cell in cells.to_pylist()]
        is_nested = pa.types.is_nested(cells.type)
        return [cell and json.dumps(cell) if is_nested else cell for cell in cells.to_pylist()]

    columns = ", ".join(f"{name(title)} {kind(table[title])}" for title in table.column_names)
    cursor.execute("DROP TABLE IF EXISTS forms")
    cursor.execute(f"CREATE TEMPORARY TABLE forms (place INTEGER, {columns})")
    rows = [*zip(range(len(table)), *map(stored, table.columns), strict=True)]
    cursor.executemany(f"INSERT INTO forms VALUES ({', '.join([mark] * len(rows[0]))})", rows)
    with loud(errors):
        cursor.execute(
            f"SELECT {policy_expression(policy, dialect=dialect)} FROM forms ORDER BY place"
        )
        return [word for (word,) in cursor.fetchall()]


def in_sqlite(policy, table, dialect="sqlite"):
    with closing(sqlite3.connect(":memory:")) as database:
        return _in_database(database.cursor(), policy, table, dialect, sqlite3.Error, mark="?")


def in_duckdb(policy, table, dialect="duckdb", translate=str):
    with duckdb.connect(config={"threads": 1}) as database, loud(duckdb.Error):
        database.register("forms", table)
        expression = translate(policy_expression(policy, dialect=dialect))
        return [word for (word,) in database.execute(f"SELECT {expression} FROM forms").fetchall()]


def in_postgresql(connection, policy, table, dialect="postgresql"):
    import psycopg

    cursor = connection.cursor()
    return _in_database(cursor, policy, table, dialect, psycopg.Error, nested="jsonb")


def in_mariadb(connection, policy, table):
    import pymysql

    name = "`{}`".format
    return _in_database(connection.cursor(), policy, table, "mysql", pymysql.Error, name=name)


@contextmanager
def mariadb_server():
    """A connection to a throw-away server that listens only on a socket in its own folder."""
    program = shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if program is None:
        pytest.skip("needs MariaDB: install mariadb-server-core")
    import pymysql

    # Not under pytest's folder, since a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="rejectcore-mariadb.", dir="/tmp") as folder:
        options = [
            "--no-defaults",
            "--skip-networking",
            "--skip-grant-tables",
            f"--datadir={folder}",
        ]
        options += [f"--socket={folder}/socket", f"--tmpdir={folder}", "--innodb-log-file-size=4M"]
        options += ["--user=root"] if os.geteuid() == 0 else []
        with tempfile.TemporaryFile() as log:
            server = subprocess.Popen([program, *options], stdout=log, stderr=log)
            try:
                for _ in range(600):
                    try:
                        connection = pymysql.connect(unix_socket=f"{folder}/socket", user="test")
                        break
                    except pymysql.OperationalError:
                        log.seek(0)
                        assert server.poll() is None, log.read().decode()
                        time.sleep(0.1)
                else:
                    pytest.fail("MariaDB did not start")
                with connection:
                    connection.cursor().execute("CREATE DATABASE forms CHARACTER SET utf8mb4")
                    connection.select_db("forms")
                    yield connection
            finally:
                server.kill()
                server.wait()


def in_spark(session, policy, table, *, as_sql):
    from pyspark.errors import PySparkException
    from pyspark.ml.functions import array_to_vector
    from pyspark.sql import functions

    from rejectcore import spark

    frame = session.createDataFrame(table).coalesce(1)
    for title in table.column_names:
        if "indices" in str(table[title].type):
            vector = array_to_vector(frame[title]["values"])
            frame = frame.withColumn(title, functions.when(frame[title].isNotNull(), vector))
    with loud(PySparkException):
        if as_sql:
            column = functions.expr(policy_expression(policy, dialect="spark"))
        else:
            column = spark.decide(policy, names=policy.names.text.split(","))
        return [word for (word,) in frame.select(column).collect()]


def _arguments(policy, table):
    """Each of the policy's columns. The user takes a single number out of its record."""
    paths, rows = dict(policy.notation.paths), table.to_pylist()

    def column(name):
        outer = paths.get(name, [name])[0]
        return policy.notation.reached(name, [row[outer] for row in rows])

    first = rows if policy.notation.classes else column(policy.score_name)
    return [first, *(column(policy.column_names[role]) for role in policy.roles)]


def in_python(policy, table):
    exec(
        exports.python_function(policy.rule, notation=policy.notation, names=policy.names),
        scope := {},
    )
    with loud(ValueError):
        return [*map(scope["decide"], *_arguments(policy, table))]


def in_library(policy, table):
    frame, (_, *amounts) = table.to_pandas(), _arguments(policy, table)
    outer = dict(policy.notation.paths).get(policy.score_name, [policy.score_name])[0]
    with loud():
        scores = frame if policy.notation.classes else frame[outer]
        codes = policy.decide(scores, amount=amounts[0] if amounts else None)
    return np.take(policy.names, [{0: 0, -1: 1, 1: 2}[code] for code in codes.tolist()]).tolist()


def in_libreoffice(jobs, folder):
    """For each policy and table, what its formulas show. All are sheets of one workbook."""
    if (program := shutil.which("soffice")) is None:
        pytest.skip("needs LibreOffice: install libreoffice-calc")
    import openpyxl

    from rejectcore.io.formats.frames import table_of

    book = openpyxl.Workbook()
    for at, (policy, table) in enumerate(jobs):
        # A column in front, so that no formula can count on starting in A.
        columns = {"id": [*range(len(table))]} | table.to_pydict()
        sheet, cells = book.create_sheet(str(at)), exports.first_cells(policy, table_of(columns))
        sheet.append([*columns])
        for number, row in enumerate(zip(*columns.values(), strict=True), 2):
            own = (cell.replace("2", str(number)) for cell in cells)
            written = {"notation": policy.notation, "names": policy.names}
            sheet.append([*row, exports.spreadsheet_formula(policy.rule, *own, **written)])
    book.save(folder / "forms.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    converting = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "done"]
    subprocess.run([program, profile, *converting, folder / "forms.xlsx"], check=True, timeout=300)
    done = openpyxl.load_workbook(folder / "done" / "forms.xlsx", data_only=True)
    return [
        [row[-1] for row in done[str(at)].iter_rows(2, values_only=True)] for at in range(len(jobs))
    ]
