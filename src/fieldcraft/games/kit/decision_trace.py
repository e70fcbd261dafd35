"""The decision trace of a replay: each bot's plan whenever it changes, and the values that the bot read."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot, origin_of, program_of, python_class_of
from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.brains.compiler.sources import BotSource
from fieldcraft.brains.debug.explain import Readouts, active_names, plan_nodes, running_nodes
from fieldcraft.brains.debug.plans import plan_signatures, plans_of
from fieldcraft.brains.ir import IRNode
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.format import NONE, NOW, SOURCE, AgentMemory, AgentPool
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.tables import Floats, Ints, columns
from fieldcraft.games.kit.recording import Sheet, StaticData

_BOTS_PER_TICK = 10  # about so many bots are sampled in a tick although their plans have not changed
_LONGEST_GAP = 20  # ticks between two samples of a bot that keeps thinking
_KEPT_BITS = 0xFFFF_F000  # the bits of a float32 that are kept: enough for three significant figures


def sources_of(bot: Bot) -> dict[Path, str]:
    """The text of each of a bot's files, its main file first. A Python bot has none."""
    if not isinstance(source := origin_of(bot), BotSource):
        return {}
    return {Path(source.file): source.text} | {Path(file): text for file, text in source.used}


def describe_files(bot: Bot) -> list[dict[str, str]]:
    """A bot's files for a replay. Replays are passed around, so this names no folder."""
    return [{"name": path.name, "text": text} for path, text in sources_of(bot).items()]


def sampling_period(bots: int) -> int:
    """The ticks between two samples of something that keeps changing, in a match of so many bots."""
    return min(math.ceil(bots / _BOTS_PER_TICK), _LONGEST_GAP)


class PlanCatalogue:
    """Numbers the distinct plans of one program in a match. A plan is a set of running nodes."""

    def __init__(self, bot: Bot, linked: LinkedPrograms, program: int) -> None:
        self.readouts = Readouts(linked, program)
        self._bot = bot
        self._linked = linked
        self._files = list(sources_of(bot))
        self._machines = [row for row, node in enumerate(linked.ir_nodes) if node.kind == NodeKind.STATES]
        self._program = program
        self._numbers: dict[bytes, int] = {}
        self._plans: list[dict[str, Any]] = []

    def look_up(self, values: Floats, node_states: NDArray[Any], agents: NDArray[Any]) -> Ints:
        """The number of the plan in each of these snapshots of an agent's rows."""
        running = node_states["running"]
        transitions = node_states["last_transition"][:, self._machines] * running[:, self._machines]
        transitions = np.ascontiguousarray(transitions)
        planned = plan_signatures(self._linked, self._program, values, node_states).view(np.uint8)
        keys = np.hstack(
            [np.packbits(running, axis=1), agents["interrupted"], transitions.view(np.uint8), planned]
        )
        keys = np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel()
        distinct, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        for key, row in zip(distinct.tolist(), first.tolist(), strict=True):
            if self._numbers.setdefault(key, len(self._plans)) == len(self._plans):
                unused = cast("Any", None)
                memory = AgentMemory(agents[row], values[row], node_states[row], unused, unused)
                self._plans.append(self._describe(memory))
        return np.array([self._numbers[key] for key in distinct.tolist()], np.int64)[inverse]

    def look_up_orders(self, orders: Ints) -> Ints:
        """Like `look_up` for a Python bot, from [sample, channel] of an action and its target's slot."""
        program, numbers = program_of(self._bot), []
        declared = list(layout_of(program.vocabulary).actions.items())
        for sample in orders:
            if self._numbers.setdefault(key := sample.tobytes(), len(self._plans)) == len(self._plans):
                given = [(*declared[action], target) for action, target in sample.tolist() if action != NONE]
                actions = [
                    f"{name} {program.place_names.get(target, '')}".strip() if action.target else name
                    for name, action, target in given
                ]
                self._plans.append({"names": [], "actions": actions, "lines": [], "goals": []})
            numbers.append(self._numbers[key])
        return np.array(numbers, np.int64)

    def describe(self) -> dict[str, Any]:
        """The program's files, readouts and plans, as the replay stores them."""
        senses = layout_of(program_of(self._bot).vocabulary).senses
        readouts = [
            vars(readout) | {"help": senses[readout.name].help if readout.name in senses else ""}
            for readout in self.readouts.all
        ]
        return {"files": describe_files(self._bot), "readouts": readouts, "plans": self._plans}

    def _describe(self, memory: AgentMemory) -> dict[str, Any]:
        linked, running = self._linked, running_nodes(self._linked, memory)
        lines: dict[tuple[int, int], dict[str, Any]] = {}
        plans = plans_of(linked, memory)

        def entry(source: Line) -> dict[str, Any]:
            file, number = self._files.index(Path(source.file)), source.number
            return lines.setdefault((file, number), {"file": file, "number": number, "role": "", "reads": []})

        for node, is_running in plan_nodes(linked, memory, plans):
            ir_node = linked.ir_nodes[node]
            line = entry(ir_node.line)
            for source, notes in plans[node].notes().items() if node in plans else ():
                entry(source).update(role="blocked" if "no plan" in notes else "leads", notes=notes)
            if line["role"] == "blocked":
                continue
            if ir_node.kind == NodeKind.GOTO and not is_running:
                line["role"] = line["role"] or "cause"
                continue
            line["role"] = "acts" if ir_node.kind == NodeKind.ACTION or line["role"] == "acts" else "leads"
            line["reads"] = list(dict.fromkeys([*line["reads"], *self.readouts.read_by(ir_node)]))
        nodes, goals = linked.bytecode.nodes, self.readouts.goals
        ir_nodes = [linked.ir_nodes[node] for node in running]
        return {
            "names": active_names(linked, memory),
            "actions": [_order(ir_node) for ir_node in ir_nodes if ir_node.kind == NodeKind.ACTION],
            "lines": list(lines.values()),
            "goals": [self.readouts.of_goal(goal) for goal in goals if nodes[goal].parent in running],
        }


