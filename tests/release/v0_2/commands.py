"""Command lines that use every flag that 0.2.0 added, and what they give."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path
from unittest import mock

from tests.release import commands as first
from tests.release.commands import CASES, COSTS
from tests.release.record import PROSE
from tests.release.upgrade import upgraded

FROZEN = Path(__file__).with_name("frozen")
LOANS = "loans.csv --label label --score score"
AMOUNTS = f"{LOANS} --amount amount --fp 2 --fp-per-amount 0.1 --fn-per-amount 0.2 --reject 2"
GAINS = "--tp-per-amount -0.01 --tn-per-amount -0.02 --max-reject-rate 0.25"
CLASSES = "classes.csv --defer"
PREDICTED = "confident.csv --label truth --score confidence --predicted guess --positive bad"
# Each policy's options, and a file that it can decide.
POLICIES = {
    "blended": (f"{CASES} {COSTS} --rule blended --group customer", "cases.csv"),
    "roc": (f"{CASES} {COSTS} --max-reject-rate 0.25 --volume 5000", "cases.csv"),
    "chow": (f"{CASES} {COSTS} --rule chow", "cases.csv"),
    "calibrated": (f"{CASES} {COSTS} --rule calibrated --weight weight", "cases.csv"),
    "no_reject": (f"{CASES} {COSTS} --rule no_reject", "cases.csv"),
    "guaranteed": (f"{CASES} --npv 0.9 --ppv 0.8 --confidence 0.9 --joint", "cases.csv"),
    "capacity": (f"{CASES} --max-reject-rate 0.2 --miss-weight 2", "cases.csv"),
    "current": (f"{CASES} {COSTS} --rule current --current 0.2 0.7", "cases.csv"),
    "table": (f"{AMOUNTS} {GAINS} --rule blended", "loans.csv"),
    "pair": (f"{AMOUNTS} --rule roc", "loans.csv"),
    "defer": (f"{CLASSES} --max-error 0.15", "classes.csv"),
    "defer_costs": (f"{CLASSES} --error 10 --reject 2 --current 0.8", "classes.csv"),
    "defer_cap": (f"{CLASSES} --max-reject-rate 0.2", "classes.csv"),
    "predicted": (f"{PREDICTED} {COSTS}", "confident.csv"),
    "laboratory": (f"laboratory.csv {COSTS} --count n --missing -999", "laboratory.csv"),
}
LINES = {
    **{f"fit {kind}": f"fit {line} --json" for kind, (line, _) in POLICIES.items()},
    **{f"sql {kind}": f"sql v2_{kind}.json --dialect duckdb" for kind in POLICIES},
    **{
        f"check {kind}": f"check v2_{kind}.json {file} --json"
        for kind, (_, file) in POLICIES.items()
    },
    "fit menu": f"fit {CASES} --max-reject-rate 0.2 --volume 5000 --json",
    "fit unmet": f"fit {CASES} --sensitivity 0.999 --max-reject-rate 0.1 --json",
    "fit by": f"fit {LOANS} {COSTS} --by country --json",
    "fit dates": f"fit {LOANS} {COSTS} --by date --dates day-first --json",
    "fit skip": f"fit preamble.csv {COSTS} --skip 2 --json",
    "compare rule": f"compare {CASES} {COSTS} --rule blended --json",
    "compare targets": f"compare {CASES} --score other --npv 0.9 --ppv 0.8 --json",
    "compare menu": f"compare {CASES} --max-reject-rate 0.2 --json",
    "compare amounts": f"compare {AMOUNTS} --json",
    "compare defer": f"compare {CLASSES} --max-error 0.15 --json",
    "check options": "check v2_roc.json loans.csv --group id --checks 52 --by country --json",
    "check selected": "check v2_roc.json cases.csv --rows selected --json",
    "check few": "check v2_roc.json new.csv --json",
    "check drift": "check v2_roc.json cases.csv --positive 0 --json",
    "refit": "refit v2_roc.json cases.csv --score other --cap-confidence 0.8 --json",
    "sql snowflake": "sql v2_table.json --dialect snowflake --amount sum",
    "sql oracle": "sql v2_roc.json --dialect oracle",
    "apply column": "apply v2_roc.json new.csv -o - --column route --missing 0.5",
}
EXITS = {
    f"fit {CASES} --max-reject-rate 0.2": 0,
    f"fit {CASES} --max-reject-rate 0.2 --save saved.json": 2,
    f"fit {CASES} {COSTS} --names a,b,c --save saved.json": 0,
    f"fit {CLASSES} --max-error 0.001": 0,
    f"fit {CLASSES} --max-error 0.15 --fp 1": 2,
    f"fit {PREDICTED.replace('guess', 'none')} {COSTS}": 0,
    f"report {AMOUNTS} --by country -o report.html": 0,
    f"report {CLASSES} --max-error 0.15 -o report.html": 0,
    "apply v2_predicted.json cases.csv --score score --predicted none -o out.csv": 0,
    "check v2_roc.json cases.csv --report check.html": 0,
    "check v2_roc.json cases.csv --checks 0": 2,
    "refit v2_roc.json cases.csv --save saved.json": 0,
    "refit v2_roc.json cases.csv --save v2_roc.json": 2,
}


def lay_out(folder):
    """Puts the files that the lines name in a folder."""
    first.lay_out(folder)
    for file in (*FROZEN.glob("*.csv"), *FROZEN.glob("v2_*.json")):
        shutil.copy(file, folder)
    plain = Path(folder, "plain.csv").read_bytes()
    Path(folder, "preamble.csv").write_bytes(b"run,17\n1,2\n" + plain)


def result(command, line):
    ran = command(*upgraded(line))
    out = without_prose(json.loads(ran.out)) if "--json" in line and ran.out else ran.out
    return {"code": ran.code, "out": out}


def flags(command):
    """Those that each command's help lists, in a terminal wide enough to cut none."""
    names = ("fit", "compare", "apply", "sql", "check", "refit", "report")
    with mock.patch.dict("os.environ", COLUMNS="200"):
        helps = {name: command(name, "--help").out for name in names}
    return {
        name: dict.fromkeys(re.findall(r"(?m)^\W{0,6}?(--[\w-]+)", text), True)
        for name, text in helps.items()
    }


def save(command, kind, path):
    names = "--names a,b,c" if kind == "blended" else ""
    return command(*upgraded(f"fit {POLICIES[kind][0]} {names} --save {shlex.quote(str(path))}"))


def decisions(command, kind):
    ran = command("apply", f"v2_{kind}.json", POLICIES[kind][1], "-o", "-")
    header, *rows = csv.reader(ran.out.splitlines())  # by name, as CHANGELOG.md says
    return " ".join(row[header.index("decision")] for row in (header, *rows))


def without_prose(value):
    if isinstance(value, dict):
        return {
            key: f"{PROSE} list" if key == "notes" else without_prose(part)
            for key, part in value.items()
        }
    if isinstance(value, list):
        return [without_prose(part) for part in value]
    is_prose = isinstance(value, str) and " " in value and not value.startswith(("-", "rejectcore"))
    return PROSE if is_prose else value
