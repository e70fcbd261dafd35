"""Stepping worlds for learners, in any game.

A learner is a Python bot to the engine. Before each tick these kernels give the order that it chose after its
last observation, so that the engine need not stop to ask; afterwards they note what it sensed. So all can
choose at once, a tick late, and the engine plays just as it does when `compare` asks a trained policy.
"""

from typing import NamedTuple, Protocol, TypeVar

from fieldcraft.brains.runtime.model import Brains, Minds
from fieldcraft.brains.runtime.thinking import memory_of
from fieldcraft.brains.shortlist import choose
from fieldcraft.core.indirection import Pointers, call
from fieldcraft.core.jit import entry_point, kernel, prefetch
from fieldcraft.core.tables import Bools, Floats, Ints, Table
from fieldcraft.games.observations import Features, Observations, observe

_PLAYING = 0  # the ending of a match that has none yet, in every game
_SENSE_LINES = 16  # of the cache, which hold the senses and the orders


class Seat:
    """One learner in one world."""

    choice: int  # its action in the last step, which it keeps to if it may not choose
    asked_at: int  # a tick
    is_present: bool  # it was alive in its last observation, and so may choose


class Episode:
    side: int  # the team that has the first seats
    until: int  # the tick at which this step ends
    lead: float  # of that team
    is_time_up: bool


class Lesson(NamedTuple):
    features: Features
    nodes: Ints  # of the learners' shortlist
    ticks: int  # in a step
    shaping: float  # the reward for each unit of lead gained
    episodes: Table[Episode]  # one for each world
    is_over: Bools
    seats: Table[Table[Seat]]  # [world, seat], like the rest
    actions: Ints
    observations: Observations
    rewards: Observations


class _World(Protocol):
    @property
    def brains(self) -> Brains: ...

    @property
    def minds(self) -> Minds: ...


class _Clock(Protocol):
    tick: int
    ending: int


World = TypeVar("World", bound=_World)


@kernel
def teach(worlds: Pointers[World], world: World, clock: _Clock, lesson: Lesson, number: int) -> None:
    """Play one world's step, unless Python has."""
    episode, bots = lesson.episodes[number], len(world.minds.values)
    episode.until += lesson.ticks if episode.until > 0 else 1  # the first brings the first observation
    first, seats = episode.side * (bots // 2), lesson.actions.shape[1]
    for index in range(bots):
        prefetch(world.minds.values, index, _SENSE_LINES)
    while clock.tick < episode.until and clock.ending == _PLAYING:
        tick = clock.tick
        for seat in range(seats):
            memory = memory_of(world.minds, _bot_in(seat, first, bots))
            choose(world.brains, memory, lesson.nodes[_choice(lesson, number, seat)])
            prefetch(lesson.observations[number], seat)
        call(worlds, world, tick + 1)
        for seat in range(seats):
            memory = memory_of(world.minds, _bot_in(seat, first, bots))
            if not memory.mind[0].is_told:  # it was alive to take the order
                _hear(lesson, number, seat, memory.values, tick)


@kernel
def _bot_in(seat: int, first: int, bots: int) -> int:
    return first + seat if first + seat < bots else first + seat - bots


@kernel
def mark(lesson: Lesson, number: int, clock: _Clock, team_size: int, first_teams_lead: float) -> None:
    """Reward the step that has been played, and blank the observations of the dead."""
    episode = lesson.episodes[number]
    lead = first_teams_lead if episode.side == 0 else -first_teams_lead
    reward, episode.lead = lesson.shaping * (lead - episode.lead), lead
    for index in range(lesson.rewards.shape[1]):
        seat = lesson.seats[number][index]
        seat.choice, seat.is_present = _choice(lesson, number, index), seat.asked_at == clock.tick - 1
        if episode.until > 1:  # or else the rewards of the last episode's end have yet to be read
            lesson.rewards[number, index] = reward if index < team_size else 0 - reward
        for column in range(0 if seat.is_present else lesson.observations.shape[2]):
            lesson.observations[number, index, column] = 0


@entry_point
def hear(lesson: Lesson, number: int, index: int, values: Floats, tick: int) -> int:
    """For a match that Python plays."""
    return _hear(lesson, number, index, values, tick)


@kernel
def _hear(lesson: Lesson, number: int, index: int, values: Floats, tick: int) -> int:
    """Note what a learner senses, and return the action that it is to take."""
    seat = lesson.seats[number][index]
    observe(lesson.features, values, lesson.observations[number, index])
    seat.asked_at = tick
    return _choice(lesson, number, index)


@kernel
def _choice(lesson: Lesson, number: int, index: int) -> int:
    seat = lesson.seats[number][index]
    return int(lesson.actions[number, index]) if seat.is_present else seat.choice
