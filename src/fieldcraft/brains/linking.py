"""Flattening programs into one set of the runtime's tables, so that a kernel can run any of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast, get_type_hints

import numpy as np

from fieldcraft.brains.language.expressions import Code, Expression
from fieldcraft.brains.program import Branch, Program
from fieldcraft.brains.runtime.model import (
    NONE,
    Brains,
    Cell,
    Channel,
    Header,
    Instruction,
    Kind,
    Mailbox,
    Mind,
    Minds,
    Node,
    Rank,
    Tracked,
)
from fieldcraft.core.tables import Table, table

Row = TypeVar("Row")
_Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Linked:
    brains: Brains
    branches: tuple[Branch, ...]  # one for each node
    counters: tuple[slice, ...]  # for each program, where the firings of its lines are counted
    channel_count: int

    @property
    def bytes_per_agent(self) -> int:
        return sum(np.asarray(rows).nbytes for rows in self.new_minds(1)[:-1])

    def new_minds(self, count: int) -> Minds:
        """Each must be `reset` before it thinks."""
        return Minds(
            _rows(Mind, count, 1),
            np.empty((count, self.brains.blanks.shape[1])),
            _rows(Cell, count, len(self.branches)),
            _rows(Channel, count, self.channel_count),
            np.zeros(self.counters[-1].stop, np.int64),
        )


def link(programs: Sequence[Program]) -> Linked:
    """The programs share one vocabulary."""
    linker = _Linker()
    for program in programs:
        linker.add(program)
    blanks = np.zeros((len(programs), max(len(program.blank) for program in programs) + linker.stack))
    for blank, program in zip(blanks, programs, strict=True):
        blank[: len(program.blank)] = program.blank
    brains = Brains(
        _table(Header, linker.headers),
        _table(Node, linker.nodes),
        as_table(linker.code),
        _table(Mailbox, linker.mailboxes),
        _table(Rank, linker.ranks),
        _table(Tracked, linker.tracked),
        blanks,
    )
    branches = tuple(branch for program in programs for branch in program.branches)
    return Linked(brains, branches, tuple(linker.counters), len(programs[0].vocabulary.channels))


def as_table(code: Code) -> Table[Instruction]:
    operations, slots, numbers = np.reshape(code, (-1, 3)).T
    return table(Instruction, len(code), operation=operations, slot=slots, number=numbers)


def _rows(row: type[Row], agents: int, each: int) -> Table[Table[Row]]:
    return cast("Table[Table[Row]]", table(row, (agents, each)))


def _table(row: type[Row], rows: _Rows) -> Table[Row]:
    return table(row, len(rows), **{name: [values[name] for values in rows] for name in get_type_hints(row)})


class _Linker:
    def __init__(self) -> None:
        self.headers: _Rows = []
        self.nodes: _Rows = []
        self.mailboxes: _Rows = []
        self.ranks: _Rows = []
        self.tracked: _Rows = []
        self.code: Code = []
        self.counters: list[slice] = []
        self.stack = 0

    def add(self, program: Program) -> None:
        first = self.counters[-1].stop if self.counters else 1  # counter 0 takes what is not counted
        self.counters.append(slice(first, first + len(program.lines)))
        self._counters = {line: first + index for index, line in enumerate(program.lines)}
        header = {"stack": len(program.blank)}
        for layer in ("always", "interrupts", "plan"):
            header[layer] = self._flatten(root, NONE, []) if (root := getattr(program, layer)) else NONE

        mailboxes = [
            vars(message) | {"extent": message.outbox - message.inbox} for message in program.messages
        ]
        ranks = [self._emit(key) | {"slot": slot} for key, slot in program.ranks]
        remembered = [(variable, False) for variable in program.variables]
        remembered += [(part, True) for message in program.messages for part in message.parts]
        tracked = [
            {"slot": part.slot, "is_report": told} for part, told in remembered if part.type == "entity"
        ]
        for name, rows, new in (
            ("mailbox", self.mailboxes, mailboxes),
            ("rank", self.ranks, ranks),
            ("tracked", self.tracked, tracked),
        ):
            header |= {f"first_{name}": len(rows), f"end_{name}": len(rows) + len(new)}
            rows += new
        self.headers.append(header)

    def _emit(self, expression: Expression | None) -> dict[str, Any]:
        start = len(self.code)
        if expression:
            self.code += expression.code()
            self.stack = max(self.stack, expression.depth + 1)
        return {"code_start": start, "code_end": len(self.code)}

    def _flatten(self, branch: Branch, parent: int, machines: list[_Rows]) -> int:
        """`machines` gathers, for each that is open, the GOTOs that lead to its states."""
        index = len(self.nodes)
        # A line fires when its innermost step does.
        is_counted = not branch.is_hidden and all(
            child.is_hidden or child.line != branch.line for child in branch.children
        )
        node = {name: getattr(branch, name) for name in ("kind", "status", "number", "channel")}
        node |= self._emit(branch.expression) | {"parent": parent}
        node["counter"] = self._counters[branch.line] if is_counted else 0
        self.nodes.append(node)
        if branch.destination:
            depth, node["number"] = branch.destination
            machines[depth].append(node)

        inner = [*machines, []] if branch.kind == Kind.STATES else machines
        children = [self._flatten(child, index, inner) for child in branch.children]
        if branch.kind == Kind.STATES:
            states = [child for child in children if self.nodes[child]["kind"] == Kind.STATE]
            for goto in inner[-1]:
                goto["number"] = states[goto["number"]]
        node["end"] = len(self.nodes)
        return index
