"""From the options of a command, or of `advise`, to what is asked and how the file is read."""

from collections.abc import Mapping
from typing import Any

from rejectcore.analysis.settings import Settings
from rejectcore.core import Control, InputError
from rejectcore.core.setting import NONE
from rejectcore.io.meaning.choices import Choices


def parsed_options(given: Mapping[str, Any]) -> tuple[Settings, Choices]:
    """An option that can have no effect, whatever the data, is refused with the reason."""
    settings, choices = Settings.of(given), Choices.of(given)
    for name, problem in idle_options(settings, given).items():
        raise InputError(problem, ("leave out ", Control(name)))
    return settings, choices


def idle_options(settings: Settings, given: Mapping[str, Any]) -> dict[str, str]:
    """Those of the given options that have no effect, each with the reason."""
    has_volume, has_cap = settings.cases_a_period is not None, settings.max_reject_rate is not None
    is_plain = settings.costs is not None and not settings.defer
    reasons = {
        "score_prior": (
            is_plain,
            "Only Chow's rule asks which prevalence the scores assume, and it needs costs that are "
            "the same for every case",
        ),
        "joint": (
            settings.targets is not None and len(settings.targets.asked) > 1,
            "A joint confidence needs two targets or more",
        ),
        "period": (has_volume, "A period belongs to a volume of cases, and there is none"),
        "currency": (settings.has_costs, "A currency belongs to costs, and there are none"),
        "cost_ranges": (is_plain, "Cost ranges are for two classes with costs and without amounts"),
        "costs_within": (settings.has_costs, "There are no costs that could be off"),
        "cap_counts": (
            has_cap and given.get("weight") is not None,
            "What a cap counts is open only where there are both a cap and weights",
        ),
        "amount_unit": (
            settings.amount_costs is not None and given.get("amount_unit") == "same",
            "Amounts are converted only from the unit of a policy's, in apply, check and refit",
        ),
        "fallback": (
            settings.has_costs or bool(settings.defer) or given.get("fallback") == NONE,
            "A fallback's errors count only with costs, or where the model answers or defers",
        ),
        "fallback_threshold": (
            given.get("fallback") not in (None, NONE) and not settings.defer,
            "A fallback's threshold belongs to a column of its scores for two classes",
        ),
        "fallback_blank": (
            given.get("fallback") not in (None, NONE),
            "A blank answer belongs to a column of a fallback's answers",
        ),
        "test_part": (given.get("split") is not None, "A test part belongs to a split"),
        "also_positive": (not settings.defer, "Answering or deferring treats all classes alike"),
        "confidence": (
            settings.targets is not None or given.get("cap_confidence") is None,
            "The cap has its own confidence, and there is no target to take the other",
        ),
    }
    return {
        name: reason
        for name, (has_effect, reason) in reasons.items()
        if given.get(name) and not has_effect
    }
