"""The open workspace's settings. They outlive any widget, follow every page, and are in the URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict
from typing import Any

import streamlit as st

from rejectcore.analysis import deferral_options
from rejectcore.analysis.settings import SETTINGS, Settings
from rejectcore.core import MEASURES, Cases, InputError, Targets
from rejectcore.core.amount_costs import PER_AMOUNT
from rejectcore.core.costs import COST_NAMES, Costs
from rejectcore.core.curve import score_range
from rejectcore.core.setting import declared
from rejectcore.dashboard import link, typed
from rejectcore.dashboard.link import (
    HANDED_OVER as HANDED_OVER,
    SIMULATED as SIMULATED,
    UPLOADED as UPLOADED,
)
from rejectcore.dashboard.open_file import OpenFile
from rejectcore.dashboard.workspace import Desk, Workspace
from rejectcore.io.meaning.examples import DIGITS_KEY, PAYMENTS_KEY
from rejectcore.methods import (
    BY_AMOUNT,
    BY_HAND,
    CAPACITY,
    DEFERRING,
    GUARANTEED,
    METHODS,
    ROC,
    Method,
    Registry,
)
from rejectcore.stats.scenario import GaussianScenario

LARGEST_SIMULATION = 1_000_000
CURRENT = typed.THRESHOLDS
TO_TEACH = (SIMULATED, "lecture", HANDED_OVER)  # the data that is there for the ROC rule
_SCENARIO_FIELDS = ("distance", "size", "noise", "level", "seed")
# What a control shows until the user gives something else.
_START: dict[str, Any] = {
    **{name: each.default for name, each in SETTINGS.items()},
    **asdict(GaussianScenario(distance=2.0)),
    **asdict(Costs(fp=25, fn=40, reject=5)),
    **{"data": SIMULATED, "sim_prior": 0.5, "prior": None, "max_error": 0.02, "error": 25.0},
}
_START_BY_AMOUNT = _START | {"fp": 0.0, "fn": 0.0, "fn_per_amount": 1.0, "fp_per_amount": 0.1}
_temporary: ContextVar[Workspace] = ContextVar("temporary")


class Incomplete(Exception):
    """The chosen way in still lacks what it asks for. That is no error."""


def desk() -> Desk:
    found: Desk = st.session_state.setdefault("desk", Desk())
    return found


def workspace() -> Workspace:
    return _temporary.get(None) or desk().current


def own_file() -> OpenFile | None:
    """The user's file, if that is the data in use."""
    return workspace().file


@contextmanager
def temporary(other: Workspace) -> Iterator[None]:
    """Inside, the workspace is a copy of this one, which needs no session and is thrown away."""
    token = _temporary.set(other.copy())
    try:
        yield
    finally:
        _temporary.reset(token)


def _values() -> dict[str, Any]:
    """What the user has given."""
    return workspace().values


def get(name: str) -> Any:
    return _values().get(name, _start(name))


def _start(name: str) -> Any:
    """Beside costs per amount, a fixed part that nobody typed is 0."""
    if name in ("fp", "fn") and _values().keys() & PER_AMOUNT.keys() and way() == link.COSTS:
        return 0.0
    is_cost = name in COST_NAMES or name in PER_AMOUNT
    return (_START_BY_AMOUNT if is_cost and by_amount() else _START).get(name)


def is_set(name: str) -> bool:
    return bool(get(name) != _start(name))


def update(**values: Any) -> None:
    """Call this from a callback, or rerun afterwards, so that the controls show the change."""
    if "data" in values:
        desk().choose(values.pop("data"))
    if not _temporary.get(None) and desk().unclaimed is workspace() and get("data") != UPLOADED:
        desk().unclaimed = None  # the link's settings have become the simulation's
    if way() is None or has_example_costs():  # whoever sets a cost has costs
        is_cost = values.keys() & {*COST_NAMES, *PER_AMOUNT, "error"}
        values = ({"way": link.COSTS} if is_cost else {}) | values
    if get("way") is None and values.get("with_costs"):  # which only a link with a way can hold
        values = {"way": link.TARGETS} | values
    if values.keys() & {*CURRENT}:
        claim_todays()
    if "rule" in values:
        drop_hand()
    _values().update(values)


def note_score(cases: Cases) -> str | None:
    """Thresholds belong to the score that they were given for. On another score, those by hand
    are dropped. Today's are set aside, and this names their score."""
    space, score = workspace(), (cases.score_name, cases.direction)
    if space.hand_score not in (None, score):
        drop_hand()
    space.hand_score = score
    for name in CURRENT:
        if isinstance(text := get(name), str):
            _values()[name] = typed.threshold_in_percent(text, *score_range(cases.curve))
    owner = space.todays_score
    claim_todays()
    if not is_given("current"):
        return None
    space.todays_score = owner or cases.score_name
    space.is_other_score = space.todays_score != cases.score_name
    return space.todays_score if space.is_other_score else None


def claim_todays() -> None:
    """Makes today's thresholds belong to the score in use."""
    workspace().todays_score, workspace().is_other_score = None, False


