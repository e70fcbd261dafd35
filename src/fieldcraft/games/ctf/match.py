"""One match of capture the flag, as Python sees it."""

import hashlib
import time
from collections.abc import Sequence

from fieldcraft.brains.bot import Bot, parts_of
from fieldcraft.brains.explaining import Reason
from fieldcraft.brains.linking import Linked
from fieldcraft.core.jit import specialised
from fieldcraft.core.tables import as_dicts, columns
from fieldcraft.games.crew import Crew
from fieldcraft.games.ctf.camera import CtfCamera
from fieldcraft.games.ctf.engine import advance
from fieldcraft.games.ctf.seat import CtfSeat
from fieldcraft.games.ctf.state import CAPTURE, NOBODY, PLAYING, TICKS_PER_SECOND, TIME_UP, WIPEOUT, World
from fieldcraft.games.ctf.watching import controls_of, deaths_of, events_of, states_of
from fieldcraft.games.diary import Diary
from fieldcraft.games.filming import Brief, Camera
from fieldcraft.games.protocol import MatchResult, Tick
from fieldcraft.terrain.grid import Grid

_ENDINGS = {PLAYING: "unfinished", CAPTURE: "capture", WIPEOUT: "wipeout", TIME_UP: "time"}
_WIN_BONUS = 5  # in Morris's score
_DIGESTED = ("x", "y", "health")  # play is chaotic, so the end state answers for all of it
_FOR_EVER = 2**40


class CtfMatch:
    least_ticks = 1

    def __init__(
        self, world: World, grid: Grid, linked: Linked, bots: Sequence[Bot], seed: int, began: float
    ) -> None:
        self.world, self._grid, self._linked, self._bots = world, grid, linked, bots
        self._crew = Crew(bots, linked, world.minds, seed, lambda: int(world.progress[0].tick))
        for team, bot in enumerate(bots):
            if parts_of(bot)[1]:
                world.teams[team].is_python = True
        self._seconds = time.thread_time() - began
        self._advance, self._until = specialised(advance, world, 0), 0
        self.advance(0)  # which puts the bots in their places

    def advance(self, ticks: int | None = None) -> bool:
        began = time.thread_time()
        self._until += _FOR_EVER if ticks is None else ticks
        while (asking := self._advance(self.world, self._until)) != NOBODY:
            self._crew.ask(asking)
        self._seconds += time.thread_time() - began
        return bool(self.world.progress[0].ending == PLAYING)

    def step(self) -> Tick:
        world, progress = self.world, self.world.progress[0]
        before, carrier = columns(world.bots).copy(), int(progress.carrier)
        goes_on = self.advance(1)
        return Tick(
            int(progress.tick),
            self.game_seconds,
            states_of(world, self._grid),
            controls_of(world, before),
            tuple(events_of(world, before, carrier)),
            None if goes_on else self.result(),
        )

    @property
    def game_seconds(self) -> float:
        return int(self.world.progress[0].tick) / TICKS_PER_SECOND

    def explain(self, index: int) -> tuple[Reason, ...] | None:
        self._crew.check(index)
        return self._crew.explain(index) if self.world.bots[index].alive else None

    def seat(self, index: int, *, y_up: bool) -> CtfSeat:
        self._crew.check(index)
        return CtfSeat(self.world, self._grid, index, y_up)

    def cameras(self, brief: Brief) -> list[Camera]:
        cameras: list[Camera] = [CtfCamera(self.world, self._grid, brief)]
        if not (brief.hide_source or brief.is_live):
            cameras.append(Diary(self._bots, range(len(self._bots)), self._linked, self.world.minds))
        return cameras

    def result(self) -> MatchResult:
        (progress,), teams = as_dicts(self.world.progress), as_dicts(self.world.teams)
        winner, ending, ticks = progress["winner"], progress["ending"], progress["tick"]
        deaths = [team["end"] - team["first"] - team["alive"] for team in teams]
        tallies = tuple(
            {
                "kills": deaths[1 - number],
                "deaths": deaths[number],
                "alive": team["alive"],
                "shots": team["shots"],
                "hits": team["hits"],
                "morris_score": deaths[1 - number] + team["alive"] + _WIN_BONUS * (number == winner),
            }
            for number, team in enumerate(teams)
        )
        digest = hashlib.blake2b(b"%d %d %d" % (winner, ending, ticks), digest_size=8)
        for name in _DIGESTED:
            digest.update(columns(self.world.bots)[name].tobytes())
        fired = self.world.minds.fired.tolist()
        return MatchResult(
            winner=None if winner == NOBODY else winner,
            ending=_ENDINGS[ending],
            ticks=ticks,
            game_seconds=ticks / TICKS_PER_SECOND,
            teams=tallies,
            fired=tuple(
                tuple(fired[span][: len(bot.lines)])
                for bot, span in zip(self._bots, self._linked.counters, strict=True)
            ),
            bot_ticks=progress["bot_ticks"],
            sim_seconds=self._seconds,
            digest=digest.hexdigest(),
            deaths_at=deaths_of(self.world, self._grid),
        )
