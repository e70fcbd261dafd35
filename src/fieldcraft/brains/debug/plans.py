"""What a PLAN node is doing and why, read from its scratch memory and put into words."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.compiler.linker import LinkedPrograms
from fieldcraft.brains.expressions import PLACE_TYPES
from fieldcraft.brains.ir import Program
from fieldcraft.brains.planner_ir import PassedValue
from fieldcraft.brains.problems import Line
from fieldcraft.brains.vm.format import NONE, NOW, AgentMemory
from fieldcraft.brains.vm.planning import format as layout
from fieldcraft.brains.vm.planning.format import Cause, Outcome, Standing, SubtaskKind
from fieldcraft.core.tables import Floats, Ints


@dataclass(frozen=True)
class Plan:
    """What one PLAN of a bot did in the last step. `Agent.plans` lists them."""

    line: Line  # the line on which the PLAN stands
    want: Line | None  # the line of the WANT that the plan is for; None for a task, or with no plan
    methods: tuple[Line, ...]  # the line of each METHOD that was chosen among several, up to any LATER
    steps: tuple[str, ...]  # each action with its arguments; none if there is no plan
    position: int  # how many of the steps are done
    cost: float  # of all the steps, as the planner imagined them
    is_partial: bool  # a task has left a part for LATER
    cause: str  # why this plan was made; "" if there is none
    failures: tuple[tuple[Line, str], ...]  # the line of each WANT or PLAN that has no plan, and the reason
    searches: int  # how many searches this PLAN has made for the agent
    states: int  # how much of its BUDGET the last search used

    def notes(self) -> dict[Line, dict[str, str]]:
        """The plan in words, as explanations show it beside the lines of the bot."""
        notes: dict[Line, dict[str, str]] = {self.line: {}}
        if self.steps:
            steps = [f"[{step}]" if index == self.position else step for index, step in enumerate(self.steps)]
            notes[self.line] = {
                "plan": " > ".join([*steps, *["..."] * self.is_partial]),
                "because": self.cause,
            }
        for line, reason in self.failures:
            notes.setdefault(line, {})["no plan"] = reason
        return notes | {line: {} for line in (self.want, *self.methods) if line}


def planner_lines(program: Program) -> set[Line]:
    """The lines that `Plan.notes` may speak of: each PLAN, WANT and METHOD."""
    lines = set[Line]()
    for node in program.nodes:
        for problem in node.planner.problems if node.planner else ():
            methods = (method.line for task in problem.tasks for method in task.methods)
            lines.update((node.line, problem.line, *methods))
    return lines


def notes_among(values: Mapping[str, object]) -> dict[str, str]:
    """Those of the values in an explanation of one of the `planner_lines` that came from `Plan.notes`."""
    return {name: str(values[name]) for name in ("plan", "because", "no plan") if name in values}


def plan_nodes_in(linked: LinkedPrograms, program: int) -> list[int]:
    """The rows of a program's PLAN nodes."""
    first = sum(len(earlier.nodes) for earlier in linked.programs[:program])
    return [row for row, node in enumerate(linked.programs[program].nodes, first) if node.planner]


def plans_of(linked: LinkedPrograms, memory: AgentMemory) -> dict[int, Plan]:
    """A Plan for each PLAN node that the last step entered, by the node's row."""
    if not linked.planners:
        return {}
    return {
        node: _PlanReader(linked, memory, node).read()
        for node in plan_nodes_in(linked, memory.agent[0].program)
        if memory.node_states[node].deadline > -math.inf
        and memory.node_states[node].ran_at == memory.values[NOW]
    }


