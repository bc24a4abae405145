"""What the page calls each control, in its label and in a sentence about it."""

from rejectcore.analysis.settings import SETTINGS
from rejectcore.core.errors import Control, InputError, worded
from rejectcore.io.meaning.choices import CHOICES

LABELS = {name: each.label for name, each in (CHOICES | SETTINGS).items()} | {
    "distance": "Distance M",
    "level": "Noise level",
    "size": "Sample size",
    "seed": "Seed",
    "thresholds": "Thresholds",
    "policy": "Load a policy",
    "grey_zone": "Show the observed grey zone",
    "current_lower": "Lower threshold",
    "current_upper": "Upper threshold",
    # Overall rates would flatter a reviewer, who gets only the hard cases.
    "reviewer_miss": "Miss rate on the cases that are reviewed",
    "reviewer_false_alarm": "False alarm rate on the cases that are reviewed",
}


def on_page(named: Control) -> str:
    """A control as the page calls it."""
    label = f"“{LABELS.get(named.setting, named.setting)}”"
    return f"see {label}" if named.is_aside else label


def for_page(message: str | InputError) -> str:
    return worded(message, on_page)
