"""Compiling a PLAN: its settings, its WANTs or its task, and an operator for each action that it may use."""

import math
from collections.abc import Sequence
from typing import Any

from fieldcraft.brains.compiler.definitions import Definitions
from fieldcraft.brains.compiler.parser import ParseTree, SourceBlock, column_of
from fieldcraft.brains.compiler.planning.lint import warn_of_wants
from fieldcraft.brains.compiler.planning.model import text_of
from fieldcraft.brains.compiler.planning.operators import OperatorBuilder, Steps
from fieldcraft.brains.compiler.planning.tasks import TaskNetwork
from fieldcraft.brains.compiler.routines import Routine
from fieldcraft.brains.compiler.typecheck import TypeChecker
from fieldcraft.brains.expressions import (
    TRUE,
)
from fieldcraft.brains.ir import IRNode, Program
from fieldcraft.brains.planner_ir import (
    IRPlanner,
    IRProblem,
)
from fieldcraft.brains.problems import Line, LineError, ProblemLog
from fieldcraft.brains.vm.node_kinds import NodeKind

# For each setting of a PLAN: its default, and its least and greatest values.
SETTINGS = {
    "budget": (5000, 1, 1_000_000),
    "limit": (32, 1, 1000),
    "depth": (32, 1, 1000),
    "avoid": (2.0, 0.0, math.inf),
    "every": (math.inf, 0.0, math.inf),
}
MAX_WORKSPACE = 30_000_000  # numbers that one search may store


class PlanCompiler:
    """Compiles the PLANs of one bot."""

    def __init__(self, steps: Steps, checker: TypeChecker, definitions: Definitions, log: ProblemLog) -> None:
        self._steps, self._checker, self._definitions, self._log = steps, checker, definitions, log
        self.given: set[str] = set()  # the variables that any action gives to, in lower case
        self.given_unplanned: set[str] = set()  # those that an action gives to outside a PLAN
        self._is_used: dict[Line, bool] = {}  # by the line of each action that has been compiled

    @property
    def never_planned(self) -> list[Line]:
        """The line of each action that was offered to a PLAN, and is of use to none."""
        return [line for line, is_used in self._is_used.items() if not is_used]

    def compile(self, block: SourceBlock, step: ParseTree) -> IRNode:
        """Compile a PLAN, or raise LineError."""
        task, *inline = step.children
        lines = [(block.line, each) for each in inline]
        lines += [(child.line, child.syntax) for child in block.children if child.syntax]
        settings = self._settings(lines, is_htn=task is not None)
        builder = self._builder()
        if task:
            network = TaskNetwork(builder)
            problems = [network.problem(block.line, task)]
            settings |= network.layout
        else:
            problems = self._wants(block, lines, builder)
            settings["depth"] = 0
        for problem in problems:
            if (
                settings["budget"]
                * (len(problem.numbers) + len(problem.tracked) // 32 + settings.get("width", 0))
                > MAX_WORKSPACE
            ):
                raise LineError("With this BUDGET, a search would be over the limit of 256 MB. Lower it.")
        used = {operator for problem in problems for operator in problem.operators}
        for operator in builder.nodes:
            self._is_used[operator.line] = self._is_used.get(operator.line, False) or operator in used
        nodes = {operator: node for operator, node in builder.nodes.items() if operator in used}
        planner = IRPlanner(tuple(problems), tuple(nodes), **settings)
        self._steps.charge_parts(block.line, planner.records[-1])
        return IRNode(
            NodeKind.PLAN,
            block.line,
            tuple(nodes.values()),
            scratch_size=planner.records[-1],
            planner=planner,
        )

    def unplanned_action(self, action: Routine) -> tuple[IRNode, ...]:
        """The steps of an action that a tree runs with DO: it checks its NEEDS, acts, and gives."""
        builder = self._builder()
        given = builder.gives(action)
        self.given_unplanned |= {each.variable.name.casefold() for each in given if each.variable}
        self._is_used[action.block.line] = True
        return *builder.checks(action, "needs"), *builder.action_steps(action, given)

    def lint(self, program: Program, written: set[str]) -> None:
        """Warn of WANTs that no action can bring about. `written` has the variables that are SET."""
        warn_of_wants(program, written | self.given_unplanned, self._log)

    def _builder(self) -> OperatorBuilder:
        return OperatorBuilder(self._steps, self._checker, self._definitions, self._log, self.given)

    def _settings(self, lines: Sequence[tuple[Line, ParseTree]], *, is_htn: bool) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        allowed = ("budget", "limit", "avoid", *(["depth"] if is_htn else ["every", "want", "using"]))
        for line, clause in lines:
            with self._log.catching(line):
                if (form := "every" if clause.data == "review" else clause.data) not in allowed:
                    kind = "names a task" if is_htn else "names no task"
                    raise LineError(f"A PLAN that {kind} holds only {', '.join(map(str.upper, allowed))}.")
                if clause.data == "every":  # on a line of its own, it is the decorator
                    raise LineError("Write EVERY on the PLAN's own line.")
                if form in settings:
                    raise LineError(f"This PLAN has {form.upper()} twice.", column_of(clause))
                if form in SETTINGS:
                    default, least, most = SETTINGS[form]
                    value = self._definitions.constant_value(clause.children[0], "number")
                    if not least <= value <= most:
                        limits = f"from {least:,} to {most:,}" if most < math.inf else "0 or more"
                        raise LineError(f"{form.upper()} must be {limits}.", column_of(clause))
                    settings[form] = type(default)(value)
        return {form: default for form, (default, _, _) in SETTINGS.items()} | settings

    def _wants(
        self, block: SourceBlock, lines: Sequence[tuple[Line, ParseTree]], builder: OperatorBuilder
    ) -> list[IRProblem]:
        routines = self._steps.routines
        uses = [
            (line, callee) for line, clause in lines if clause.data == "using" for callee in clause.children
        ]
        for line, callee in uses:
            with self._log.catching(line):
                name, values = callee.children
                given, action = values.children if values else [], routines.find(name, "action")
                if action.block.form != "planner_action":
                    raise LineError(f"USING names only ACTIONs, and '{name}' is not one.", name.column)
                shown = tuple(text_of(line, tree) for tree in given)
                builder.action(action, routines.arguments(name, given, action), shown, name.column)
        for action in () if uses else routines.all.values():
            if action.block.form == "planner_action" and not (action.parameters or routines.is_open(action)):
                builder.action(action, {}, (), None)

        goals = []
        for line, (wanted, when) in (
            (line, clause.children) for line, clause in lines if clause.data == "want"
        ):
            goals.append(
                (line, builder.conditions(line, wanted), self._steps.condition(line, when) if when else TRUE)
            )
        if not goals and all(child.syntax for child in block.children):
            raise LineError("Indent at least one WANT under this line, or name a task after PLAN.")
        analysis = builder.analysis(block.line)
        return [analysis.for_goal(*goal) for goal in goals or [(block.line, [], TRUE)]]
