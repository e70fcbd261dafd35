"""Compiling definitions: GAME, PARAM, LET, FACT, VAR, MESSAGE and TREE."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from lark import Token

from fieldcraft.brains.compiler.parser import ParseTree, SourceBlock, column_of
from fieldcraft.brains.compiler.typecheck import TypeChecker, read_number
from fieldcraft.brains.ir import (
    PLACE_TYPES,
    UNKNOWN,
    Expression,
    IRNode,
    MessageType,
    Parameter,
    ValueType,
    Variable,
    constant,
    read_slot,
    store_value,
)
from fieldcraft.brains.problems import Line, LineError
from fieldcraft.brains.vm.format import NOW, SELF, Op
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.brains.vocabulary import RESERVED
from fieldcraft.core.errors import suggest

_TYPES: dict[str, ValueType] = {"number": "number", "fact": "fact", "point": "point", "entity": "entity"}


class Definitions:
    """The definitions of one bot, keyed by their names in lower case."""

    def __init__(self, checker: TypeChecker, game: str, overrides: Mapping[str, float]) -> None:
        self._checker = checker
        self._symbols = checker.symbols
        self._game = game
        self._overrides = overrides
        self.parameters: dict[str, Parameter] = {}  # keyed by their names as written
        self.variables: dict[str, Variable] = {}
        self.messages: dict[str, MessageType] = {}
        self.trees: dict[str, SourceBlock] = {}
        self.chance_rolls: list[IRNode] = []  # a node for each LET with a `chance`, which draws and stores it
        self.lines: dict[str, Line] = {}  # where each name is defined

    def add(self, block: SourceBlock, syntax: ParseTree) -> None:
        """Compile one definition, or raise LineError."""
        match syntax.data, syntax.children:
            case "game", [game] if game.casefold() != self._game.casefold():
                raise LineError(f"This bot is for '{game}', but the game is '{self._game}'.", game.column)
            case "fact", [subject, kind]:
                self._symbols.add_fact(subject, kind)
            case "tree", [name]:
                if self.trees.setdefault(name.casefold(), block) is not block:
                    raise LineError(f"There is already a tree '{name}'.", name.column)
            case "param", [name, value, low, high]:
                with self._defining(name, block.line):
                    self._parameter(name, value, low, high)
            case "let", [name, value]:
                with self._defining(name, block.line):
                    self._let(name, self._checker.expression(value), block.line)
            case "var", [declared, value]:
                with self._defining(declared.children[0], block.line):
                    self._variable(declared, value)
            case "message", [name, fields, lifetime, nearest]:
                with self._defining(name, block.line):
                    self._message(name, fields.children, lifetime, prefers_nearest=nearest is not None)

    @contextmanager
    def _defining(self, name: Token, line: Line) -> Iterator[None]:
        """A name whose definition fails still counts as defined, so that one mistake gives one error."""
        if earlier := self.lines.get(name.casefold()):
            where = f"line {earlier.number}" + f" of {earlier.file}" * (earlier.file != line.file)
            raise LineError(f"'{name}' is already defined, on {where}.", name.column)
        if "." in name or name.casefold() in RESERVED:
            raise LineError(f"'{name}' cannot be a name. Choose another.", name.column)
        self.lines[name.casefold()] = line
        try:
            yield
        except LineError:
            self._symbols.define(name, UNKNOWN)
            raise

    def _parameter(
        self, name: Token, value: ParseTree, low: ParseTree | None, high: ParseTree | None
    ) -> None:
        number = _signed(value)
        limits = (_signed(low), _signed(high)) if low and high else None
        if limits and not limits[0] <= number <= limits[1]:
            raise LineError(f"{number:g} is not in the range {limits[0]:g}..{limits[1]:g}.", column_of(value))
        number = self._overrides.get(str(name), number)
        self.parameters[str(name)] = Parameter(number, limits)
        self._symbols.define(name, constant(number).named(name))

    def _let(self, name: Token, value: Expression, line: Line) -> None:
        """Compile a LET. Any `chance` in it is drawn once, so the name has one value wherever it is used."""
        if Op.CHANCE in value.operations:
            self._checker.count_hoisted(value)
            slot = self._symbols.allocate("number")  # for a place, this holds the number of its slot
            self.chance_rolls.append(
                IRNode(NodeKind.CHECK, line, expression=store_value(slot, "number", value), is_implicit=True)
            )
            self._symbols.defaults[slot] = SELF
            value = Expression(Op.READ, value.type, slot=slot, senses=value.senses)
        self._symbols.define(name, value.named(name))

    def _variable(self, declared: ParseTree, value: ParseTree | None) -> None:
        name, type = _typed_name(declared)
        if value and type in PLACE_TYPES:
            raise LineError("A place starts missing. Give it a value with SET.", column_of(value))
        slot = self._symbols.allocate(type, self._constant_value(value, type) if value else 0.0)
        self.variables[name.casefold()] = Variable(name, slot, type)
        self._symbols.define(name, read_slot(slot, type).named(name))

    def _message(
        self, name: Token, fields: list[ParseTree], lifetime: ParseTree | None, *, prefers_nearest: bool
    ) -> None:
        typed = [_typed_name(field) for field in fields]
        if len({"sender", "age", *(field.casefold() for field, _ in typed)}) < len(typed) + 2:
            raise LineError("Fields need different names, other than 'sender' and 'age'.", name.column)
        seconds = self._constant_value(lifetime, "number") if lifetime else math.inf

        def box() -> tuple[int, list[Variable]]:
            start = self._symbols.allocate("number", -math.inf)
            self._symbols.allocate("entity")
            parts = [("sender", "entity"), *typed]
            return start, [Variable(part, self._symbols.allocate(type), type) for part, type in parts]

        (inbox, parts), (outbox, _) = box(), box()
        self._symbols.defaults[outbox] = 0.0
        self.messages[name.casefold()] = MessageType(
            str(name), inbox, outbox, tuple(parts), seconds, prefers_nearest
        )
        self._symbols.define(name, read_slot(parts[0].slot, "entity").named(name))
        for part in parts:
            self._symbols.define(
                f"{name}.{part.name}", read_slot(part.slot, part.type).named(f"{name}.{part.name}")
            )
        age = Expression(Op.SUBTRACT, "number", (read_slot(NOW, "number"), read_slot(inbox, "number")))
        self._symbols.define(f"{name}.age", replace(age, name=f"{name}.age"))

    def _constant_value(self, tree: ParseTree, type: ValueType) -> float:
        if (value := self._checker.typed(tree, type)).operation != Op.CONSTANT:
            raise LineError("This must be a plain value or a PARAM.", column_of(tree))
        return value.number


def _typed_name(field: ParseTree) -> tuple[str, ValueType]:
    name, *words = field.children
    if len({word.casefold() for word in words}) < len(words):
        raise LineError("A label is there twice.", words[0].column)
    if len(words) > 1:
        return str(name), tuple(map(str, words))
    if words[0].casefold() not in _TYPES:
        hint = suggest(words[0], _TYPES)
        raise LineError(
            f"There is no type '{words[0]}'.{hint} Labels are written calm | angry.", words[0].column
        )
    return str(name), _TYPES[words[0].casefold()]


def _signed(number: ParseTree) -> float:
    minus, digits = number.children
    return -read_number(digits) if minus else read_number(digits)
