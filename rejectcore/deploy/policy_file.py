"""The policy file: strict JSON, written for people to read and checked field by field."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import asdict, astuple
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from rejectcore.analysis.settings import PARTS, Settings
from rejectcore.core import InputError, inputs
from rejectcore.core.amount_costs import AmountCosts
from rejectcore.core.amount_rule import AmountRule, AnyRule
from rejectcore.core.deferral import is_deferring
from rejectcore.core.notation import Confidence, Notation
from rejectcore.core.paths import Entry, InVector, Key
from rejectcore.core.rule import ZONES, Rule
from rejectcore.core.setting import THRESHOLDS, declared
from rejectcore.deploy.expected import Expected, HeldOutCost, History, ZoneCounts
from rejectcore.deploy.names import Names, usual_names
from rejectcore.deploy.policy_content import PolicyContent
from rejectcore.deploy.policy_schema import CLASSES, FORMAT, UPGRADES, VERSION, Document
from rejectcore.io.meaning.choices import REMEMBERED
from rejectcore.methods import DEFERRING, METHODS, TABLE

Loaded = TypeVar("Loaded", bound=PolicyContent)
LARGEST_FILE = 1 << 20  # a policy has about 2 kB, so more is another file given by mistake

# Where each plain field of a `Policy` stands in the file.
_PLACES = {
    "score_name": ("score", "column"),
    "score_position": ("score", "position"),
    "scale": ("score", "scale"),
    "label_name": ("label", "column"),
    "negative_name": ("label", "negative"),
    "positive_name": ("label", "positive"),
    "data_name": ("data", "name"),
    "digest": ("data", "sha256"),
}
_PLAIN_FIGURES = ("unscored", "capacity", "commonest", "median_amount")
# What the schema's complaints mean, where its own words are not plain.
_FAULTS = {"missing": "is missing", "extra_forbidden": "is unknown"}
_WANTED = {"float_type": "a number", "int_type": "a whole number", "model_type": "an object"}


def written(policy: PolicyContent) -> str:
    rule, settings, expected = policy.rule, policy.settings, policy.expected
    given = {
        name: value
        for name, value in asdict(settings).items()
        if name not in ("rule", "has_fallback")
    }
    document: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "rule": {"kind": settings.kind, **_described(rule)},
        "settings": given,
        "data": {f"{role}_column": policy.column_names.get(role) for role in REMEMBERED},
        "expected": {
            "prior": expected.prior,
            "cases": dict(zip(CLASSES, expected.cases, strict=True)),
            "effective_cases": dict(zip(CLASSES, expected.effective_cases, strict=True)),
            "fitted": _by_zone(expected.fitted),
            "held_out": expected.held_out and _by_zone(expected.held_out),
            "held_out_cost": expected.held_out_cost and asdict(expected.held_out_cost),
            "group_products": expected.group_products and [*map(list, expected.group_products)],
            **{name: getattr(expected, name) for name in _PLAIN_FIGURES},
            "history": None
            if expected.history == History()
            else _with_sequences(asdict(expected.history), list),
        },
        "names": None if policy.names == usual_names(settings.defer) else policy.names._asdict(),
    }
    for field, (section, key) in _PLACES.items():
        document.setdefault(section, {})[key] = getattr(policy, field)
    notation, confidence = policy.notation, policy.notation.confidence
    document["label"] |= {
        "missing": list(notation.unlabelled),
        "also_positive": list(notation.also_positive),
    }
    document["data"] |= {
        "real_codes": list(notation.real_codes),
        "missing_amounts": list(notation.missing_amounts),
        "currency": notation.currency,
        "answers": dict(policy.answers),
    }
    document["score"] |= {
        "header": notation.header,
        "unit": notation.unit,
        "element": notation.element,
        "missing": list(notation.missing),
        "classes": dict(notation.classes),
        "top": notation.top,
        "scored_class": notation.scored_class,
        "step": notation.step,
        "paths": {
            name: [key._asdict() if isinstance(key, tuple) else key for key in path]
            for name, path in notation.paths
        },
        "decimal_comma": list(notation.decimal_comma),
        "needs_prediction": notation.needs_prediction,
        "predicted": confidence
        and {"negative": confidence.negative, "positive": confidence.positive},
    }
    checked = Document.model_validate(_plain(document)).model_dump(exclude_defaults=True)
    text = json.dumps(_plain(checked), indent=2, ensure_ascii=False, allow_nan=False)
    # A file name that was not UTF-8 holds lone surrogates, which JSON can spell but UTF-8 cannot.
    return text.encode(errors="backslashreplace").decode() + "\n"


def _described(rule: AnyRule) -> dict[str, Any]:
    """Beside a table, the plain thresholds are those for a case without an amount."""
    if isinstance(rule, Rule):
        return asdict(rule)
    bands = [
        {"amount_from": start, "lower": pair.lower, "upper": pair.upper}
        for start, _, pair in rule.bands
    ]
    return asdict(Rule(-math.inf, math.inf, rule.direction)) | {"bands": bands}


def _rule(pair: Rule, bands: list[dict[str, float]] | None, settings: Settings) -> AnyRule:
    if (bands is not None) != (settings.method is TABLE):
        raise InputError("Its bands of amounts do not go with its costs or its kind of rule")
    if bands is None:
        return pair
    if (pair.lower, pair.upper) != (-math.inf, math.inf):
        raise InputError("It has thresholds of its own beside those of its bands of amounts")
    rules = (Rule(band["lower"], band["upper"], pair.direction) for band in bands)
    return AmountRule(tuple(band["amount_from"] for band in bands), tuple(rules))


def _by_zone(counts: ZoneCounts) -> dict[str, dict[str, float]]:
    return {name: dict(zip(ZONES, getattr(counts, name), strict=True)) for name in CLASSES}


def _plain(value: Any) -> Any:
    """One spelling for each number, whatever its type: 5 and not 5.0, and infinity in quotes."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [*map(_plain, value)]
    if isinstance(value, tuple):  # a pair of thresholds
        return _plain({"lower": value[0], "upper": value[1]})
    if value is None or isinstance(value, str | bool | list):
        return value
    number = float(value)
    if math.isinf(number):
        return "inf" if number > 0 else "-inf"
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def parsed(kind: type[Loaded], text: str | bytes, name: str) -> Loaded:
    """The policy in a file's text. `name` starts the sentence of an error."""
    if not isinstance(text, str | bytes):
        raise InputError(f"{name} is {inputs.shown(text)}", "give the text of a policy file")
    # As bytes, json also reads what Notepad and PowerShell save: a byte-order mark, or UTF-16.
    raw = text.encode(errors="surrogatepass") if isinstance(text, str) else text
    try:
        document = json.loads(raw, object_pairs_hook=_without_repeats)
    except InputError as error:
        raise _damaged(name, error.problem) from None
    except (ValueError, RecursionError) as error:
        if FORMAT.encode() in raw[:200]:
            place = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
            raise _damaged(name, f"Its JSON breaks off or is invalid{place}") from None
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(
            f"{name} is not a rejectcore policy",
            "give a file saved by 'rejectcore fit --save' or from the Deploy page",
        )
    while type(version := document.get("version")) is int and version in UPGRADES:
        document = UPGRADES[version](document)
    if type(version) is int and version > VERSION:
        raise InputError(
            f"{name} has format version {version}, and this rejectcore reads up to {VERSION}",
            "upgrade rejectcore",
        )
    try:
        policy = _policy(kind, Document.model_validate(document).model_dump())
    except ValidationError as error:
        raise _damaged(name, _fault(error.errors()[0])) from None
    except InputError as error:
        raise _damaged(name, error.problem) from None
    vars(policy)["file_digest"] = hashlib.sha256(raw).hexdigest()
    return policy


