"""The games as PettingZoo parallel environments."""

from collections.abc import Mapping, Sequence
from operator import index
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

from fieldcraft.core.errors import InputError
from fieldcraft.envs.batch import Batch
from fieldcraft.envs.course import Course, Maps
from fieldcraft.envs.interface import Interface
from fieldcraft.envs.worlds import Worlds
from fieldcraft.games.observations import Observations
from fieldcraft.games.protocol import MatchResult
from fieldcraft.games.registry import BotLike

T = TypeVar("T")
Each = dict[str, T]  # by agent


class Env(ParallelEnv):  # type: ignore[misc]
    """Make one with `ctf_env` or `space_env`. The dead stay in `agents`, and observe only zeros."""

    render_mode = None

    def __init__(self, course: Course) -> None:
        self._course, self._worlds = course, Worlds(course, 1)
        self.interface = interface = course.interface
        self.metadata = {"name": f"{interface.game}_v{interface.version}", "render_modes": []}
        self.possible_agents = list(course.agents)
        self.agents: list[str] = []
        self._choices, shape = len(course.dialect.orders), (len(interface.features),)
        self.observation_spaces = {agent: Box(0, 1, shape, np.float32) for agent in course.agents}
        self.action_spaces: Each[Discrete[np.int64]] = {
            agent: Discrete(self._choices) for agent in course.agents
        }
        lesson = self._worlds.lesson
        self._actions, self._rewards = lesson.actions[0], lesson.rewards[0]
        self._observations = lesson.observations[0]

    def __reduce__(self) -> tuple[type, tuple[Course]]:
        """A copy, here or in another process, is a new environment with the same arguments."""
        return Env, (self._course,)

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Each[Observations], Each[dict[str, Any]]]:
        """An agent's info has the episode's `seed`, and its `team` in `result()`. There are no options."""
        self._worlds.reset(seed)
        self.agents = agents = list(self._course.agents)
        seed, size = self._worlds.seeds[0], self._course.team_size
        infos = {
            agent: {"seed": seed, "team": (seed + seat // size) % 2} for seat, agent in enumerate(agents)
        }
        return dict(zip(agents, self._observations.copy(), strict=True)), infos

    def step(
        self, actions: Mapping[str, SupportsIndex]
    ) -> tuple[Each[Observations], Each[float], Each[bool], Each[bool], Each[dict[str, Any]]]:
        if not self.agents:
            raise InputError("No episode is under way. Call reset() before step().")
        agents, worlds = self._course.agents, self._worlds
        self._actions[:] = self._checked(actions)
        worlds.step()
        is_terminated = is_truncated = False
        if worlds.lesson.is_over[0]:
            _, is_truncated = worlds.conclude(0)
            is_terminated, self.agents = not is_truncated, []
        return (
            dict(zip(agents, self._observations.copy(), strict=False)),
            dict(zip(agents, self._rewards.tolist(), strict=False)),
            dict.fromkeys(agents, is_terminated),
            dict.fromkeys(agents, is_truncated),
            {agent: {} for agent in agents},
        )

    def result(self) -> MatchResult:
        """How the episode's match ended, or how it stands."""
        if not self._worlds.seeds:
            raise InputError("No episode has begun. Call reset() before result().")
        return self._worlds.result(0)

    def batch(self, worlds: int) -> Batch:
        """This many copies, which one call steps."""
        return Batch(self._course, worlds)

    def render(self) -> None:
        """Nothing. To watch a policy, make it a bot and record a replay of its match."""

    def _checked(self, actions: Mapping[str, SupportsIndex]) -> list[int]:
        try:
            numbers = [index(actions[agent]) for agent in self._course.agents]
            if min(numbers) >= 0 and max(numbers) < self._choices:
                return numbers
        except (LookupError, TypeError):
            pass
        raise InputError(
            f"Give a dict with an action for each of `agents`: a whole number from 0 to {self._choices - 1}."
        )


def ctf_env(
    opponent: BotLike | None = "rusher",
    *,
    maps: Maps = (),
    settings: Mapping[str, object] | None = None,
    terrain: bool = True,
    orders: Sequence[str] | None = None,
    ticks_per_step: int = 1,
    shaping: float = 0.1,
    version: int = 1,
) -> Env:
    """Capture the flag against any bot. With no `opponent`, both teams learn.

    A win gives 1 and a loss -1. Each step adds `shaping` times the lead gained, in health and the flag.
    `terrain`, `orders`, `ticks_per_step` and `version` make up the `Interface`.
    """
    interface = Interface("ctf", version, terrain, ticks_per_step, orders)
    return Env(Course(interface, opponent, maps, settings, shaping))


def space_env(
    opponent: BotLike | None = "fsm",
    *,
    settings: Mapping[str, object] | None = None,
    orders: Sequence[str] | None = None,
    ticks_per_step: int = 1,
    shaping: float = 0.1,
    version: int = 1,
) -> Env:
    """The space game for two teams, like `ctf_env`. The lead is in kills, or in points if those win."""
    interface = Interface("space", version, ticks_per_step=ticks_per_step, orders=orders)
    return Env(Course(interface, opponent, (), settings, shaping))
