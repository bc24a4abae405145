"""Validate: which rule to trust, judged on held-out cases."""

from rejectcore.dashboard import shell
from rejectcore.dashboard.validate.questions import show_questions
from rejectcore.dashboard.validate.verdict import show_details, show_verdict

analysis = shell.open_page().analysis
validation = show_verdict(analysis)
show_questions(analysis, validation)
show_details(validation)
