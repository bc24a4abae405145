"""The order of a command's help: the few usual flags first, and then the others by job."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from rejectcore.analysis.settings import SETTINGS
from rejectcore.core.setting import Setting
from rejectcore.io.meaning.choices import CHOICES

RULE = "The rule to adopt, and today's"
COSTS = SETTINGS["tp"].panel
# Each job goes by one of its flags, since a panel's name is declared with the settings.
_JOBS = ("tp", "npv", "miss_weight", "fp_per_amount", "defer", "prior", "rule", "weight")
_BESIDE = {
    "amount": "fp_per_amount",
    "amount_unit": "fp_per_amount",
    "negative_amounts": "fp_per_amount",
    "cap_counts": "miss_weight",
}


def by_job(settings: Iterable[Setting], usual: Collection[str]) -> list[Setting]:
    """The `usual` flags come first, in their own order. A job that is not listed comes last."""
    declared = CHOICES | SETTINGS
    order = ["", *(declared[name].panel or RULE for name in _JOBS)]

    def placed(setting: Setting) -> Setting:
        panel = declared[_BESIDE[setting.name]].panel if setting.name in _BESIDE else setting.panel
        return replace(setting, panel="" if setting.name in usual else panel or RULE)

    def rank(setting: Setting) -> tuple[int, int]:
        if setting.name in usual:
            return 0, [*usual].index(setting.name)
        return (order.index(setting.panel) if setting.panel in order else len(order)), 0

    return sorted(map(placed, settings), key=rank)
