"""Validate: which rule and which model to trust, judged on held-out cases."""

from rejectcore.dashboard import shell
from rejectcore.dashboard.validate import show_validate

inputs = shell.open_page()
show_validate(inputs.analysis, inputs.cases)
