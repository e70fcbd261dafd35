"""Who controls each bot of a match: a bot file, a Python class, a policy or a person.

All of them are a `Controller`. The engine's side of the same interface is in commands.py.
"""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot, program_of, python_class_of
from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.brains.debug.explain import Reason, explain
from fieldcraft.brains.ir import Program
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.evaluator import distance
from fieldcraft.brains.vm.format import NONE, PLACE_SIZE, SELF, AgentMemory, AgentPool
from fieldcraft.brains.vm.interpreter import memory_of
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.errors import BotCrashError, InputError, suggest
from fieldcraft.core.random_numbers import uniform
from fieldcraft.core.tables import Floats, Table
from fieldcraft.core.user_code import error_in_user_code, file_of
from fieldcraft.games.kit.action_space import ActionSpace, ParsedOrder, order_parser
from fieldcraft.games.kit.commands import (
    LEARNER,
    POLICY,
    PROGRAM,
    PYTHON,
    Command,
    can_aim,
    give_action,
    give_order,
)
from fieldcraft.games.kit.state import Progress


class Turn(NamedTuple):
    """One bot, at the moment when its controller is asked."""

    bot: int  # its index in the match, first team first
    tick: int  # counted from 0
    memory: AgentMemory
    commands: Table[Command]  # one for each channel


