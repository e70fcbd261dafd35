"""One match of the space game, as Python sees it."""

import time

from fieldcraft.brains.explaining import Reason
from fieldcraft.core.jit import specialised
from fieldcraft.games.crew import Crew
from fieldcraft.games.protocol import MatchResult, Tick
from fieldcraft.games.space.engine import advance
from fieldcraft.games.space.lineup import Lineup
from fieldcraft.games.space.results import result_of
from fieldcraft.games.space.settings import SpaceSettings
from fieldcraft.games.space.state import NOBODY, PLAYING, TICKS_PER_SECOND, World
from fieldcraft.games.space.watching import controls_of, events_of, states_of, watched

_FOR_EVER = 2**40


class SpaceMatch:
    def __init__(
        self, world: World, lineup: Lineup, settings: SpaceSettings, seed: int, began: float
    ) -> None:
        self.world, self._lineup, self._settings = world, lineup, settings
        self._progress = world.ledger.progress[0]
        self._crew = Crew(lineup.bots, lineup.linked, world.minds, seed, lambda: int(self._progress.tick))
        self._seconds = time.thread_time() - began
        self._advance = specialised(advance, world, 0)
        self.advance(0)  # which puts the first ships in their places

    def advance(self, ticks: int | None = None) -> bool:
        began, until = time.thread_time(), int(self._progress.tick) + (_FOR_EVER if ticks is None else ticks)
        while (asking := self._advance(self.world, until)) != NOBODY:
            self._crew.ask(asking)
        self._seconds += time.thread_time() - began
        return bool(self._progress.ending == PLAYING)

    def step(self) -> Tick:
        world = self.world = watched(self.world)
        was_alive = states_of(world)["alive"]
        goes_on = self.advance(1)
        return Tick(
            int(self._progress.tick),
            self.game_seconds,
            states_of(world),
            controls_of(world, was_alive),
            events_of(world),
            None if goes_on else self.result(),
        )

    @property
    def game_seconds(self) -> float:
        return int(self._progress.tick) / TICKS_PER_SECOND

    def explain(self, index: int) -> tuple[Reason, ...] | None:
        self._crew.check(index)
        me = self.world.ships[index]
        if self.world.ledger.teams[me.team].is_out:
            return None
        return self._crew.explain(index) if me.alive else ()

    def result(self) -> MatchResult:
        return result_of(self.world, self._lineup, self._settings, self._seconds, self._crew.seconds)
