"""Find the two thresholds that split a classifier's cases into negative, review and positive."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rejectcore.version import __version__ as __version__

if TYPE_CHECKING:
    from rejectcore.advice import advise as advise
    from rejectcore.analysis.arrays import bootstrap as bootstrap, compare_rules as compare_rules
    from rejectcore.core import Costs as Costs, InputError as InputError, Rule as Rule
    from rejectcore.core.chow import chow_rule as chow_rule
    from rejectcore.core.curve import Curve as Curve, roc as roc, roc_from_counts as roc_from_counts
    from rejectcore.core.outcome import Outcome as Outcome, evaluate as evaluate
    from rejectcore.core.roc_rule import no_reject_rule as no_reject_rule, roc_rule as roc_rule
    from rejectcore.deploy.policy import Policy as Policy
    from rejectcore.estimator import RejectClassifier as RejectClassifier
    from rejectcore.stats.blended_rule import blended_rule as blended_rule
    from rejectcore.stats.calibration import calibrated_rule as calibrated_rule
    from rejectcore.stats.delong import auc_interval as auc_interval, compare_auc as compare_auc
    from rejectcore.stats.guarantee import guaranteed_rule as guaranteed_rule
    from rejectcore.stats.scenario import GaussianScenario as GaussianScenario

# Each name loads its module on first use, which keeps the import and `--help` quick.
_NAMES = {
    "advice": ("advise",),
    "analysis.arrays": ("bootstrap", "compare_rules"),
    "core": ("Costs", "InputError", "Rule"),
    "core.chow": ("chow_rule",),
    "core.curve": ("Curve", "roc", "roc_from_counts"),
    "core.outcome": ("Outcome", "evaluate"),
    "core.roc_rule": ("no_reject_rule", "roc_rule"),
    "deploy.policy": ("Policy",),
    "estimator": ("RejectClassifier",),
    "stats.blended_rule": ("blended_rule",),
    "stats.calibration": ("calibrated_rule",),
    "stats.delong": ("auc_interval", "compare_auc"),
    "stats.guarantee": ("guaranteed_rule",),
    "stats.scenario": ("GaussianScenario",),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

if not TYPE_CHECKING:  # type checkers take the imports above
    __all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rejectcore' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"rejectcore.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*_HOMES, "__version__"]
