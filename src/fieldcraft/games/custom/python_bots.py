"""A team of Python bots in a custom game. The game steps it as it steps any `Crowd`."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from fieldcraft.brains.bot import Bot, program_of, python_class_of
from fieldcraft.brains.compiler.linker import link
from fieldcraft.brains.debug.explain import Reason
from fieldcraft.brains.host.agent_group import AgentGroup
from fieldcraft.brains.vm.format import NOW, AgentMemory
from fieldcraft.core.errors import InputError
from fieldcraft.core.jit import entry_point, specialised
from fieldcraft.core.tables import Ints, Table, columns
from fieldcraft.games.kit.action_space import new_commands
from fieldcraft.games.kit.commands import Command, run_commands
from fieldcraft.games.kit.controllers import Controller, PythonTeam, Turn


class PythonAgentGroup(AgentGroup):
    """Agents whose channels are filled in by controllers. Each new agent gets a new instance of the class.

    `first_bot` is the match's index for the agent in row 0, and `clock` gives the match's tick.
    """

    def __init__(self, bot: Bot, team: PythonTeam, first_bot: int, clock: Callable[[], int]) -> None:
        super().__init__(program_of(bot), link([program_of(bot)]))
        self.only_thinks = False
        self._max_agents = getattr(python_class_of(bot), "_max_agents", math.inf)
        self._team, self._first_bot, self._clock = team, first_bot, clock
        self._controllers: dict[int, tuple[Controller, Table[Command]]] = {}  # by row

    def __getstate__(self) -> dict[str, Any]:
        raise TypeError("A crowd of Python bots cannot be copied: it is part of a running match.")

    def add(self, teams: Ints, keys: Ints) -> Ints:
        rows = super().add(teams, keys)
        if len(self.teams) > self._max_agents:
            raise InputError(f"A team of learners has {self._max_agents} agents, and cannot take more.")
        for row in rows.tolist():
            controller = self._team.new_controller(self._first_bot + row, self._clock())
            self._controllers[row] = controller, new_commands(self.layout, 1)[0]
        return rows

    def step(self, rows: Ints, dt: float) -> bool:
        channels = columns(self.pool.channels)[["action", "serial"]]
        before = channels[rows].tolist()
        for row in rows.tolist():
            (controller, commands), memory = self._controllers[row], self.memory(row)
            turn = Turn(self._first_bot + row, self._clock(), memory, commands)
            self._team.ask(controller, turn)
            specialised(_run_commands, memory, commands, dt)(memory, commands, dt)
        return bool(channels[rows].tolist() != before)

    def explain(self, row: int) -> tuple[Reason, ...]:
        return self._controllers[row][0].explain(self.memory(row))

    def save(self, row: int) -> dict[str, Any]:
        raise InputError("The agent of a Python bot has no state() to save: its memory is in its instance.")

    def restore(self, row: int, state: Mapping[str, Any]) -> None:
        raise InputError("The agent of a Python bot cannot be restored: its memory is in its instance.")


@entry_point
def _run_commands(memory: AgentMemory, commands: Table[Command], dt: float) -> None:
    run_commands(memory, commands, memory.values[NOW] + dt)
