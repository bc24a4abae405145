"""Whether a rule keeps the cap on review, and which limit to ease where it does not."""

from rejectcore.analysis.settings import Settings
from rejectcore.core import Cases, Control, InputError
from rejectcore.core.amount_rule import AnyRule
from rejectcore.core.errors import Part, controls
from rejectcore.stats.capacity import CapUse, cap_use
from rejectcore.wording import percent


def capacity_of(rule: AnyRule, cases: Cases, settings: Settings) -> CapUse | None:
    cap, confidence = settings.max_reject_rate, settings.cap_confidence
    return None if cap is None else cap_use(rule, cases, settings.prior, cap, confidence)


def breach(use: CapUse, settings: Settings) -> str:
    """How the rule breaks the cap, as a sentence without its full stop."""
    share = f"{percent(use.share)} of {'the weight' if use.is_by_weight else 'cases'}"
    sends = f"defers {share}" if settings.defer else f"sends {share} to review"
    if use.unscored:
        sends += f", {percent(use.unscored)} for want of a score"
    if use.is_exceeded or use.confidence is None:
        return f"This rule {sends}, which is over the cap of {percent(use.cap)}"
    return (
        f"This rule {sends}, too near the cap of {percent(use.cap)} to keep it on new cases with "
        f"{percent(use.confidence)} confidence"
    )


def require_within_cap(use: CapUse | None, settings: Settings) -> None:
    """A rule that breaks its own cap may be shown and compared, but is no policy."""
    if use is None or use.holds:
        return
    method, ways = settings.method, settings.methods
    fix: list[Part] = ["raise ", Control("max_reject_rate")]
    if not use.is_exceeded:
        fix += [", lower ", Control("cap_confidence")]
    if use.unscored > use.cap / 2:
        fix += [", or give the rows without a score one"]
    elif method.needs == "targets" and settings.targets:
        targets = ["max_error"] if settings.defer else settings.targets.asked
        fix += [", or ease ", *controls(targets, "or")]
    elif not method.keeps_cap and settings.has_costs:
        fix += [", or give ", Control("rule", ways.recommended), ", which keeps it"]
    elif settings.amount_costs:
        fix += [", or fill in the missing amounts"]
    raise InputError(f"{breach(use, settings)}, so it cannot become a policy", fix)