def _fault(error: Mapping[str, Any]) -> str:
    wanted = _WANTED.get(error["type"], error["msg"].removeprefix("Input should be "))
    mismatch = f"is {json.dumps(error['input'], ensure_ascii=False)[:40]} and not {wanted}"
    field = ".".join(map(str, error["loc"]))
    return f"The field {inputs.shown(field)} {_FAULTS.get(error['type'], mismatch)}"


def _damaged(name: str, cause: str) -> InputError:
    problem = f"{name} is damaged: {cause[0].lower()}{cause[1:]}"
    return InputError(problem, "restore it, or save the policy again")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"The field {inputs.shown(key)} appears twice")
        fields[key] = value
    return fields


def _policy(kind: type[Loaded], document: dict[str, Any]) -> Loaded:
    rule, given, expected = document["rule"], document["settings"], document["expected"]
    given |= {name: given[name] and holder(**given[name]) for name, holder in PARTS.items()}
    for name, setting in declared(Settings).items():
        if setting.unit is THRESHOLDS and given[name]:
            given[name] = astuple(Rule(**given[name]))[:2]
    given["rule"] = (DEFERRING if given["defer"] else METHODS).named(rule.pop("kind")).key
    columns = {role: document["data"][f"{role}_column"] for role in REMEMBERED}
    cost, products = expected["held_out_cost"], expected["group_products"]
    given["amount_costs"] = given["amount_costs"] and AmountCosts(**given["amount_costs"])
    given["has_fallback"] = columns["fallback"] is not None
    settings, bands = Settings(**given), rule.pop("bands")
    is_by_amount = settings.amount_costs is not None
    if is_by_amount != (columns["amount"] is not None):
        raise InputError("It has only one of 'settings.amount_costs' and 'data.amount_column'")
    if is_by_amount and (settings.costs or settings.targets or settings.defer):
        raise InputError("It has other costs or targets beside its costs by amount")
    if settings.defer and not (
        is_deferring(Rule(**rule)) and Settings.of(settings.options) == settings
    ):
        raise InputError("Its thresholds, costs or targets are not those of answering or deferring")
    return kind(
        rule=_rule(Rule(**rule), bands, settings),
        settings=settings,
        **{field: document[section][key] for field, (section, key) in _PLACES.items()},
        weight_name=columns.pop("weight"),
        other_columns=tuple(each for each in columns.items() if each[1] is not None),
        notation=_notation(document),
        names=_names(document["names"], settings),
        answers=tuple(sorted(document["data"]["answers"].items())),
        expected=Expected(
            prior=expected["prior"],
            cases=tuple(expected["cases"].values()),
            effective_cases=tuple(expected["effective_cases"].values()),
            fitted=_zone_counts(expected["fitted"]),
            held_out=expected["held_out"] and _zone_counts(expected["held_out"]),
            held_out_cost=cost and HeldOutCost(**cost),
            group_products=products and tuple(map(tuple, products)),
            **{name: expected[name] for name in _PLAIN_FIGURES},
            history=History(**_with_sequences(expected["history"] or {}, tuple)),
        ),
    )


