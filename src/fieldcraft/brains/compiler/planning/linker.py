"""Flattening the IR of planners into the tables that vm/planning/format.py specifies."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fieldcraft.brains.compiler.planning.analysis import slots_read
from fieldcraft.brains.expressions import Expression, all_of
from fieldcraft.brains.planner_ir import (
    Effect,
    Influence,
    IRCondition,
    IRMethod,
    IROperator,
    IRPlanner,
    IRProblem,
    IRSubtask,
)
from fieldcraft.brains.vm.format import NONE, Op
from fieldcraft.brains.vm.planning.format import (
    BITS_PER_WORD,
    Condition,
    Masks,
    Method,
    Operator,
    Planner,
    PlannerTables,
    Problem,
    Span,
    Subtask,
    SubtaskKind,
)
from fieldcraft.core.tables import Table, from_dicts, table

_Rows = list[dict[str, Any]]
_SETTINGS = ("budget", "limit", "depth", "avoid", "every", "width", "parameters", "arguments", "first_choice")


@dataclass(frozen=True)
class LinkedPlanners:
    """The planners' tables, and the IR of their rows, with which plans are explained."""

    tables: PlannerTables
    planners: tuple[IRPlanner, ...]
    problems: tuple[IRProblem, ...]
    conditions: tuple[IRCondition, ...]
    operators: tuple[IROperator, ...]
    methods: tuple[IRMethod, ...]
    subtasks: tuple[IRSubtask | None, ...]  # None for an END


