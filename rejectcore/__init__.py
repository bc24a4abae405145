"""Find the two thresholds that split a classifier's cases into negative, review and positive."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from rejectcore.core.chow import chow_rule
    from rejectcore.core.costs import Costs
    from rejectcore.core.curve import Curve, roc, roc_from_counts
    from rejectcore.core.errors import InputError
    from rejectcore.core.outcome import Outcome, evaluate
    from rejectcore.core.roc_rule import no_reject_rule, roc_rule
    from rejectcore.core.rule import Rule
    from rejectcore.deploy.policy import Policy
    from rejectcore.estimator import RejectClassifier
    from rejectcore.stats.bootstrap import bootstrap
    from rejectcore.stats.calibration import calibrated_rule
    from rejectcore.stats.crossval import compare_rules
    from rejectcore.stats.delong import auc_interval, compare_auc
    from rejectcore.stats.guarantee import guaranteed_rule
    from rejectcore.stats.scenario import GaussianScenario

# Each name loads its module on first use, which keeps the import and `--help` quick.
_HOMES = {
    "Costs": "core.costs",
    "Curve": "core.curve",
    "GaussianScenario": "stats.scenario",
    "InputError": "core.errors",
    "Outcome": "core.outcome",
    "Policy": "deploy.policy",
    "RejectClassifier": "estimator",
    "Rule": "core.rule",
    "auc_interval": "stats.delong",
    "bootstrap": "stats.bootstrap",
    "calibrated_rule": "stats.calibration",
    "chow_rule": "core.chow",
    "compare_auc": "stats.delong",
    "compare_rules": "stats.crossval",
    "evaluate": "core.outcome",
    "guaranteed_rule": "stats.guarantee",
    "no_reject_rule": "core.roc_rule",
    "roc": "core.curve",
    "roc_from_counts": "core.curve",
    "roc_rule": "core.roc_rule",
}

__all__ = [
    "Costs",
    "Curve",
    "GaussianScenario",
    "InputError",
    "Outcome",
    "Policy",
    "RejectClassifier",
    "Rule",
    "auc_interval",
    "bootstrap",
    "calibrated_rule",
    "chow_rule",
    "compare_auc",
    "compare_rules",
    "evaluate",
    "guaranteed_rule",
    "no_reject_rule",
    "roc",
    "roc_from_counts",
    "roc_rule",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rejectcore' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"rejectcore.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
