"""Evaluate: a score, or thresholds that you already have, judged on a file."""

from rejectcore.dashboard import downloads, shell
from rejectcore.dashboard.evaluate import show_evaluate

shell.enter_page()
with downloads.serving():
    show_evaluate()