def plan_signatures(linked: LinkedPrograms, program: int, values: Floats, node_states: NDArray[Any]) -> Ints:
    """For each of many agents' rows, some numbers that are equal only if `Plan.notes` would be."""
    parts = [np.zeros((len(values), 0), np.int64)]
    for index in plan_nodes_in(linked, program) if linked.planners else ():
        node, planner, states = (
            linked.bytecode.nodes[index],
            linked.ir_nodes[index].planner,
            node_states[:, index],
        )
        assert planner
        plan = values[:, node.scratch_start : node.scratch_end].view(np.int64)
        notes = [start + offset for start in planner.records[:-1] for offset in range(layout.IS_CURRENT)]
        heading = [layout.PROBLEM, layout.POSITION, layout.PENDING, *range(layout.CAUSE, layout.SEARCHES)]
        rows = plan[:, layout.FIRST_ROW : planner.first_choice]
        is_used = np.arange(rows.shape[1]) < values[:, [node.scratch_start + layout.LENGTH]] * (
            1 + planner.width
        )
        has_run = (states["deadline"] > -np.inf) & (states["ran_at"] == values[:, NOW])
        choices = plan[:, planner.first_choice : planner.records[0]]
        is_chosen = np.arange(choices.shape[1]) < values[:, [node.scratch_start + layout.CHOICES]]
        signature = [plan[:, [*heading, *notes]], (rows + 1) * is_used, (choices + 1) * is_chosen]
        parts += [part * has_run[:, None] for part in signature]
    return np.ascontiguousarray(np.hstack(parts))


