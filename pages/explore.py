"""Explore: from scores and costs to a reject rule."""

from rejectcore.dashboard import explore, shell
from rejectcore.dashboard.answer import show_answer

analysis = shell.open_page().analysis
show_answer(analysis)

left, right = explore.side_by_side("rule")
with left:
    explore.roc_chart(analysis)
with right:
    explore.rule_costs(analysis)
    explore.scores_chart(analysis)

left, right = explore.side_by_side("outcomes")
with left:
    explore.outcomes(analysis)
with right:
    explore.reject_cost_chart(analysis)

explore.further_questions(analysis)
