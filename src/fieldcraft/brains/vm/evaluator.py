"""The stack machine that evaluates expressions. `format.Op` specifies each operation."""

import math

from fieldcraft.brains.vm.format import ID, NONE, SCALE, AgentState, Instruction, Op
from fieldcraft.core.callback import Callback
from fieldcraft.core.jit import kernel
from fieldcraft.core.pointers import call_back
from fieldcraft.core.random_numbers import uniform
from fieldcraft.core.tables import Floats, Table


@kernel
def evaluate(
    code: Table[Instruction],
    index: int,
    end: int,
    values: Floats,
    stack: int,
    agent: AgentState,
    tactics: Callback,
) -> float:
    """Run the instructions from `index` up to `end`, with the stack at slot `stack`. No code gives 1."""
    top = 1.0  # the top of the stack stays in a register
    while index < end:
        instruction = code[index]
        operation = int(instruction.operation)
        index += 1
        match operation:
            case Op.CONSTANT:
                values[stack] = top
                stack += 1
                top = float(instruction.number)  # uncompiled, NumPy's own scalars would warn of infinities
            case Op.READ:
                values[stack] = top
                stack += 1
                top = float(values[instruction.slot])
            case Op.HAS_LABEL:
                values[stack] = top
                stack += 1
                top = _truth(values[instruction.slot] == instruction.number)
            case Op.AND if top == 0:
                index += instruction.slot
            case Op.OR if top != 0:
                index += instruction.slot
            case Op.JUMP:
                index += instruction.slot
            case Op.AND | Op.OR:
                stack -= 1
                top = float(values[stack])
            case Op.UNLESS:
                index += instruction.slot if top == 0 else 0
                stack -= 1
                top = float(values[stack])
            case Op.NOT:
                top = 1.0 - top
            case Op.NEGATE:
                top = -top
            case Op.ABS:
                top = abs(top)
            case Op.CHANCE:
                top = _truth(uniform(agent) < top)
            case Op.IS_KNOWN:
                top = _truth(is_known(values, int(top)))
            case Op.AIM:
                values[instruction.slot] = top
            case Op.STORE:
                values[instruction.slot] = top
                top = 1.0
            case Op.STORE_POINT | Op.STORE_ENTITY:
                top = _store_place(values, int(top), instruction.slot, operation == Op.STORE_ENTITY)
            case Op.RANDOM:
                stack -= 1
                top = _between(float(values[stack]), top, uniform(agent))
            case Op.SQRT:
                top = math.sqrt(max(top, 0.0))
            case Op.CALL:
                if tactics.function == 0:
                    raise ValueError("The bytecode is bound to no tactical map.")
                values[stack] = top
                stack -= int(instruction.number) - 1
                top = call_back(tactics, agent.pool_row, instruction.slot, stack)
            case _:  # `_binary` refuses any operation that it does not know
                stack -= 1
                top = _binary(operation, float(values[stack]), top, values)
    return top


@kernel
def is_known(values: Floats, place: int) -> bool:
    """Whether the place at this slot is not missing."""
    return bool(values[place] < math.inf)


@kernel
def distance(values: Floats, one: int, other: int) -> float:
    """The distance between the places at two slots. It is infinite if either place is missing."""
    if not (is_known(values, one) and is_known(values, other)):
        return math.inf
    dx, dy = float(values[one] - values[other]), float(values[one + 1] - values[other + 1])
    dz = float(values[one + 2] - values[other + 2])
    return math.sqrt(dx * dx + dy * dy + dz * dz) * float(values[SCALE])


@kernel
def _truth(holds: bool) -> float:
    return 1.0 if holds else 0.0


@kernel
def _between(low: float, high: float, share: float) -> float:
    result = low + (high - low) * share
    return 0.0 if math.isnan(result) else result


@kernel
def _store_place(values: Floats, place: int, slot: int, keeps_id: bool) -> float:
    if not is_known(values, place):
        return 0.0
    for part in range(ID):
        values[slot + part] = values[place + part]
    values[slot + ID] = values[place + ID] if keeps_id else NONE
    return 1.0


@kernel
def _binary(operation: int, a: float, b: float, values: Floats) -> float:
    match operation:
        case Op.LESS:
            return _truth(a < b)
        case Op.AT_MOST:
            return _truth(a <= b)
        case Op.EQUAL:
            return _truth(a == b)
        case Op.DISTANCE:
            return distance(values, int(a), int(b))
        case Op.IS_SAME:
            is_same = values[int(a) + ID] == values[int(b) + ID]
            return _truth(is_same and is_known(values, int(a)) and is_known(values, int(b)))
        case Op.MIN:
            return min(a, b)
        case Op.MAX:
            return max(a, b)
        case Op.ADD:
            result = a + b
        case Op.SUBTRACT:
            result = a - b
        case Op.MULTIPLY:
            result = a * b
        case Op.DIVIDE:
            result = a / b if b != 0 else a * math.inf
        case _:
            raise ValueError("The bytecode has an unknown operation.")
    return 0.0 if math.isnan(result) else result
