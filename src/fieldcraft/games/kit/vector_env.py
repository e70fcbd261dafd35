"""The kernels behind `fieldcraft.envs`: giving learners' actions, observing, and computing rewards.

Before each tick, a learner's commands are written from the action that it chose after its last observation,
so the engine need not pause to ask. After the tick, its senses are copied into its observation. All learners
can therefore choose at once, one tick late. A trained policy, as a bot, acts with the same delay.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol, TypeVar

from fieldcraft.brains.vm.format import AgentPool
from fieldcraft.core.jit import entry_point, kernel, prefetch, specialised
from fieldcraft.core.pointers import Pointers, PointerTable, call_entry_point
from fieldcraft.core.tables import Bools, Floats, Ints, Table
from fieldcraft.games.kit.commands import ActionTable, Command, give_action
from fieldcraft.games.kit.observations import EnvVersion, Features, Observations, observe
from fieldcraft.games.kit.state import PLAYING, Progress

_SENSE_LINES = 16  # cache lines that hold a bot's senses and orders


class LearnerState:
    """One learner in one world."""

    action: int  # its action in the last step, which it repeats while it cannot choose
    observed_at: int  # the tick of its last observation
    can_choose: bool  # it was alive in its last observation


class Episode:
    """The episode that one world is playing."""

    side: int  # the team of the first learners, who are called red
    until: int  # the tick at which the current step ends
    lead: float  # red's lead after the last step


class EnvBuffers(NamedTuple):
    """The arrays through which learners play a batch of worlds."""

    features: Features
    action_table: ActionTable
    ticks_per_step: int
    shaping: float  # the reward for each unit of lead gained
    episodes: Table[Episode]  # [world]
    is_over: Bools  # [world]
    learners: Table[Table[LearnerState]]  # [world, learner]
    actions: Ints  # [world, learner]
    observations: Observations  # [world, learner, feature]
    rewards: Observations  # [world, learner]


class Worlds(Protocol):
    """The matches of a batch, as their game steps them."""

    def __setitem__(self, world: int, match: Any) -> None:
        """Put a match that has not begun in the place of a world's last one."""

    def step(self, buffers: EnvBuffers, first: int, end: int) -> None:
        """Play what Python has not yet played of these worlds' step, and call `reward_step` for each."""


class GameEnv(Protocol):
    """What a game supplies so that policies can be trained in it. Its matches then have two teams."""

    @property
    def versions(self) -> Mapping[int, EnvVersion]: ...

    def needs_python(self, match: Any) -> bool:
        """Whether the match must be advanced from Python, even if no bot in it is written in Python."""

    def worlds(self, count: int, example: Any, buffers: EnvBuffers) -> Worlds: ...


class CompiledWorlds:
    """The `Worlds` of a compiled game. One call of `step`, an entry point of the game, steps them all."""

    def __init__(
        self,
        count: int,
        example: Any,
        buffers: EnvBuffers,
        engine: Callable[[Any, int], int],
        step: Callable[[Pointers[Any], EnvBuffers, int, int], None],
    ) -> None:
        self._worlds: PointerTable[Any] = PointerTable(count, example.world, engine)
        self._matches: list[Any] = [None] * count  # a match owns what its world's callbacks point at
        self._step = specialised(step, self._worlds.pointers, buffers, 0, 0)

    def __setitem__(self, world: int, match: Any) -> None:
        self._worlds[world] = match.world
        self._matches[world] = match

    def step(self, buffers: EnvBuffers, first: int, end: int) -> None:
        self._step(self._worlds.pointers, buffers, first, end)


class _World(Protocol):
    @property
    def pool(self) -> AgentPool: ...

    @property
    def commands(self) -> Table[Table[Command]]: ...


World = TypeVar("World", bound=_World)


@kernel
def play_step(
    worlds: Pointers[World], world: World, progress: Progress, buffers: EnvBuffers, number: int
) -> None:
    """Play the step of world `number` in a compiled game, unless Python has already played it."""
    values, bots = world.pool.values, len(world.pool.values)
    until, learners = begin_step(buffers, number), buffers.actions.shape[1]
    first = buffers.episodes[number].side * (bots // 2)
    for index in range(bots):
        prefetch(values, index, _SENSE_LINES)
    while progress.tick < until and progress.ending == PLAYING:
        tick = progress.tick
        for learner in range(learners):
            bot = _bot_of(learner, first, bots)
            give_action(
                world.commands[bot], values[bot], buffers.action_table, _action(buffers, number, learner)
            )
            prefetch(buffers.observations[number], learner)
        call_entry_point(worlds.function, world, tick + 1)
        for learner in range(learners):
            bot = _bot_of(learner, first, bots)
            if not world.commands[bot][0].is_pending:  # the bot was alive to run its commands
                _observe(buffers, number, learner, values[bot], tick)


@kernel
def begin_step(buffers: EnvBuffers, number: int) -> int:
    """The tick at which a world's next step ends. The first step is one tick, to get an observation."""
    episode = buffers.episodes[number]
    episode.until += buffers.ticks_per_step if episode.until > 0 else 1
    return episode.until


@kernel
def reward_step(buffers: EnvBuffers, number: int, tick: int, team_size: int, first_teams_lead: float) -> None:
    """Reward the step that a world has played, and zero the observations of its dead learners."""
    episode = buffers.episodes[number]
    lead = first_teams_lead if episode.side == 0 else -first_teams_lead
    reward = buffers.shaping * (lead - episode.lead)
    episode.lead = lead
    for index in range(buffers.rewards.shape[1]):
        learner = buffers.learners[number][index]
        learner.action = _action(buffers, number, index)
        learner.can_choose = learner.observed_at == tick - 1
        if episode.until > 1:  # in a first step, the last episode's final rewards have yet to be read
            buffers.rewards[number, index] = reward if index < team_size else 0 - reward
        for column in range(0 if learner.can_choose else buffers.observations.shape[2]):
            buffers.observations[number, index, column] = 0


@entry_point
def observe_and_act(buffers: EnvBuffers, number: int, learner: int, values: Floats, tick: int) -> int:
    """For a match that Python advances: take a learner's observation, and return its action."""
    _observe(buffers, number, learner, values, tick)
    return _action(buffers, number, learner)


@kernel
def _observe(buffers: EnvBuffers, number: int, learner: int, values: Floats, tick: int) -> None:
    observe(buffers.features, values, buffers.observations[number, learner])
    buffers.learners[number][learner].observed_at = tick


@kernel
def _action(buffers: EnvBuffers, number: int, index: int) -> int:
    learner = buffers.learners[number][index]
    return int(buffers.actions[number, index]) if learner.can_choose else learner.action


@kernel
def _bot_of(learner: int, first: int, bots: int) -> int:
    return first + learner if first + learner < bots else first + learner - bots