class Senses:
    """What a Python bot knows, as given to its `decide` method. It is valid only during that call.

    Each sense of the game is an attribute. A number is a float, a fact is a bool, and a sense that has only
    labels is the set of those that hold. For a place, such as `senses.nearestEnemy`, it is whether the place
    is known.
    """

    def __init__(self, program: Program, turn: Turn) -> None:
        self._layout, self._allowed, self._turn = layout_of(program.vocabulary), program.senses, turn
        self._values = turn.memory.values
        for name in self._allowed & {"labels", "distance", "random"}:  # a game's own sense hides a method
            vars(self)[name] = self.__getattr__(name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        type = self._layout.senses[self._checked(name)].type
        if type is None:
            return Senses.labels(self, name)
        value = float(self._values[self._layout.slot(name)])
        return value if type == "number" else bool(value) if type == "fact" else value < math.inf

    def labels(self, name: str) -> frozenset[str]:
        """The labels of a sense that hold now: one from each of its groups."""
        groups = self._layout.senses[self._checked(name)].labels
        return frozenset(group[int(self._values[self._layout.slot(name, group[0])])] for group in groups)

    def distance(self, place: str) -> float:
        """The distance to a place, in the game's units. It is infinite if the place is missing."""
        if self._checked(place) not in self._layout.places:
            raise AttributeError(f"'{place}' is not a place.{suggest(place, self._layout.places)}")
        return distance(self._values, SELF, self._layout.slot(place))

    def random(self) -> float:
        """A random number from 0 to 1. Unlike those of `random`, these repeat with the match's seed."""
        return float(uniform(self._turn.memory.agent[0]))

    def _checked(self, name: str) -> str:
        if name not in self._layout.senses:
            raise AttributeError(f"There is no sense '{name}'.{suggest(name, self._layout.senses)}")
        if name not in self._allowed:
            raise AttributeError(f"'{name}' is a terrain sense, and this bot says that it is not aware.")
        return name


class Controller:
    """Decides what one bot does. `kind`, one of those in commands.py, tells the engine how to consult it."""

    kind: ClassVar[int]

    def decide(self, turn: Turn) -> None:
        """Write the bot's commands. The engine asks only the kinds PYTHON and POLICY."""

    def explain(self, memory: AgentMemory) -> tuple[Reason, ...]:
        """Why the bot is doing what it does, as far as that is known."""
        return ()


class ProgramController(Controller):
    """A bot file. The interpreter runs it inside the engine."""

    kind = PROGRAM

    def __init__(self, linked: LinkedPrograms) -> None:
        self._linked = linked

    def explain(self, memory: AgentMemory) -> tuple[Reason, ...]:
        return explain(self._linked, memory)


class LearnerController(Controller):
    """An agent in training, whose commands an environment's kernel writes before each tick."""

    kind = LEARNER


class PythonController(Controller):
    """An instance of a user's class, whose `decide(senses)` returns orders, or None to carry on."""

    kind = PYTHON

    def __init__(self, bot_class: type, program: Program) -> None:
        self._program = program
        self._parser = order_parser(layout_of(program.vocabulary), getattr(bot_class, "aware", True))
        self._orders: list[ParsedOrder] = []  # the last that it gave on each channel in use
        self._has_given_places = False
        self._instance = bot_class()

    def decide(self, turn: Turn) -> None:
        """The first channel is the bot's plan: its order runs until it ends, or until another can start.

        On any other channel an order stands, and starts again whenever it can, until the next answer.
        """
        answer, plan = self._instance.decide(Senses(self._program, turn)), turn.commands[0]
        plan.may_carry_on = answer is None
        if answer is None:
            plan.number = NONE
            return
        orders, values = self._parser.parse(answer), turn.memory.values
        running_plan = [order for order in self._orders if order.channel == 0]
        plan.may_carry_on = any(order.channel == 0 for order in orders)
        self._orders = []
        for command in turn.commands:
            command.number = NONE
        for order in orders:
            if order.channel == 0 and not can_aim(values, order.row.target):
                self._orders += running_plan  # which carries on, and must keep its own arguments
                continue
            self._orders.append(order)
            arguments: Floats = np.array([*order.arguments.values()])
            give_order(turn.commands[order.channel], values, order.row, arguments)
            self._has_given_places |= bool(order.places)
            if self._has_given_places:
                self._give_places(order, values)

    def _give_places(self, order: ParsedOrder, values: Floats) -> None:
        """Copy each place argument from its sense, or clear it."""
        layout = layout_of(self._program.vocabulary)
        declared = layout.actions[order.text.split()[0]].arguments
        for name in order.places.keys() - self._program.terrain_arguments:
            if declared[name].terrain:
                raise ValueError(f"To give the argument {name}, set `tactical = True` on the class.")
        for name, offset in layout.place_offsets.items():
            slot = layout.order_slot(order.channel) + offset
            source = layout.slot(order.places[name]) if name in order.places else None
            values[slot : slot + PLACE_SIZE] = (
                math.inf if source is None else values[source : source + PLACE_SIZE]
            )

    def explain(self, memory: AgentMemory) -> tuple[Reason, ...]:
        """Only its orders are known, and not why it gave them."""
        return tuple(
            Reason(Line(type(self._instance).__name__, 0, order.text), {**order.arguments, **order.places})
            for order in self._orders
            if memory.channels[order.channel].action != NONE
        )


class PolicyBot(ABC):
    """The base of the Python bots that choose among numbered actions. `fieldcraft.envs` makes them."""

    action_space: ClassVar[ActionSpace]

    @abstractmethod
    def act(self, turn: Turn) -> int:
        """The number of the action for this tick."""

    def decide(self, senses: Senses) -> int:
        """Having this method makes a class a Python bot. Its controller calls `act` directly."""
        return self.act(senses._turn)


class PolicyController(PythonController):
    """An instance of a `PolicyBot`. It gives an order for every channel in every tick."""

    kind = POLICY

    def decide(self, turn: Turn) -> None:
        actions, action = self._instance.action_space, self._instance.act(turn)
        self._orders = actions.orders[action]
        give_action(turn.commands, turn.memory.values, actions.table, action)


class PythonTeam:
    """Makes and asks the controllers of a Python bot's team. Its exceptions become `BotCrashError`."""

    def __init__(self, bot: Bot, bot_class: type, team: int, seed: int) -> None:
        self._bot, self._class, self._seed = bot, bot_class, seed
        self.number = team
        self.crash: BotCrashError | None = None  # kept, in case a custom game catches it
        self.seconds = 0.0  # the CPU time that its bots have taken to decide

    def new_controller(self, bot: int, tick: int) -> Controller:
        make = PolicyController if issubclass(self._class, PolicyBot) else PythonController
        try:
            return make(self._class, program_of(self._bot))
        except (Exception, SystemExit) as error:
            raise self._crash(error, bot, tick) from error

    def ask(self, controller: Controller, turn: Turn) -> None:
        began = time.thread_time()
        try:
            controller.decide(turn)
        except (Exception, SystemExit) as error:
            raise self._crash(error, turn.bot, turn.tick) from error
        self.seconds += time.thread_time() - began

    def whereabouts(self, bot: int, tick: int) -> str:
        """The start of a message about one of the team's bots."""
        return f"{self._bot.name}, as bot {bot} of team {self.number} at tick {tick} with seed {self._seed},"

    def _crash(self, error: BaseException, bot: int, tick: int) -> BotCrashError:
        opening = f"{self.whereabouts(bot, tick)} raised"
        crash = error_in_user_code(error, file_of(self._class), opening, BotCrashError)
        crash.team = self.number
        self.crash = crash
        return crash


class ControlledWorld(Protocol):
    """The tables of a compiled game's world that controllers work on. Each has a row for each bot."""

    @property
    def pool(self) -> AgentPool: ...

    @property
    def commands(self) -> Table[Table[Command]]: ...


C = TypeVar("C", bound=Controller)


class Controllers:
    """The controller of every bot in a match of a compiled game. Teams are of one size, first team first.

    `kinds` is the column of the game's own table from which its engine reads the kind of each bot's
    controller.
    """

    def __init__(
        self,
        bots: Sequence[Bot],
        linked: LinkedPrograms,
        world: ControlledWorld,
        kinds: NDArray[Any],
        progress: Progress,
        seed: int,
    ) -> None:
        self._world, self._kinds, self._progress = world, kinds, progress
        self._team_count, self._team_size = len(bots), len(kinds) // len(bots)
        self._controllers: list[Controller] = [ProgramController(linked)] * len(kinds)
        self._python_teams: dict[int, PythonTeam] = {}
        for number, bot in enumerate(bots):
            if bot_class := python_class_of(bot):
                team = self._python_teams[number] = PythonTeam(bot, bot_class, number, seed)
                for index in range(number * self._team_size, (number + 1) * self._team_size):
                    self.assign(index, team.new_controller(index, 0))

    @property
    def seconds(self) -> list[float]:
        """The CPU time that each team's controllers have spent in Python."""
        teams = self._python_teams
        return [teams[team].seconds if team in teams else 0.0 for team in range(self._team_count)]

    def check(self, index: int) -> int:
        """`index`, if there is such a bot."""
        return checked_bot_index(index, len(self._kinds))

    def assign(self, index: int, controller: C) -> C:
        """Hand a bot over to another controller."""
        self._controllers[index] = controller
        self._kinds[index] = controller.kind
        return controller

    def ask(self, index: int) -> None:
        """Let the controller that the engine has paused for decide."""
        world, team = self._world, index // self._team_size
        turn = Turn(index, int(self._progress.tick), memory_of(world.pool, index), world.commands[index])
        self._python_teams[team].ask(self._controllers[index], turn)

    def explain(self, index: int) -> tuple[Reason, ...]:
        return self._controllers[index].explain(memory_of(self._world.pool, index))


def checked_bot_index(index: int, count: int) -> int:
    """`index`, if it is that of one of a match's `count` bots."""
    if not 0 <= index < count:
        raise InputError(f"There is no bot {index}. They are 0 to {count - 1}, first team first.")
    return index
