"""The steps of CHANGELOG.md, taken as a user would take them."""

import copy
import json
import shlex
from functools import reduce
from operator import getitem
from pathlib import Path

import rejectcore as rc

_FITTING = ("fit", "compare", "report")
_WITH_A_REPEATING_ID = {"cases.csv", "loans.csv"}
# By callable and parameter: the default as it was released, and as it is now.
CHANGED_DEFAULTS = {
    "Policy.fit": {"rule": ("'roc'", "'blended'")},
    "RejectClassifier": {"rule": ("'roc'", "'blended'")},
    "spark.decide": {"score": ("'score'", "None")},
}


def upgraded(line):
    """A released command line's arguments, and after them each step that applies to it."""
    given = shlex.split(line)
    name, steps = given[0], []

    def has(*flags):
        return any(f"--{flag}" in given for flag in flags)

    if name in _FITTING:
        has_targets = has("sensitivity", "specificity", "npv", "ppv", "max-error")
        if has("reject") and not (has("rule", "amount", "defer") or has_targets):
            steps += ["--rule", "roc"]
        if has("max-reject-rate") and not has("cap-confidence"):
            steps += ["--cap-confidence", "none"]
        if has_targets and given.count("--score") == 2 and not has("confidence"):
            steps += ["--confidence", "0.9"]
        if has("save") and not has("names", "defer"):
            steps += ["--names", "negative,reject,positive"]
        if "confident.csv" in given and "--predicted none" in line:  # read so, it runs backwards
            steps += ["--direction", "higher"]
    if name in (*_FITTING, "check", "refit") and _WITH_A_REPEATING_ID & {*given}:
        names_a_group = has("group") or "v2_blended.json" in given
        if not names_a_group:
            steps += ["--group", "none"]
    if name == "check" and not has("floor"):
        steps += ["--floor", "0.02"]
    return given + steps


def upgraded_link(link):
    if "max_reject_rate=" in link and "cap_confidence=" not in link:
        return f"{link}&cap_confidence=none"
    return link


def upgraded_signature(path, released):
    """The released parameters, with the defaults that the changelog names changed."""
    changes = CHANGED_DEFAULTS.get(path, {})
    assert all(changes[name][0] == default for name, _, default in released if name in changes)
    return [
        [name, kind, changes[name][1] if name in changes else default]
        for name, kind, default in released
    ]


def revised(then, now, *, zero=(), wider=()):
    """A released record, with the held-out figures that the changelog says have changed.

    Both options hold dotted paths. A saving at `zero` is over the same thresholds, and so is
    exactly 0. An interval or a variance at `wider` must have grown, and is then taken from `now`.
    """
    then = copy.deepcopy(then)
    for path in zero:
        reduce(getitem, path.split("."), then).update(saving=0, low=0, high=0)
    for path in wider:
        old, new = (reduce(getitem, path.split("."), record) for record in (then, now))
        if "variance" in old:
            assert new["variance"] > old["variance"], path
            old["variance"] = new["variance"]
        else:
            assert new["low"] <= old["low"] < old["high"] < new["high"], path
            old.update(low=new["low"], high=new["high"])
    return then


def deciding_any_score(policy):
    """A new policy without its `score.top`, so that it decides scores outside 0 to 1 too."""
    document = json.loads(policy.to_json())
    document["score"].pop("top", None)
    return rc.Policy.from_json(json.dumps(document))


def keep_cap_on_sample(path):
    """Edits the copy of an older policy, so that its refits keep the cap on the sample alone."""
    document = json.loads(Path(path).read_bytes())
    settings = document["settings"]
    if settings["max_reject_rate"] is not None and settings["cap_confidence"] is None:
        document["data"]["answers"] = {"cap_confidence": "none"}
        Path(path).write_text(json.dumps(document), encoding="utf-8")
