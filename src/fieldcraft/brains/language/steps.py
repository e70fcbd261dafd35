"""From blocks of steps to a tree: rules, composites, decorators, named trees, states and goals."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import groupby, takewhile
from typing import Any

from lark import Token

from fieldcraft.brains.language.blocks import COMPOSITES, DECORATORS, DEFINITIONS, MAX_NODES, Block
from fieldcraft.brains.language.definitions import Definitions
from fieldcraft.brains.language.expressions import (
    OUT_OF_THE_RUNNING,
    UNKNOWN,
    Expression,
    all_of,
    constant,
    either,
)
from fieldcraft.brains.language.leaves import Leaves
from fieldcraft.brains.language.scope import MAX_PARTS, Scope, read_number
from fieldcraft.brains.language.syntax import MAX_NESTING, Syntax
from fieldcraft.brains.problems import Line, LineError, Report
from fieldcraft.brains.program import Branch
from fieldcraft.brains.runtime.model import FAILURE, RUNNING, SUCCESS, Kind
from fieldcraft.core.errors import InputError, suggest

_STATUSES = {"done": RUNNING, "success": SUCCESS, "failure": FAILURE}
_HOMES = {"state": "directly under STATES", "any": "directly under STATES", "on": "directly under a STATE"}
_HOMES |= {"goal": "directly under GOALS"} | dict.fromkeys(
    (*DEFINITIONS, "always", "interrupt"), "at the left margin"
)


class Steps:
    """`skipped` is the status that lets a parent go on, which a step gives if it has nothing to do."""

    def __init__(self, scope: Scope, definitions: Definitions, report: Report) -> None:
        self._scope, self._definitions, self._report = scope, definitions, report
        self.leaves = Leaves(scope, definitions, report)
        self.used_trees: set[str] = set()
        self._open_trees: list[str] = []
        self._machines: list[list[str]] = []  # the states of each that is open, outermost first
        self._depth = self._nodes = self._parts = 0

    def body(self, line: Line, blocks: Sequence[Block], skipped: int = SUCCESS) -> Branch:
        """Several steps make a sequence."""
        is_one = len(blocks) == 1 or all(map(_is_rule, blocks))
        steps = self._steps(line, blocks, skipped if is_one else SUCCESS)
        return steps[0] if len(steps) == 1 else Branch(Kind.SEQUENCE, line, steps, is_hidden=True)

    def rules(self, blocks: Sequence[Block], kind: Kind, skipped: int) -> Branch:
        rules = []
        for block in blocks:
            assert block.syntax
            *head, step = block.syntax.children
            test = self.condition(block.line, head[1]) if block.form == "rule" else None
            with nullcontext() if step else self._deeper(block.line):  # a step counts its own level
                rules.append(Branch(Kind.RULE, block.line, (self._inner(block, step, SUCCESS),), test))
        return Branch(kind, blocks[0].line, tuple(rules), status=skipped, is_hidden=True)

    def condition(self, line: Line, tree: Syntax) -> Expression:
        """Each part of an AND is checked, whatever is wrong with the others."""
        parts, whole = [], UNKNOWN
        for part in tree.children if tree.data == "conjunction" else [tree]:
            with self._report.reading(line):
                parts.append(self._scope.condition(part))
        with self._report.reading(line):
            whole = all_of(*parts)
        self._spend(line, whole)
        return whole

    def _steps(self, line: Line, blocks: Sequence[Block], skipped: int) -> tuple[Branch, ...]:
        """Rules that follow each other are one step."""
        if not blocks:
            self._report.add("error", line, "Indent at least one step under this line.")
            return (Branch(Kind.CHECK, line),)
        steps = []
        for are_rules, group in groupby(blocks, _is_rule):
            if are_rules:
                steps.append(self.rules(list(group), Kind.RULES, skipped))
            else:
                steps += [self._step(block, block.syntax, skipped) for block in group]
        return tuple(steps)

    def _inner(self, block: Block, step: Syntax | None, skipped: int) -> Branch:
        return self._step(block, step, skipped) if step else self.body(block.line, block.children, skipped)

    def _step(self, block: Block, step: Syntax | None, skipped: int) -> Branch:
        branch = Branch(Kind.CHECK, block.line)  # stands in for a step that has an error
        if step:
            with self._report.reading(block.line), self._deeper(block.line):
                branch = self._compile(block, step, skipped)
        self._spend(block.line, branch.expression)
        return branch

    def _compile(self, block: Block, step: Syntax, skipped: int) -> Branch:
        line, form = block.line, step.data
        if form in _HOMES:
            raise LineError(f"A line like this belongs {_HOMES[form]}.")
        if form in COMPOSITES:
            return self._composite(block, step)
        if form in DECORATORS:
            return self._decorator(block, step, skipped)
        if form == "states":
            return self._states(block)
        if form == "goals":
            return self._goals(block, step.children[0])
        if form == "goto":
            return self._goto(line, step.children[0])
        if form == "do":
            return self._tree(line, step.children[0], skipped)
        return self.leaves.compile(line, step)

    def _composite(self, block: Block, step: Syntax) -> Branch:
        kind = Kind[step.data.upper()]
        children = self._steps(block.line, block.children, FAILURE if "fallback" in step.data else SUCCESS)
        if kind != Kind.PARALLEL:
            return Branch(kind, block.line, children)
        needed = step.children[0]
        count = len(children) if needed is None else read_number(needed.children[0]) if needed.children else 1
        if count not in range(1, len(children) + 1):
            raise LineError(f"The number that must succeed is a whole number from 1 to {len(children)}.")
        return Branch(kind, block.line, children, constant(count), number=len(children))

    def _decorator(self, block: Block, step: Syntax, skipped: int) -> Branch:
        kind, (*head, inner) = Kind[step.data.upper()], step.children
        child = (self._inner(block, inner, skipped),)
        if kind in (Kind.INVERT, Kind.FORCE):
            return Branch(kind, block.line, child, status=_STATUSES[head[0].casefold()] if head else 0)
        amount = self._scope.number(head[0]) if head[0] else constant(math.inf)
        return Branch(kind, block.line, child, amount, status=skipped if kind == Kind.EVERY else FAILURE)

    def _tree(self, line: Line, name: Token, skipped: int) -> Branch:
        """Each use of a named tree is a copy, with a place of its own in the agent's memory."""
        key, trees = name.casefold(), self._definitions.trees
        if key not in trees:
            cure = suggest(name, (block.line.code.split()[-1] for block in trees.values()))
            raise LineError(f"There is no tree '{name}'.{cure}", name.column)
        if key in self._open_trees:
            raise LineError(f"The tree '{name}' would contain itself. Use REPEAT to loop.", name.column)
        self.used_trees.add(key)
        self._open_trees.append(key)
        body = self.body(trees[key].line, trees[key].children, skipped)
        self._open_trees.pop()
        return Branch(Kind.SEQUENCE, line, (body,), name=str(name))

    def _goals(self, block: Block, period: Syntax | None) -> Branch:
        goals = []
        for goal, (name, score, when) in self._members(block, "goal"):
            value = UNKNOWN
            with self._report.reading(goal.line):
                value = self._scope.number(score)
                if when:
                    value = either(self.condition(goal.line, when), value, OUT_OF_THE_RUNNING, "number")
            self._spend(goal.line, value)
            goals.append(
                Branch(Kind.GOAL, goal.line, (self.body(goal.line, goal.children),), value, name=str(name))
            )
        seconds = self._scope.number(period) if period else constant(math.inf)
        return Branch(Kind.GOALS, block.line, tuple(goals), seconds)

    def _states(self, block: Block) -> Branch:
        names = self._scope.names
        members = self._members(block, "state", "any")
        self._machines.append([str(name) for _, (name,) in members])
        outer, names.state_time = names.state_time, (slot := names.allot("number"))
        transitions = [self._transition(child) for child in block.children if child.form == "any"]
        states = [self._state(state, str(name)) for state, (name,) in members]
        names.state_time = outer
        self._machines.pop()
        return Branch(Kind.STATES, block.line, (*transitions, *states), number=slot)

    def _state(self, block: Block, name: str) -> Branch:
        """The SETs that open a state are kept up to date on every step."""
        line = block.line
        steps, exits = _behaviour_and_transitions(block.children)
        upkeep = list(takewhile(lambda child: child.form == "set", steps))
        rest = steps[len(upkeep) :]
        behaviour = self.body(line, rest) if rest else Branch(Kind.CHECK, line, is_hidden=True)
        if upkeep:
            sets = [self._step(child, child.syntax, SUCCESS) for child in upkeep]
            forced = [Branch(Kind.FORCE, step.line, (step,), status=SUCCESS, is_hidden=True) for step in sets]
            behaviour = Branch(Kind.REACTIVE_SEQUENCE, line, (*forced, behaviour), is_hidden=True)
        return Branch(Kind.STATE, line, (behaviour, *map(self._transition, exits)), name=name)

    def _transition(self, block: Block) -> Branch:
        assert block.syntax
        branch = Branch(Kind.GOTO, block.line)
        *_, cause, goal = block.syntax.children
        with self._report.reading(block.line):
            branch = self._goto(block.line, goal if isinstance(goal, Token) else goal.children[0])
        if block.form == "on":
            return replace(branch, status=_STATUSES[cause.casefold()])
        return replace(branch, expression=self.condition(block.line, cause))

    def _goto(self, line: Line, name: Token) -> Branch:
        for depth, states in reversed(list(enumerate(self._machines))):
            for ordinal, state in enumerate(states):
                if state.casefold() == name.casefold():
                    return Branch(Kind.GOTO, line, name=state, destination=(depth, ordinal))
        if not self._machines:
            raise LineError("GOTO can be used only inside STATES.")
        cure = suggest(name, (state for states in self._machines for state in states))
        raise LineError(f"There is no state '{name}'.{cure}", name.column)

    def _members(self, block: Block, form: str, also: str = "") -> list[tuple[Block, list[Any]]]:
        """The states of STATES or the goals of GOALS, each with the parts of its line."""
        members, seen = [], set()
        for child in block.children:
            if child.syntax and child.form == form:
                name = child.syntax.children[0]
                if name.casefold() in seen:
                    self._report.add("error", child.line, f"There is already a {form} '{name}'.", name.column)
                seen.add(name.casefold())
                members.append((child, child.syntax.children))
            elif child.form not in (also, "error"):
                allowed = " and ".join(word.upper() for word in (form, also) if word)
                self._report.add(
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

    def _spend(self, line: Line, expression: Expression | None) -> None:
        self._nodes, self._parts = self._nodes + 1, self._parts + (expression.size if expression else 0)
        if self._nodes > MAX_NODES or self._parts > MAX_PARTS:
            cause = f"With its trees and names written out, the bot is over the limit of {MAX_NODES:,} nodes"
            raise InputError(
                f"{cause} or {MAX_PARTS:,} parts of expressions.", file=line.file, line=line.number
            )


def _is_rule(block: Block) -> bool:
    return block.form in ("rule", "otherwise")


def _behaviour_and_transitions(blocks: Sequence[Block]) -> tuple[list[Block], list[Block]]:
    """Transitions are tested apart from the behaviour, but an ELSE is never parted from the rules above."""
    behaviour: list[Block] = []
    transitions: list[Block] = []
    for _, group in groupby(blocks, _is_rule):
        lines = list(group)
        bound = max((count for count, block in enumerate(lines, 1) if block.is_else), default=0)
        if all(map(_is_transition, lines[:bound])):
            bound = 0
        for index, block in enumerate(lines):
            (transitions if index >= bound and _is_transition(block) else behaviour).append(block)
    return behaviour, transitions


def _is_transition(block: Block) -> bool:
    """An ON, or a rule whose whole step is a GOTO."""
    step = block.syntax.children[-1] if block.syntax and block.form == "rule" else None
    return block.form == "on" or (step is not None and step.data == "goto")
