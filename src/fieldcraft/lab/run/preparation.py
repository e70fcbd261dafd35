"""Preparing the arenas of the matches that come next, several at once, while earlier matches are played."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import groupby, islice
from operator import attrgetter

from fieldcraft.games.protocol import BatchArena
from fieldcraft.lab.match import MatchSpec
from fieldcraft.lab.run.thread_pool import ThreadPool

_MAX_THREADS = 8  # each holds a level's analysis in memory, and more would only wait for Python's lock
_MAX_GROUP = 500  # matches; looking further ahead would only hold them in memory


def with_arenas_prepared(specs: Iterable[MatchSpec], workers: int) -> Generator[MatchSpec, None, None]:
    """Yield each of `specs` once its arena is prepared. An arena's error is raised when its turn comes.

    The first arena is prepared on the calling thread. It compiles whatever is not yet cached, which Ctrl-C
    can stop only there.
    """
    groups, threads = _groups(specs), min(workers, _MAX_THREADS)
    for group in islice(groups, 1):
        _prepare(group)
        yield from group

    ahead: deque[tuple[list[MatchSpec], Callable[[], object]]] = deque()  # each with a wait for its arena
    with closing(ThreadPool(partial(map, _prepare), threads, threading.Event())) as pool:
        while True:
            for group in islice(groups, 2 * threads - 1 - len(ahead)):
                arena = group[0].arena
                is_parallel = threads > 1 and arena.game.prepares_in_parallel and not arena.is_prepared
                ahead.append((group, pool.submit([group]) if is_parallel else partial(_prepare, group)))
            if not ahead:
                return
            group, wait = ahead.popleft()
            wait()
            yield from group


def _groups(specs: Iterable[MatchSpec]) -> Iterator[list[MatchSpec]]:
    """Lists of consecutive matches that share an arena."""
    for _, sharing_arena in groupby(specs, attrgetter("arena")):
        while group := list(islice(sharing_arena, _MAX_GROUP)):
            yield group


def _prepare(group: list[MatchSpec]) -> None:
    if isinstance(arena := group[0].arena.prepared, BatchArena):
        arena.prepare_for(list({bot: None for spec in group for bot in spec.bots}))
