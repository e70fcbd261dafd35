"""Compiling ACTIONs into operators, and into the nodes that carry them out."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Protocol

from fieldcraft.brains.compiler.definitions import Definitions
from fieldcraft.brains.compiler.parser import ParseTree, SourceBlock, column_of
from fieldcraft.brains.compiler.planning.analysis import ProblemAnalysis, slots_read
from fieldcraft.brains.compiler.planning.model import Given, ModelCompiler
from fieldcraft.brains.compiler.routines import Routine, Routines
from fieldcraft.brains.compiler.typecheck import TypeChecker
from fieldcraft.brains.expressions import (
    Expression,
    all_of,
    constant,
)
from fieldcraft.brains.ir import IRNode
from fieldcraft.brains.planner_ir import (
    IRCondition,
    IROperator,
    PassedValue,
)
from fieldcraft.brains.problems import Line, LineError, ProblemLog
from fieldcraft.brains.vm.format import Op
from fieldcraft.brains.vm.node_kinds import FAILURE, NodeKind

_CLAUSES = ("needs", "gives", "until")


class Steps(Protocol):
    """The compiler of steps, as far as planners need it."""

    routines: Routines

    def body(self, line: Line, blocks: Sequence[SourceBlock], idle_status: int = ...) -> IRNode: ...

    def steps(self, line: Line, blocks: Sequence[SourceBlock], idle_status: int) -> tuple[IRNode, ...]: ...

    def condition(self, line: Line, tree: ParseTree) -> Expression: ...

    def charge(self, line: Line, expression: Expression | None) -> None: ...

    def charge_parts(self, line: Line, parts: int) -> None: ...


class OperatorBuilder:
    """Compiles the operators of one PLAN, each with the node that carries it out.

    It adds to `given` the name, in lower case, of each variable that an action gives to.
    """

    def __init__(
        self, steps: Steps, checker: TypeChecker, definitions: Definitions, log: ProblemLog, given: set[str]
    ) -> None:
        self.steps, self.checker, self.definitions, self.log = steps, checker, definitions, log
        self._given = given
        self.model = ModelCompiler(checker, definitions)
        self.nodes: dict[IROperator, IRNode] = {}

    def analysis(self, line: Line) -> ProblemAnalysis:
        """For making problems from the operators so far."""
        return ProblemAnalysis(list(self.nodes), self.model.queries, partial(self.steps.charge_parts, line))

    def conditions(self, line: Line, tree: ParseTree) -> list[IRCondition]:
        """The parts of a condition; none if it has an error."""
        conditions: list[IRCondition] = []
        with self.log.catching(line):
            conditions += self.model.conditions(line, tree)
        self.steps.charge_parts(line, sum(each.test.size for each in conditions))
        return conditions

    def gives(self, action: Routine) -> list[Given]:
        """All that an action gives, in order."""
        given = []
        for child in action.block.children:
            for tree in child.syntax.children if child.syntax and child.form == "gives" else ():
                with self.log.catching(child.line):
                    given.append(self.model.given(child.line, tree))
                    self.steps.charge_parts(child.line, given[-1].effect.code.size)
        self._given |= {each.variable.name.casefold() for each in given if each.variable}
        return given

    def action(
        self,
        action: Routine,
        arguments: Mapping[str, Expression],
        shown: tuple[str | PassedValue, ...],
        column: int | None,
    ) -> None:
        """Add the operator for an ACTION with some arguments."""
        line, cost = action.block.line, constant(1)
        with self.steps.routines.opened(action, arguments, column):
            if written := action.syntax.children[2]:
                with self.log.catching(line):
                    cost = self.model.imagined(self.checker.number(written), written)
                    if cost.operation == Op.CONSTANT and cost.number < 0:
                        raise LineError("A cost cannot be negative.", column_of(written))
            self.steps.charge(line, cost)
            needs = [
                condition
                for child in action.block.children
                if child.syntax and child.form == "needs"
                for condition in self.conditions(child.line, child.syntax.children[0])
            ]
            given = self.gives(action)
            node = IRNode(NodeKind.SEQUENCE, line, self.action_steps(action, given), name=action.name)
        self.add(action.name, shown, node, needs, given, cost)

    def add(
        self,
        name: str,
        shown: tuple[str | PassedValue, ...],
        node: IRNode,
        needs: Sequence[IRCondition],
        given: Sequence[Given],
        cost: Expression,
    ) -> None:
        """Add an operator. It also needs each place that it copies, unless it has just written that place."""
        needs, written = list(needs), set[int]()
        for each in given:
            if each.need and written.isdisjoint(slots_read(each.need.test)):
                needs.append(each.need)
            written.update(each.effect.slots)
        effects = tuple(each.effect for each in given)
        self.nodes[IROperator(name, node.line, shown, tuple(dict.fromkeys(needs)), effects, cost)] = node

    def checks(self, action: Routine, form: str) -> list[IRNode]:
        """A CHECK on the real state for each of an action's lines of one form."""
        return [
            IRNode(
                NodeKind.CHECK, each.line, expression=self.steps.condition(each.line, each.syntax.children[0])
            )
            for each in action.block.children
            if each.syntax and each.form == form
        ]

    def action_steps(self, action: Routine, given: Sequence[Given]) -> tuple[IRNode, ...]:
        """An action's own steps, and then one that applies what it gives to variables."""
        line, children = action.block.line, action.block.children
        blocks = [child for child in children if child.form not in _CLAUSES]
        steps = [self.steps.body(line, blocks)] if blocks or not children else []
        if ends := self.checks(action, "until"):
            body = steps or [IRNode(NodeKind.WAIT, line, expression=constant(math.inf), is_implicit=True)]
            steps = [
                IRNode(
                    NodeKind.REACTIVE_FALLBACK,
                    line,
                    (*ends, *body),
                    fields={"idle_status": FAILURE},
                    is_implicit=True,
                )
            ]
        applied = [each.applied for each in given if each.variable]
        if applied or not steps:
            steps.append(IRNode(NodeKind.CHECK, line, expression=all_of(*applied), is_implicit=True))
            self.steps.charge(line, steps[-1].expression)
        return tuple(steps)
