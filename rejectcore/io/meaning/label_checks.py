"""Labels that are of neither class, such as `pending`, −1, or a new word among 0 and 1."""

from rejectcore.core import Cases, Control, listed, shown
from rejectcore.core.errors import Notice
from rejectcore.core.notation import SYNONYMS, number_of
from rejectcore.core.setting import NONE
from rejectcore.io import names
from rejectcore.io.formats.numbers import DOUBTFUL_GAPS
from rejectcore.io.meaning import codes
from rejectcore.io.meaning.classes import Classes, class_key, read_classes
from rejectcore.io.meaning.inspection import Inspection
from rejectcore.io.questions import Answer, asking

_NOT_KNOWN = {
    *("unknown", "unlabelled", "unlabeled", "unk", "pending", "tbd", "unsure", "unreviewed"),
    *("unchecked", "unverified", "unconfirmed", "unresolved", "undetermined", "undecided"),
    *("awaiting", "reviewed", "checked", "labelled", "labeled", "known", "yet", "unbekannt"),
}


def means_unlabelled(name: str) -> bool:
    """
    >>> [means_unlabelled(each) for each in ("Pending", "not yet known", "-1", "fraud", "2")]
    [True, True, True, False, False]
    """
    key = class_key(name)
    if (number := number_of(key)) is not None:
        return codes.looks_like_code(number)
    parts = set(names.words(key))
    is_denied = bool(parts & {"not", "no", "never"}) and bool(parts & _NOT_KNOWN)
    is_plain = any(part.startswith(("un", "pend", "tbd", "await")) for part in parts & _NOT_KNOWN)
    return key in DOUBTFUL_GAPS or is_denied or is_plain


def unknown_labels(inspection: Inspection) -> list[str]:
    """A first fit asks about each. With a policy, a word that plainly means "none yet" is a gap."""
    found, fitted = inspection.found, inspection.fitted
    if found.classes is None or found.label is None or NONE in inspection.choices.missing:
        return []
    gaps, strange = _ambiguous_labels(inspection, found.classes)
    label = inspection.table.describe(found.label)
    if gaps and fitted is None:
        real = "it is a real class" if inspection.choices.defer else "such cases are negative"
        raise asking(
            f"Does {listed(gaps, 'or')} in {label} mean that a case has no label?",
            Answer("missing", _as_codes(gaps), "it does", "Yes, leave them out"),
            Answer("missing", NONE, real),
        )
    if strange:
        whose = "the two classes" if fitted is None else "the policy's classes"
        raise asking(
            f"The label {shown(strange[0])} in {label} is not one of {whose}. What does it mean?",
            Answer("missing", strange[0], "such a case has no label"),
            Answer("also_positive", strange[0], "it is positive"),
            Answer("missing", NONE, "every other label is negative"),
        )
    if not gaps:
        return []
    positive = None if found.positive is None else found.classes.names[found.positive]
    found.classes = found.classes.without(gaps)
    found.positive = None if positive is None else found.classes.match(positive)
    sentence = f"Cases labelled {listed(gaps, 'or')} count as having no label"
    real = "that is a real class" if inspection.choices.defer else "they are all negative"
    return [Notice.of(sentence, f"; if {real}, give ", Control("missing", NONE), ".")]


def with_real_labels(inspection: Inspection) -> Cases:
    """Where the user says that no label is a code, a policy remembers the doubtful ones."""
    classes = inspection.found.classes
    if classes is not None and NONE in inspection.choices.missing:
        gaps, strange = _ambiguous_labels(inspection, classes)
        inspection.note(real_codes=(*inspection.cases.notation.real_codes, *gaps, *strange))
    return inspection.cases


def _as_codes(labels: list[str]) -> tuple[str, ...]:
    return tuple("None" if label == NONE else label for label in labels)


def _ambiguous_labels(inspection: Inspection, classes: Classes) -> tuple[list[str], list[str]]:
    """The labels that seem to be gaps, and those that could be of either class."""
    found, choices, fitted = inspection.found, inspection.choices, inspection.fitted
    own = [*(fitted.classes or ()), *fitted.notation.real_codes] if fitted else []
    own += [choices.positive] if choices.positive else []
    own += [] if found.positive is None else classes.names[found.positive : found.positive + 1]
    known = set(map(class_key, own))
    others = [name for name in classes.names if class_key(name) not in known]
    if choices.defer:
        return _never_predicted(inspection, others), []
    if fitted is None:
        gaps = codes.label_codes(classes) or [
            name for name in others if len(others) > 1 and _is_gap_among_many(name, classes)
        ]
        gaps = [name for name in gaps if name in others]
    else:
        is_signed = sorted(classes.keys) == ["-1", "1"] and (fitted.classes or ("",))[0] != "0"
        gaps = [name for name in others if means_unlabelled(name) and not is_signed]
    real = classes.without(gaps, with_rows=False)
    if fitted and fitted.classes and fitted.classes[0] != f"not {fitted.classes[1]}":
        return gaps, _unknown_to_policy(real, fitted.classes, choices.positive, own)
    pair = [key for key in real.keys if any(key in words for words in SYNONYMS)]
    is_coded = names.usual_positive(pair) is not None
    words = (name for name in real.names if class_key(name) not in pair and number_of(name) is None)
    return gaps, [name for name in words if is_coded and name in others]


def _is_gap_among_many(name: str, classes: Classes) -> bool:
    """Whether a label is a code for a gap. Among many numbered classes, 9 is a class."""
    number = number_of(name)
    if number is None:
        return means_unlabelled(name) and class_key(name) not in DOUBTFUL_GAPS
    return means_unlabelled(name) and not 0 <= number <= 2 * len(classes.keys)


def _never_predicted(inspection: Inspection, labels: list[str]) -> list[str]:
    """The gap-like labels that are never predicted. A model may have a class "unknown"."""
    found, classes = inspection.found, inspection.found.classes
    assert classes is not None
    gaps = [name for name in labels if _is_gap_among_many(name, classes)]
    if gaps and (column := found.roles.get("predicted")) is not None:
        predicted = read_classes(inspection.table, column, content="classes")
        return [name for name in gaps if predicted.match(name) is None]
    titles = [inspection.table.titles[column] for column in found.scores]
    return [
        name for name in gaps if all(names.without_class(each, name) is None for each in titles)
    ]


def _unknown_to_policy(
    real: Classes, classes: tuple[str, str], given: str | None, own: list[str]
) -> list[str]:
    if given is not None and class_key(given) == class_key(classes[1]):
        given = None  # the policy's own word tells nothing about the others
    positive, known = real.match(given or classes[1]), {*map(real.match, own)}
    strange = [name for code, name in enumerate(real.names) if code not in known]
    if not strange or (positive is None and len(strange) == len(real.keys) == 2):
        return []  # the reader names the missing class
    has_negative = bool(known - {positive, None})
    is_usual = names.usual_positive([class_key(given or classes[1]), class_key(strange[0])])
    return [] if not has_negative and len(strange) == 1 and (given or is_usual) else strange
