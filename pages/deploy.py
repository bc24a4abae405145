"""Deploy: the rule as a policy file, a decided file or code, and its check on new cases."""

from rejectcore.dashboard import downloads, shell
from rejectcore.dashboard.deploy.choice import choose
from rejectcore.dashboard.deploy.load_policy import show_policy_loader
from rejectcore.dashboard.deploy.overview import show_actions, show_rule
from rejectcore.dashboard.deploy.uses import show_uses

shell.enter_page()
with downloads.serving():
    analysis = shell.analysis_if_any()
    if (choice := choose(analysis, shell.open_page().cases if analysis else None)) is None:
        show_policy_loader()
    else:
        show_rule(choice)
        show_actions(choice)
        show_uses(choice)
