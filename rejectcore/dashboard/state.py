"""The user's settings. They outlive any widget, follow every page, and are mirrored in the URL."""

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
from rejectcore.core.setting import declared
from rejectcore.dashboard import link, typed
from rejectcore.dashboard.link import (
    HANDED_OVER as HANDED_OVER,
    SIMULATED as SIMULATED,
    UPLOADED as UPLOADED,
)
from rejectcore.io.meaning.examples import DIGITS_KEY, PAYMENTS_KEY
from rejectcore.methods import (
    BY_AMOUNT,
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
CURRENT = ("current_lower", "current_upper")
_TO_TEACH = (SIMULATED, "lecture", HANDED_OVER)  # the data that is there for the ROC rule
_SCENARIO_FIELDS = ("distance", "size", "noise", "level", "seed")
# What a control shows until the user gives something else.
_START: dict[str, Any] = {
    **{name: each.default for name, each in SETTINGS.items()},
    **asdict(GaussianScenario(distance=2.0)),
    **asdict(Costs(fp=25, fn=40, reject=5)),
    **{"data": SIMULATED, "sim_prior": 0.5, "prior": None, "max_error": 0.02, "error": 25.0},
}
_START_BY_AMOUNT = _START | {"fp": 0.0, "fn": 0.0, "fn_per_amount": 1.0, "fp_per_amount": 0.1}
_HAS_AMOUNTS = "has_amounts"  # of the user's file; kept with the settings, for a preview to see
_TODAYS, _IS_OTHER = "todays_score", "is_other_score"
_temporary: ContextVar[dict[str, Any]] = ContextVar("temporary")


class Incomplete(Exception):
    """The chosen way in still lacks what it asks for. That is no error."""


def get(name: str) -> Any:
    return _values().get(name, _start(name))


def _start(name: str) -> Any:
    is_cost = name in COST_NAMES or name in PER_AMOUNT
    return (_START_BY_AMOUNT if is_cost and by_amount() else _START).get(name)


def is_set(name: str) -> bool:
    return bool(get(name) != _start(name))


def update(**values: Any) -> None:
    """Call this from a callback, or rerun afterwards, so that the sidebar shows the change."""
    if "data" in values:  # other data ends an example, and gets none of its settings
        put_back()
    if way() is None or has_example_costs():  # whoever sets a cost has costs
        is_cost = values.keys() & {*COST_NAMES, *PER_AMOUNT}
        values = ({"way": link.COSTS} if is_cost else {}) | values
    if get("way") is None and values.get("with_costs"):  # which only a link with a way can hold
        values = {"way": link.TARGETS} | values
    if values.keys() & {*CURRENT}:
        claim_todays()
    _values().update(values)


def note_score(cases: Cases) -> str | None:
    """Today's thresholds belong to the score that they were given for. On another score of the
    same data they are set aside, and this names theirs."""
    owner = get(_TODAYS)
    claim_todays()
    if not is_given("current"):
        return None
    data, score = owner if owner and owner[0] == cases.name else (cases.name, cases.score_name)
    _values().update({_TODAYS: (data, score), _IS_OTHER: score != cases.score_name})
    return str(score) if get(_IS_OTHER) else None


def claim_todays() -> None:
    """Makes today's thresholds belong to the score in use."""
    for name in (_TODAYS, _IS_OTHER):
        _values().pop(name, None)


def defers() -> bool:
    """Whether the model answers or defers. Of the user's own file, they say so."""
    return bool(get("data") == DIGITS_KEY or (get("data") == UPLOADED and get("defer")))


def choose_defer(new: bool) -> None:
    """What the user knows is asked again, so that no cost is carried over unseen."""
    if new != bool(get("defer")):
        _values().update(defer=new or None, way=None, rule=None)


def has_amounts() -> bool:
    return bool(get("data") == PAYMENTS_KEY or (get("data") == UPLOADED and get(_HAS_AMOUNTS)))


def note_amounts(are_read: bool) -> None:
    """Whether the user's file is read with an amount column."""
    _values().pop(_HAS_AMOUNTS, None)
    _values().update({_HAS_AMOUNTS: True} if are_read else {})


def by_amount() -> bool:
    """Whether the costs grow with an amount. Targets and a capacity alone pass over it."""
    return has_amounts() and way() == link.COSTS and not defers()


def methods() -> Registry:
    return DEFERRING if defers() else BY_AMOUNT if by_amount() else METHODS


def way() -> str | None:
    """What the user knows. Their own file gets no answer until they have said."""
    given: str | None = get("way")
    return given or {UPLOADED: None, DIGITS_KEY: link.TARGETS}.get(get("data"), link.COSTS)


def has_example_costs() -> bool:
    if by_amount() and get("data") == UPLOADED:
        return not _values().keys() & PER_AMOUNT.keys()
    return get("way") is None and way() == link.COSTS


def choose_way(new: str) -> None:
    """What was typed for another way stays, for when the user returns to it."""
    update(way=new, rule=None)


def snapshot() -> dict[str, Any]:
    return dict(_values())


@contextmanager
def temporary(values: dict[str, Any]) -> Iterator[None]:
    """Inside, the settings are a copy of these, which needs no session and is then thrown away."""
    token = _temporary.set(dict(values))
    try:
        yield
    finally:
        _temporary.reset(token)


def _values() -> dict[str, Any]:
    """What the user has given."""
    if (tried := _temporary.get(None)) is not None:
        return tried
    values: dict[str, Any] = st.session_state.setdefault("settings", {})
    return values


def read_url() -> list[str]:
    """Takes the settings from the link that opened this tab, once. Says what it ignored."""
    if "settings" in st.session_state:
        return []
    values, ignored = link.read(st.query_params.to_dict())
    _values().update(values)
    is_spelt_out = "way" in st.query_params and not values.keys() & PER_AMOUNT.keys()
    if is_spelt_out and get("rule") == usual_method().key:
        update(rule=None)  # only spelt out, so other data may still bring its own
    return ignored


def url_query() -> dict[str, str | None]:
    """Each setting as the URL holds it. It spells out the way in, the costs and the rule."""
    unused = _unused()
    shown = {name: get(name) for name in link.PARAMETERS if is_set(name) and name not in unused}
    if get("way"):
        costs = [name for name, each in declared(Costs).items() if each.is_required]
        costs += ["fn_per_amount", "fp_per_amount"]
        shown |= {name: get(name) for name in (*costs, *deferral_options.OWN) if name not in unused}
        shown["rule"] = adopted()
    elif shown:
        shown["way"] = link.OPEN
    return {name: link.written(name, shown.get(name)) for name in link.PARAMETERS}


def scenario() -> GaussianScenario:
    typed.check("prior", get("sim_prior"))
    if get("size") > LARGEST_SIMULATION:
        raise InputError(
            f"The sample size is {get('size'):,}", f"use at most {LARGEST_SIMULATION:,}"
        )
    return GaussianScenario(
        prior=get("sim_prior"), **{name: get(name) for name in _SCENARIO_FIELDS}
    )


def settings(cases: Cases) -> Settings:
    """The settings as the library takes them. Impossible ones raise, and stay as typed."""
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
        raise Incomplete(f"Type at least one target in the sidebar, such as {example}.")
    if way() == link.CAPACITY and not is_given("max_reject_rate"):
        raise Incomplete("In the sidebar, type the share of cases that you can review.")
    lacks_amounts = way() == link.COSTS and any(map(is_set, PER_AMOUNT)) and not by_amount()
    if lacks_amounts and not defers() and not (get("fp") and get("fn")):
        raise Incomplete(
            "These costs grow with an amount. In the sidebar, choose its column under “Costs by "
            "amount”, or give both errors a fixed cost."
        )
    # A box that has no effect without another stays as it was typed, and is no error.
    if not is_given("max_reject_rate"):
        given["cap_confidence"] = None
    if is_given("current"):
        given["current"] = tuple(map(get, _current_names()))
    return Settings.of(given | {"rule": adopted(), "defer": defers()})


def _current_names() -> tuple[str, str]:
    return (CURRENT[1], CURRENT[1]) if defers() else CURRENT


def _unused() -> set[str]:
    """The settings of the ways that were not chosen."""
    unused = {*deferral_options.OF_TWO_CLASSES, CURRENT[0]} if defers() else {*deferral_options.OWN}
    if get("data") != UPLOADED:
        unused.add("defer")
    if get(_IS_OTHER):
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
        return None not in map(get, _current_names()) and not get(_IS_OTHER)
    names = {"targets": [*MEASURES, "max_error"], "costs": [*COST_NAMES]}.get(part, [part])
    return any(get(name) is not None for name in set(names) - _unused())


def usual_method() -> Method:
    if way() in (link.TARGETS, link.CAPACITY):
        return methods()[(GUARANTEED if way() == link.TARGETS else CAPACITY).key]
    return ROC if get("data") in _TO_TEACH else methods()[methods().recommended]


def method() -> Method:
    """The one that the user adopted, for as long as it has what it needs."""
    wanted = methods().get(get("rule"))
    return wanted if wanted and is_given(wanted.needs) else usual_method()


def adopted() -> str | None:
    """The adopted method's key. With amounts it is None until chosen, and the fit picks one."""
    return None if by_amount() and get("rule") != method().key else method().key


def adopt(kind: str) -> None:
    """Makes this the rule that every page shows."""
    update(rule=kind)


def restore(saved: Settings) -> None:
    """Puts back the settings of a policy. The data stays, but for an example of the other kind."""
    if get("data") != UPLOADED and bool(saved.defer) != defers():
        update(data=DIGITS_KEY if saved.defer else SIMULATED)
    if get("data") != UPLOADED and bool(saved.amount_costs) != has_amounts() and not saved.defer:
        update(data=PAYMENTS_KEY if saved.amount_costs else SIMULATED)
    kept = ("data", "sim_prior", *_SCENARIO_FIELDS, *(() if saved.has_costs else declared(Costs)))
    for name in _values().keys() - kept:
        del _values()[name]
    update(**{name: value for name, value in saved.options.items() if name in link.PARAMETERS})
    knows = link.TARGETS if saved.targets else link.COSTS if saved.has_costs else link.CAPACITY
    update(way=knows, with_costs=saved.costs is not None)
    if saved.prior is not None and get("data") == SIMULATED:
        update(sim_prior=saved.prior)
    if saved.current:
        update(current_lower=saved.current[0], current_upper=saved.current[1])


def set_aside() -> None:
    """Keeps the settings as they are now, for `put_back`."""
    st.session_state.setdefault("own_work", snapshot())


def own_work() -> dict[str, Any] | None:
    """The settings that were set aside, if any were."""
    return st.session_state.get("own_work")


def put_back() -> None:
    if (own := st.session_state.pop("own_work", None)) is not None:
        st.session_state.update(settings=own, handed_over=None)


def use_scenario(chosen: GaussianScenario) -> None:
    _values().update(data=SIMULATED, sim_prior=chosen.prior)
    update(**{name: getattr(chosen, name) for name in _SCENARIO_FIELDS})


def use_cases(cases: Cases) -> None:
    """Data from a lesson, with none of the user's settings. Set those aside first."""
    st.session_state.update(handed_over=cases, settings={"data": HANDED_OVER})


def handed_over() -> Cases | None:
    return st.session_state.get("handed_over")