class PlannerLinker:
    """Collects the rows of each planner. `emit` adds an expression to the bytecode, and says where it is."""

    def __init__(self, emit: Callable[[Expression], Mapping[str, int]]) -> None:
        self._emit = emit
        self._planners: list[tuple[IRPlanner, dict[str, Any]]] = []
        self._problems: list[tuple[IRProblem, dict[str, Any]]] = []
        self._conditions: list[tuple[IRCondition, dict[str, Any]]] = []
        self._operators: list[tuple[IROperator, dict[str, Any]]] = []
        self._subtasks: list[tuple[IRSubtask | None, dict[str, Any]]] = []
        self._methods: list[tuple[IRMethod, dict[str, Any]]] = []
        self._bits: list[dict[str, list[int]]] = []  # for each operator, those in each field of its Masks
        self._expressions: _Rows = []
        self._numbers: dict[Expression, int] = {}  # of the expressions of the planner that is being added
        self._lists: dict[tuple[int, ...], int] = {}

    def add(self, planner: IRPlanner, children: Sequence[int]) -> int:
        """Add the planner of a node that has these children, and return its row."""
        self._numbers = {}
        nodes, first = dict(zip(planner.operators, children, strict=True)), len(self._problems)
        for problem, record in zip(planner.problems, planner.records, strict=False):
            self._add_problem(problem, record, nodes)
        settings = {name: getattr(planner, name) for name in _SETTINGS}
        self._planners.append(
            (planner, settings | {"first_problem": first, "end_problem": len(self._problems)})
        )
        return len(self._planners) - 1

    def finish(self) -> LinkedPlanners | None:
        """The tables, or None if there is no planner."""
        if not self._planners:
            return None
        sizes = np.array([len(items) for items in self._lists])
        tables = PlannerTables(
            from_dicts(Planner, [row for _, row in self._planners]),
            from_dicts(Problem, [row for _, row in self._problems]),
            from_dicts(Condition, [row for _, row in self._conditions]),
            from_dicts(Operator, [row for _, row in self._operators]),
            from_dicts(Method, [row for _, row in self._methods]),
            from_dicts(Subtask, [row for _, row in self._subtasks]),
            self._masks(),
            from_dicts(Span, self._expressions),
            table(Span, len(sizes), start=sizes.cumsum() - sizes, end=sizes.cumsum()),
            np.array([item for items in self._lists for item in items], np.int64),
        )
        parts: Any = (
            self._planners,
            self._problems,
            self._conditions,
            self._operators,
            self._methods,
            self._subtasks,
        )
        return LinkedPlanners(tables, *(tuple(ir for ir, _ in rows) for rows in parts))

    def _add_problem(self, problem: IRProblem, record: int, nodes: Mapping[IROperator, int]) -> None:
        first_condition, first_operator = len(self._conditions), len(self._operators)
        rows = {condition: row for row, condition in enumerate(problem.conditions, first_condition)}
        touched = {condition for influences in problem.operators.values() for condition in influences}
        bits: dict[Expression, int] = {}  # `a` and `NOT a` share one
        for condition in problem.conditions:
            is_negated = condition.test.operation == Op.NOT
            tested = condition.test.operands[0] if is_negated else condition.test
            bit = bits.setdefault(tested, len(bits)) if condition in problem.tracked else NONE
            fields = {"bit": bit, "is_negated": is_negated, "is_fixed": condition not in touched}
            self._conditions.append((condition, fields | {"test": self._expression(condition.test)}))
        for operator in problem.operators:
            self._add_operator(problem, operator, nodes[operator], rows)
        row = {
            "record": record,
            "when": self._expression(problem.when),
            "prelude": self._expression(problem.prelude),
            "first_subtask": len(self._subtasks),
            "root": self._add_tasks(problem, rows, first_operator),
            "first_condition": first_condition,
            "end_condition": len(self._conditions),
            "first_operator": first_operator,
            "end_operator": len(self._operators),
            "goal": self._list(rows[condition] for condition in problem.goal),
            "written": self._list(sorted(problem.written)),
            "numbers": self._list(sorted(problem.numbers)),
            "words": max(-(-len(bits) // BITS_PER_WORD), 1),
            "watches": self._list(map(self._expression, problem.watches)),
            "asks_map": problem.asks_map,
        }
        self._problems.append((problem, row))

    def _add_operator(
        self, problem: IRProblem, operator: IROperator, node: int, rows: Mapping[IRCondition, int]
    ) -> None:
        influences = {rows[condition]: kind for condition, kind in problem.operators[operator].items()}
        needs, goal = [rows[condition] for condition in operator.needs], {rows[part] for part in problem.goal}
        meets = [row for row, kind in influences.items() if kind.helps]
        bits: dict[str, list[int]] = {name: [] for name in Masks.__annotations__}
        tests = []
        for row in needs:
            if (condition := self._conditions[row][1])["bit"] != NONE:
                bits["needs_clear" if condition["is_negated"] else "needs_set"].append(condition["bit"])
            elif not condition["is_fixed"]:
                tests.append(row)
        for row, kind in influences.items():
            if (condition := self._conditions[row][1])["bit"] != NONE:
                is_set = (kind == Influence.MEETS) != condition["is_negated"]
                bits["sets" if is_set else "clears"].append(condition["bit"])
        fields = {
            "node": node,
            "needs": self._list(needs),
            "effect": self._effects(operator.effects),
            "cost": self._expression(operator.cost),
            "touches": self._list(influences),
            "meets": self._list(meets),
            "goals": self._list(row for row in meets if row in goal),
            "sets": self._list(sorted({*bits["sets"]})),
            "clears": self._list(sorted({*bits["clears"]})),
            "tests": self._list(tests),
            "has_fixed_cost": slots_read(operator.cost).isdisjoint(problem.written),
            "writes_numbers": any(not problem.numbers.isdisjoint(each.slots) for each in operator.effects),
        }
        self._operators.append((operator, fields))
        self._bits.append(bits)

    def _add_tasks(self, problem: IRProblem, rows: Mapping[IRCondition, int], first_operator: int) -> int:
        """Add a problem's methods and subtasks, and return its root."""
        starts = np.cumsum([len(self._methods), *(len(task.methods) for task in problem.tasks)]).tolist()

        def add(subtasks: Sequence[IRSubtask]) -> int:
            first = len(self._subtasks)
            for subtask in subtasks:
                row = {"kind": subtask.kind, "binding": self._effects(subtask.binding)}
                if subtask.kind == SubtaskKind.TASK:
                    row |= {"index": starts[subtask.index], "end": starts[subtask.index + 1]}
                elif subtask.kind == SubtaskKind.OPERATOR:
                    row["index"] = first_operator + subtask.index
                self._subtasks.append((subtask, row))
            self._subtasks.append((None, {"kind": SubtaskKind.END}))
            return first

        for method in (method for task in problem.tasks for method in task.methods):
            needs = self._list(rows[condition] for condition in method.needs)
            self._methods.append((method, {"needs": needs, "first_subtask": add(method.subtasks)}))
        return add([problem.root]) if problem.root else NONE

    def _masks(self) -> Table[Masks]:
        masks = table(Masks, (len(self._bits), max(row["words"] for _, row in self._problems)))
        for operator, fields in enumerate(self._bits):
            for name, bits in fields.items():
                for word, bit in (divmod(bit, BITS_PER_WORD) for bit in bits):
                    row = masks[operator, word]
                    setattr(row, name, getattr(row, name) | 1 << bit)
        return masks

    def _effects(self, effects: Sequence[Effect]) -> int:
        return self._expression(all_of(*(effect.code for effect in effects)))

    def _expression(self, expression: Expression) -> int:
        if expression not in self._numbers:
            code = self._emit(expression)
            self._numbers[expression] = len(self._expressions)
            self._expressions.append({"start": code["code_start"], "end": code["code_end"]})
        return self._numbers[expression]

    def _list(self, items: Iterable[int]) -> int:
        return self._lists.setdefault(tuple(items), len(self._lists))
