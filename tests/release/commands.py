"""Command lines that use every flag, or leave it to its default, and what they give."""

import json
import re
import shutil
from pathlib import Path

from tests.release.record import FROZEN, PROSE
from tests.release.upgrade import upgraded

COSTS = "--fp 10 --fn 14 --reject 2"
CASES = "cases.csv --label label --score score"
# Each differs from what would be inferred or assumed.
READING = (
    "cases.csv --label label --score other --positive 0 --direction lower --weight weight "
    "--scale raw --strict"
)
COUNTS = "counts.xlsx --sheet counts --score score --positive-counts a --negative-counts b"
SETTINGS = (
    f"{COSTS} --tp -1 --tn -0.5 --prior 0.3 --score-prior 0.45 --reviewer-miss 0.02 "
    "--reviewer-false-alarm 0.01 --max-reject-rate 0.25 --cap-confidence 0.8 --current 0.2 0.7 "
    "--sensitivity 0.9 --specificity 0.85 --confidence 0.9 --joint "
    "--volume 5000 --period week --currency EUR"
)
POLICIES = {
    "roc": f"{CASES} {COSTS} --max-reject-rate 0.25 --cap-confidence 0.8 --volume 5000",
    "chow": f"{CASES} {COSTS} --rule chow --prior 0.3 --score-prior 0.45",
    "calibrated": f"{CASES} {COSTS} --rule calibrated --weight weight",
    "no_reject": f"{READING} {COSTS} --rule no_reject",
    "guaranteed": f"{CASES} {SETTINGS}",
    "current": f"{CASES} {COSTS} --rule current --current -inf 0.7",
}
LINES = {
    "fit": f"fit plain.csv {COSTS} --json",
    "fit reading": f"fit {READING} {COSTS} --json",
    "fit counts": f"fit {COUNTS} {COSTS} --json",
    "fit settings": f"fit {CASES} {SETTINGS} --rule roc --cost-ranges --json",
    "fit ranges": f"fit {CASES} {COSTS} --cost-ranges --json",
    "fit targets": f"fit {CASES} --sensitivity 0.9 --specificity 0.9 --json",
    "fit gaps": f"fit gaps.csv {COSTS} --json",
    "compare": f"compare plain.csv {COSTS} --json",
    "compare reading": f"compare {READING} {COSTS} --split part --json",
    "compare counts": f"compare {COUNTS} {COSTS} --json",
    "compare settings": f"compare {CASES} {SETTINGS} --group customer --seed 4 --json",
    "compare models": f"compare {CASES} --score other {COSTS} --json",
    "compare targets": f"compare {CASES} --sensitivity 0.9 --json",
    "check": "check policy_roc.json plain.csv --json",
    "check drift": "check policy_roc.json cases.csv --score other --label label --positive 0 "
    "--weight weight --direction higher --prior 0.2 --floor 0.05 --json",
    "check counts": f"check policy_roc.json {COUNTS} --json",
    "check targets": "check policy_guaranteed.json plain.csv --json",
    "check no labels": "check policy_roc.json new.csv --json",
    "apply": "apply policy_roc.json new.csv -o -",
    "apply names": "apply policy_roc.json new.csv --output - --names a,b,c --score other",
    "sql": "sql policy_roc.json",
    "sql names": "sql policy_roc.json --dialect postgres --names a,b,c --score risk",
    **{
        f"sql {dialect}": f"sql policy_roc.json --dialect {dialect}"
        for dialect in ("standard", "sqlite", "duckdb", "postgresql", "mysql", "spark", "bigquery")
    },
    # A report holds the command that makes it again, which shows what each flag became.
    "report": f"report plain.csv {COSTS} -o -",
    "report reading": f"report {READING} {COSTS} --split part --output -",
    "report counts": f"report {COUNTS} {COSTS} -o -",
    "report settings": f"report {CASES} {SETTINGS} --rule chow --group customer --seed 4 -o -",
}
EXITS = {
    "--version": 0,
    "--help": 0,
    "-h": 0,
    f"fit plain.csv {COSTS}": 0,
    f"compare plain.csv {COSTS}": 0,
    "check policy_roc.json plain.csv": 0,
    "check policy_roc.json plain.csv --positive 0": 1,
    "apply policy_roc.json counts.xlsx --sheet counts -o out.xlsx": 0,
    "nonsense": 2,
    "app absent.csv": 2,
    "app --port 0": 2,
    "fit": 2,
    "fit plain.csv": 2,
    "fit plain.csv --fp 1": 2,
    f"fit absent.csv {COSTS}": 2,
    f"fit gaps.csv {COSTS} --strict": 2,
    f"fit plain.csv {COSTS} --nonsense": 2,
    f"fit plain.csv {COSTS} --prior many": 2,
    f"fit plain.csv {COSTS} --rule nonsense": 2,
    f"fit plain.csv {COSTS} --save plain.csv": 2,
    f"compare plain.csv {COSTS} --prior 2": 2,
    "apply policy_roc.json new.csv": 2,
    "apply policy_roc.json new.csv -o new.csv": 2,
    "sql plain.csv": 2,
    "sql policy_roc.json --dialect nonsense": 2,
    "check absent.json plain.csv": 2,
    "check policy_roc.json plain.csv --direction lower": 2,
    f"report plain.csv {COSTS}": 2,
    "reproduce synthetic": 2,
    "reproduce synthetic -o out --repeats 0": 2,
    "reproduce map -o out --repeats 1": 2,
    "reproduce real -o out --data-dir absent": 2,
    # Flags are parsed before the help is shown, so these hold the flags of the slow commands.
    "reproduce synthetic -o out --output out --repeats 2 --seed 1 --workers 1 --help": 0,
    "reproduce map -o out --output out --repeats 2 --seed 1 --workers 1 --help": 0,
    "reproduce real -o out --output out --data-dir in --quick --seed 1 --workers 1 --help": 0,
}


def lay_out(folder):
    """Puts the files that the lines name in a folder."""
    for file in (*FROZEN.glob("*.csv"), *FROZEN.glob("*.xlsx"), *FROZEN.glob("policy_*.json")):
        shutil.copy(file, folder)
    rows = [line.split(",") for line in (FROZEN / "cases.csv").read_text().splitlines()]
    plain = "".join(f"{label},{score}\n" for label, score, *_ in rows)
    new = "".join(f"{score},{other}\n" for _, score, other, *_ in rows[:16])
    for name, text in {"plain": plain, "gaps": plain + "1,\n", "new": new + ",\n"}.items():
        Path(folder, f"{name}.csv").write_bytes(text.encode())


def result(command, line):
    ran = command(*upgraded(line))
    if "--json" in line and ran.out:
        return {"code": ran.code, "out": json.loads(ran.out, object_hook=_without_prose)}
    if line.startswith("report"):
        again = re.search(r"rejectcore report (?:.*\\\n)*[^<]*", ran.out)
        flags = re.findall(r"--([\w-]+)((?:[ =](?!--)[^\s\\]+)*)", again[0] if again else "")
        return {"code": ran.code, "out": {flag: value[1:] for flag, value in flags}}
    return {"code": ran.code, "out": ran.out}


def _without_prose(record):
    for key, kind in (("notes", list), ("sentence", str), ("method", str)):
        if isinstance(record.get(key), kind):
            record[key] = f"{PROSE} {kind.__name__}"
    return record
