"""The sidebar for answer or defer, and the questions that come before it."""

from functools import partial

from rejectcore.core import Cases
from rejectcore.dashboard import limit_controls as shared, link, sections, state, typed, widgets
from rejectcore.dashboard.questions import ask
from rejectcore.dashboard.sections import Folded, summary
from rejectcore.wording import percent

_WAYS = {link.TARGETS: "Error", link.COSTS: "Costs", link.CAPACITY: "Capacity"}
_ERROR_STOPS = [
    *(0.001, 0.002, 0.003),
    *widgets.steps(0.005, 0.045, 0.005),
    *widgets.steps(0.05, 0.5, 0.01),
]


def way_controls(cases: Cases | None) -> None:
    way = shared.choose_way(_WAYS)
    if way is None:
        return
    {link.TARGETS: _error, link.COSTS: _costs, link.CAPACITY: shared.cap}[way]()
    parts = [
        shared.capacity_section(way),
        Folded("current", "Today's threshold", _current, summary("current_upper")),
        shared.volume_section(),
    ]
    if way == link.TARGETS:
        parts.append(shared.costs_section(_costs, "error", "reject"))
    sections.show([*parts, *shared.rule_section()])


def _error() -> None:
    def changed(new: float | str | None) -> None:
        state.update(max_error=new, way=link.TARGETS)

    limit = state.get("max_error")
    widgets.percent_slider(
        "max_error", _ERROR_STOPS, limit, changed, resting=0.02, placeholder="such as 2"
    )
    widgets.number_box("confidence")


def _costs() -> None:
    widgets.slider("error", widgets.COST_STOPS[1:])
    widgets.slider("reject", widgets.COST_STOPS[1:], label="Cost of a deferral")


def _current() -> None:
    widgets.number_box("current_upper", label="Threshold")


def ask_way() -> None:
    error, deferral = (typed.shown(name, state.get(name)) for name in ("error", "reject"))
    limit = state.get("max_error")
    start = (
        f" Start from {percent(limit)}, and type in your own." if isinstance(limit, float) else ""
    )
    answers = {
        "The error that I can accept": (link.TARGETS, f"Answer as much as that allows.{start}"),
        "Costs": (
            link.COSTS,
            f"Find the cheapest threshold. Start from {error} a wrong answer and {deferral} a "
            "deferral, and type in your own.",
        ),
        "Only how much can be deferred": (link.CAPACITY, "Defer that many of the least sure."),
    }
    ask(
        "What do you know about your decision?",
        {label: (partial(state.choose_way, way), note) for label, (way, note) in answers.items()},
    )