def _with_sequences(fields: dict[str, Any], kind: type) -> dict[str, Any]:
    return {
        name: kind(value) if isinstance(value, list | tuple) else value
        for name, value in fields.items()
    }


def _names(given: dict[str, str] | None, settings: Settings) -> Names:
    if given is None:
        return usual_names(settings.defer)
    if settings.defer:
        return Names.of_deferring(f"{given['positive']},{given['reject']}")
    return Names.of(given.values())


def _notation(document: dict[str, Any]) -> Notation:
    score, certain = document["score"], 100 if document["score"]["scale"] == "percent" else 1
    # To answer or defer, the predicted classes only tell which answers were right.
    defers, has_column = (
        document["settings"]["defer"],
        document["data"]["predicted_column"] is not None,
    )
    if (score["predicted"] is not None) != (has_column and not defers):
        raise InputError("It has only one of 'score.predicted' and 'data.predicted_column'")
    # A column that was renamed by hand no longer has its old header.
    is_renamed = " ".join((score["header"] or "").split()) != score["column"]
    _check_step(score, bool(defers))
    return Notation(
        scored_class=score["scored_class"],
        step=score["step"],
        paths=tuple((name, tuple(map(_key, path))) for name, path in score["paths"].items()),
        decimal_comma=tuple(score["decimal_comma"]),
        header=None if is_renamed else score["header"],
        unit=score["unit"],
        element=score["element"],
        missing=tuple(score["missing"]),
        unlabelled=tuple(document["label"]["missing"]),
        confidence=score["predicted"] and Confidence(**score["predicted"], certain=certain),
        classes=tuple(score["classes"].items()),
        top=score["top"],
        needs_prediction=score["needs_prediction"] and has_column and bool(defers),
        real_codes=tuple(document["data"]["real_codes"]),
        also_positive=tuple(document["label"]["also_positive"]),
        missing_amounts=tuple(document["data"]["missing_amounts"]),
        currency=document["data"]["currency"],
    )


def _key(written: Any) -> Key:
    if not isinstance(written, dict):
        return cast(Key, written)
    return InVector(**written) if "place" in written else Entry(**written)


def _check_step(score: dict[str, Any], defers: bool) -> None:
    step, classes, scored = score["step"], score["classes"], score["scored_class"]
    if step in ("softmax", "difference") and not defers:
        fits = scored in classes and len(classes) >= 2 and (step == "softmax" or len(classes) == 2)
    elif step == "softmax":
        fits = scored is None and len(classes) >= 2
    else:
        fits = scored is None and step != "difference" and (defers or not classes)
    if not fits or (step and score["predicted"]):
        raise InputError("Its 'score.step' does not go with its classes")
    if not all(isinstance(path[0], str) for path in score["paths"].values()):
        raise InputError("One of its 'score.paths' does not start with a column's name")


def _zone_counts(table: dict[str, Any]) -> ZoneCounts:
    if not all(0 < sum(row.values()) < math.inf for row in table.values()):
        raise InputError("The expected counts of a class do not add up to a number above 0")
    return ZoneCounts(*(tuple(row.values()) for row in table.values()))
