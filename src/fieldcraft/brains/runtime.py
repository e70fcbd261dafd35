"""The one runtime for every brain: a flat behaviour tree, whose leaves run small postfix programs.

Rules are such a tree: a fallback over one sequence per rule. Brains are data, so a new one compiles nothing.
"""

import math
from typing import NamedTuple

from fieldcraft.core.chance import Stream, uniform
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Table

NONE = -1

# Kinds of node. A sequence needs all its children to succeed, and a fallback one; both start at the first.
SEQUENCE, FALLBACK, CONDITION, ASSIGN, ACTION = range(5)

# Operations that push a value, that change the top one, and that combine the top two.
CONSTANT, READ, HAS_LABEL, IS_KNOWN = range(4)
NOT, NEGATE, ABS, CHANCE = range(4, 8)
AND, OR, MIN, MAX, ADD, SUBTRACT, MULTIPLY, DIVIDE, LESS, AT_MOST, EQUAL = range(8, 19)
FIRST_UNARY, FIRST_BINARY = NOT, AND


class Node:
    """Nodes are stored parent first, so a node's first child is the next row."""

    kind: int
    parent: int
    next_sibling: int
    code_start: int
    code_end: int
    slot: int  # that an ASSIGN writes
    action: int
    target: int
    line: int  # of the bot file


class Instruction:
    operation: int
    slot: int
    number: float


class Brains(NamedTuple):
    """One or more programs, linked into the same tables."""

    nodes: Table[Node]
    code: Table[Instruction]
    stack_base: int  # in `values`: the readings come first, then the bot's own names, then the stack


@kernel
def choose(brains: Brains, root: int, values: Floats, chance: Stream) -> int:
    """The action node that the tree at `root` arrives at, or NONE if it arrives at none."""
    index = root
    while True:
        node = brains.nodes[index]
        if node.kind == ACTION:
            return index
        if node.kind in (SEQUENCE, FALLBACK):
            index += 1
            continue
        value = evaluate(brains, node, values, chance)
        if node.kind == ASSIGN:
            values[node.slot] = value
        carries_on = SEQUENCE if node.kind == ASSIGN or value != 0 else FALLBACK
        while node.next_sibling == NONE or brains.nodes[node.parent].kind != carries_on:
            if node.parent == NONE:
                return NONE
            node = brains.nodes[node.parent]
        index = node.next_sibling


@kernel
def evaluate(brains: Brains, node: Node, values: Floats, chance: Stream) -> float:
    """Run a node's code. The top of the stack is kept out of memory."""
    top = 0.0
    height = brains.stack_base
    for index in range(node.code_start, node.code_end):
        instruction = brains.code[index]
        if instruction.operation < FIRST_UNARY:
            values[height] = top
            height += 1
            top = _load(instruction, values)
        elif instruction.operation < FIRST_BINARY:
            top = _change(instruction.operation, top, chance)
        else:
            height -= 1
            top = _combine(instruction.operation, values[height], top)
    return top


@kernel
def _load(instruction: Instruction, values: Floats) -> float:
    if instruction.operation == CONSTANT:
        return instruction.number
    value = float(values[instruction.slot])
    if instruction.operation == HAS_LABEL:
        return 1.0 if value == instruction.number else 0.0
    if instruction.operation == IS_KNOWN:
        return 1.0 if value < math.inf else 0.0
    return value


@kernel
def _change(operation: int, value: float, chance: Stream) -> float:
    if operation == NOT:
        return 1.0 - value
    if operation == NEGATE:
        return -value
    if operation == ABS:
        return abs(value)
    return 1.0 if uniform(chance) < value else 0.0


@kernel
def _combine(operation: int, a: float, b: float) -> float:
    if operation in (AND, MIN):
        return min(a, b)
    if operation in (OR, MAX):
        return max(a, b)
    if operation >= LESS:
        holds = (a < b and operation in (LESS, AT_MOST)) or (a == b and operation in (AT_MOST, EQUAL))
        return 1.0 if holds else 0.0
    a, b = float(a), float(b)  # uncompiled, NumPy scalars would warn of infinities
    if operation == ADD:
        result = a + b
    elif operation == SUBTRACT:
        result = a - b
    elif operation == MULTIPLY:
        result = a * b
    else:
        result = a / b if b != 0 else a * math.inf
    return 0.0 if math.isnan(result) else result
