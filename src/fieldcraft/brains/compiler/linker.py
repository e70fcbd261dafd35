"""The linker: it flattens the IR of one or more programs into the tables that vm/format.py specifies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np

from fieldcraft.brains.compiler.planning.linker import LinkedPlanners, PlannerLinker
from fieldcraft.brains.expressions import Code, Expression, IRQuery
from fieldcraft.brains.ir import IRNode, Program
from fieldcraft.brains.vm.format import (
    NONE,
    AgentPool,
    AgentState,
    Bytecode,
    ChannelState,
    Instruction,
    Mailbox,
    ProgramHeader,
    Query,
    QueryLine,
    RankKey,
    RoleNode,
    TeamVariable,
    TrackedEntity,
)
from fieldcraft.brains.vm.node_kinds import Node, NodeKind, NodeState, node_state_dtype
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.callback import Callback
from fieldcraft.core.tables import Table, from_dicts, table

_Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class LinkedPrograms:
    """The bytecode of some programs, with what is needed to run agents on it and explain them."""

    bytecode: Bytecode
    programs: tuple[Program, ...]
    ir_nodes: tuple[IRNode, ...]  # the IR of each row of the table of nodes
    counters: tuple[slice, ...]  # for each program, the part of `fired` that counts its lines
    channel_count: int
    planners: LinkedPlanners | None  # None if no program has a PLAN

    def __reduce__(self) -> tuple[Any, ...]:
        """Typed tables cannot be pickled, so the programs are linked again."""
        return link, (self.programs,)

    def __deepcopy__(self, memo: object) -> Self:
        """Bytecode never changes, so copies of an agent share it."""
        return self

    @property
    def bytes_per_agent(self) -> int:
        """The size of one agent's rows in a pool."""
        return sum(np.asarray(rows).nbytes for rows in self.new_pool(1)[:-1])

    def new_pool(self, count: int) -> AgentPool:
        """A pool of `count` agents. Each has no ally yet, and needs `reset_agent` before it thinks."""
        rows = np.arange(count)[:, None]
        return AgentPool(
            cast("Table[Table[AgentState]]", table(AgentState, (count, 1), pool_row=rows, next_ally=rows)),
            np.empty((count, self.bytecode.defaults.shape[1])),
            cast("Table[Table[NodeState]]", np.zeros((count, len(self.ir_nodes)), node_state_dtype())),
            cast("Table[Table[ChannelState]]", table(ChannelState, (count, self.channel_count))),
            np.zeros(self.counters[-1].stop, np.int64),
        )


def link(programs: Sequence[Program]) -> LinkedPrograms:
    """Link programs that share one vocabulary, so that a kernel can run any of them."""
    linker = _Linker()
    for program in programs:
        linker.add(program)
    slots = max(header["stack"] for header in linker.headers) + linker.stack
    defaults = np.zeros((len(programs), slots))
    for row, program in zip(defaults, programs, strict=True):
        row[: len(program.defaults)] = program.defaults
    bytecode = Bytecode(
        from_dicts(ProgramHeader, linker.headers),
        from_dicts(Node, linker.nodes),
        instruction_table(linker.code),
        from_dicts(Mailbox, linker.mailboxes),
        from_dicts(RankKey, linker.ranks),
        from_dicts(TrackedEntity, linker.tracked),
        from_dicts(TeamVariable, linker.shared),
        from_dicts(RoleNode, linker.roles),
        from_dicts(Query, linker.queries),
        from_dicts(QueryLine, linker.query_lines),
        defaults,
        Callback(),
        Callback(),
    )
    ir_nodes = tuple(node for program in programs for node in program.nodes)
    counters, channels = tuple(linker.counters), len(programs[0].vocabulary.channels)
    return LinkedPrograms(bytecode, tuple(programs), ir_nodes, counters, channels, linker.planners.finish())


def instruction_table(code: Code) -> Table[Instruction]:
    """The instructions as a table."""
    operations, slots, numbers = np.reshape(code, (-1, 3)).T
    return table(Instruction, len(code), operation=operations, slot=slots, number=numbers)


