"""The command line that makes the same report again."""

import csv
import io
import shlex
from dataclasses import dataclass, field

from rejectcore.analysis.options import idle_options
from rejectcore.analysis.settings import SETTINGS, Settings
from rejectcore.core import Cases, Control
from rejectcore.core.setting import NONE
from rejectcore.deploy.names import Names, usual_names
from rejectcore.io.meaning.answers import RIGHT
from rejectcore.io.meaning.choices import DECLINABLE, Choices
from rejectcore.present.flags import as_flag

_WIDTH = 76
_ANSWERS = ("labelled_by", "mature_until", "test_part", "fallback_threshold", "fallback_blank")


@dataclass(frozen=True)
class Origin:
    """Where the cases came from, and what had to be said to read them."""

    file: str
    choices: Choices = field(default_factory=Choices)


def command_for(origin: Origin, cases: Cases, settings: Settings, seed: int, names: Names) -> str:
    """For bash or zsh. It states what was inferred too, so that nothing is inferred anew."""
    file = f"./{origin.file}" if origin.file.startswith("-") and origin.file != "-" else origin.file
    options = _about_file(origin.choices, cases)
    if settings.defer:  # only a column that says what was right has such a value
        options["positive"] = None if cases.positive_name == RIGHT else cases.positive_name
    for name, value in settings.options.items():
        if name != "rule" and (value or SETTINGS[name].default is None):
            options[name] = value
    answers = ("cap_counts", "amount_unit", "negative_amounts")
    options |= {name: getattr(origin.choices, name) for name in answers}
    if cases.chosen_among > 1 and settings.targets:  # the command compares no models
        options["confidence"] = settings.targets.confidence_among(cases.chosen_among)
    for name in idle_options(settings, options):
        del options[name]
    options["names"] = None if names == usual_names(settings.defer) else names.text
    options |= {"rule": settings.kind, "seed": seed or None, "output": "report.html"}
    given = [Control(name, value) for name, value in options.items() if value is not None]
    given[3:3] = [Control("missing", code) for code in origin.choices.missing]
    given[3:3] = [Control("also_positive", label) for label in origin.choices.also_positive]
    lines = [f"rejectcore report {_quoted(file)}"]
    for word in (as_flag(control, _quoted) for control in given):
        if len(lines[-1]) + len(word) < _WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(f"  {word}")
    return " \\\n".join(lines)


def cases_csv(cases: Cases) -> str:
    """A file for the command, of cases that came from none: an example's or a simulation's."""
    names = (cases.negative_name, cases.positive_name)
    labels, scores = cases.is_positive, cases.scores
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([cases.label_name, cases.score_name])
    writer.writerows(zip(map(names.__getitem__, labels.tolist()), scores.tolist(), strict=True))
    return text.getvalue()


def _about_file(choices: Choices, cases: Cases) -> dict[str, object]:
    return {
        "sheet": choices.sheet,
        "score": cases.score_name,
        "label": cases.label_name,
        "positive": cases.label_name and cases.positive_name,
        "skip": choices.skip or None,
        **{role: NONE for role in DECLINABLE if getattr(choices, role) == NONE},
        **cases.column_names,
        "direction": choices.direction if cases.direction == "higher" else cases.direction,
        "scale": cases.notation.stated_scale or cases.scale,
        "strict": choices.strict or None,
        "by": cases.segments and cases.segments.column,
        "dates": choices.dates if cases.segments or choices.time or choices.mature_until else None,
        **{name: getattr(choices, name) for name in _ANSWERS},
    }


def _quoted(text: str) -> str:
    if text.isprintable():
        return shlex.quote(text)
    # A line break or a tab would not survive being copied from a page.
    escaped = "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b"'\\" else f"\\x{byte:02x}"
        for byte in text.encode(errors="surrogateescape")
    )
    return f"$'{escaped}'"
