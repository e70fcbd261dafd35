"""A plan together with the live bots and levels that it describes."""

from dataclasses import dataclass

from fieldcraft.brains.bot import Bot
from fieldcraft.games.protocol import Game
from fieldcraft.games.registry import game_of
from fieldcraft.lab.planning.plan import Plan
from fieldcraft.maps.generator import generate_map
from fieldcraft.maps.level import Level


@dataclass(frozen=True)
class Experiment:
    plan: Plan
    bots: tuple[Bot, ...]  # one for each entrant
    listed: tuple[Level, ...]  # generated maps are made as their turn comes, so that few are in memory

    @property
    def game(self) -> Game:
        return game_of(self.bots[0])

    def level(self, number: int) -> Level | None:
        if not self.plan.generated:
            return self.listed[number] if self.listed else None
        kind, _, seed = self.plan.maps[number].partition(":")
        return generate_map(kind, seed=int(seed))
