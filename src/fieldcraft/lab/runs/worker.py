"""What a cluster's worker is sent, and how it plays it."""

import threading
from dataclasses import dataclass
from functools import lru_cache

from pydantic_core import from_json

from fieldcraft.brains.bot import Bot, Recipe, follow_recipe
from fieldcraft.core.errors import InputError
from fieldcraft.games.protocol import Arena
from fieldcraft.games.registry import find_game
from fieldcraft.lab.matches import Contest, Fixture, play_out
from fieldcraft.lab.runs.records import Outcome
from fieldcraft.lab.version import VERSION
from fieldcraft.maps.packing import unpack_level

_ARENAS_KEPT, _BOTS_KEPT = 8, 1024  # by each worker

_preparing = threading.Lock()  # so that a worker's threads do not each prepare the same map


@dataclass(frozen=True)
class Task:
    settings: bytes
    level: bytes | None
    bots: tuple[Recipe, ...]
    seed: int


@dataclass(frozen=True)
class Batch:
    """Called on a worker. What its tasks share is sent only once."""

    game: str
    versions: tuple[str, int]  # of Fieldcraft, and of the game's rules
    tasks: list[Task]

    def __call__(self) -> list[Outcome]:
        if (own := (VERSION, find_game(self.game).rules_version)) != self.versions:
            here, there = ("Fieldcraft {} with rules {}".format(*pair) for pair in (self.versions, own))
            raise InputError(f"A worker has {there}, but this is {here}. Install the same on every machine.")
        return [Outcome(play_out(self._fixture(task), threading.Event())) for task in self.tasks]

    def _fixture(self, task: Task) -> Fixture:
        with _preparing:
            arena = _arena(self.game, task.settings, task.level)
            return Fixture(arena, [_bot(self.game, recipe) for recipe in task.bots], task.seed)


@lru_cache(maxsize=_ARENAS_KEPT)
def _arena(name: str, settings: bytes, level: bytes | None) -> Arena:
    game = find_game(name)
    contest = Contest(game, (), game.settings.parse(from_json(settings)))
    return contest.arena(None if level is None else unpack_level(level))


@lru_cache(maxsize=_BOTS_KEPT)
def _bot(game: str, recipe: Recipe) -> Bot:
    return follow_recipe(recipe, find_game(game).vocabulary, "bot")
