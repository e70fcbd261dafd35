"""Playing many matches of a compiled game in one world, without returning to Python between them.

Python needs about half as long to allocate a short match and read its result as the engine needs to play it,
and threads cannot share that work. So a kernel plays one match after another: it saves the tables that hold
the result, and puts the world back as it was before the match began.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.jit import entry_point, kernel, specialised
from fieldcraft.core.pointers import address_of, call_entry_point
from fieldcraft.core.tables import Ints, Table, arrays_in
from fieldcraft.games.kit.state import PLAYING, Progress

Bytes: TypeAlias = NDArray[np.uint8]

# A tuple's length is part of its type, and some bots need more tables than others. So that one compiled loop
# serves all bots, the changing tables are padded with empty ones to this number.
_CHANGING_TABLES = 32


class _World(Protocol):
    @property
    def progress(self) -> Table[Progress]: ...


World = TypeVar("World", bound=_World)


class _BatchTables(NamedTuple):
    keys: Ints  # of each match's random numbers
    changing: tuple[Bytes, ...]  # the world's tables that a match changes
    initial: tuple[Bytes, ...]  # their contents before a match
    results: tuple[Bytes, ...]  # the world's tables that hold a result
    saved: tuple[Bytes, ...]  # [match, byte]: their contents after each match


class Batch(Generic[World]):
    """A match for each of `keys`, in a `world` that has not begun and in which only bot files play.

    `changing` are all the tables of the world that a match changes, and `results` those to save after each.
    """

    def __init__(
        self,
        engine: Callable[[World, int], int],
        world: World,
        keys: Sequence[int],
        changing: Iterable[object],
        results: Iterable[object],
    ) -> None:
        self._world = world
        wanted, reused = arrays_in(results), _as_bytes(arrays_in(changing))
        assert len(reused) <= _CHANGING_TABLES
        reused += (np.empty(0, np.uint8),) * (_CHANGING_TABLES - len(reused))
        self._saved = [np.empty((len(keys), *table.shape), table.dtype) for table in wanted]
        self._tables = _BatchTables(
            keys=np.array(keys, np.int64),
            changing=reused,
            initial=tuple(table.copy() for table in reused),
            results=_as_bytes(wanted),
            saved=tuple(table.reshape(len(keys), -1) for table in _as_bytes(self._saved)),
        )
        self._play = specialised(_play_matches, 0, world, self._tables, 0, 0)
        self._engine = address_of(engine, world)

    def play(self, ticks_between_checks: int, stop: threading.Event | None) -> list[NDArray[Any]]:
        """Each of the `results`, with a first axis for the match. Raises CancelledError on `stop`."""
        finished = 0
        while finished < len(self._tables.keys):
            if stop and stop.is_set():
                raise CancelledError
            finished = self._play(self._engine, self._world, self._tables, finished, ticks_between_checks)
        return self._saved


def _as_bytes(tables: Iterable[NDArray[Any]]) -> tuple[Bytes, ...]:
    """Views, since every table is contiguous."""
    return tuple(table.reshape(-1).view(np.uint8) for table in tables)


@entry_point
def _play_matches(engine: Any, world: _World, batch: _BatchTables, finished: int, ticks: int) -> int:
    """Play on for at most `ticks`, after the `finished` matches. Returns how many have finished then."""
    progress = world.progress[0]
    while ticks > 0 and finished < len(batch.keys):
        progress.key = batch.keys[finished]
        ticks += progress.tick
        call_entry_point(engine, world, ticks)
        ticks -= progress.tick
        if progress.ending != PLAYING:
            for index in range(len(batch.results)):
                _copy(batch.results[index], batch.saved[index][finished])
            for index in range(len(batch.changing)):
                _copy(batch.initial[index], batch.changing[index])
            finished += 1
    return finished


@kernel
def _copy(source: Bytes, target: Bytes) -> None:
    for index in range(len(source)):
        target[index] = source[index]
