"""The games as PettingZoo parallel environments."""

from collections.abc import Mapping, Sequence
from operator import index
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

from fieldcraft.core.errors import InputError
from fieldcraft.envs.config import EnvConfig, Maps
from fieldcraft.envs.interface import Interface
from fieldcraft.envs.vector_env import Batch, VectorEnv
from fieldcraft.games.kit.observations import Observations
from fieldcraft.games.registry import BotLike, GameLike, as_game
from fieldcraft.games.results import MatchResult

T = TypeVar("T")
Each = dict[str, T]  # by agent


class Env(ParallelEnv):  # type: ignore[misc]
    """A game as a PettingZoo parallel environment. Make one with `ctf_env`, `space_env` or `custom_env`.

    An episode is one match. Dead agents stay in `agents` until it ends, and observe only zeros.
    """

    render_mode = None  # always None: to watch a policy, record a replay

    def __init__(self, config: EnvConfig) -> None:
        self._config, self._env = config, VectorEnv(config, 1)
        self.interface = interface = config.interface  # what a policy observes and does
        # PettingZoo's description of the environment
        self.metadata = {"name": f"{interface.game}_v{interface.version}", "render_modes": []}
        self.possible_agents = list(config.agents)  # the learners' names: "red_0", "red_1" and so on
        self.agents: list[str] = []  # the same names during an episode, and otherwise empty
        self._action_count, shape = len(config.spaces.orders), (len(interface.features),)
        # each agent's `observation_space`
        self.observation_spaces = {agent: Box(0, 1, shape, np.float32) for agent in config.agents}
        # each agent's `action_space`
        self.action_spaces: Each[Discrete[np.int64]] = {
            agent: Discrete(self._action_count) for agent in config.agents
        }
        buffers = self._env.buffers
        self._actions, self._rewards = buffers.actions[0], buffers.rewards[0]
        self._observations = buffers.observations[0]

    def __reduce__(self) -> tuple[type, tuple[EnvConfig]]:
        """A copy, here or in another process, is a new environment with the same arguments."""
        return Env, (self._config,)

    def observation_space(self, agent: str) -> Box:
        """A box of numbers from 0 to 1, which `interface.features` names."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "Discrete[np.int64]":
        """The indices of `interface.orders`."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Each[Observations], Each[dict[str, Any]]]:
        """Start an episode. Each agent's info has the episode's `seed` and the agent's `team`."""
        self._env.reset(seed)
        self.agents = agents = list(self._config.agents)
        seed, size = self._env.seeds[0], self._config.team_size
        infos = {
            agent: {"seed": seed, "team": (seed + learner // size) % 2}
            for learner, agent in enumerate(agents)
        }
        return dict(zip(agents, self._observations.copy(), strict=True)), infos

    def step(
        self, actions: Mapping[str, SupportsIndex]
    ) -> tuple[Each[Observations], Each[float], Each[bool], Each[bool], Each[dict[str, Any]]]:
        """Play one step. Returns observations, rewards, terminations, truncations and infos, by agent.

        The time limit is a rule of the game, so every ending is a termination, and none is a truncation.
        """
        if not self.agents:
            raise InputError("No episode is under way. Call reset() before step().")
        agents, env = self._config.agents, self._env
        self._actions[:] = self._checked(actions)
        env.step()
        if is_terminated := bool(env.buffers.is_over[0]):
            env.conclude(0)
            self.agents = []
        return (
            dict(zip(agents, self._observations.copy(), strict=False)),
            dict(zip(agents, self._rewards.tolist(), strict=False)),
            dict.fromkeys(agents, is_terminated),
            dict.fromkeys(agents, False),
            {agent: {} for agent in agents},
        )

    def result(self) -> MatchResult:
        """How the episode's match ended, or how it stands."""
        if not self._env.seeds:
            raise InputError("No episode has begun. Call reset() before result().")
        return self._env.result(0)

    def batch(self, worlds: int) -> Batch:
        """This many copies of the environment, which one call steps together."""
        return Batch(self._config, worlds)

    def render(self) -> None:
        """Does nothing. To watch a policy, make it a bot and record a replay of its match."""

    def _checked(self, actions: Mapping[str, SupportsIndex]) -> list[int]:
        try:
            numbers = [index(actions[agent]) for agent in self._config.agents]
            if min(numbers) >= 0 and max(numbers) < self._action_count:
                return numbers
        except (LookupError, TypeError):
            pass
        last = self._action_count - 1
        raise InputError(f"Give a dict with an action for each of `agents`: a whole number from 0 to {last}.")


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

    A win gives 1 and a loss -1. Each step adds `shaping` times the change in the team's lead, in which
    carrying the flag counts 1, and so does a whole team's health.
    `terrain`, `orders`, `ticks_per_step` and `version` make up the `Interface`.
    """
    interface = Interface("ctf", version, terrain, ticks_per_step, orders)
    return Env(EnvConfig(interface, opponent, maps, settings, shaping))


def space_env(
    opponent: BotLike | None = "fsm",
    *,
    settings: Mapping[str, object] | None = None,
    orders: Sequence[str] | None = None,
    ticks_per_step: int = 1,
    shaping: float = 0.1,
    version: int = 1,
) -> Env:
    """The space game for two teams, like `ctf_env`.

    The lead is counted in kills, or in upgrade points if the setting `victory` is not "kills".
    """
    interface = Interface("space", version, ticks_per_step=ticks_per_step, orders=orders)
    return Env(EnvConfig(interface, opponent, (), settings, shaping))


def custom_env(
    game: GameLike,
    opponent: BotLike | None = None,
    *,
    maps: Maps = (),
    settings: Mapping[str, object] | None = None,
    orders: Sequence[str] | None = None,
    ticks_per_step: int = 1,
    shaping: float = 0.1,
) -> Env:
    """A game of your own for two teams, like `ctf_env`. `game` is its class, an instance or `file.py:Class`.

    A learner observes every sense of the game's vocabulary. The lead is the difference of the teams' scores.
    """
    name = as_game(game).vocabulary.game
    interface = Interface(name, ticks_per_step=ticks_per_step, orders=orders, custom_game=game)
    return Env(EnvConfig(interface, opponent, maps, settings, shaping))
