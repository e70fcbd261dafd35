"""The lines that give a bot names of its own."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from lark import Token

from fieldcraft.brains.language.blocks import Block
from fieldcraft.brains.language.expressions import (
    PLACES,
    UNKNOWN,
    Expression,
    Type,
    constant,
    reading,
    storing,
)
from fieldcraft.brains.language.scope import Scope, read_number
from fieldcraft.brains.language.syntax import Syntax, column_of
from fieldcraft.brains.problems import Line, LineError
from fieldcraft.brains.program import Branch, Message, Parameter, Variable
from fieldcraft.brains.runtime import model
from fieldcraft.brains.runtime.model import Kind
from fieldcraft.brains.vocabulary import RESERVED
from fieldcraft.core.errors import suggest

_TYPES: dict[str, Type] = {"number": "number", "fact": "fact", "point": "point", "entity": "entity"}


class Definitions:
    """Each is keyed by its name in lower case."""

    def __init__(self, scope: Scope, game: str, overrides: Mapping[str, float]) -> None:
        self._scope, self._names, self._game, self._overrides = scope, scope.names, game, overrides
        self.parameters: dict[str, Parameter] = {}  # by their own spelling
        self.variables: dict[str, Variable] = {}
        self.messages: dict[str, Message] = {}
        self.trees: dict[str, Block] = {}
        self.dice: list[Branch] = []  # rolls for the LETs that hold a `chance`
        self.lines: dict[str, Line] = {}

    def add(self, block: Block, syntax: Syntax) -> None:
        match syntax.data, syntax.children:
            case "game", [game] if game.casefold() != self._game.casefold():
                raise LineError(f"This bot is for '{game}', but the game is '{self._game}'.", game.column)
            case "fact", [subject, kind]:
                self._names.learn(subject, kind)
            case "tree", [name]:
                if self.trees.setdefault(name.casefold(), block) is not block:
                    raise LineError(f"There is already a tree '{name}'.", name.column)
            case "param", [name, value, low, high]:
                with self._defining(name, block.line):
                    self._parameter(name, value, low, high)
            case "let", [name, value]:
                with self._defining(name, block.line):
                    self._let(name, self._scope.expression(value), block.line)
            case "var", [declared, value]:
                with self._defining(declared.children[0], block.line):
                    self._variable(declared, value)
            case "message", [name, fields, lifetime, nearest]:
                with self._defining(name, block.line):
                    self._message(name, fields.children, lifetime, prefers_nearest=nearest is not None)

    @contextmanager
    def _defining(self, name: Token, line: Line) -> Iterator[None]:
        """A name whose definition fails still counts as defined, so that one fault makes one error."""
        if earlier := self.lines.get(name.casefold()):
            where = f"line {earlier.number}" + f" of {earlier.file}" * (earlier.file != line.file)
            raise LineError(f"'{name}' is already defined, on {where}.", name.column)
        if "." in name or name.casefold() in RESERVED:
            raise LineError(f"'{name}' cannot be a name. Choose another.", name.column)
        self.lines[name.casefold()] = line
        try:
            yield
        except LineError:
            self._names.define(name, UNKNOWN)
            raise

    def _parameter(self, name: Token, value: Syntax, low: Syntax | None, high: Syntax | None) -> None:
        number = _signed(value)
        limits = (_signed(low), _signed(high)) if low and high else None
        if limits and not limits[0] <= number <= limits[1]:
            raise LineError(f"{number:g} is not in the range {limits[0]:g}..{limits[1]:g}.", column_of(value))
        number = self._overrides.get(str(name), number)
        self.parameters[str(name)] = Parameter(number, limits)
        self._names.define(name, constant(number).named(name))

    def _let(self, name: Token, value: Expression, line: Line) -> None:
        """A `chance` is rolled once a step, so that it is the same wherever the name is used."""
        if model.CHANCE in value.operations:
            self._scope.set_aside(value)
            slot = self._names.allot("number")  # of a place, this keeps the number of its slot
            self.dice.append(
                Branch(Kind.CHECK, line, expression=storing(slot, "number", value), is_hidden=True)
            )
            self._names.blank[slot] = model.SELF
            value = Expression(model.READ, value.type, slot=slot, senses=value.senses)
        self._names.define(name, value.named(name))

    def _variable(self, declared: Syntax, value: Syntax | None) -> None:
        name, type = _typed_name(declared)
        if value and type in PLACES:
            raise LineError("A place starts missing. Give it a value with SET.", column_of(value))
        slot = self._names.allot(type, self._fixed(value, type) if value else 0.0)
        self.variables[name.casefold()] = Variable(name, slot, type)
        self._names.define(name, reading(slot, type).named(name))

    def _message(
        self, name: Token, fields: list[Syntax], lifetime: Syntax | None, *, prefers_nearest: bool
    ) -> None:
        typed = [_typed_name(field) for field in fields]
        if len({"sender", "age", *(field.casefold() for field, _ in typed)}) < len(typed) + 2:
            raise LineError("Fields need different names, other than 'sender' and 'age'.", name.column)
        seconds = self._fixed(lifetime, "number") if lifetime else math.inf

        def box() -> tuple[int, list[Variable]]:
            start = self._names.allot("number", -math.inf)
            self._names.allot("entity")
            parts = [("sender", "entity"), *typed]
            return start, [Variable(part, self._names.allot(type), type) for part, type in parts]

        (inbox, parts), (outbox, _) = box(), box()
        self._names.blank[outbox] = 0.0
        self.messages[name.casefold()] = Message(
            str(name), inbox, outbox, tuple(parts), seconds, prefers_nearest
        )
        self._names.define(name, reading(parts[0].slot, "entity").named(name))
        for part in parts:
            self._names.define(
                f"{name}.{part.name}", reading(part.slot, part.type).named(f"{name}.{part.name}")
            )
        age = Expression(model.SUBTRACT, "number", (reading(model.NOW, "number"), reading(inbox, "number")))
        self._names.define(f"{name}.age", replace(age, name=f"{name}.age"))

    def _fixed(self, tree: Syntax, type: Type) -> float:
        if (value := self._scope.typed(tree, type)).operation != model.CONSTANT:
            raise LineError("This must be a plain value or a PARAM.", column_of(tree))
        return value.number


def _typed_name(field: Syntax) -> tuple[str, Type]:
    name, *words = field.children
    if len({word.casefold() for word in words}) < len(words):
        raise LineError("A label is there twice.", words[0].column)
    if len(words) > 1:
        return str(name), tuple(map(str, words))
    if words[0].casefold() not in _TYPES:
        cure = suggest(words[0], _TYPES)
        raise LineError(
            f"There is no type '{words[0]}'.{cure} Labels are written calm | angry.", words[0].column
        )
    return str(name), _TYPES[words[0].casefold()]


def _signed(number: Syntax) -> float:
    minus, digits = number.children
    return -read_number(digits) if minus else read_number(digits)
