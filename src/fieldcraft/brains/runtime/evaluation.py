"""Expressions, as small postfix programs. No operation gives NaN."""

import math

from fieldcraft.brains.runtime import model
from fieldcraft.brains.runtime.model import ID, NONE, SCALE, Instruction
from fieldcraft.core.chance import Stream, uniform
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Table


@kernel
def evaluate(
    code: Table[Instruction], index: int, end: int, values: Floats, stack: int, dice: Stream
) -> float:
    """Run the code from `index` to `end`; with none, the value is 1. The top of the stack is kept apart."""
    top = 1.0
    while index < end:
        instruction = code[index]
        operation = instruction.operation
        index += 1
        if operation < model.FIRST_JUMP:
            values[stack] = top
            stack += 1
            top = _load(instruction, values)
        elif operation >= model.FIRST_BINARY:
            stack -= 1
            top = _combine(operation, float(values[stack]), top, values)
        elif operation >= model.FIRST_UNARY:
            top = _change(instruction, top, values, dice)
        else:
            is_skipping = operation == model.JUMP or (top != 0) == (operation == model.OR)
            if is_skipping:
                index += instruction.slot
            if operation == model.UNLESS or not is_skipping:
                stack -= 1
                top = float(values[stack])
    return top


@kernel
def is_known(values: Floats, place: int) -> bool:
    return bool(values[place] < math.inf)


@kernel
def distance(values: Floats, one: int, other: int) -> float:
    if not (is_known(values, one) and is_known(values, other)):
        return math.inf
    dx, dy = float(values[one] - values[other]), float(values[one + 1] - values[other + 1])
    dz = float(values[one + 2] - values[other + 2])
    return math.sqrt(dx * dx + dy * dy + dz * dz) * float(values[SCALE])


@kernel
def _truth(holds: bool) -> float:
    return 1.0 if holds else 0.0


@kernel
def _load(instruction: Instruction, values: Floats) -> float:
    if instruction.operation == model.CONSTANT:
        return float(instruction.number)
    value = float(values[instruction.slot])  # uncompiled, NumPy's own scalars would warn of infinities
    return value if instruction.operation == model.READ else _truth(value == instruction.number)


@kernel
def _change(instruction: Instruction, value: float, values: Floats, dice: Stream) -> float:
    operation = instruction.operation
    if operation >= model.STORE_POINT:  # a missing place is not stored, and the answer is no
        place = int(value)
        if not is_known(values, place):
            return 0.0
        for part in range(ID):
            values[instruction.slot + part] = values[place + part]
        values[instruction.slot + ID] = values[place + ID] if operation == model.STORE_ENTITY else NONE
        return 1.0
    if operation >= model.AIM:
        values[instruction.slot] = value
        return value if operation == model.AIM else 1.0
    if operation == model.IS_KNOWN:
        return _truth(is_known(values, int(value)))
    if operation == model.NOT:
        return 1.0 - value
    if operation == model.CHANCE:
        return _truth(uniform(dice) < value)
    return -value if operation == model.NEGATE else abs(value)


@kernel
def _combine(operation: int, a: float, b: float, values: Floats) -> float:
    if operation <= model.EQUAL:
        return _truth((a < b) & (operation != model.EQUAL) | (a == b) & (operation != model.LESS))
    if operation == model.DISTANCE:
        return distance(values, int(a), int(b))
    if operation == model.IS_SAME:
        is_same = values[int(a) + ID] == values[int(b) + ID]
        return _truth(is_same and is_known(values, int(a)) and is_known(values, int(b)))
    if operation <= model.MAX:
        return min(a, b) if operation == model.MIN else max(a, b)
    if operation == model.ADD:
        result = a + b
    elif operation == model.SUBTRACT:
        result = a - b
    elif operation == model.MULTIPLY:
        result = a * b
    else:
        result = a / b if b != 0 else a * math.inf
    return 0.0 if math.isnan(result) else result
