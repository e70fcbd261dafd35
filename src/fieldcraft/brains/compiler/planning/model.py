"""Compiling what a planner knows of an action: its conditions, effects and cost, for an imagined state."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from lark import Token

from fieldcraft.brains.compiler.actions import announced
from fieldcraft.brains.compiler.definitions import Definitions
from fieldcraft.brains.compiler.parser import ParseTree, column_of
from fieldcraft.brains.compiler.planning.analysis import slots_read
from fieldcraft.brains.compiler.typecheck import TypeChecker
from fieldcraft.brains.expressions import (
    FALSE,
    PLACE_TYPES,
    SELF_ENTITY,
    TRUE,
    UNKNOWN,
    Expression,
    all_of,
    any_of,
    constant,
    copy_value,
    is_known,
    read_slot,
    store_value,
)
from fieldcraft.brains.ir import Variable
from fieldcraft.brains.planner_ir import Effect, IRCondition
from fieldcraft.brains.problems import Line, LineError
from fieldcraft.brains.vm.format import FIRST_SENSE, ID, NONE, PLACE_SIZE, SELF, Op


class Given(NamedTuple):
    """One part of a GIVES."""

    effect: Effect  # as it is imagined
    need: IRCondition | None  # that a place which it copies is known
    variable: Variable | None  # that it changes for real
    applied: Expression  # does so, once the action's steps have succeeded; TRUE if it changes none


class ModelCompiler:
    """Compiles the expressions of one PLAN that are evaluated on imagined states."""

    def __init__(self, checker: TypeChecker, definitions: Definitions) -> None:
        self._checker = checker
        self._symbols = checker.symbols
        self._variables = {variable.slot: variable for variable in definitions.variables.values()}
        self.queries: dict[Expression, int] = {}  # the slot that holds the answer of each query
        self.parameter_slots = range(0)  # those from which HTN's tasks and actions read their arguments

    def imagined(self, value: Expression, tree: ParseTree) -> Expression:
        """The same value for an imagined state. Its queries are asked beforehand, on the real state."""
        if (value := self._without_queries(value, tree)).is_random:
            cause = "A planner checks its plan again and again, so this cannot be random."
            raise LineError(f"{cause} SET a variable to it, and use that.", column_of(tree))
        return value

    def conditions(self, line: Line, tree: ParseTree) -> Iterator[IRCondition]:
        """Compile a condition, and split it at its ANDs, those inside its LETs too."""
        for part in tree.children if tree.data == "conjunction" else [tree]:
            tests = list(_conjuncts(self.imagined(self._checker.condition(part), part)))
            for test in tests:
                is_named_fact = len(tests) > 1 and test.name and test.operation == Op.READ
                yield IRCondition(test, test.name if is_named_fact else text_of(line, part))

    def given(self, line: Line, tree: ParseTree) -> Given:
        """Compile one part of a GIVES, or a SET in a METHOD."""
        match tree.data, tree.children:
            case "gives_fact", [negation, name]:
                target = self._symbols.value(self._through_parameter(name))
                if negation and target.type in PLACE_TYPES:
                    return self._presence(name, target, is_present=False)
                if target.type not in ("fact", "unknown"):
                    raise LineError(f"'{name}' is not a fact. Write {name} = a value.", name.column)
                return self._assignment(name, target, FALSE if negation else TRUE, tree, line)
            case "gives_label", [name, negation, label]:
                return self._label(name, label, tree, line, is_negated=negation is not None)
            case _, [name, written]:
                target = self._symbols.value(self._through_parameter(name))
                wanted = "point" if target == SELF_ENTITY else target.type
                return self._assignment(name, target, self._checker.typed(written, wanted), written, line)
        raise AssertionError(tree.data)

    def _without_queries(self, value: Expression, tree: ParseTree) -> Expression:
        """Nor does it record anything for explanations, which show real values only."""
        if Op.CALL not in value.operations:
            return value
        inner = value.operands[1].operands[0] if value.record else value
        if inner.operation == Op.UNLESS and inner.operands[1].query:
            if not slots_read(value).isdisjoint(self.parameter_slots):
                cause = "A query is asked before planning, so it cannot take a value that a task works out."
                raise LineError(f"{cause} Ask it in the action's steps.", column_of(tree))
            if value not in self.queries:
                self.queries[value] = self._symbols.allocate(value.type)
            return read_slot(self.queries[value], value.type)
        if value.record:
            return replace(self._without_queries(inner, tree), type=value.type)
        return replace(value, operands=tuple(self._without_queries(part, tree) for part in value.operands))

    def _through_parameter(self, name: Token) -> Token:
        """`foe.health` is `player.health`, if the parameter `foe` stands for the sense `player`."""
        subject, _, part = name.partition(".")
        entity = self._symbols.parameters.get(subject.casefold())
        sense = entity and part and self._symbols.sense_named(f"{entity.name}.{part}")
        return Token.new_borrow_pos("NAME", sense, name) if sense else name

    def _slot_of(self, name: Token, target: Expression) -> int:
        is_place = target.type in PLACE_TYPES
        slot = int(target.number) if is_place else target.slot
        is_plain = target.operation == (Op.CONSTANT if is_place else Op.READ)
        is_sense = FIRST_SENSE <= slot < self._symbols.layout.first_order
        if target is not UNKNOWN and not (is_plain and (is_sense or slot == SELF or slot in self._variables)):
            raise LineError(
                f"An action can give only to a variable, a sense or self, not '{name}'.", name.column
            )
        return slot

    def _label(self, name: Token, label: Token, tree: ParseTree, line: Line, *, is_negated: bool) -> Given:
        test = self._symbols.test(self._through_parameter(name), label)
        if test.operation == Op.IS_KNOWN:
            return self._presence(name, test.operands[0], is_present=not is_negated)
        if self._symbols.own.get(name.casefold()) is UNKNOWN:
            return self._assignment(name, UNKNOWN, TRUE, tree, line)
        if not test.subject or (is_negated and len(test.subject.type) != 2):
            raise LineError(f"This does not say which one label '{name}' will have.", label.column)
        index = 1 - test.number if is_negated else test.number
        return self._assignment(name, test.subject, constant(index, test.subject.type), tree, line)

    def _presence(self, name: Token, target: Expression, *, is_present: bool) -> Given:
        """A place that is only expected to become known is imagined to be where the agent then is."""
        if (slot := self._slot_of(name, target)) == SELF:
            raise LineError("Write self = a place.", name.column)
        slots = range(slot, slot + PLACE_SIZE)
        if is_present:
            code = any_of(is_known(target), store_value(slot, "point", SELF_ENTITY), TRUE)
            return Given(Effect(slots, code, SELF_ENTITY, constant=0.0), None, None, TRUE)
        missing = (math.inf, 0.0, 0.0, NONE)
        code = all_of(*(store_value(slot + part, "number", constant(x)) for part, x in enumerate(missing)))
        variable = self._variables.get(slot)
        return Given(Effect(slots, code, constant=math.inf), None, variable, _applied(variable, code))

    def _assignment(
        self, name: Token, target: Expression, real: Expression, tree: ParseTree, line: Line
    ) -> Given:
        slot, value = self._slot_of(name, target), self.imagined(real, tree)
        variable = self._variables.get(slot)
        applied = _applied(variable, store_value(slot, target.type, real))
        if target.type not in PLACE_TYPES:
            known = value.number if value.operation == Op.CONSTANT else None
            code = store_value(slot, target.type, value)
            return Given(
                Effect(range(slot, slot + 1), code, value, known, _change(slot, value)),
                None,
                variable,
                applied,
            )
        code = store_value(slot, target.type, value)
        if slot == SELF:  # which keeps its id
            kept = self._symbols.reserve("own id", 0.0)
            keep = store_value(kept, "number", read_slot(SELF + ID, "number"))
            code = all_of(
                keep,
                store_value(SELF, "point", value),
                store_value(SELF + ID, "number", read_slot(kept, "number")),
            )
        effect = Effect(
            range(slot, slot + (ID if slot == SELF else PLACE_SIZE)), any_of(code, TRUE), value, 0.0
        )
        return Given(
            effect, IRCondition(is_known(value), f"{text_of(line, tree)} is known"), variable, applied
        )

    def passing(self, slot: int, value: Expression, tree: ParseTree) -> Effect:
        """The effect that writes one argument of a task or an action to `slot`."""
        value = self.imagined(value, tree)
        size = PLACE_SIZE if value.type in PLACE_TYPES else 1
        return Effect(range(slot, slot + size), copy_value(slot, value.type, value), value)


def _applied(variable: Variable | None, store: Expression) -> Expression:
    return any_of(announced(variable, store), TRUE) if variable else TRUE


def _change(slot: int, value: Expression) -> float:
    """The constant in `x + constant` or `x - constant`, where x is the slot. Otherwise 0."""
    match value.operators, value.operands:
        case [Op.ADD | Op.SUBTRACT as sign], [first, second] if first == read_slot(slot, "number"):
            if second.operation == Op.CONSTANT:
                return second.number if sign == Op.ADD else -second.number
    return 0.0


def _conjuncts(test: Expression) -> Iterator[Expression]:
    if test.operation != Op.AND:
        yield test
    for part in test.operands if test.operation == Op.AND else ():
        yield from _conjuncts(part)


def text_of(line: Line, tree: ParseTree) -> str:
    """A part of a line as it is written. The parser drops brackets, so those at its ends are put back."""
    tokens, pending = [], [tree]
    while pending:
        for child in pending.pop().children:
            if isinstance(child, Token):
                tokens.append(child)
            elif child is not None:
                pending.append(child)
    start, end = min(token.start_pos or 0 for token in tokens), max(token.end_pos or 0 for token in tokens)
    text = " ".join(line.text[start:end].split())
    depths = list(accumulate(((character == "(") - (character == ")") for character in text), initial=0))
    opening = "IF " * (tree.data == "conditional") + "(" * -min(depths)
    return opening + text + ")" * (depths[-1] - min(depths))
