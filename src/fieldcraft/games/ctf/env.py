"""Capture the flag as a reinforcement-learning environment: observations, actions and reward."""

from types import MappingProxyType

from fieldcraft.core.jit import entry_point, kernel, prefetch
from fieldcraft.core.pointers import Pointers, value_at
from fieldcraft.games.ctf.match import CtfMatch
from fieldcraft.games.ctf.sim.engine import advance
from fieldcraft.games.ctf.sim.state import World
from fieldcraft.games.kit.observations import EnvVersion
from fieldcraft.games.kit.state import NOBODY, PLAYING
from fieldcraft.games.kit.vector_env import CompiledWorlds, EnvBuffers, play_step, reward_step

# `randomAlly` and the free spots cost much and tell little, so only a user's own actions name them.
_PLACES = ("myBase", "enemyBase", "flagPoint", "randomPoint", "flagCarrier")
_SPOTS = ("nearestChoke", "nearestCover", "ambushPoint")
_LANES = ("narrowLane", "wideLane", "sideLane")  # not observed, since each is at the flag
_ENEMIES, _ALLIES = ("randomEnemy", "nearestEnemy"), ("nearestAlly",)
_BOT_TARGETS = {
    "Attack": _ENEMIES,
    "Flee": _ALLIES,
    "Move": _ENEMIES + _ALLIES,
    "Camp": _ALLIES,
    "Sneak": _ENEMIES + _ALLIES,
    "Defend": _ALLIES,
}

_VERSION_1 = EnvVersion(
    senses={
        **dict.fromkeys(("teamWithFlag", "enemyBot", "thisBot", "flagBot")),
        **dict.fromkeys(("health", "justShot", "seenByEnemy")),
        **dict.fromkeys(("index", "alliesAlive", "enemiesAlive", "alliesInView", "enemiesInView"), 3),
        "time": 30,  # seconds
        **dict.fromkeys((*_PLACES, "nearestEnemy", "nearestAlly", *_SPOTS), 15),  # bot diameters
        "width": 8,
        "clearance": 3,
        "curvature": 0.05,
        **dict.fromkeys(("exposure", "traffic", "atChokepoint", "inDeadEnd")),
    },
    orders=[
        f"{action} {target}"
        for action, bots in _BOT_TARGETS.items()
        for target in ("currentPoint", *_PLACES, *bots, *_SPOTS, *_LANES)
    ],
)


@entry_point
def step(worlds: Pointers[World], buffers: EnvBuffers, first: int, end: int) -> None:
    """Play and reward one step of the worlds `first` to `end - 1`."""
    for number in range(first, end):
        world = value_at(worlds, number)
        progress = world.progress[0]
        for index in range(len(world.bots)):
            prefetch(world.bots, index)
        play_step(worlds, world, progress, buffers, number)
        reward_step(buffers, number, progress.tick, len(world.bots) // 2, _lead(world))
        buffers.is_over[number] = progress.ending != PLAYING


@kernel
def _lead(world: World) -> float:
    """The first team's lead. Carrying the flag is worth 1, and so is a whole team's health."""
    lead, carrier = 0.0, world.progress[0].carrier
    for me in world.bots:
        lead += me.health if me.team == 0 else -me.health
    lead /= len(world.bots) // 2
    return lead if carrier == NOBODY else lead + 1 - 2 * world.bots[carrier].team


class CtfEnv:
    """The `GameEnv` of capture the flag."""

    versions = MappingProxyType({1: _VERSION_1})

    def needs_python(self, match: CtfMatch) -> bool:
        return False

    def worlds(self, count: int, example: CtfMatch, buffers: EnvBuffers) -> CompiledWorlds:
        return CompiledWorlds(count, example, buffers, advance, step)