def _order(action: IRNode) -> str:
    return f"{action.name} {action.target.name if action.target else ''}".strip()


class DecisionRecorder:
    """Records decisions for a replay. Teams are of one size; `programs` has each team's index in `linked`."""

    def __init__(
        self,
        bots: Sequence[Bot],
        programs: Sequence[int],
        linked: LinkedPrograms,
        pool: AgentPool,
        match_size: int | None = None,
    ) -> None:
        """`match_size` counts the match's bots, if the pool has only some."""
        owners = dict(zip(programs, bots, strict=True))
        self._catalogues = [PlanCatalogue(owners[number], linked, number) for number in range(len(owners))]
        self._is_python = [python_class_of(owners[number]) is not None for number in range(len(owners))]
        self._programs = list(programs)
        count = len(pool.values)
        self._program_of_bot = np.repeat(programs, count // len(bots))
        self._period = sampling_period(match_size or count)
        layout = layout_of(program_of(bots[0]).vocabulary)
        self._sources = [layout.order_slot(channel) + SOURCE for channel in range(len(layout.channels))]

        self._linked = linked
        self.read_from(pool)
        self._was_running = self._snapshot()
        self._sampled_at = self._clocks.copy()
        self._frame = 0
        self._samples: list[tuple[Ints, Floats, NDArray[np.uint8], NDArray[np.uint8]]] = []
        self._orders: list[Ints] = []  # for the same samples, if there is a Python bot

    def read_from(self, pool: AgentPool) -> None:
        """Read the bots' memory from this pool from now on. Any rows that it has gained are ignored."""
        rows = slice(len(self._program_of_bot))
        self._values = pool.values[rows]
        self._node_states = columns(pool.node_states)[rows]
        self._agents = columns(pool.agents)[rows]
        self._node_bytes = self._node_states.view(np.uint8)  # bytes are quicker to copy than records
        self._agent_bytes = self._agents.view(np.uint8)
        self._running = self._node_states["running"]
        self._clocks = self._values[:, NOW]
        self._actions = columns(pool.channels)["action"][rows]

    def capture(self) -> None:
        """Sample each bot whose plan has changed in this tick, and now and then every thinking bot."""
        running = self._snapshot()
        is_due = (running != self._was_running).any(axis=1)
        if self._frame % self._period == 0 and self._frame:
            is_due |= self._clocks > self._sampled_at
            self._sampled_at = self._clocks.copy()
        (bots,) = is_due.nonzero()
        rows = self._values.take(bots, 0), self._node_bytes.take(bots, 0), self._agent_bytes.take(bots, 0)
        self._samples.append((bots, *rows))
        if any(self._is_python):
            self._orders.append(np.stack([self._actions[bots], self._targets()[bots]], axis=2))
        self._was_running = running
        self._frame += 1

    def collect(self) -> Mapping[str, Sheet]:
        """The samples since the last call, as one sheet for each program."""
        samples, self._samples = self._samples, []
        frame = np.repeat(np.arange(len(samples)), [len(bots) for bots, *_ in samples])
        bots, values, node_bytes, agent_bytes = map(np.concatenate, zip(*samples, strict=True))
        orders, self._orders = self._orders, []
        sheets = {}
        for number, catalogue in enumerate(self._catalogues):
            (own,) = (self._program_of_bot[bots] == number).nonzero()
            own_values = values.take(own, 0)
            node_states = node_bytes.take(own, 0).view(self._node_states.dtype)
            agents = agent_bytes.take(own, 0).view(self._agents.dtype)
            if self._is_python[number]:
                plans = catalogue.look_up_orders(np.concatenate(orders)[own])
            else:
                plans = catalogue.look_up(own_values, node_states, agents)
            rows: dict[str, Any] = {"bot": bots[own], "plan": plans}
            readings = catalogue.readouts.measure(own_values, node_states).T
            numbers = rounded(readings)
            for index, readout in enumerate(catalogue.readouts.all):
                rows[str(index)] = readings[index].astype(np.int64) if readout.labels else numbers[index]
            sheets[f"thoughts/{number}"] = Sheet(rows, np.bincount(frame[own], minlength=len(samples)))
        return sheets

    def static_data(self) -> StaticData:
        """What the sheets' plan numbers and columns mean."""
        brains = [catalogue.describe() for catalogue in self._catalogues]
        return StaticData({"brains": brains, "brain_of_team": self._programs})

    def _targets(self) -> Ints:
        """[bot, channel] of the slot that the latest target was read from."""
        return self._values[:, self._sources].astype(np.int64)

    def _snapshot(self) -> NDArray[Any]:
        """For each bot, a row that changes when its plan does."""
        parts = [self._running, self._actions, self._targets()] if any(self._is_python) else [self._running]
        for program in range(len(self._catalogues)) if self._linked.planners else ():
            planned = plan_signatures(self._linked, program, self._values, self._node_states)
            parts.append(planned * (self._program_of_bot == program)[:, None])
        return np.hstack(parts) if parts[1:] else self._running.copy()


def rounded(values: Floats) -> NDArray[np.float32]:
    """Values to about three significant figures, so that they pack well. Infinities and NaN are kept."""
    with np.errstate(over="ignore"):
        bits = np.where(np.isnan(values), np.nan, values).astype(np.float32).view(np.uint32)
    half = (~np.uint32(_KEPT_BITS) + 1) // 2
    return ((bits + half) & np.uint32(_KEPT_BITS)).view(np.float32)