def hand_pair() -> tuple[float, float] | None:
    """The thresholds that the user has dragged. Only Explore shows them until they are in use."""
    lower, upper = get("hand_lower"), get("hand_upper")
    return None if lower is None or upper is None else (lower, upper)


def uses_hand() -> bool:
    return bool(get("hand_in_use") and hand_pair())


def move_by_hand(side: str, start: tuple[float, float], value: float) -> None:
    """Moves the "lower" or the "upper" threshold. The other stays, and `start` is on screen."""
    lower, upper = hand_pair() or start
    if defers():
        lower = upper = value
    elif side == "lower":
        lower, upper = value, max(upper, value)
    else:
        lower, upper = min(lower, value), value
    update(hand_lower=lower, hand_upper=upper)


def drop_hand() -> None:
    for name in link.BY_HAND:
        _values().pop(name, None)


def defers() -> bool:
    return workspace().defers


def choose_defer(new: bool) -> None:
    """What the user knows is asked again, so that no cost is carried over unseen."""
    if new != bool(get("defer")):
        update(defer=new or None, way=None, rule=None)


def has_amounts() -> bool:
    return workspace().has_amounts


def by_amount() -> bool:
    """Whether the costs grow with an amount. Targets and a capacity alone pass over it."""
    return has_amounts() and way() == link.COSTS and not defers()


def methods() -> Registry:
    return DEFERRING if defers() else BY_AMOUNT if by_amount() else METHODS


def way() -> str | None:
    """What the user knows. Their own file gets no answer until they have said."""
    given: str | None = _values().get("way")
    return given or {UPLOADED: None, DIGITS_KEY: link.TARGETS}.get(workspace().data, link.COSTS)


def has_example_costs() -> bool:
    if way() != link.COSTS:
        return False
    own = PER_AMOUNT.keys() if by_amount() else {*COST_NAMES, "error"}
    return not _values().keys() & own


def choose_way(new: str) -> None:
    """What was typed for another way stays, for when the user returns to it."""
    update(way=new, rule=None)


def read_url() -> list[str]:
    """Takes the workspace from the link that opened this tab, once. Says what it ignored."""
    if "desk" in st.session_state:
        return []
    query = {name: st.query_params.get_all(name) for name in st.query_params}
    values, columns, ignored = link.read(query)
    if values.get("data") == HANDED_OVER:  # a link holds no data
        values["data"] = SIMULATED
    is_file, named = values.get("data") == UPLOADED, st.query_params.get(link.FILE, "")
    space = desk().current = Workspace(values, saved_columns=columns)
    space.fingerprint = named if is_file else ""
    space.awaited_policy = st.query_params.get(link.POLICY)
    desk().upload = space if is_file else None
    if values.get("data") is None or (is_file and not named):
        desk().unclaimed = space
    is_spelt_out = "way" in query and not values.keys() & PER_AMOUNT.keys()
    if is_spelt_out and get("rule") == usual_method().key:
        del values["rule"]  # only spelt out, so other data may still bring its own
    if "way" in query and "data" in query:  # nobody typed a cost that a link only spells out
        for name in (*(PER_AMOUNT if by_amount() else ()), *COST_NAMES, "error"):
            if not is_set(name):
                values.pop(name, None)
    return ignored


def url_query() -> link.Query:
    """The workspace as the URL holds it. It spells out the data, the way in, the costs and the
    rule."""
    space, unused = workspace(), _unused()
    shown = {name: get(name) for name in link.PARAMETERS if is_set(name) and name not in unused}
    if get("way"):
        costs = [name for name, each in declared(Costs).items() if each.is_required]
        costs += ["fn_per_amount", "fp_per_amount"]
        shown |= {name: get(name) for name in (*costs, *deferral_options.OWN) if name not in unused}
        shown["rule"] = adopted()
    elif shown:
        shown["way"] = link.OPEN
    if shown and desk().unclaimed is not desk().current:
        shown["data"] = space.data
    policy = space.policy.name if space.policy and space.policy.in_use else None
    return {
        **{name: link.written(name, shown.get(name)) for name in link.PARAMETERS},
        link.FILE: space.fingerprint or None,
        **link.written_columns(space.columns),
        link.POLICY: policy or space.awaited_policy,
    }


def scenario() -> GaussianScenario:
    typed.check("prior", get("sim_prior"))
    for name in ("distance", "level", "size", "seed"):
        typed.check(name, get(name))
    if get("size") > LARGEST_SIMULATION:
        raise InputError(
            f"The sample size is {get('size'):,}", f"use at most {LARGEST_SIMULATION:,}"
        )
    return GaussianScenario(
        prior=get("sim_prior"), **{name: get(name) for name in _SCENARIO_FIELDS}
    )


