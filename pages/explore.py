"""Explore: from scores, and what the user knows, to two thresholds."""

from rejectcore.dashboard import downloads, shell
from rejectcore.dashboard.explore import show_explore

analysis = shell.open_page().analysis
with downloads.serving():
    show_explore(analysis)
