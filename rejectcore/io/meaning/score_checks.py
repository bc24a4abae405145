"""Scores that are not what they seem: codes for a gap, another scale, or the other direction."""

from collections.abc import Iterator, Sequence

import numpy as np

from rejectcore.core import Cases, Curve, Floats, Scores
from rejectcore.core.amount_rule import pairs_of
from rejectcore.core.curve import score_range
from rejectcore.core.errors import Notice, aside
from rejectcore.core.notation import Notation
from rejectcore.core.rule import NEGATIVE, POSITIVE, REJECT
from rejectcore.core.setting import NONE
from rejectcore.core.types import other_way
from rejectcore.io.meaning import codes
from rejectcore.io.meaning.class_scale import kind_of
from rejectcore.io.meaning.inspection import FittedFile, Inspection
from rejectcore.io.meaning.profile import Profile
from rejectcore.io.meaning.scores import ScoreColumn
from rejectcore.io.questions import AmbiguousFile, Answer, asking
from rejectcore.wording import capitalised, exact, joined

_TOPS: dict[str, float] = {"probability": 1, "percent": 100}
_STRAY, _MANY_STRAYS = 0.01, 0.1  # of the scores
_FEWEST_TO_DOUBT, _MOST_CODES, _MOST_PROBED = 10, 6, 100_000
_LOW_AUC = 0.45


def codes_for_a_gap(inspection: Inspection) -> None:
    cases, table = inspection.cases, inspection.table
    if inspection.purpose == "fit" and cases.notation.classes:
        return
    for column, found in zip(inspection.found.scores, _codes(inspection), strict=False):
        far = [exact(float(f"{each:.15g}")) for each in found]
        far = [code for code in far if code not in cases.notation.real_codes]
        if NONE in inspection.choices.missing:
            inspection.note(real_codes=(*inspection.cases.notation.real_codes, *far))
        elif len(far) == 1:
            raise asking(
                f"The score {far[0]} in {table.describe(column)} stands far from all others. Is "
                "it a code for a gap?",
                Answer("missing", far[0], label=f"Yes, {far[0]}"),
                Answer("missing", NONE, "it is a real score", "No, it is a real score"),
            )
        elif far:
            raise asking(
                f"The scores {joined(far)} in {table.describe(column)} stand far from all others. "
                "Are they codes for a gap?",
                Answer("missing", tuple(far), label="Yes"),
                Answer("missing", NONE, "they are real scores", "No, they are real scores"),
            )


def _codes(inspection: Inspection) -> Iterator[Floats]:
    """The codes for a gap that each model's scores seem to hold."""
    cases, fitted = inspection.cases, inspection.fitted
    if fitted is None:
        curve = cases.curve
        is_suspect = _may_end_in_a_code(*score_range(curve))
        sides = (side.values if curve.sign > 0 else -side.values[::-1] for side in curve.sides)
        yield codes.standing_apart([*sides]) if is_suspect else np.empty(0)
        yield from (_outlying_codes(each[~np.isnan(each)]) for each in cases.rivals.values())
    elif fitted.scale in _TOPS:
        strays = np.unique(_off_scale(inspection.written_scores, _TOPS[fitted.scale]))
        are_codes = len(strays) <= _MOST_CODES and all(map(codes.looks_like_code, strays))
        yield np.array([float(str(each)) for each in strays if are_codes])
    else:
        yield _outlying_codes(inspection.written_scores)


def _may_end_in_a_code(*ends: float) -> bool:
    return any(np.isinf(end) or codes.may_be_code(end) for end in ends)


def _outlying_codes(scores: Scores) -> Floats:
    is_suspect = scores.size and _may_end_in_a_code(scores.min(), scores.max())
    return codes.standing_apart([np.sort(scores)]) if is_suspect else np.empty(0)


def _off_scale(scores: Scores, top: float) -> Scores:
    return scores[np.isnan(Notation(top=top).without_codes(scores))]


