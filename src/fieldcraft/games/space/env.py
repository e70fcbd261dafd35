"""The space game as a reinforcement-learning environment: observations, actions and rewards."""

from types import MappingProxyType

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.pointers import Pointers, value_at
from fieldcraft.games.kit.observations import EnvVersion
from fieldcraft.games.kit.state import PLAYING
from fieldcraft.games.kit.vector_env import CompiledWorlds, EnvBuffers, play_step, reward_step
from fieldcraft.games.space.match import SpaceMatch
from fieldcraft.games.space.sim.engine import advance
from fieldcraft.games.space.sim.state import BY_KILLS, World

_SHIPS = ("nearestEnemy", "weakestEnemy", "nearestAlly")
_PLACES = ("nearestGenerator", "enemyPoint", "freePoint", "myPoint", "myBase", "centre", "randomPoint")
_MOVES = (
    "",
    "Evade",
    *(f"Seek {target}" for target in _SHIPS + _PLACES),
    *(f"Navigate {place}" for place in _PLACES),
    *(f"Pursue {ship}{boost}" for ship in _SHIPS for boost in ("", " boost=1")),
    "Fly",
    "Fly boost=1",
    *(f"Fly {control}={way}" for control in ("right", "up", "slide") for way in (1, -1)),
)

_VERSION_1 = EnvVersion(
    senses={
        **dict.fromkeys(("shield", "energy", "drained", "invulnerable", "justShot", "collisionAhead")),
        **dict.fromkeys(("enemyAhead", "enemyInSights", "allyInSights", "pointShare")),
        **dict.fromkeys(("enemiesInView", "alliesInView", "pointsHeld", "squad", "seat"), 3),
        "speed": 120,  # m/s
        "time": 150,  # seconds
        **dict.fromkeys(("vision", "range", *_SHIPS, *_PLACES), 500),  # metres
    },
    orders=[f"{move} {weapon}".strip() for weapon in ("", "Fire") for move in _MOVES],
)


@entry_point
def step(worlds: Pointers[World], buffers: EnvBuffers, first: int, end: int) -> None:
    """Play and reward one step in each of the worlds `first` to `end - 1`."""
    for number in range(first, end):
        world = value_at(worlds, number)
        progress = world.status.progress[0]
        play_step(worlds, world, progress, buffers, number)
        reward_step(buffers, number, progress.tick, len(world.ships) // 2, _lead(world))
        buffers.is_over[number] = progress.ending != PLAYING


@kernel
def _lead(world: World) -> float:
    """The first team's lead in whatever wins the match: kills, or upgrade points."""
    one, other = world.status.teams[0], world.status.teams[1]
    return float(one.kills - other.kills if world.rules[0].victory == BY_KILLS else one.points - other.points)


class SpaceEnv:
    """The `GameEnv` of the space game."""

    versions = MappingProxyType({1: _VERSION_1})

    def needs_python(self, match: SpaceMatch) -> bool:
        return bool(match.world.rules[0].is_networked)

    def worlds(self, count: int, example: SpaceMatch, buffers: EnvBuffers) -> CompiledWorlds:
        return CompiledWorlds(count, example, buffers, advance, step)