class _PlanReader:
    def __init__(self, linked: LinkedPrograms, memory: AgentMemory, node: int) -> None:
        assert linked.planners
        row = linked.bytecode.nodes[node]
        self._planners = linked.planners
        self._planner = linked.planners.tables.planners[row.destination]
        self._line = linked.ir_nodes[node].line
        self._dimensions = linked.programs[0].vocabulary.dimensions
        self._is_running = bool(memory.node_states[node].running)
        self._plan: Floats = memory.values[row.scratch_start : row.scratch_end]

    def read(self) -> Plan:
        plan, size = self._plan, 1 + self._planner.width
        rows = plan[layout.FIRST_ROW :][: int(plan[layout.LENGTH]) * size * self._is_running].reshape(
            -1, size
        )
        problem = self._planners.problems[int(plan[layout.PROBLEM])]
        choices = plan[self._planner.first_choice :][: int(plan[layout.CHOICES]) * self._is_running]
        return Plan(
            self._line,
            problem.line if len(rows) and not problem.root else None,
            tuple(dict.fromkeys(self._planners.methods[int(choice)].line for choice in choices)),
            tuple(self._title(int(row[0]), row[1:]) for row in rows),
            int(plan[layout.POSITION]) * self._is_running,
            float(plan[layout.COST]) if len(rows) else 0.0,
            self._is_running and bool(plan[layout.PENDING]),
            self._cause() if len(rows) else "",
            tuple(self._failures()),
            int(plan[layout.SEARCHES]),
            int(plan[layout.STATES]),
        )

    def _title(self, operator: int, values: Floats | None = None) -> str:
        """An operator with its arguments. Without `values`, those that are kept in a plan are dots."""
        if operator == NONE:
            return "an action"
        action = self._planners.operators[operator]
        arguments = [
            each if isinstance(each, str) else self._argument(each, values) for each in action.arguments
        ]
        return f"{action.name}({', '.join(arguments)})" if arguments else action.name

    def _argument(self, passed: PassedValue, values: Floats | None) -> str:
        if values is None:
            return "..."
        value = values[passed.offset]
        if passed.type in PLACE_TYPES:
            position = ", ".join(f"{x:.4g}" for x in values[passed.offset :][: self._dimensions])
            return f"({position})" if value < math.inf else "missing"
        if isinstance(passed.type, tuple):
            return passed.type[int(value)]
        return str(bool(value)).lower() if passed.type == "fact" else f"{value:g}"

    def _condition(self, row: float) -> str:
        return "a condition" if row == NONE else f"'{self._planners.conditions[int(row)].text}'"

    def _cause(self) -> str:
        condition, operator = self._plan[layout.CAUSE_CONDITION], int(self._plan[layout.CAUSE_OPERATOR])
        match Cause(int(self._plan[layout.CAUSE])):
            case Cause.STARTED:
                return "the PLAN started"
            case Cause.FAILED:
                return f"{self._title(operator)} failed"
            case Cause.BROKEN if operator == NONE:
                return f"the last plan would no longer end with {self._condition(condition)}"
            case Cause.BROKEN if condition == NONE:
                return f"the cost of {self._title(operator)} became infinite"
            case Cause.BROKEN:
                return f"{self._title(operator)} would no longer have {self._condition(condition)}"
            case Cause.OUTRANKED:
                return f"an earlier {'METHOD' if self._planner.depth else 'WANT'} became possible"
            case Cause.UNWANTED:
                return "the last plan's WHEN stopped holding"
            case Cause.ACHIEVED:
                return "the last plan's WANT became so"
            case Cause.FELL_SHORT:
                return f"the last plan ended without {self._condition(condition)}"
            case Cause.CONTINUED:
                return "the last plan reached its LATER"
            case Cause.UNBLOCKED:
                return "a plan became possible"
            case Cause.REVIEWED:
                return "another plan became the cheapest"
            case Cause.STRANDED:
                lack = f", for lack of {self._condition(condition)}" if condition != NONE else ""
                return f"what was left for LATER had no plan{lack}"

    def _failures(self) -> Iterator[tuple[Line, str]]:
        """The problems before the one that has a plan. Those after it were not looked at."""
        for number in range(
            self._planner.first_problem, int(self._plan[layout.PROBLEM]) + (not self._is_running)
        ):
            record = self._plan[self._planners.tables.problems[number].record :]
            outcome = Outcome(int(record[layout.OUTCOME]))
            if record[layout.STANDING] == Standing.WANTED and outcome != Outcome.FOUND:
                reason = self._reason(number, outcome, record[layout.BLOCKER], int(record[layout.NEEDED_BY]))
                yield self._planners.problems[number].line, reason

    def _reason(self, problem: int, outcome: Outcome, blocker: float, needed_by: int) -> str:
        planner, name = self._planner, self._name_of(problem, needed_by)
        match outcome:
            case Outcome.OVER_BUDGET:
                return f"the search used up its BUDGET of {planner.budget:,}"
            case Outcome.TOO_LONG:
                return f"the plan would be over its LIMIT of {planner.limit:,} steps"
            case Outcome.TOO_DEEP:
                return f"{name} would be over the DEPTH of {planner.depth:,} tasks within one another"
            case Outcome.CONFLICT:
                return "each part can be brought about, but not all at once"
            case Outcome.AVOIDED:
                return f"it takes {name}, which has just failed"
            case Outcome.INFINITE_COST:
                return f"it takes {name}, whose cost is infinite"
        if not planner.depth:
            return self._lack(problem, int(blocker), f", which {name} needs" if name else "")
        is_task = self._planners.tables.subtasks[needed_by].kind == SubtaskKind.TASK
        return f"{'the last METHOD of ' if is_task else ''}{name} needs {self._condition(blocker)}"

    def _lack(self, problem: int, blocker: int, purpose: str) -> str:
        """Why GOAP could not meet a condition. `purpose` says what needed it."""
        tables, condition = self._planners.tables, f"{self._condition(blocker)}{purpose}"
        for operator in range(tables.problems[problem].first_operator, tables.problems[problem].end_operator):
            meets = tables.lists[tables.operators[operator].meets]
            if blocker in tables.items[meets.start : meets.end]:
                if tables.conditions[blocker].bit == NONE:
                    return f"no order of actions brings about {condition}"
                return (
                    f"{self._title(operator)} never has all its NEEDS at once, and so cannot give {condition}"
                )
        return f"no action can bring about {condition}"

    def _name_of(self, problem: int, needed_by: int) -> str:
        """The name of what needed a blocker: an operator in GOAP, and a subtask in HTN."""
        if needed_by == NONE or not self._planner.depth:
            return "" if needed_by == NONE else self._title(needed_by)
        subtask = self._planners.subtasks[needed_by]
        if subtask and subtask.kind == SubtaskKind.TASK:
            return self._planners.problems[problem].tasks[subtask.index].name
        is_operator = subtask and subtask.kind == SubtaskKind.OPERATOR
        return self._title(self._planners.tables.subtasks[needed_by].index if is_operator else NONE)
