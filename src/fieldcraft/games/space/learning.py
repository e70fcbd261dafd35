"""The space game for learners."""

from types import MappingProxyType

from fieldcraft.core.indirection import Pointers, take
from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.games.learning import Edition
from fieldcraft.games.lessons import Lesson, mark, teach
from fieldcraft.games.space.engine import advance
from fieldcraft.games.space.match import SpaceMatch
from fieldcraft.games.space.state import BY_KILLS, PLAYING, TICKS_PER_SECOND, TIME_UP, World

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

_FIRST = Edition(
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
def step(worlds: Pointers[World], lesson: Lesson, first: int, end: int) -> None:
    for number in range(first, end):
        world = take(worlds, number)
        progress = world.ledger.progress[0]
        teach(worlds, world, progress, lesson, number)
        mark(lesson, number, progress, len(world.ships) // 2, _lead(world))
        lesson.is_over[number] = progress.ending != PLAYING
        lesson.episodes[number].is_time_up = progress.ending == TIME_UP


@kernel
def _lead(world: World) -> float:
    """The first team's, in whatever wins: kills, or upgrade points."""
    one, other = world.ledger.teams[0], world.ledger.teams[1]
    return float(one.kills - other.kills if world.rules[0].victory == BY_KILLS else one.points - other.points)


class SpaceLearning:
    editions = MappingProxyType({1: _FIRST})
    ticks_per_second = TICKS_PER_SECOND
    engine, step = staticmethod(advance), staticmethod(step)

    def world_of(self, match: SpaceMatch) -> World:
        return match.world

    def needs_python(self, world: World) -> bool:
        return bool(world.rules[0].is_networked)
