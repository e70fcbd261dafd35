"""Many worlds that are stepped together: the matches behind an `Env` or a `Batch`."""

import secrets
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from fieldcraft.brains.bot import python_class_of
from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Bools, columns, table
from fieldcraft.envs.config import EnvConfig
from fieldcraft.games.kit.action_space import NO_ACTION
from fieldcraft.games.kit.controllers import LearnerController, PolicyBot, Turn
from fieldcraft.games.kit.observations import Observations
from fieldcraft.games.kit.vector_env import EnvBuffers, Episode, LearnerState, observe_and_act
from fieldcraft.games.registry import as_bot
from fieldcraft.games.results import MatchResult

MOST_BOTS = 1_000_000  # in all the worlds of a batch

_NEVER = -2  # a tick


class VectorEnv:
    """Steps all its worlds in one compiled call, unless the opponent, a network or the game needs Python."""

    def __init__(self, config: EnvConfig, count: int) -> None:
        spaces, shape = config.spaces, (count, len(config.agents))
        self._config = config
        self.buffers = EnvBuffers(
            features=spaces.features,
            action_table=spaces.actions.table,
            ticks_per_step=spaces.ticks,
            shaping=config.shaping,
            episodes=table(Episode, count),
            is_over=np.zeros(count, bool),
            learners=table(LearnerState, shape),  # type: ignore[arg-type]
            actions=np.zeros(shape, np.int64),
            observations=np.zeros((*shape, len(spaces.feature_names)), np.float32),
            rewards=np.zeros(shape, np.float32),
        )
        self._advancing = 0  # the world that Python is advancing
        learner = spaces.bot_class(_LearnerBot, "Learner", answer=self._answer, _max_agents=config.team_size)
        self._learner = as_bot(learner, spaces.game)
        example, _ = config.start(self._learner, 0)
        self._matches: list[Any] = [example] * count
        self._worlds = spaces.env.worlds(count, example, self.buffers)
        has_python_opponent = config.opponent is not None and python_class_of(config.opponent) is not None
        self._needs_python = has_python_opponent or spaces.env.needs_python(example)
        self.seeds: list[int] = []  # of the episodes under way

    def reset(self, seed: int | None) -> None:
        """World n plays the seed plus n. With no seed, each world goes on to its next episode."""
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
        """Start one world's next episode, whose seed derives from the last."""
        self.seeds[number] = derive_key("episode", self.seeds[number])
        self._start(number)

    def step(self) -> None:
        """Play one step in every world, with the actions in `buffers`."""
        for number in range(len(self._matches) if self._needs_python else 0):
            self._advance(number, self.buffers.ticks_per_step)
        self._worlds.step(self.buffers, 0, len(self._matches))

    def result(self, number: int) -> MatchResult:
        result: MatchResult = self._matches[number].result()
        return result

    def conclude(self, number: int) -> int:
        """Reward the winners of a match that has ended. Returns red's outcome: 1, -1, or 0 for a draw."""
        episode, size, outcome = self.buffers.episodes[number], self._config.team_size, 0
        if (winner := self.result(number).winner) is not None:
            outcome = 1 if winner == episode.side else -1
            self.buffers.rewards[number, :size] += outcome
            self.buffers.rewards[number, size:] -= outcome
        return outcome

    def _start(self, number: int) -> None:
        """Begin an episode and play its first tick, in which the learners only observe."""
        match, side = self._config.start(self._learner, self.seeds[number])
        self._matches[number] = self._worlds[number] = match
        columns(self.buffers.episodes)[number] = side, 0, 0.0
        columns(self.buffers.learners)[number] = NO_ACTION, _NEVER, False
        if self._needs_python:
            self._advance(number, 1)
        else:
            size, controller = self._config.team_size, LearnerController()
            for learner in range(len(self._config.agents)):
                self._matches[number].controllers.assign((side * size + learner) % (2 * size), controller)
        self._worlds.step(self.buffers, number, number + 1)

    def _advance(self, number: int, ticks: int) -> None:
        self._advancing = number
        self._matches[number].advance(ticks)

    def _answer(self, turn: Turn, is_new_agent: bool) -> int:
        number, size = self._advancing, self._config.team_size
        learner = (turn.bot - int(self.buffers.episodes[number].side) * size) % (2 * size)
        if is_new_agent:  # it has no action to repeat, even if the agent that it replaces had one
            columns(self.buffers.learners)[number, learner] = NO_ACTION, _NEVER, False
        return observe_and_act(self.buffers, number, learner, turn.memory.values, turn.tick)


class _LearnerBot(PolicyBot):
    """The bot of a learning team. It is asked only in a match that Python advances."""

    answer: ClassVar[Callable[[Turn, bool], int]]
    _is_new = True

    def act(self, turn: Turn) -> int:
        is_new, self._is_new = self._is_new, False
        return type(self).answer(turn, is_new)


class Batch:
    """Many copies of an environment, stepped from arrays. Make one with `Env.batch`.

    Arrays run over [world, agent]. The next step overwrites them, so copy what you keep.
    """

    def __init__(self, config: EnvConfig, count: int) -> None:
        count = whole_number("The number of worlds", count, least=1, most=MOST_BOTS // (2 * config.team_size))
        self._config, self._env = config, VectorEnv(config, count)
        self._action_count = len(config.spaces.orders)
        self._terminated, self._truncated = np.zeros((2, count), bool)
        self.interface = config.interface  # what a policy observes and does
        self.agents = config.agents  # the learners' names, in the order of the arrays
        # the last observations of each world's last finished episode
        self.final_observations = np.zeros_like(self._env.buffers.observations)
        self.final_outcomes = np.zeros(
            count, np.int64
        )  # 1 if the red_ agents won it, -1 if they lost, else 0

    def __reduce__(self) -> tuple[type, tuple[EnvConfig, int]]:
        """A copy is a new batch with the same arguments."""
        return Batch, (self._config, len(self))

    def __len__(self) -> int:
        """The number of worlds."""
        return len(self._terminated)

    def reset(self, seed: int | None = None) -> Observations:
        """Start every world anew. World n plays the episodes that one environment would from `seed` + n."""
        self._env.reset(seed)
        return self._env.buffers.observations

    def step(self, actions: ArrayLike) -> tuple[Observations, Observations, Bools, Bools]:
        """Returns observations, rewards, and for each world whether it was terminated or truncated.

        Every ending is a termination, even at the time limit. A world that ends starts anew at once, and
        `final_observations` and `final_outcomes` keep its end.
        """
        env, buffers = self._env, self._env.buffers
        if not env.seeds:
            raise InputError("Call reset() before step().")
        buffers.actions[:] = self._checked(actions)
        env.step()
        self._terminated[:] = buffers.is_over
        self._truncated[:] = False
        for number in self._terminated.nonzero()[0].tolist():
            self.final_outcomes[number] = env.conclude(number)
            self.final_observations[number] = buffers.observations[number]
            env.restart(number)
        return buffers.observations, buffers.rewards, self._terminated, self._truncated

    def _checked(self, actions: ArrayLike) -> ArrayLike:
        shape = self._env.buffers.actions.shape
        if np.ma.is_masked(actions):
            raise InputError(
                "Some actions are masked. Give every agent an action: a dead agent's is ignored."
            )
        try:
            given = np.asarray(actions)
            is_shaped = given.shape == shape and given.dtype.kind in "iu"
            if is_shaped and given.min() >= 0 and given.max() < self._action_count:
                return given
        except ValueError:  # ragged lists
            pass
        raise InputError(
            f"Actions are whole numbers from 0 to {self._action_count - 1}, in the shape {shape}."
        )
