"""A level made ready for capture the flag, and a match on it."""

import hashlib
import time
from collections.abc import Sequence
from copy import copy
from functools import lru_cache

import numpy as np

from fieldcraft.brains.bot import Bot, program_of
from fieldcraft.brains.program import Linked, link
from fieldcraft.core.chance import derive_key
from fieldcraft.core.tables import Bools, as_dicts, columns, table
from fieldcraft.games.ctf.baking import bake
from fieldcraft.games.ctf.crowd import NEIGHBOURS_PER_BOT
from fieldcraft.games.ctf.engine import advance
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.state import (
    CAPTURE,
    NOBODY,
    PLAYING,
    TICKS_PER_SECOND,
    TIME_UP,
    WIPEOUT,
    Fighter,
    Neighbours,
    Progress,
    Team,
    World,
)
from fieldcraft.games.ctf.vocabulary import VOCABULARY
from fieldcraft.games.protocol import MatchResult
from fieldcraft.maps.level import Level

_ENDINGS = {PLAYING: "unfinished", CAPTURE: "capture", WIPEOUT: "wipeout", TIME_UP: "time"}
_WIN_BONUS = 5  # in Morris's score
_DIGESTED = ("x", "y", "health")  # play is chaotic, so the end state answers for all of it
_FOR_EVER = 2**62


class CtfArena:
    def __init__(self, level: Level, settings: CtfSettings) -> None:
        self.baked = bake(level, settings)
        self._team_size = size = settings.team_size
        base_x, base_y = self.baked.landmarks[:2].T
        self._teams = table(Team, 2, first=(0, size), end=(size, 2 * size), base_x=base_x, base_y=base_y)

    def start(self, bots: Sequence[Bot], seed: int) -> "CtfMatch":
        for bot in bots:
            self.baked.surveyor.provide(bot.terrain_words)
        began = time.thread_time()
        linked, needs = _link(*bots)
        size = self._team_size
        world = World(
            bots=table(Fighter, 2 * size),
            teams=copy(self._teams),
            progress=table(Progress, 1, key=derive_key("ctf", seed)),
            rules=self.baked.rules,
            neighbours=table(Neighbours, 2 * size * min(size, NEIGHBOURS_PER_BOT)),
            by_x=np.empty(2 * size, np.int64),
            readings=linked.new_values(),
            needs=needs,
            brains=linked.brains,
            board=self.baked.board,
        )
        columns(world.teams)["root"] = linked.roots
        columns(world.teams)["is_aware"] = [bot.aware for bot in bots]
        return CtfMatch(world, time.thread_time() - began)


class CtfMatch:
    def __init__(self, world: World, seconds: float) -> None:
        self.world = world
        self._seconds = seconds

    def advance(self, ticks: int | None = None) -> bool:
        began = time.thread_time()
        goes_on = advance(self.world, _FOR_EVER if ticks is None else ticks)
        self._seconds += time.thread_time() - began
        return bool(goes_on)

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
        return MatchResult(
            winner=None if winner == NOBODY else winner,
            ending=_ENDINGS[ending],
            ticks=ticks,
            game_seconds=ticks / TICKS_PER_SECOND,
            teams=tallies,
            bot_ticks=progress["bot_ticks"],
            sim_seconds=self._seconds,
            digest=digest.hexdigest(),
        )


@lru_cache(maxsize=64)
def _link(*bots: Bot) -> tuple[Linked, Bools]:
    programs = [program_of(bot) for bot in bots]
    slots = np.arange(VOCABULARY.slot_count)
    return link(programs), np.array([np.isin(slots, list(program.tree.slots_used())) for program in programs])
