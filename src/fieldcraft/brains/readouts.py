"""The values that a program reads, worked out afterwards for many steps at once."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.explaining import named_parts
from fieldcraft.brains.language.expressions import PLACES, Expression
from fieldcraft.brains.linking import Linked, as_table
from fieldcraft.brains.program import Branch
from fieldcraft.brains.runtime import model
from fieldcraft.brains.runtime.evaluation import evaluate
from fieldcraft.brains.runtime.model import NONE, Instruction, Kind, Mind
from fieldcraft.core.jit import entry_point
from fieldcraft.core.tables import Floats, Ints, Table, table


@dataclass(frozen=True)
class Readout:
    """A sense, a LET, a variable or a distance; or a goal's score, which is minus infinity if it is out."""

    name: str
    kind: Literal["number", "label", "goal"]
    labels: tuple[str, ...] = ()


class Readouts:
    """Those of one of the linked programs: first its expressions', and then its goals'."""

    def __init__(self, linked: Linked, program: int) -> None:
        header, nodes = linked.brains.headers[program], linked.brains.nodes
        roots = [root for root in (header.always, header.interrupts, header.plan) if root != NONE]
        branches = {node: linked.branches[node] for root in roots for node in range(root, nodes[root].end)}
        parts: dict[Readout, Expression] = {}
        for branch in branches.values():
            parts = _parts_of(branch) | parts
        self._numbers = {readout: number for number, readout in enumerate(sorted(parts, key=_by_name))}
        self.goals = [node for node, branch in branches.items() if branch.kind == Kind.GOAL]
        self.all = [*self._numbers, *(Readout(branches[node].name, "goal") for node in self.goals)]

        codes = [_code_of(parts[readout]) for readout in self._numbers]
        self._code = as_table([step for code in codes for step in code])
        self._ends = np.cumsum([len(code) for code in codes], dtype=np.int64)
        self._stack = int(header.stack)

    def read_by(self, branch: Branch) -> list[int]:
        return [self._numbers[readout] for readout in _parts_of(branch)]

    def of_goal(self, node: int) -> int:
        return len(self._numbers) + self.goals.index(node)

    def measure(self, values: Floats, cells: NDArray[Any]) -> Floats:
        """[step, readout], from copies of an agent's rows. The stacks among `values` are overwritten."""
        readings = np.empty((len(values), len(self.all)))
        _evaluate_all(self._code, self._ends, values, self._stack, table(Mind, 1), readings)
        readings[:, len(self._ends) :] = cells["amount"][:, self.goals]
        return readings


def _by_name(readout: Readout) -> tuple[str, tuple[str, ...]]:
    return readout.name.casefold(), readout.labels


def _parts_of(branch: Branch) -> dict[Readout, Expression]:
    return {_readout(part): part for part in named_parts(branch.expression)}


def _readout(part: Expression) -> Readout:
    if isinstance(part.type, tuple):
        return Readout(str(part.name), "label", part.type)
    labels = ("missing", "known") if part.type in PLACES else ("false", "true") if part.type == "fact" else ()
    return Readout(str(part.name), "label" if labels else "number", labels)


def _code_of(part: Expression) -> list[tuple[int, int, float]]:
    return [*part.code(), (model.IS_KNOWN, 0, 0.0)] if part.type in PLACES else part.code()


@entry_point
def _evaluate_all(
    code: Table[Instruction], ends: Ints, values: Floats, stack: int, dice: Table[Mind], readings: Floats
) -> None:
    for row in range(len(values)):
        start = 0
        for column in range(len(ends)):
            readings[row, column] = evaluate(code, start, ends[column], values[row], stack, dice[0])
            start = ends[column]
