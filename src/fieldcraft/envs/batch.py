"""Many worlds, stepped together from arrays."""

import numpy as np
from numpy.typing import ArrayLike

from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.tables import Bools
from fieldcraft.envs.course import Course
from fieldcraft.envs.worlds import Worlds
from fieldcraft.games.observations import Observations

MOST_BOTS = 1_000_000  # in all the worlds


class Batch:
    """Make one with `Env.batch`. Arrays run over [world, agent], and the next step overwrites them."""

    def __init__(self, course: Course, count: int) -> None:
        count = whole_number("The number of worlds", count, least=1, most=MOST_BOTS // (2 * course.team_size))
        self._course, self._worlds = course, Worlds(course, count)
        self._choices = len(course.dialect.orders)
        self._terminated, self._truncated = np.zeros((2, count), bool)
        self.interface, self.agents = course.interface, course.agents
        self.final_observations = np.zeros_like(self._worlds.lesson.observations)
        self.final_outcomes = np.zeros(count, np.int64)  # 1 where red won, -1 where it lost, 0 for a draw

    def __reduce__(self) -> tuple[type, tuple[Course, int]]:
        """A copy is a new batch with the same arguments."""
        return Batch, (self._course, len(self))

    def __len__(self) -> int:
        return len(self._terminated)

    def reset(self, seed: int | None = None) -> Observations:
        """World n plays the episodes that one environment would from the seed plus n."""
        self._worlds.reset(seed)
        return self._worlds.lesson.observations

    def step(self, actions: ArrayLike) -> tuple[Observations, Observations, Bools, Bools]:
        """Returns observations, rewards, and for each world whether it was terminated or truncated.

        Such a world starts anew at once. `final_observations` and `final_outcomes` keep its end.
        """
        worlds, lesson = self._worlds, self._worlds.lesson
        if not worlds.seeds:
            raise InputError("Call reset() before step().")
        lesson.actions[:] = self._checked(actions)
        worlds.step()
        self._terminated[:] = self._truncated[:] = False
        for number in lesson.is_over.nonzero()[0].tolist():
            self.final_outcomes[number], is_time_up = worlds.conclude(number)
            (self._truncated if is_time_up else self._terminated)[number] = True
            self.final_observations[number] = lesson.observations[number]
            worlds.restart(number)
        return lesson.observations, lesson.rewards, self._terminated, self._truncated

    def _checked(self, actions: ArrayLike) -> ArrayLike:
        shape = self._worlds.lesson.actions.shape
        try:
            given = np.asarray(actions)
            is_shaped = given.shape == shape and given.dtype.kind in "iu"
            if is_shaped and given.min() >= 0 and given.max() < self._choices:
                return given
        except ValueError:  # ragged lists
            pass
        raise InputError(f"Actions are whole numbers from 0 to {self._choices - 1}, in the shape {shape}.")
