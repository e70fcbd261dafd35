"""One match of the space game, as Python sees it."""

import time
from dataclasses import replace
from pathlib import PurePath

from fieldcraft.brains.explaining import Reason
from fieldcraft.core.jit import specialised
from fieldcraft.games.crew import Crew
from fieldcraft.games.diary import Diary
from fieldcraft.games.filming import Brief, Camera
from fieldcraft.games.protocol import MatchResult, Tick
from fieldcraft.games.space.beliefs import BeliefCamera
from fieldcraft.games.space.camera import SpaceCamera
from fieldcraft.games.space.eavesdropping import ChatCamera
from fieldcraft.games.space.engine import advance
from fieldcraft.games.space.lineup import Lineup
from fieldcraft.games.space.results import result_of
from fieldcraft.games.space.seat import SpaceSeat
from fieldcraft.games.space.settings import SpaceSettings
from fieldcraft.games.space.state import NOBODY, PLAYING, TICKS_PER_SECOND, World
from fieldcraft.games.space.watching import controls_of, events_of, states_of, watched
from fieldcraft.net.network import Network

_FOR_EVER = 2**40


class SpaceMatch:
    def __init__(
        self,
        world: World,
        network: Network | None,
        lineup: Lineup,
        settings: SpaceSettings,
        seed: int,
        began: float,
    ) -> None:
        self.world, self._lineup, self._settings = world, lineup, settings
        self._network, self._progress = network, world.ledger.progress[0]
        self._crew = Crew(lineup.bots, lineup.linked, world.minds, seed, lambda: int(self._progress.tick))
        self._seconds = time.thread_time() - began
        self._advance = specialised(advance, world, 0)
        self._play(0)  # which puts the first ships in their places

    def advance(self, ticks: int | None = None) -> bool:
        """A network, if there is one, takes its turn after each tick."""
        began, progress, network = time.thread_time(), self._progress, self._network
        now = int(progress.tick)
        until = now + (_FOR_EVER if ticks is None else ticks)
        if network is None:
            self._play(until)
        while network and now < until and progress.ending == PLAYING:
            self._play(now := now + 1)
            network.advance(1000 // TICKS_PER_SECOND)
        self._seconds += time.thread_time() - began
        return bool(progress.ending == PLAYING)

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

    def seat(self, index: int, *, y_up: bool) -> SpaceSeat:
        self._crew.check(index)
        return SpaceSeat(self.world, index)

    def result(self) -> MatchResult:
        result = result_of(self.world, self._lineup, self._settings, self._seconds, self._crew.seconds)
        return replace(result, network=self._network.metrics()) if self._network else result

    @property
    def least_ticks(self) -> int:
        return int(self.world.rules[0].time_limit) if self._settings.victory == "kills" else 1

    def cameras(self, brief: Brief) -> list[Camera]:
        world, lineup = watched(self.world), self._lineup
        self.world, chat = world, ChatCamera(world, lineup, hide_source=brief.hide_source)
        cameras: list[Camera] = [SpaceCamera(world, self._settings), chat]
        if self._network and not brief.is_live:
            overlay = PurePath(self._settings.overlay).name  # it may be a file
            cameras.append(BeliefCamera(self._network, overlay, brief.focus))
        if not (brief.hide_source or brief.is_live):
            cameras.append(Diary(lineup.bots, lineup.programs, lineup.linked, world.minds))
        return cameras

    def _play(self, until: int) -> None:
        while (asking := self._advance(self.world, until)) != NOBODY:
            self._crew.ask(asking)
