"""A match of a compiled game, as Python sees it: running the engine, and answering it when it pauses."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

from fieldcraft.brains.debug.explain import Reason
from fieldcraft.core.jit import specialised
from fieldcraft.core.tables import Bools
from fieldcraft.games.kit.controllers import Controllers
from fieldcraft.games.kit.events import EventLog
from fieldcraft.games.kit.state import NOBODY, PLAYING, TICKS_PER_SECOND, Progress
from fieldcraft.games.results import Columns, Event, MatchResult, Tick

World = TypeVar("World")

_FOR_EVER = 2**40  # ticks


class CompiledMatch(ABC, Generic[World]):
    """The part of `Match` that is the same in every compiled game.

    `engine(world, until)` plays until that tick or the end, and returns NOBODY; or it pauses, and returns the
    bot whose controller is to be asked. `began` is the thread's CPU time when work on this match began.
    """

    def __init__(
        self,
        world: World,
        engine: Callable[[World, int], int],
        progress: Progress,
        controllers: Controllers,
        events: EventLog,
        began: float,
    ) -> None:
        self.world = world
        self.controllers = controllers
        self._progress = progress
        self._events = events
        self._cpu_seconds = time.thread_time() - began
        self._engine = specialised(engine, world, 0)
        self._run_engine(0)  # which sets the world up

    def advance(self, ticks: int | None = None) -> bool:
        began = time.thread_time()
        self._play(int(self._progress.tick) + (_FOR_EVER if ticks is None else ticks))
        self._cpu_seconds += time.thread_time() - began
        return bool(self._progress.ending == PLAYING)

    def step(self) -> Tick:
        was_alive = self._alive().copy()
        self._events.restart()
        result = None if self.advance(1) else self.result()
        events = self._events.read()
        controls = self._controls(was_alive, events)
        return Tick(int(self._progress.tick), self.game_seconds, self._states(), controls, events, result)

    @property
    def game_seconds(self) -> float:
        return int(self._progress.tick) / TICKS_PER_SECOND

    @abstractmethod
    def explain(self, index: int) -> tuple[Reason, ...] | None: ...

    @abstractmethod
    def result(self) -> MatchResult: ...

    @abstractmethod
    def _alive(self) -> Bools:
        """For each bot, whether it lives."""

    @abstractmethod
    def _states(self) -> Columns:
        """`Tick.states` as they are now."""

    @abstractmethod
    def _controls(self, was_alive: Bools, events: tuple[Event, ...]) -> Columns:
        """`Tick.controls` of the tick that has just been played."""

    def _play(self, until: int) -> None:
        """Play until a tick. A game that has work to do in Python between ticks overrides this."""
        self._run_engine(until)

    def _run_engine(self, until: int) -> None:
        while (bot := self._engine(self.world, until)) != NOBODY:
            self.controllers.ask(bot)
