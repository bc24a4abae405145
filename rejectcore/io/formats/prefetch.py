"""Work on the next pieces of a file while the last one is used. Arrow and NumPy free the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Piece = TypeVar("Piece")
Done = TypeVar("Done")

_WORKERS = 2


def mapped_ahead(work: Callable[[Piece], Done], pieces: Iterable[Piece]) -> Iterator[Done]:
    """Like `map`. The pieces are fetched in this thread, and only a few ahead.

    >>> list(mapped_ahead(abs, range(-4, 1)))
    [4, 3, 2, 1, 0]
    """
    with ThreadPoolExecutor(_WORKERS) as pool:
        pending: deque[Future[Done]] = deque()
        for piece in pieces:
            pending.append(pool.submit(work, piece))
            if len(pending) > _WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
