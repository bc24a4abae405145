"""Work that is done once for an object, such as a curve or some cases."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

Owner = TypeVar("Owner")
P = ParamSpec("P")
T = TypeVar("T")


def cache_per_object(
    work: Callable[Concatenate[Owner, P], T],
) -> Callable[Concatenate[Owner, P], T]:
    """Keeps a result for as long as its first argument lives, so it must not refer to that."""
    results: WeakKeyDictionary[Owner, dict[object, T]] = WeakKeyDictionary()

    @wraps(work)
    def remembered(owner: Owner, /, *args: P.args, **options: P.kwargs) -> T:
        known, key = results.setdefault(owner, {}), (args, *options.items())
        if key not in known:
            known[key] = work(owner, *args, **options)
        return known[key]

    return remembered
