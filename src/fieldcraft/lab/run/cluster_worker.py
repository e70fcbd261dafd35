"""What is sent to a cluster's worker, and how the worker plays it.

Each batch carries its bots, maps and settings as plain data, so any worker that has Fieldcraft can play it.
"""

import operator
import pickle
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from pydantic_core import from_json, to_json

from fieldcraft.brains.bot import Bot, compile_source, origin_of
from fieldcraft.brains.compiler.sources import BotSource
from fieldcraft.core.errors import InputError
from fieldcraft.games.protocol import as_external
from fieldcraft.games.registry import custom_class_of, find_game
from fieldcraft.lab import VERSION
from fieldcraft.lab.match import ArenaSpec, MatchSpec, Matchup
from fieldcraft.lab.outcome import MatchOutcome
from fieldcraft.lab.plan.entrants import describe_overlay
from fieldcraft.lab.run.referee import Referee
from fieldcraft.maps.serialization import pack_level, unpack_level

_MIN_ARENAS_KEPT = 8  # by each worker
_BOTS_KEPT = 1024


class _PackedArena(NamedTuple):
    game: str
    settings: bytes  # JSON
    level: bytes | None  # from `pack_level`


_arenas: OrderedDict[_PackedArena, ArenaSpec] = OrderedDict()  # a worker's cache, least recently used first
_unpacking = threading.Lock()  # so that a worker's threads do not each prepare the same map


def check_portable(matchup: Matchup) -> None:
    """Refuse a bot, game or overlay that is the user's Python, which is never sent to a cluster."""
    if as_external(matchup.game):
        raise InputError("This game is a command, and no command is sent to a cluster. Leave out --cluster.")
    for bot in matchup.bots:
        if isinstance(origin_of(bot), type):
            cause = f"{bot.name} is a Python bot, and no bot's Python is sent to a cluster."
            raise InputError(f"{cause} Leave out the bot, or --cluster.")
    if custom_class_of(matchup.game):
        cause = "This game is your own, and no game's Python is sent to a cluster."
        raise InputError(f"{cause} Leave out --cluster.")
    if overlay := describe_overlay(getattr(matchup.settings, "overlay", None)):
        cause = f"The overlay {overlay} is Python, which is not sent to a cluster."
        raise InputError(f"{cause} Leave out --cluster.")  # a worker would run its own file at that path


@dataclass(frozen=True)
class MatchBatch:
    """Matches of one game, as plain data. A worker calls the batch to play them."""

    versions: tuple[str, int]  # the client's, of Fieldcraft and of the game's rules
    arenas_in_use: int  # how many arenas the client may ask for again, and so are worth keeping
    matches: list[tuple[_PackedArena, tuple[BotSource, ...], int]]  # the arena, bots and seed of each

    def __call__(self) -> tuple[list[MatchOutcome], float]:
        """Returns the outcomes, and the seconds that the matches took."""
        if (own := (VERSION, find_game(self.matches[0][0].game).rules_version)) != self.versions:
            here, there = ("Fieldcraft {} with rules {}".format(*pair) for pair in (self.versions, own))
            raise InputError(f"A worker has {there}, but this is {here}. Install the same on every machine.")
        outcomes = list(Referee().play([self._unpack(*match) for match in self.matches], threading.Event()))
        return outcomes, sum(outcome.sim_seconds for outcome in outcomes)

    def _unpack(self, packed: _PackedArena, recipes: tuple[BotSource, ...], seed: int) -> MatchSpec:
        with _unpacking:
            _arenas[packed] = arena = _arenas.pop(packed, None) or _unpack_arena(packed)
            while len(_arenas) > max(self.arenas_in_use, _MIN_ARENAS_KEPT):
                _arenas.popitem(last=False)
            _ = arena.prepared
            return MatchSpec(arena, [_compile_bot(packed.game, recipe) for recipe in recipes], seed)


def as_task(batch: MatchBatch) -> bytes:
    """Bytes for which `pickle.loads` plays `batch`, and returns what calling it returns.

    Dask hangs if a worker cannot unpickle a task. Plain bytes always arrive, so a worker without Fieldcraft
    fails inside the task, which Dask reports. The scheduler needs no Fieldcraft either.
    """

    class Call:
        def __reduce__(self) -> tuple[Any, ...]:
            return operator.call, (batch,)

    return pickle.dumps(Call())


class BatchPacker:
    """Makes batches on the client. Each arena is packed once, and is sent only once in each batch."""

    def __init__(self) -> None:
        self._packed: WeakKeyDictionary[ArenaSpec, _PackedArena] = WeakKeyDictionary()

    def pack(self, specs: Sequence[MatchSpec]) -> MatchBatch:
        """The batch that plays `specs`, which must have passed `check_portable`."""
        matches: list[Any] = [
            (self._pack_arena(spec.arena), tuple(map(origin_of, spec.bots)), spec.seed) for spec in specs
        ]
        return MatchBatch((VERSION, specs[0].arena.game.rules_version), len(self._packed), matches)

    def _pack_arena(self, arena: ArenaSpec) -> _PackedArena:
        if arena not in self._packed:
            settings = to_json(arena.settings.model_dump(mode="json"))
            level = None if arena.level is None else pack_level(arena.level)
            self._packed[arena] = _PackedArena(arena.game.vocabulary.game, settings, level)
        return self._packed[arena]


def _unpack_arena(packed: _PackedArena) -> ArenaSpec:
    game = find_game(packed.game)
    level = None if packed.level is None else unpack_level(packed.level)
    return ArenaSpec(game, level, game.settings.parse(from_json(packed.settings)))


@lru_cache(maxsize=_BOTS_KEPT)
def _compile_bot(game: str, recipe: BotSource) -> Bot:
    return compile_source(recipe, find_game(game).vocabulary, "bot")
