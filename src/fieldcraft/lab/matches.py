"""Playing matches: one, or a stream of them on every core."""

import os
import threading
from collections import deque
from collections.abc import Generator, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from numbers import Integral

from fieldcraft.brains.bot import Bot
from fieldcraft.core.errors import InputError, blaming
from fieldcraft.core.files import FileName
from fieldcraft.core.settings import Settings
from fieldcraft.games.protocol import Arena, Game, MatchResult
from fieldcraft.games.registry import BotLike, as_bot, find_game
from fieldcraft.maps.formats import as_level
from fieldcraft.maps.level import Level

_BATCH = 10  # matches handed to a thread at once
_BATCHES_AHEAD = 4  # for each thread; more would only hold results in memory
_SLICE = 1000  # ticks between chances to be interrupted


@dataclass(frozen=True)
class Contest:
    """Bots, and the game and settings that they are to meet under."""

    game: Game
    bots: tuple[Bot, ...]
    settings: Settings

    def level(self, source: Level | FileName | None) -> Level | None:
        """The level that is named, or else the game's own, if it has any."""
        if self.game.default_map is not None:
            return as_level(self.game.default_map if source is None else source)
        if source is not None:
            name = self.game.vocabulary.game
            raise InputError(f"The game '{name}' takes no map: each seed draws its own world.")
        return None

    def arena(self, level: Level | None) -> Arena:
        with blaming(level.name) if level else nullcontext():
            return _prepare(self.game, level, self.settings)


@dataclass(frozen=True)
class Fixture:
    arena: Arena
    bots: Sequence[Bot]
    seed: int


def arrange(bots: Sequence[BotLike], game: str | None, settings: Mapping[str, object] | None) -> Contest:
    loaded = tuple(as_bot(bot, game) for bot in bots)
    if not loaded:
        raise InputError("A match needs bots: one for each team.")
    name = (game or loaded[0].game).casefold()
    rules = find_game(name)
    for bot in loaded:
        if bot.game != name:
            raise InputError(f"{bot.name} is a bot for '{bot.game}', but the game is '{name}'.")
    if len(loaded) not in (counts := rules.team_counts):
        wanted = " to ".join(map(str, sorted({counts[0], counts[-1]})))
        raise InputError(f"The game '{name}' takes {wanted} bots, one for each team, not {len(loaded)}.")
    return Contest(rules, loaded, rules.settings.parse(settings or {}))


def play(
    *bots: BotLike,
    map: Level | FileName | None = None,
    seed: int = 0,
    game: str | None = None,
    settings: Mapping[str, object] | None = None,
) -> MatchResult:
    """Play one match, with one bot for each team. The same arguments always give the same match."""
    contest, seed = arrange(bots, game, settings), whole_number("seed", seed, least=0)
    arena = contest.arena(contest.level(map))
    return _play_batch([Fixture(arena, contest.bots, seed)], threading.Event())[0]


def play_all(fixtures: Iterable[Fixture], workers: int | None) -> Generator[MatchResult, None, None]:
    """Results in the order of the fixtures, however the threads finish. By default, one thread a core."""
    workers = _count_cores() if workers is None else whole_number("workers", workers, least=1)
    waiting, stop = iter(fixtures), threading.Event()
    running: deque[Future[list[MatchResult]]] = deque()
    with ThreadPoolExecutor(workers, thread_name_prefix="fieldcraft") as pool:
        try:
            while batch := list(islice(waiting, _BATCH)):
                running.append(pool.submit(_play_batch, batch, stop))
                if len(running) > _BATCHES_AHEAD * workers:
                    yield from running.popleft().result()
            while running:
                yield from running.popleft().result()
        finally:
            stop.set()


def whole_number(name: str, value: object, *, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


@lru_cache(maxsize=1)  # so that a loop over seeds on one Level prepares it once
def _prepare(game: Game, level: Level | None, settings: Settings) -> Arena:
    return game.prepare(level, settings)


def _play_batch(fixtures: list[Fixture], stop: threading.Event) -> list[MatchResult]:
    results = []
    for fixture in fixtures:
        match = fixture.arena.start(fixture.bots, fixture.seed)
        while not stop.is_set() and match.advance(_SLICE):
            pass
        if stop.is_set():
            break
        results.append(match.result())
    return results


def _count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
