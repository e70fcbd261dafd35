"""Playing matches: one, or a stream of them on every core."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache

from fieldcraft.brains.bot import Bot
from fieldcraft.core.errors import InputError, blaming, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.core.settings import Settings
from fieldcraft.games.protocol import Arena, Game, MatchResult
from fieldcraft.games.registry import BotLike, GameLike, as_bot, as_game, game_of
from fieldcraft.lab.batching import Result, in_batches
from fieldcraft.maps.formats import as_level
from fieldcraft.maps.level import Level

_BATCH_SECONDS = 0.04  # of play, handed to a thread at once
_SLICE = 200  # ticks between chances to be interrupted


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


def arrange(bots: Sequence[BotLike], game: GameLike | None, settings: Mapping[str, object] | None) -> Contest:
    loaded = tuple(as_bot(bot, game) for bot in bots)
    if not loaded:
        raise InputError("A match needs bots: one for each team.")
    rules = game_of(loaded[0]) if game is None else as_game(game)
    for bot in loaded:
        check_game(rules, bot)
    check_teams(rules, len(loaded))
    return Contest(rules, loaded, rules.settings.parse(settings or {}))


def check_game(game: Game, bot: Bot) -> None:
    if bot.game != (name := game.vocabulary.game):
        raise InputError(f"{bot.name} is a bot for '{bot.game}', but the game is '{name}'.")


def check_teams(game: Game, count: int) -> None:
    if count not in (counts := game.team_counts):
        name, wanted = game.vocabulary.game, " to ".join(map(str, sorted({counts[0], counts[-1]})))
        raise InputError(f"The game '{name}' takes {wanted} bots, one for each team, not {count}.")


def play(
    *bots: BotLike,
    map: Level | FileName | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
) -> MatchResult:
    """Play one match, with one bot for each team. The same arguments always give the same match."""
    contest, seed = arrange(bots, game, settings), whole_number("seed", seed, least=0)
    arena = contest.arena(contest.level(map))
    return play_out(Fixture(arena, contest.bots, seed), threading.Event())


def play_out(fixture: Fixture, stop: threading.Event) -> MatchResult:
    """Play to the end. Raises CancelledError soon after `stop` is set."""
    match = fixture.arena.start(fixture.bots, fixture.seed)
    while not stop.is_set():
        if not match.advance(_SLICE):
            return match.result()
    raise CancelledError


def play_all(fixtures: Iterable[Fixture], workers: int | None) -> Generator[MatchResult, None, None]:
    """Results in the order of the fixtures, however the threads finish. By default, one thread a core."""
    return on_threads(play_out, fixtures, workers)


def on_threads(
    referee: Callable[[Fixture, threading.Event], Result], fixtures: Iterable[Fixture], workers: int | None
) -> Generator[Result, None, None]:
    """Like `play_all`, with each match played by `referee`."""
    count, stop = count_workers(workers), threading.Event()

    def submit(batch: list[Fixture]) -> Callable[[], list[Result]]:
        return pool.submit(lambda: [referee(fixture, stop) for fixture in batch]).result

    with ThreadPoolExecutor(count, thread_name_prefix="fieldcraft") as pool:
        try:
            yield from in_batches(fixtures, submit, workers=lambda: count, seconds=_BATCH_SECONDS)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def count_workers(workers: int | None) -> int:
    if workers is not None:
        return whole_number("workers", workers, least=1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@lru_cache(maxsize=1)  # so that a loop over seeds on one Level prepares it once
def _prepare(game: Game, level: Level | None, settings: Settings) -> Arena:
    return game.prepare(level, settings)
