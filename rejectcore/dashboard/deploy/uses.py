"""What can be done with the policy, one tab each. Only the open tab is computed."""

from collections.abc import Callable
from functools import partial

from rejectcore.core import InputError
from rejectcore.dashboard import text
from rejectcore.dashboard.deploy import code
from rejectcore.dashboard.deploy.choice import Choice
from rejectcore.dashboard.deploy.decide import show_decide
from rejectcore.dashboard.deploy.monitor import check_panel
from rejectcore.dashboard.deploy.report import report_panel
from rejectcore.dashboard.render import open_tab
from rejectcore.deploy.names import Names
from rejectcore.deploy.policy import Policy


def show_uses(choice: Choice) -> None:
    policy = choice.policy
    if choice.lacks_names:
        return

    def export(show: Callable[[Policy, Names], None]) -> None:
        try:
            choice.require_within_cap()
            show(policy, policy.names)
        except InputError as error:  # such as a cell that is none; the rest of the page still works
            text.error(error)

    uses: dict[str, Callable[[], None]] = {
        "Decide a file": lambda: show_decide(policy, choice.file_name),
        "Check new cases": lambda: check_panel(choice.whole(), choice.file_name),
        "SQL": lambda: export(code.show_sql),
        "Python": lambda: export(partial(code.show_python, policy_file=choice.file_name)),
        "Spreadsheet": lambda: export(code.show_formula),
        "Report": lambda: report_panel(choice),
    }
    open_tab(uses, "deploy-use-tab")
