"""Programs: trees of checked parts, and their flattening into the runtime's tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fieldcraft.brains import runtime
from fieldcraft.brains.expressions import Expression
from fieldcraft.brains.runtime import NONE, Brains, Instruction, Node
from fieldcraft.core.tables import Floats, table


@dataclass(frozen=True)
class Branch:
    """A node before it is flattened."""

    kind: int
    line: int
    children: tuple["Branch", ...] = ()
    expression: Expression | None = None
    slot: int = NONE
    action: int = NONE
    target: int = NONE

    def slots_used(self) -> set[int]:
        """The readings that this tree looks at, and the targets that it aims at."""
        code = self.expression.instructions() if self.expression else ()
        own = {slot for operation, slot, _ in code if runtime.CONSTANT < operation < runtime.FIRST_UNARY}
        return own.union({self.target} - {NONE}, *(child.slots_used() for child in self.children))


@dataclass(frozen=True)
class Program:
    tree: Branch
    slot_count: int  # the readings and the bot's own names


@dataclass(frozen=True)
class Linked:
    brains: Brains
    roots: tuple[int, ...]  # one for each program
    value_count: int

    def new_values(self) -> Floats:
        """The working row for one thread: readings, names and stack."""
        return np.zeros(self.value_count)


def link(programs: Sequence[Program]) -> Linked:
    """Flatten programs into one pair of tables, so that a kernel can run any of them."""
    nodes: list[dict[str, int]] = []
    code: list[tuple[int, int, float]] = []

    def flatten(branch: Branch, parent: int) -> int:
        index, start = len(nodes), len(code)
        code.extend(branch.expression.instructions() if branch.expression else ())
        own = {name: getattr(branch, name) for name in ("kind", "line", "slot", "action", "target")}
        nodes.append(
            own | {"parent": parent, "next_sibling": NONE, "code_start": start, "code_end": len(code)}
        )
        children = [flatten(child, index) for child in branch.children]
        for child, sibling in pairwise(children):
            nodes[child]["next_sibling"] = sibling
        return index

    roots = tuple(flatten(program.tree, NONE) for program in programs)
    operations, slots, numbers = np.reshape(code, (-1, 3)).T
    heights = np.cumsum((operations < runtime.FIRST_UNARY).astype(int) - (operations >= runtime.FIRST_BINARY))
    stack_base = max(program.slot_count for program in programs)
    brains = Brains(
        table(Node, len(nodes), **{name: [node[name] for node in nodes] for name in nodes[0]}),
        table(Instruction, len(code), operation=operations, slot=slots, number=numbers),
        stack_base,
    )
    # Each node leaves its answer uncounted on the stack, so this height errs on the safe side.
    return Linked(brains, roots, stack_base + int(heights.max(initial=0)))
