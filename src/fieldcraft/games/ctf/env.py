"""Capture the flag as a reinforcement-learning environment: observations, actions and reward."""

from types import MappingProxyType

from fieldcraft.core.jit import entry_point, kernel, prefetch
from fieldcraft.core.pointers import Pointers, value_at
from fieldcraft.games.ctf.match import CtfMatch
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

# For two flags. A bot that stands also chooses where to face.
_TWO_FLAGS_PLACES = ("myFlagPoint", "spottedEnemy", "noise")
_VERSION_2 = EnvVersion(
    senses={
        **_VERSION_1.senses,
        "myFlag": None,
        **dict.fromkeys(_TWO_FLAGS_PLACES, 15),
        "lead": 1,
        "timeLeft": 60,
        "nextWave": 10,
    },
    orders=[
        *_VERSION_1.orders,
        *(f"{action} {place}" for action in _BOT_TARGETS for place in _TWO_FLAGS_PLACES),
        *(
            f"Camp {place} facing={watched}"
            for place in ("currentPoint", "myFlagPoint")
            for watched in ("enemyBase", "spottedEnemy", "noise")
        ),
    ],
    keeps_to_ranges=False,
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
    """The first team's lead. Carrying a flag is worth 1, a whole team's health 1, and a capture 2."""
    lead = 0.0
    for me in world.bots:
        lead += me.health if me.team == 0 else -me.health
    lead /= len(world.bots) // 2
    for flag in world.flags:
        lead = lead if flag.carrier == NOBODY else lead + 1 - 2 * world.bots[flag.carrier].team
    teams = world.two_flags.teams
    return lead + 2 * (teams[0].captures - teams[1].captures) if len(teams) else lead


class CtfEnv:
    """The `GameEnv` of capture the flag."""

    versions = MappingProxyType({1: _VERSION_1, 2: _VERSION_2})

    def needs_python(self, match: CtfMatch) -> bool:
        return False

    def worlds(self, count: int, example: CtfMatch, buffers: EnvBuffers) -> CompiledWorlds:
        return CompiledWorlds(count, example, buffers, example.engine, step)
