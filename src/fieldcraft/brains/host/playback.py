"""Playing the inputs that a runtime has recorded through Python's agents. docs/engines.md has the format."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from fieldcraft.brains.host.agent import Agent, Orders
from fieldcraft.brains.vm.tactics.words import SIGHTINGS
from fieldcraft.core.errors import InputError

FORMAT = 1


class _Entry(BaseModel):
    """One line of a recording. It has one of the first seven keys, and those of the rest that go with it."""

    spawn: int | None = None
    step: int | None = None
    done: int | None = None
    remove: int | None = None
    restore: int | None = None
    block: str | None = None
    unblock: str | None = None
    seed: int = 0
    ally: int | None = None
    state: dict[str, Any] | None = None
    dt: float = 0.0
    senses: dict[str, Any] = {}
    entities: list[Annotated[list[float], Field(min_length=3)]] = []
    lines: list[int] | None = None
    channel: str = ""
    ok: bool = True


class Playback:
    """The agents of one recording. `spawn` is their bot's, and `change_door` closes or opens a named door."""

    def __init__(self, spawn: Callable[..., Agent], change_door: Callable[[str, bool], None]) -> None:
        self._spawn, self._change_door = spawn, change_door
        self.agents: dict[int, Agent] = {}  # the living ones, by their numbers in the recording
        self.senses: dict[int, dict[str, Any]] = {}  # each agent's, as of its last step
        self.orders: dict[int, Orders] = {}  # likewise
        self.recorded_lines: dict[int, list[int]] = {}  # of the orders that each gave in the game

    def apply(self, given: object) -> None:
        """Do what one line says, or raise InputError."""
        try:
            entry = _Entry.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{'.'.join(map(str, first['loc'])) or 'This line'}: {first['msg']}.") from None
        if entry.spawn is not None:
            ally = None if entry.ally is None else self._agent(entry.ally)
            self.agents[entry.spawn] = self._spawn(seed=entry.seed, ally=ally, state=entry.state)
            self.senses[entry.spawn], self.orders[entry.spawn] = {}, Orders()
            self.recorded_lines[entry.spawn] = []
        elif entry.step is not None:
            self._step(entry.step, entry)
        elif entry.done is not None:
            agent = self._agent(entry.done)
            if order := self.orders[entry.done].on(entry.channel):
                agent.done(order, entry.ok)
        elif entry.remove is not None:
            self._agent(entry.remove).remove()
            del self.agents[entry.remove]
        elif entry.restore is not None:
            self._agent(entry.restore).restore(entry.state or {})
        elif door := entry.block or entry.unblock:
            self._change_door(door, entry.block is not None)
        else:
            raise InputError("This line says neither spawn, step, done, remove, restore, block nor unblock.")

    def _agent(self, number: int) -> Agent:
        if number not in self.agents:
            raise InputError(f"There is no living agent {number}. A line of the recording may be missing.")
        return self.agents[number]

    def _step(self, number: int, entry: _Entry) -> None:
        agent, senses = self._agent(number), self.senses[number]
        senses |= entry.senses
        for key in (
            key for key, value in entry.senses.items() if value is None and f".{key}".endswith(".id")
        ):
            del senses[key]
        if isinstance(sightings := senses.get(SIGHTINGS), list):
            senses[SIGHTINGS] = _by_id(sightings)
        if entry.lines is not None:
            self.recorded_lines[number] = entry.lines
        self.orders[number] = agent.step(entry.dt, senses, _by_id(entry.entities))


def _by_id(rows: list[Any]) -> Mapping[int, Any]:
    try:
        return {int(identity): tuple(position) for identity, *position in rows}
    except (TypeError, ValueError, OverflowError):
        raise InputError("Sightings and entities are lists of an id and a position.") from None
