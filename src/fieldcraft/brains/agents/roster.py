"""The rows in which agents of one bot live, and what passes between those on a team."""

import math
from typing import TYPE_CHECKING

import numpy as np

from fieldcraft.brains.agents import stepping
from fieldcraft.brains.agents.inputs import Inputs
from fieldcraft.brains.linking import Linked
from fieldcraft.brains.problems import Line
from fieldcraft.brains.program import Program
from fieldcraft.brains.runtime.model import ID, SELF, Memory, Minds
from fieldcraft.brains.runtime.thinking import memory_of
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.errors import InputError
from fieldcraft.core.jit import specialised
from fieldcraft.core.tables import Ints, columns

if TYPE_CHECKING:
    from fieldcraft.brains.agents.agent import Agent

GONE = -1  # the team of a row that holds no agent
MAX_AGENTS = 1_000_000


class Roster:
    def __init__(self, program: Program, linked: Linked) -> None:
        self.program, self.linked, self.layout = program, linked, layout_of(program.vocabulary)
        self.teams = np.empty(0, np.int64)
        self.minds = self._store = linked.new_minds(0)
        self.is_social = bool(program.ranks or program.messages)
        self.places = len(self.layout.places)
        self.inputs = Inputs(program)
        self.enrolled = 0
        self.handles: dict[int, Agent] = {}  # by row: the one Agent, if any, that stands for its occupant
        self._resize(0)
        self.step_quietly = specialised(stepping.step_all, linked.brains, self.minds, self.teams, 0, 0.0)

    def check_room(self, count: int) -> None:
        if (size := int((self.teams != GONE).sum()) + count) > MAX_AGENTS:
            raise InputError(f"That makes {size:,} agents, over the limit of {MAX_AGENTS:,}.")

    def enrol(self, teams: Ints, keys: Ints) -> Ints:
        """Rows for new agents: those that others have left, and then new ones."""
        rows = np.flatnonzero(self.teams == GONE)[: len(teams)]
        size = len(self.teams) + len(teams) - len(rows)
        self.enrolled += len(teams)
        rows = np.concatenate([rows, np.arange(len(self.teams), size)])
        self._resize(size)
        stepping.reset_all(self.linked.brains, self.minds, rows)
        self.minds.values[rows, SELF + ID] = self._free_ids(rows)
        self.teams[rows] = teams
        dice = columns(self.minds.minds)[:, 0]
        dice["key"][rows], dice["draws"][rows] = keys, 0
        return rows

    def dismiss(self, rows: Ints) -> None:
        stepping.reset_all(self.linked.brains, self.minds, rows)
        self.teams[rows] = GONE
        for row in self.handles.keys() & rows.tolist() if self.handles else ():
            self.handles.pop(row)._row = GONE  # or it would stand for the row's next occupant

    def memory(self, row: int) -> Memory:
        return memory_of(self.minds, row)

    def firings(self) -> dict[Line, int]:
        return dict(zip(self.program.lines, self.minds.fired[self.linked.counters[0]].tolist(), strict=True))

    def step(self, rows: Ints, dt: float) -> bool:
        """Allies not among `rows` are ranked as they last stood. Returns whether any order changed."""
        brains = self.linked.brains
        if self.program.ranks:
            stepping.measure_all_keys(brains, self.minds, rows, self.places)
            self._rank()
        is_changed = self.step_quietly(brains, self.minds, rows, self.places, dt)
        if self.program.messages:
            outboxes = [message.outbox for message in self.program.messages]
            if len(speakers := rows[self.minds.values[rows[:, None], outboxes].any(axis=1)]):
                by_team = np.argsort(self.teams, kind="stable")
                spans = np.searchsorted(self.teams[by_team], self.teams[speakers, None] + (0, 1))
                stepping.post_all(brains, self.minds, speakers, by_team, spans)
        return is_changed

    def _free_ids(self, rows: Ints) -> Ints:
        """An agent's id is its row, unless a restored one has brought that id to another row."""
        held = self.minds.values[self.teams != GONE, SELF + ID].astype(np.int64)
        return np.where(np.isin(rows, held), held.max(initial=len(self.teams)) + 1 + rows, rows)

    def _rank(self) -> None:
        values = self.minds.values
        for _, slot in self.program.ranks:
            order = np.lexsort((values[:, SELF + ID], values[:, slot], self.teams))
            values[order, slot + 1] = np.arange(len(order)) - np.searchsorted(
                self.teams[order], self.teams[order]
            )

    def _resize(self, size: int) -> None:
        """The store doubles, so that adding agents one by one does not take quadratic time."""
        if size > len(self._store.values):
            grown = self.linked.new_minds(max(size, 2 * len(self._store.values)))
            for old, new in zip(self._store, grown, strict=True):
                columns(new)[: len(old)] = old
            self._store = grown
        minds, values, cells, channels, fired = self._store
        self.minds = Minds(
            columns(minds)[:size], values[:size], columns(cells)[:size], columns(channels)[:size], fired
        )
        self.teams = np.append(self.teams, np.full(size - len(self.teams), GONE))
        self.flat = values.reshape(-1).data  # many times quicker than NumPy for one number


def checked_time(dt: float) -> float:
    try:
        if 0 <= dt < math.inf:
            return float(dt)
    except (TypeError, ValueError):
        pass
    raise InputError(f"dt is the game seconds since the last step: zero or more, not {dt!r}.")