def settings(cases: Cases, *, tries_hand: bool = False) -> Settings:
    """The settings as the library takes them. Impossible ones raise, and stay as typed.

    With `tries_hand`, dragged thresholds are the rule even before they are in use.
    """
    unused = _unused()
    given = {name: get(name) for name in (*SETTINGS, *CURRENT) if name not in unused}
    if get("data") == SIMULATED:
        given |= {"prior": get("sim_prior"), "score_prior": None}
    for name, value in given.items():
        typed.check(name, value)
    if isinstance(given.get("score_prior"), str):
        priors = {"sample": cases.curve.prior, "real": given["prior"]}
        given["score_prior"] = given["prior"] and priors[given["score_prior"]]
    if way() == link.TARGETS and not is_given("targets"):
        example = "2% wrong answers" if defers() else "a sensitivity of 95%"
        raise Incomplete(f"Type at least one target in the settings, such as {example}.")
    if way() == link.CAPACITY and not is_given("max_reject_rate"):
        raise Incomplete("In the settings, type the share of cases that you can review.")
    lacks_amounts = way() == link.COSTS and any(map(is_set, PER_AMOUNT)) and not by_amount()
    if lacks_amounts and not defers() and not (get("fp") and get("fn")):
        raise Incomplete(
            "These costs grow with an amount. In the settings, choose its column under “Costs by "
            "amount”, or give both errors a fixed cost."
        )
    # A box that has no effect without another stays as it was typed, and is no error.
    if not is_given("max_reject_rate"):
        given["cap_confidence"] = None
    if is_given("current"):
        given["current"] = tuple(map(get, _current_names()))
    given |= {"rule": adopted(), "defer": defers()}
    if hand_pair() and (tries_hand or uses_hand()):
        given |= {"rule": BY_HAND.key, "by_hand": hand_pair()}
    return Settings.of(given)


def _current_names() -> tuple[str, str]:
    return (CURRENT[1], CURRENT[1]) if defers() else CURRENT


def _unused() -> set[str]:
    """The settings of the ways that were not chosen."""
    unused = {*deferral_options.OF_TWO_CLASSES, CURRENT[0]} if defers() else {*deferral_options.OWN}
    if get("data") != UPLOADED:
        unused.add("defer")
    if get("data") != SIMULATED:
        unused |= {*link.SIMULATION}
    if workspace().is_other_score:
        unused |= {*CURRENT}
    if not by_amount():
        unused |= PER_AMOUNT.keys()
    if way() != link.COSTS and not (way() == link.TARGETS and get("with_costs")):
        unused |= {*declared(Costs), "error", "currency"}
    if way() != link.TARGETS:
        unused |= {*declared(Targets), "max_error"}
    return unused if way() == link.CAPACITY else unused | {"miss_weight"}


def is_given(part: str) -> bool:
    """Whether this field of `Settings` has a value."""
    if part == "amount_costs":
        return by_amount()
    if part == "current":
        return None not in map(get, _current_names()) and not workspace().is_other_score
    names = {"targets": [*MEASURES, "max_error"], "costs": [*COST_NAMES]}.get(part, [part])
    return any(get(name) is not None for name in set(names) - _unused())


def usual_method() -> Method:
    if way() in (link.TARGETS, link.CAPACITY):
        return methods()[(GUARANTEED if way() == link.TARGETS else CAPACITY).key]
    return ROC if get("data") in TO_TEACH else methods()[methods().recommended]


def method() -> Method:
    """The one that the user adopted, for as long as it has what it needs. It is never by hand."""
    wanted = methods().get(get("rule"))
    return wanted if wanted and is_given(wanted.needs) else usual_method()


def adopted() -> str | None:
    """The adopted method's key. With amounts it is None until chosen, and the fit picks one."""
    return None if by_amount() and get("rule") != method().key else method().key


def adopt(kind: str) -> None:
    """Makes this the rule that every page shows."""
    update(**({"hand_in_use": True} if kind == BY_HAND.key else {"rule": kind}))


def restore(saved: Settings) -> None:
    """Puts back the settings of a policy. The data stays, but for an example of the other kind."""
    if get("data") != UPLOADED and bool(saved.defer) != defers():
        update(data=DIGITS_KEY if saved.defer else SIMULATED)
    if get("data") != UPLOADED and bool(saved.amount_costs) != has_amounts() and not saved.defer:
        update(data=PAYMENTS_KEY if saved.amount_costs else SIMULATED)
    kept = ("data", *link.SIMULATION, *(() if saved.has_costs else declared(Costs)))
    for name in _values().keys() - kept:
        del _values()[name]
    update(**{name: value for name, value in saved.options.items() if name in link.PARAMETERS})
    knows = link.TARGETS if saved.targets else link.COSTS if saved.has_costs else link.CAPACITY
    update(way=knows, with_costs=saved.costs is not None)
    if saved.prior is not None and get("data") == SIMULATED:
        update(sim_prior=saved.prior)
    if saved.current:
        update(current_lower=saved.current[0], current_upper=saved.current[1])
    if saved.by_hand and saved.kind == BY_HAND.key:
        update(rule=None, hand_lower=saved.by_hand[0], hand_upper=saved.by_hand[1])
        update(hand_in_use=True)
        workspace().hand_score = None


def scenario_values(chosen: GaussianScenario) -> dict[str, Any]:
    fields = {name: getattr(chosen, name) for name in _SCENARIO_FIELDS}
    return {"data": SIMULATED, "sim_prior": chosen.prior, **fields}
