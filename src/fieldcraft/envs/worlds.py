"""The matches behind an environment or a batch, and the arrays through which learners play them."""

import secrets
from typing import Any, ClassVar

import numpy as np

from fieldcraft.brains.bot import parts_of
from fieldcraft.brains.pilots import Senses, values_of
from fieldcraft.brains.shortlist import NO_CHOICE
from fieldcraft.core.chance import derive_key
from fieldcraft.core.errors import whole_number
from fieldcraft.core.indirection import Shelf
from fieldcraft.core.jit import specialised
from fieldcraft.core.tables import columns, table
from fieldcraft.envs.course import Course
from fieldcraft.envs.interface import Learner
from fieldcraft.games.lessons import Episode, Lesson, Seat, hear
from fieldcraft.games.protocol import MatchResult
from fieldcraft.games.registry import as_bot

_NEVER = -2  # a tick


class Worlds:
    """One compiled call steps them all, unless an opponent in Python or a network needs Python's turn."""

    def __init__(self, course: Course, count: int) -> None:
        dialect, seats = course.dialect, (count, len(course.agents))
        self._course, self._learning = course, dialect.learning
        self._newcomers: list[_Pupil] = []
        self._learner = as_bot(dialect.subclass(_Pupil, "Learner", newcomers=self._newcomers), None)
        self.lesson = Lesson(
            features=dialect.features,
            nodes=dialect.shortlist.nodes,
            ticks=dialect.ticks,
            shaping=course.shaping,
            episodes=table(Episode, count),
            is_over=np.zeros(count, bool),
            seats=table(Seat, seats),  # type: ignore[arg-type]
            actions=np.zeros(seats, np.int64),
            observations=np.zeros((*seats, len(dialect.names)), np.float32),
            rewards=np.zeros(seats, np.float32),
        )
        example, _ = course.start(self._learner, 0)
        world = self._learning.world_of(example)
        self._matches = [example] * count
        self.seeds: list[int] = []  # of the episodes under way
        self._shelf: Shelf[Any] = Shelf(count, world, self._learning.engine)
        self._step = specialised(self._learning.step, self._shelf.pointers, self.lesson, 0, 0)
        has_python_opponent = course.opponent is not None and parts_of(course.opponent)[1] is not None
        self._needs_python = has_python_opponent or self._learning.needs_python(world)

    def reset(self, seed: int | None) -> None:
        """World n plays the seed plus n. With none, each goes on to its next episode, or to any at first."""
        count = len(self._matches)
        if seed is None and self.seeds:
            for number in range(count):
                self.restart(number)
            return
        first = secrets.randbits(62) if seed is None else whole_number("seed", seed, least=0)
        self.seeds = list(range(first, first + count))
        for number in range(count):
            self._start(number)

    def restart(self, number: int) -> None:
        self.seeds[number] = derive_key("episode", self.seeds[number])
        self._start(number)

    def step(self) -> None:
        if self._needs_python:
            for match in self._matches:
                match.advance(self.lesson.ticks)
        self._step(self._shelf.pointers, self.lesson, 0, len(self._matches))

    def result(self, number: int) -> MatchResult:
        return self._matches[number].result()

    def conclude(self, number: int) -> tuple[int, bool]:
        """Reward the winners of a match that has ended. Returns red's prize, and whether time ran out."""
        episode, size, prize = self.lesson.episodes[number], self._course.team_size, 0
        if (winner := self.result(number).winner) is not None:
            prize = 1 if winner == episode.side else -1
            self.lesson.rewards[number, :size] += prize
            self.lesson.rewards[number, size:] -= prize
        return prize, bool(episode.is_time_up)

    def _start(self, number: int) -> None:
        """It plays the first tick, in which the learners only look."""
        self._newcomers.clear()
        match, side = self._course.start(self._learner, self.seeds[number])
        self._matches[number], self._shelf[number] = match, self._learning.world_of(match)
        columns(self.lesson.episodes)[number] = side, 0, 0.0, False
        columns(self.lesson.seats)[number] = NO_CHOICE, _NEVER, False
        if self._needs_python:
            for index, pupil in enumerate(self._newcomers, side * self._course.team_size):
                pupil.place = self.lesson, number, index % len(self._newcomers)
            match.advance(1)
        self._step(self._shelf.pointers, self.lesson, number, number + 1)


class _Pupil(Learner):
    """It is asked only in a match that Python plays. Otherwise a kernel answers for it."""

    newcomers: ClassVar[list["_Pupil"]]
    place: tuple[Lesson, int, int]  # with its world and its seat

    def __init__(self) -> None:
        self.newcomers.append(self)

    def decide(self, senses: Senses) -> int:
        return hear(*self.place, values_of(senses), self.tick(senses))
