"""Each task's view, in an explicit map."""

from rejectcore.analysis.analysis import Analysis
from rejectcore.analysis.settings import TaskName
from rejectcore.methods import BY_HAND
from rejectcore.present.views import by_amount, by_hand, deferring, two_classes
from rejectcore.present.views.view import View

VIEWS: dict[TaskName, View] = {
    "two_classes": two_classes.VIEW,
    "by_amount": by_amount.VIEW,
    "deferring": deferring.VIEW,
}


def view_of(analysis: Analysis) -> View:
    view = VIEWS[analysis.settings.task]
    return by_hand.of_rule_by_hand(view) if analysis.settings.kind == BY_HAND.key else view
