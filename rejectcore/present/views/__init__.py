"""Each task's view, in an explicit map."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.settings import TaskName
from rejectcore.methods import BY_HAND
from rejectcore.present.views import by_amount, by_hand, deferring, two_classes
from rejectcore.present.views.routing import with_fallback
from rejectcore.present.views.view import View

VIEWS: dict[TaskName, View] = {
    "two_classes": two_classes.VIEW,
    "by_amount": by_amount.VIEW,
    "deferring": deferring.VIEW,
}
_WITH_FALLBACK = {task: with_fallback(view) for task, view in VIEWS.items()}


def view_of(analysis: Analysis) -> View:
    view = (_WITH_FALLBACK if analysis.settings.has_fallback else VIEWS)[analysis.settings.task]
    return by_hand.of_rule_by_hand(view) if analysis.settings.kind == BY_HAND.key else view