class _Linker:
    def __init__(self) -> None:
        self.headers: _Rows = []
        self.nodes: _Rows = []
        self.mailboxes: _Rows = []
        self.ranks: _Rows = []
        self.tracked: _Rows = []
        self.shared: _Rows = []
        self.roles: _Rows = []
        self.queries: _Rows = []
        self.query_lines: _Rows = []
        self.code: Code = []
        self.planners = PlannerLinker(self._emit)
        self.counters: list[slice] = []
        self.stack = 2  # slots that the deepest expression needs; reading one sense for a replay takes two

    def add(self, program: Program) -> None:
        first = self.counters[-1].stop if self.counters else 1  # counter 0 is for the uncounted nodes
        self.counters.append(slice(first, first + len(program.lines)))
        self._counters = {line: first + index for index, line in enumerate(program.lines)}
        self._scratch = iter(program.scratch_slots)
        layout, first_node = layout_of(program.vocabulary), len(self.nodes)
        header = {
            "stack": program.scratch_slots[-1].stop if program.roots else len(program.defaults),
            "frame": NONE if program.frame is None else program.frame,
            "claim": NONE if program.claim is None else program.claim,
            "first_order": layout.first_order,
            "order_size": layout.order_size,
            "first_query": len(self.queries),
        }
        for layer in ("always", "interrupts", "plan"):
            header[layer] = self._flatten(root, NONE, []) if (root := getattr(program, layer)) else NONE
        header["exits"] = self._chain_exits(first_node)
        for query in program.queries:
            self._add_query(query)

        mailboxes = [
            {name: getattr(message, name) for name in Mailbox.__annotations__} for message in program.messages
        ]
        ranks = [
            self._emit(key) | {"slot": slot, "is_count": key.type == "fact"} for key, slot in program.ranks
        ]
        shared = [{"slot": each.slot, "end": each.end} for each in program.variables if each.is_shared]
        nodes = enumerate(program.nodes, first_node)
        roles = [{"node": row, "slot": node.role} for row, node in nodes if node.role is not None]
        remembered = [(variable, False) for variable in program.variables]
        remembered += [(part, True) for message in program.messages for part in message.parts]
        tracked = [
            {"slot": part.slot, "is_report": is_report}
            for part, is_report in remembered
            if part.type == "entity"
        ]
        for name, rows, new in (
            ("mailbox", self.mailboxes, mailboxes),
            ("rank", self.ranks, ranks),
            ("tracked", self.tracked, tracked),
            ("shared", self.shared, shared),
            ("role", self.roles, roles),
        ):
            header |= {f"first_{name}": len(rows), f"end_{name}": len(rows) + len(new)}
            rows += new
        self.headers.append(header)

    def _chain_exits(self, first_node: int) -> int:
        """Link the ON_EXIT nodes from `first_node` on into a list, and return the first."""
        following = NONE
        for row in reversed(range(first_node, len(self.nodes))):
            if self.nodes[row]["kind"] == NodeKind.ON_EXIT:
                self.nodes[row]["destination"], following = following, row
        return following

    def _add_query(self, query: IRQuery) -> None:
        first = len(self.query_lines)
        self.query_lines += map(self._emit, query.expressions)
        lines = {
            "first_line": first,
            "first_filter": first + len(query.scores),
            "end_line": len(self.query_lines),
        }
        flags = {
            "is_random": any(expression.is_random for expression in query.expressions),
            "prefers_nearest": query.prefers_nearest,
        }
        self.queries.append({"slot": query.slot, "candidates": query.candidates, **flags, **lines})

    def _emit(self, expression: Expression | None) -> dict[str, Any]:
        start = len(self.code)
        if expression:
            self.code += expression.code()
            self.stack = max(self.stack, expression.stack_size + 1)
        return {"code_start": start, "code_end": len(self.code)}

    def _flatten(self, node: IRNode, parent: int, machines: list[_Rows]) -> int:
        """Append a tree's rows, and return its root's. `machines` collects each enclosing machine's GOTOs."""
        index = len(self.nodes)
        # A line fires when its innermost step does.
        is_counted = not node.is_implicit and all(
            child.is_implicit or child.line != node.line for child in node.children
        )
        scratch = next(self._scratch)
        row = {
            "kind": node.kind,
            "parent": parent,
            "counter": self._counters[node.line] if is_counted else 0,
            "child_count": len(node.children),
            "scratch_start": scratch.start,
            "scratch_end": scratch.stop,
            **self._emit(node.expression),
            **node.fields,
        }
        self.nodes.append(row)
        if node.destination:
            depth, row["destination"] = node.destination
            machines[depth].append(row)

        inner = [*machines, []] if node.kind == NodeKind.STATES else machines
        children = [self._flatten(child, index, inner) for child in node.children]
        if node.kind == NodeKind.STATES:
            states = [child for child in children if self.nodes[child]["kind"] == NodeKind.STATE]
            for goto in inner[-1]:
                goto["destination"] = states[goto["destination"]]
        if node.planner:
            row["destination"] = self.planners.add(node.planner, children)
        for child in children:
            if (kind := self.nodes[child]["kind"]) in (NodeKind.ON_ENTER, NodeKind.ON_EXIT):
                row[kind.name.lower()] = child
        row["end"] = len(self.nodes)
        return index
