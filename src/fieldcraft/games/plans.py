"""The different plans that one program has had in a match, each described once."""

from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot, Recipe, origin_of, parts_of
from fieldcraft.brains.explaining import active_names, plan_nodes, running_nodes
from fieldcraft.brains.linking import Linked
from fieldcraft.brains.program import Branch
from fieldcraft.brains.readouts import Readouts
from fieldcraft.brains.runtime.model import Kind, Memory
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.tables import Ints


def sources_of(bot: Bot) -> dict[Path, str]:
    """The text of each of its files, its own first. A Python bot has none."""
    if not isinstance(recipe := origin_of(bot), Recipe):
        return {}
    return {Path(recipe.file): recipe.text} | {Path(file): text for file, text in recipe.used}


def describe_files(bot: Bot) -> list[dict[str, str]]:
    """A replay is passed around, so it names no folder."""
    return [{"name": path.name, "text": text} for path, text in sources_of(bot).items()]


class PlanBook:
    def __init__(self, bot: Bot, linked: Linked, program: int) -> None:
        self.readouts = Readouts(linked, program)
        self._bot, self._linked, self._files = bot, linked, list(sources_of(bot))
        self._machines = [node for node, branch in enumerate(linked.branches) if branch.kind == Kind.STATES]
        self._numbers: dict[bytes, int] = {}
        self._plans: list[dict[str, Any]] = []

    def look_up(self, cells: NDArray[Any], minds: NDArray[Any]) -> Ints:
        """The number of the plan in each of these copies of an agent's rows."""
        running = cells["running"]
        last_moves = np.ascontiguousarray(cells["other"][:, self._machines] * running[:, self._machines])
        keys = np.hstack([np.packbits(running, axis=1), minds["interrupted"], last_moves.view(np.uint8)])
        keys = np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel()
        distinct, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        for key, row in zip(distinct.tolist(), first.tolist(), strict=True):
            if self._numbers.setdefault(key, len(self._plans)) == len(self._plans):
                unused = cast("Any", None)
                self._plans.append(self._describe(Memory(minds[row], unused, cells[row], unused, unused)))
        return np.array([self._numbers[key] for key in distinct.tolist()], np.int64)[inverse]

    def describe(self) -> dict[str, Any]:
        senses = layout_of(parts_of(self._bot)[0].vocabulary).senses
        readouts = [
            vars(readout) | {"help": senses[readout.name].help if readout.name in senses else ""}
            if self._files or readout.name in senses  # the rest of a Python bot's are only its reins
            else None
            for readout in self.readouts.all
        ]
        return {"files": describe_files(self._bot), "readouts": readouts, "plans": self._plans}

    def _describe(self, memory: Memory) -> dict[str, Any]:
        linked, running = self._linked, running_nodes(self._linked, memory)
        lines: dict[tuple[int, int], dict[str, Any]] = {}
        for node, is_running in plan_nodes(linked, memory) if self._files else ():
            branch = linked.branches[node]
            file, number = self._files.index(Path(branch.line.file)), branch.line.number
            line = lines.setdefault((file, number), {"file": file, "number": number, "role": "", "reads": []})
            if branch.kind == Kind.GOTO and not is_running:
                line["role"] = line["role"] or "cause"
                continue
            line["role"] = "acts" if branch.kind == Kind.ACTION or line["role"] == "acts" else "leads"
            line["reads"] = list(dict.fromkeys([*line["reads"], *self.readouts.read_by(branch)]))
        parents, goals = linked.brains.nodes, self.readouts.goals
        branches = [linked.branches[node] for node in running]
        return {
            "names": active_names(linked, memory),
            "actions": [_order(branch) for branch in branches if branch.kind == Kind.ACTION],
            "lines": list(lines.values()),
            "goals": [self.readouts.of_goal(goal) for goal in goals if parents[goal].parent in running],
        }


def _order(action: Branch) -> str:
    return f"{action.name} {action.target.name if action.target else ''}".strip()
