"""Warnings: what a bot may say, but can hardly mean."""

from collections.abc import Iterator
from itertools import pairwise

from fieldcraft.brains.language.dead_rules import DeadRules
from fieldcraft.brains.problems import Report
from fieldcraft.brains.program import Branch, Program
from fieldcraft.brains.runtime.model import Kind
from fieldcraft.brains.vocabulary import layout_of

_Finding = tuple[Branch, str]


def report_smells(program: Program, report: Report) -> None:
    dead_rules = DeadRules(layout_of(program.vocabulary))
    for root in program.roots:
        findings = list(_unreachable_states(root, 0))
        for branch in root.walk():
            findings += dead_rules.among(branch)
            findings += _misused_children(branch)
        for branch, message in findings:
            report.add("warning", branch.line, message)


def _unreachable_states(branch: Branch, depth: int) -> Iterator[_Finding]:
    """`depth` counts the machines round `branch`."""
    if branch.kind == Kind.STATES:

        def exits(part: Branch) -> set[int]:
            return {
                step.destination[1]
                for step in part.walk()
                if step.destination and step.destination[0] == depth
            }

        states = [child for child in branch.children if child.kind == Kind.STATE]
        waiting = {0}.union(*(exits(child) for child in branch.children if child.kind != Kind.STATE))
        reached: set[int] = set()
        while waiting:
            reached |= waiting
            waiting = set().union(*(exits(states[ordinal]) for ordinal in waiting)) - reached
        for ordinal, state in enumerate(states):
            if ordinal not in reached:
                yield (
                    state,
                    f"The state {state.name} is unreachable: no GOTO leads here from {states[0].name}.",
                )
    for child in branch.children:
        yield from _unreachable_states(child, depth + (branch.kind == Kind.STATES))


def _misused_children(branch: Branch) -> Iterator[_Finding]:
    children = branch.children
    if branch.kind == Kind.REACTIVE_SEQUENCE:
        for child in children[:-1]:
            if child.kind in (Kind.ACTION, Kind.WAIT):
                yield (
                    child,
                    "A reactive sequence starts this again whenever it ends, which halts the steps after it.",
                )
    if branch.kind in (Kind.SEQUENCE, Kind.MEMORY_SEQUENCE):
        for child, following in pairwise(children):
            if child.kind in (Kind.STATES, Kind.GOTO):
                yield following, f"This never runs, because line {child.line.number} never ends."
    if branch.kind == Kind.PARALLEL:
        first: dict[int, Branch] = {}
        for child in children:
            if child.kind == Kind.ACTION and (rival := first.setdefault(child.channel, child)) is not child:
                yield child, f"This waits for line {rival.line.number}: only one action runs on a channel."
