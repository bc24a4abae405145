"""What a user of 0.3.0 may have saved: policies of version 3, and pickles."""

import csv
from pathlib import Path

import rejectcore as rc
from tests.release import library as first
from tests.release.record import policy_fields
from tests.release.v0_2 import library as second

FROZEN = Path(__file__).with_name("frozen")
NEW_CASES = FROZEN / "new.csv"  # it has every column that any of the policies reads
COSTS = "--fp 5 --fn 10 --reject 1"
AMOUNTS = "--amount amount --fp 2 --fp-per-amount 0.1 --fn-per-amount 0.3 --reject 1"
# The options of `fit` that made each policy, and a field that shows it to be of its kind.
POLICIES = {
    "plain": (f"plain.csv {COSTS} --scale probability", "score.top"),
    "cap": (f"plain.csv {COSTS} --max-reject-rate 0.15", "settings.cap_confidence"),
    "table": (f"amounts.csv {AMOUNTS}", "rule.bands"),
    "defer": ("answers.csv --defer --max-error 0.15", "score.needs_prediction"),
    "logits": ("logits.csv --defer --score 'logit_*' --error 10 --reject 2", "score.step"),
    "chosen": (f"chosen.csv {COSTS} --labelled-by score", "expected.history.blind_zones"),
    "drift": (f"drift.csv {COSTS} --time date --mature-until none", "expected.history.drift"),
    "split": (f"split.csv {COSTS} --split part", "expected.history.tested_on"),
    "fallback": (f"reviewed.csv {COSTS} --fallback reviewer", "data.fallback_column"),
    "system": ("routed.csv --defer --max-error 0.15 --fallback large", "data.fallback_column"),
    "by_hand": (f"plain.csv {COSTS} --by-hand 0.2 0.7 --names pass,look,stop", "names"),
}


def decisions(command, policy):
    """Each column that `apply` adds to the new cases."""
    ran = command("apply", policy, NEW_CASES, "-o", "-")
    assert ran.code == 0, policy
    rows = list(csv.DictReader(ran.out.splitlines()))
    added = [name for name in rows[0] if name.startswith("decision")]
    return {name: " ".join(row[name] for row in rows) for name in added}


def objects():
    """One of each thing that a user may have pickled. Its name starts with what reads it."""
    policies = {kind: rc.Policy.load(FROZEN / f"v3_{kind}.json") for kind in POLICIES}
    groups = {"first": first.objects(), "second": second.objects(), "policies": policies}
    return {
        f"{group}/{name}": thing
        for group, things in groups.items()
        for name, thing in things.items()
    }


def answers(path, thing):
    group, name = path.split("/")
    if group == "policies":
        return policy_fields(thing.to_json())
    return {"first": first, "second": second}[group].answers(name, thing)