def another_scale(inspection: Inspection) -> None:
    """A few strays are sent to review. Many mean that the file cannot be the policy's."""
    fitted, scores = inspection.fitted, inspection.written_scores
    assert fitted is not None
    scores = scores[:: max(len(scores) // _MOST_PROBED, 1)].astype(np.float64)
    scores = scores[np.isfinite(scores)]
    if NONE in inspection.choices.missing or fitted.notation.real_codes:
        scores = scores[[not codes.looks_like_code(score) for score in scores]]
    if inspection.choices.scale is not None or not scores.size:
        return
    if fitted.notation.step:
        _refuse_probabilities(inspection, fitted.notation)
    others = _other_scales(fitted, scores)
    if others is None:
        return
    top = _TOPS.get(fitted.scale)
    own = f"scores from 0 to {top:g}" if top else "scores that reach beyond 0 to 1"
    same = "they are to be decided as they stand"
    if fitted.notation.top and _off_scale(scores, fitted.notation.top).size:
        same = f"those outside 0 to {top:g} are to go to review"
    words = {"percent": "In percent", "probability": "Probabilities"}
    raise asking(
        f"The policy is for {own}, and these run from {scores.min():.4g} to {scores.max():.4g}. "
        "On which scale are they?",
        *(Answer("scale", other, label=words[other]) for other in others),
        Answer("scale", fitted.notation.stated_scale or fitted.scale, same, "On the policy's own"),
    )


def _refuse_probabilities(inspection: Inspection, notation: Notation) -> None:
    """A policy for logits would take probabilities for logits too, and find none of them sure."""
    table, column = inspection.table, inspection.found.scores[0]
    columns = ScoreColumn(column, notation).columns(table)
    profiles = [Profile(table, at, notation.missing) for at in columns]
    if len(columns) > 1:
        are_shares = kind_of(profiles) == "probabilities"
    else:
        are_shares = profiles[0].is_probability and table.rows >= _FEWEST_TO_DOUBT
    if are_shares and notation.step != "difference":
        own = "log-probabilities" if notation.step == "exp" else "logits"
        raise asking(
            f"The policy is for {own}, and these look like probabilities. Which are they?",
            Answer("scale", "probability", label="Probabilities"),
            Answer("scale", notation.stated_scale, f"they are {own}", capitalised(own)),
        )


def _other_scales(fitted: FittedFile, scores: Floats) -> list[str] | None:
    """The scales that the scores could be converted from. None if they raise no doubt."""
    low, high = np.quantile(scores, [_STRAY, 1 - _STRAY])
    if top := _TOPS.get(fitted.scale):
        strays = len(_off_scale(scores, top))
        may_be_percent = top == 1 and low >= 0 and 2 < high <= 100
        fits_better = may_be_percent and _zone_share_distance(
            fitted, scores / 100
        ) < _zone_share_distance(fitted, scores)
        # A new policy sends strays to review, so it takes more of them to stop it.
        is_guarded = fitted.notation.top is not None
        if strays > max(_MANY_STRAYS * len(scores), is_guarded) or (
            strays > max(_STRAY * len(scores), is_guarded) and (fits_better or not is_guarded)
        ):
            return ["percent"] if may_be_percent else []
    if top == 1 or not 0 <= low < high <= 1 or len(scores) < _FEWEST_TO_DOUBT:
        return None
    cuts = [
        cut
        for pair in pairs_of(fitted.rule)
        for cut in (pair.lower, pair.upper)
        if np.isfinite(cut)
    ]
    misfit = _zone_share_distance(fitted, scores)
    if (top or max(cuts, default=0) > 1) and _zone_share_distance(fitted, 100 * scores) < misfit:
        return ["probability"]
    # Probabilities for a policy of logits. A model that is stuck has no such spread.
    is_outside = any(not 0 <= cut <= 1 for cut in cuts)
    return [] if not top and is_outside and high - low > 0.5 and misfit > 0.5 else None


def _zone_share_distance(fitted: FittedFile, scores: Floats) -> float:
    """How far the zones' shares lie from those of the fitting file."""
    decisions = np.array([pair.decide(scores) for pair in pairs_of(fitted.rule)])
    shares = [np.mean(decisions == code) for code in (NEGATIVE, REJECT, POSITIVE)]
    return float(np.abs(shares - fitted.zone_shares).sum())


def running_backwards(inspection: Inspection) -> list[str]:
    """The direction is never guessed, and no rule is fitted upside down unless it was stated."""
    cases, choices = inspection.cases, inspection.choices
    if choices.direction is None:
        models = cases.compared or (_each_model(cases) if cases.rivals else [cases])
        are_backwards = [_is_backwards(model.curve) for model in models]
        if any(are_backwards):
            raise _about_direction(inspection, models, are_backwards)
    if choices.defer or cases.curve.auc >= _LOW_AUC:
        return []
    other = other_way(choices.way)
    return [
        Notice.of(
            f"The AUC is {cases.curve.auc:.3f}, so the scores rank the classes backwards. If "
            f"{other} scores point to the positive class, set the direction to {other}",
            aside("direction", other),
            "; otherwise check which class is positive.",
        )
    ]


def _each_model(cases: Cases) -> list[Cases]:
    complete = cases.complete()
    return complete.models if 0 < complete.is_positive.sum() < len(complete.scores) else [cases]


def _is_backwards(curve: Curve) -> bool:
    if curve.auc >= _LOW_AUC:
        return False
    from rejectcore.stats.delong import runs_backwards  # which loads SciPy

    return runs_backwards(curve)


def _about_direction(
    inspection: Inspection, models: Sequence[Cases], are_backwards: list[bool]
) -> AmbiguousFile:
    model, cases = models[are_backwards.index(True)], inspection.cases
    ways = tuple("lower" if each else "higher" for each in are_backwards)
    lower = ways if len(ways) > 1 else "lower"
    if inspection.choices.defer:
        return asking(
            f"Answers with a lower “{model.score_name}” are more often right. Is the model surer "
            "where it is lower, or higher?",
            Answer("direction", lower, label="Lower is surer"),
            Answer("direction", "higher", label="Higher is surer"),
        )
    answers = [
        Answer("direction", lower, label="Lower scores"),
        Answer("direction", "higher", label="Higher scores"),
    ]
    classes, other = inspection.found.classes, cases.negative_name
    if classes and len(classes.names) == 2 and all(are_backwards):
        swapped = f"“{other}” is the positive class"
        answers.append(Answer("positive", other, "that is the positive class", swapped))
    return asking(
        f"Do lower or higher values of “{model.score_title}” point to “{cases.positive_name}”? "
        f"Taking the higher gives an AUC of {model.curve.auc:.2f}, which is worse than chance.",
        *answers,
    )
