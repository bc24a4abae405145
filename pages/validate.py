"""Validate: which rule and which model to trust, judged on held-out cases."""

from rejectcore.dashboard import shell
from rejectcore.dashboard.validate import show_validate

show_validate(shell.open_page().analysis)
