"""Compiling steps, and the blocks of steps under them, into trees of IR nodes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import groupby, takewhile
from typing import TYPE_CHECKING, Any

from lark import Token

from fieldcraft.brains.compiler.actions import ActionCompiler
from fieldcraft.brains.compiler.definitions import Definitions
from fieldcraft.brains.compiler.parser import (
    DEFINITIONS,
    KIND_OF_FORM,
    LAYERS,
    MAX_NESTING,
    MAX_NODES,
    ParseTree,
    SourceBlock,
    parse_line,
)
from fieldcraft.brains.compiler.routines import Routines
from fieldcraft.brains.compiler.symbols import MAX_PARTS
from fieldcraft.brains.compiler.typecheck import TypeChecker, read_number
from fieldcraft.brains.expressions import EXCLUDED_SCORE, UNKNOWN, Expression, all_of, conditional, constant
from fieldcraft.brains.ir import IRNode
from fieldcraft.brains.problems import Line, LineError, ProblemLog
from fieldcraft.brains.vm.node_kinds import FAILURE, RUNNING, SUCCESS, NodeKind
from fieldcraft.core.errors import InputError, suggest

if TYPE_CHECKING:
    from fieldcraft.brains.compiler.planning.compile import PlanCompiler

_STATUSES = {"done": RUNNING, "success": SUCCESS, "failure": FAILURE}
_HANDLERS = ("on_enter", "on_exit")
_PLACEMENTS = {  # where the forms of line that are not steps belong
    **dict.fromkeys(("state", "any"), "directly under STATES"),
    **dict.fromkeys((*DEFINITIONS, *LAYERS), "at the left margin"),
    **dict.fromkeys(("on", *_HANDLERS), "directly under a STATE"),
    **dict.fromkeys(
        ("where", "score", "claim", "keep", "over", "within", "around"), "directly under a QUERY"
    ),
    **dict.fromkeys(("needs", "gives", "until"), "directly under an ACTION"),
    **dict.fromkeys(("want", "using", "budget", "limit", "depth", "avoid"), "directly under PLAN"),
    "method": "directly under a TASK",
    "later": "directly under a METHOD",
    "weight": "directly under CHOOSE",
    "goal": "directly under GOALS",
}


class StepCompiler:
    """Compiles blocks of steps into IR nodes.

    `idle_status` is the status after which a step's parent goes on. A step with nothing to do returns it.
    """

    def __init__(
        self, checker: TypeChecker, definitions: Definitions, log: ProblemLog, arguments: set[str]
    ) -> None:
        self._checker = checker
        self._definitions = definitions
        self._log = log
        self.actions = ActionCompiler(checker, definitions, log, arguments)
        self.routines = Routines(definitions.routines, checker)
        self.plans: PlanCompiler | None = None  # made for the first PLAN or ACTION that is used
        self._machines: list[list[str]] = []  # the state names of each enclosing machine, outermost first
        self._depth = self._nodes = self._parts = 0
        self._is_caller_unknown = False

    def check_routines(self) -> None:
        """Find the errors in the routines of a file of definitions, which has no step that runs them.

        Nothing is assumed of their callers: an argument may be anything, and a state machine may be running.
        """
        symbols = self._checker.symbols
        symbols.state_time = symbols.allocate("number")
        self._is_caller_unknown = True
        for key, routine in reversed(self.routines.all.items()):  # callers tend to come last
            if key in self.routines.used and routine.block.form != "planner_action":
                continue  # an action is checked again, as DO does not read its COST
            with self._log.catching(routine.block.line):
                keyword = "DO" if routine.block.form == "tree" else "PLAN"
                call = parse_line(f"{keyword} {routine.name}({', '.join('_' * len(routine.parameters))})")
                with symbols.scope({"_": UNKNOWN}, self.routines.own_names):
                    self._step(SourceBlock(routine.block.line, call), call, SUCCESS)

    def body(self, line: Line, blocks: Sequence[SourceBlock], idle_status: int = SUCCESS) -> IRNode:
        """Compile the blocks under a line into one node. Several steps make a sequence."""
        is_one = len(blocks) == 1 or all(map(_is_rule, blocks))
        steps = self.steps(line, blocks, idle_status if is_one else SUCCESS)
        return steps[0] if len(steps) == 1 else IRNode(NodeKind.SEQUENCE, line, steps, is_implicit=True)

    def rules(self, blocks: Sequence[SourceBlock], kind: NodeKind, idle_status: int) -> IRNode:
        """Compile consecutive IF and ELSE lines into a RULES or GUARDS node."""
        rules = []
        for block in blocks:
            assert block.syntax
            *head, step = block.syntax.children
            test = self.condition(block.line, head[1]) if block.form == "rule" else None
            with nullcontext() if step else self._deeper(block.line):  # a step counts its own level
                rules.append(IRNode(NodeKind.RULE, block.line, (self._inner(block, step, SUCCESS),), test))
        fields = {"idle_status": idle_status}
        return IRNode(kind, blocks[0].line, tuple(rules), fields=fields, is_implicit=True)

    def condition(self, line: Line, tree: ParseTree) -> Expression:
        """Compile a condition. Each part of an AND is checked, whatever is wrong with the others."""
        parts, whole = [], UNKNOWN
        for part in tree.children if tree.data == "conjunction" else [tree]:
            with self._log.catching(line):
                parts.append(self._checker.condition(part))
        with self._log.catching(line):
            whole = all_of(*parts)
        self.charge(line, whole)
        return whole

    def steps(self, line: Line, blocks: Sequence[SourceBlock], idle_status: int) -> tuple[IRNode, ...]:
        """Compile each block as a step, except that consecutive rules are one step."""
        if not blocks:
            self._log.add("error", line, "Indent at least one step under this line.")
            return (IRNode(NodeKind.CHECK, line),)
        steps = []
        for are_rules, group in groupby(blocks, _is_rule):
            if are_rules:
                steps.append(self.rules(list(group), NodeKind.RULES, idle_status))
            else:
                steps += [self._step(block, block.syntax, idle_status) for block in group]
        return tuple(steps)

    def _inner(self, block: SourceBlock, step: ParseTree | None, idle_status: int) -> IRNode:
        if step:
            return self._step(block, step, idle_status)
        return self.body(block.line, block.children, idle_status)

    def _step(self, block: SourceBlock, step: ParseTree | None, idle_status: int) -> IRNode:
        node = IRNode(NodeKind.CHECK, block.line)  # stands in for a step that has an error
        if step:
            with self._log.catching(block.line), self._deeper(block.line):
                node = self._compile(block, step, idle_status)
        self.charge(block.line, node.expression)
        return node

    def _compile(self, block: SourceBlock, step: ParseTree, idle_status: int) -> IRNode:
        line, form = block.line, step.data
        if form in _PLACEMENTS:
            raise LineError(f"A line like this belongs {_PLACEMENTS[form]}.")
        match form:
            case "action" | "set" | "forget" | "say":
                return self.actions.compile(line, step)
            case "do":
                name, values = step.children
                return self._do(line, name, values.children if values else [], idle_status)
            case "plan":
                return self._plan_compiler().compile(block, step)
            case "choose":
                return self._choice(block)
            case "as_role":
                return self._as_role(block, step.children[0], step.children[1], idle_status)
            case "states":
                return self._states(block)
            case "goto":
                return self._goto(line, step.children[0])
            case "goals":
                return self._goals(block, step.children[0])
            case "parallel":
                return self._parallel(block, step.children[0])
            case "force":
                fields = {"forced_status": _STATUSES[step.children[0].casefold()]}
                return replace(self._from_traits(block, step, idle_status), fields=fields)
        return self._from_traits(block, step, idle_status)

    def _plan_compiler(self) -> "PlanCompiler":
        from fieldcraft.brains.compiler.planning.compile import PlanCompiler  # other bots start sooner

        self.plans = self.plans or PlanCompiler(self, self._checker, self._definitions, self._log)
        return self.plans

    def _from_traits(self, block: SourceBlock, step: ParseTree, idle_status: int) -> IRNode:
        """Compile a step whose syntax is fully described by the traits of its kind."""
        kind = KIND_OF_FORM[step.data]
        children: tuple[IRNode, ...] = ()
        if kind.traits.syntax == "prefix":
            children = (self._inner(block, step.children[-1], idle_status),)
        elif kind.traits.syntax == "block":
            children = self.steps(block.line, block.children, kind.traits.continues_on)
        argument = None
        if kind.traits.argument:
            written = step.children[0]
            argument = self._checker.typed(written, kind.traits.argument) if written else constant(math.inf)
        return IRNode(kind, block.line, children, argument, {"idle_status": idle_status})

    def _parallel(self, block: SourceBlock, needed: ParseTree | None) -> IRNode:
        children = self.steps(block.line, block.children, SUCCESS)
        count = len(children) if needed is None else read_number(needed.children[0]) if needed.children else 1
        if count not in range(1, len(children) + 1):
            raise LineError(f"The number that must succeed is a whole number from 1 to {len(children)}.")
        return IRNode(NodeKind.PARALLEL, block.line, children, constant(count))

    def _do(self, line: Line, name: Token, given: list[ParseTree], idle_status: int) -> IRNode:
        """Compile DO. Each use of a named tree or action is a copy, with node states of its own.

        A parameter stands for its argument, as a LET does. A random argument is drawn when the tree starts.
        """
        routine, rolls = self.routines.find(name, "tree"), []
        if routine.block.form == "task":
            raise LineError(
                f"Only a METHOD can DO a task. To run it from here, write PLAN {name}.", name.column
            )
        arguments = self.routines.arguments(name, given, routine)
        for key, value in arguments.items():
            if value.is_random:
                self.charge(line, value)
                roll, arguments[key] = self._definitions.draw_once(value, line)
                rolls.append(roll)
        with self.routines.opened(routine, arguments, name.column):
            if routine.block.form == "tree":
                steps: tuple[IRNode, ...] = (
                    self.body(routine.block.line, routine.block.children, idle_status),
                )
            else:
                steps = self._plan_compiler().unplanned_action(routine)
        return IRNode(NodeKind.SEQUENCE, line, (*rolls, *steps), name=str(name))

    def _choice(self, block: SourceBlock) -> IRNode:
        """Compile CHOOSE. A step without a WEIGHT has a weight of 1."""
        options = []
        for is_weighted, group in groupby(block.children, lambda child: child.form == "weight"):
            if is_weighted:
                options += [self._part(child, FAILURE) for child in group]
            else:
                steps = self.steps(block.line, list(group), FAILURE)
                options += [
                    IRNode(NodeKind.WEIGHT, s.line, (s,), constant(1), is_implicit=True) for s in steps
                ]
        if not options:
            raise LineError("Indent at least one step under this line.")
        return IRNode(NodeKind.CHOOSE, block.line, tuple(options), constant(math.inf))

    def _part(self, block: SourceBlock, idle_status: int) -> IRNode:
        """Compile a WEIGHT, ON ENTER or ON EXIT, none of which is a step in itself."""
        assert block.syntax
        node = IRNode(NodeKind.CHECK, block.line)
        with self._log.catching(block.line), self._deeper(block.line):
            node = self._from_traits(block, block.syntax, idle_status)
        self.charge(block.line, node.expression)
        return node

    def _as_role(self, block: SourceBlock, name: Token, step: ParseTree | None, idle_status: int) -> IRNode:
        child, roles = self._inner(block, step, idle_status), self._definitions.roles
        if self.routines.own_names.get(name.casefold()) is UNKNOWN:
            return child
        if name.casefold() not in roles:
            hint = suggest(name, (role[0] for role in roles.values())) or f" Declare it: ROLE {name} LIMIT 1"
            raise LineError(f"There is no role '{name}'.{hint}", name.column)
        declared, slot, taking = roles[name.casefold()]
        return IRNode(NodeKind.AS_ROLE, block.line, (child,), taking, name=declared, role=slot)

    def _goals(self, block: SourceBlock, period: ParseTree | None) -> IRNode:
        goals = []
        for goal, (name, score, when) in self._members(block, "goal"):
            value = UNKNOWN
            with self._log.catching(goal.line):
                value = self._checker.number(score)
                if when:
                    value = conditional(self.condition(goal.line, when), value, EXCLUDED_SCORE, "number")
            self.charge(goal.line, value)
            body = self.body(goal.line, goal.children)
            goals.append(IRNode(NodeKind.GOAL, goal.line, (body,), value, name=str(name)))
        seconds = self._checker.number(period) if period else constant(math.inf)
        return IRNode(NodeKind.GOALS, block.line, tuple(goals), seconds)

    def _states(self, block: SourceBlock) -> IRNode:
        symbols = self._checker.symbols
        members = self._members(block, "state", "any")
        self._machines.append([str(name) for _, (name,) in members])
        outer = symbols.state_time
        symbols.state_time = slot = symbols.allocate("number")
        transitions = [self._transition(child) for child in block.children if child.form == "any"]
        states = [self._state(state, str(name)) for state, (name,) in members]
        symbols.state_time = outer
        self._machines.pop()
        return IRNode(NodeKind.STATES, block.line, (*transitions, *states), fields={"state_time_slot": slot})

    def _state(self, block: SourceBlock, name: str) -> IRNode:
        """Compile a STATE. The SETs that open it are repeated in every step, and cannot fail it."""
        line = block.line
        steps, exits = _behaviour_and_transitions(
            [child for child in block.children if child.form not in _HANDLERS]
        )
        opening_sets = list(takewhile(lambda child: child.form == "set", steps))
        rest = steps[len(opening_sets) :]
        behaviour = self.body(line, rest) if rest else IRNode(NodeKind.CHECK, line, is_implicit=True)
        if opening_sets:
            sets = [self._step(child, child.syntax, SUCCESS) for child in opening_sets]
            succeed = {"forced_status": SUCCESS}
            forced = [
                IRNode(NodeKind.FORCE, step.line, (step,), fields=succeed, is_implicit=True) for step in sets
            ]
            behaviour = IRNode(NodeKind.REACTIVE_SEQUENCE, line, (*forced, behaviour), is_implicit=True)
        children = behaviour, *map(self._transition, exits), *self._handlers(block)
        return IRNode(NodeKind.STATE, line, children, name=name)

    def _handlers(self, state: SourceBlock) -> Iterator[IRNode]:
        """Compile a state's ON ENTER and ON EXIT."""
        for form in _HANDLERS:
            blocks = [child for child in state.children if child.form == form]
            for extra in blocks[1:]:
                cause = f"This state has one of these already, on line {blocks[0].line.number}."
                self._log.add("error", extra.line, f"{cause} Indent all its steps under that line.")
            for block in blocks[:1]:
                yield (handler := self._part(block, SUCCESS))
                for node in handler.walk():
                    if form == "on_exit" and node.kind.traits.takes_time:
                        cause = "ON EXIT runs only steps that take no time, such as SET and SAY."
                        self._log.add("error", node.line, f"{cause} Put this in the next state's ON ENTER.")
                        break

    def _transition(self, block: SourceBlock) -> IRNode:
        assert block.syntax
        node = IRNode(NodeKind.GOTO, block.line)
        *_, cause, goto = block.syntax.children
        with self._log.catching(block.line):
            node = self._goto(block.line, goto if isinstance(goto, Token) else goto.children[0])
        if block.form == "on":
            return replace(node, fields={"trigger": _STATUSES[cause.casefold()]})
        return replace(node, expression=self.condition(block.line, cause))

    def _goto(self, line: Line, name: Token) -> IRNode:
        for depth, states in reversed(list(enumerate(self._machines))):
            for ordinal, state in enumerate(states):
                if state.casefold() == name.casefold():
                    return IRNode(NodeKind.GOTO, line, name=state, destination=(depth, ordinal))
        if not self._machines and self._is_caller_unknown:
            return IRNode(NodeKind.GOTO, line, name=str(name))
        if not self._machines:
            raise LineError("GOTO can be used only inside STATES.")
        hint = suggest(name, (state for states in self._machines for state in states))
        raise LineError(f"There is no state '{name}'.{hint}", name.column)

    def _members(self, block: SourceBlock, form: str, also: str = "") -> list[tuple[SourceBlock, list[Any]]]:
        """The states of STATES or the goals of GOALS, each with the parts of its line."""
        members, seen = [], set()
        for child in block.children:
            if child.syntax and child.form == form:
                name = child.syntax.children[0]
                if name.casefold() in seen:
                    self._log.add("error", child.line, f"There is already a {form} '{name}'.", name.column)
                seen.add(name.casefold())
                members.append((child, child.syntax.children))
            elif child.form not in (also, "error"):
                allowed = " and ".join(word.upper() for word in (form, also) if word)
                self._log.add(
                    "error", child.line, f"Only {allowed} lines belong directly under {form.upper()}S."
                )
        if not members and all(child.syntax for child in block.children):
            raise LineError(f"Indent at least one {form.upper()} under this line.")
        return members

    @contextmanager
    def _deeper(self, line: Line) -> Iterator[None]:
        if self._depth >= MAX_NESTING:
            cause = f"With its trees written out, the bot is nested past the limit of {MAX_NESTING} levels."
            raise InputError(cause, file=line.file, line=line.number)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def charge(self, line: Line, expression: Expression | None) -> None:
        """Count a node and its expression against the limits on a bot's size."""
        self._nodes += 1
        self.charge_parts(line, expression.size if expression else 0)

    def charge_parts(self, line: Line, parts: int) -> None:
        """Count parts of expressions, or of a planner's tables, against the limits on a bot's size."""
        self._parts += parts
        if self._nodes > MAX_NODES or self._parts > MAX_PARTS:
            cause = f"With its trees and names written out, the bot is over the limit of {MAX_NODES:,} nodes"
            raise InputError(
                f"{cause} or {MAX_PARTS:,} parts of expressions.", file=line.file, line=line.number
            )


def _is_rule(block: SourceBlock) -> bool:
    return block.form in ("rule", "otherwise")


def _behaviour_and_transitions(blocks: Sequence[SourceBlock]) -> tuple[list[SourceBlock], list[SourceBlock]]:
    """Split a state's lines into behaviour and transitions. An ELSE stays with the rules above it."""
    behaviour: list[SourceBlock] = []
    transitions: list[SourceBlock] = []
    for _, group in groupby(blocks, _is_rule):
        lines = list(group)
        bound = max((count for count, block in enumerate(lines, 1) if block.is_else), default=0)
        if all(map(_is_transition, lines[:bound])):
            bound = 0
        for index, block in enumerate(lines):
            (transitions if index >= bound and _is_transition(block) else behaviour).append(block)
    return behaviour, transitions


def _is_transition(block: SourceBlock) -> bool:
    """Whether the line is an ON, or a rule whose whole step is a GOTO."""
    step = block.syntax.children[-1] if block.syntax and block.form == "rule" else None
    return block.form == "on" or (step is not None and step.data == "goto")
