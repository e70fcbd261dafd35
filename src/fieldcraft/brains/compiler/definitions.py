"""Compiling definitions: GAME, PARAM, LET, FACT, VAR, MESSAGE and ROLE. queries.py has QUERY.

A TREE, ACTION or TASK is only noted here, and is compiled wherever it is used.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from lark import Token

from fieldcraft.brains.compiler.parser import ROUTINES, ParseTree, SourceBlock, column_of
from fieldcraft.brains.compiler.queries import QueryDefinition
from fieldcraft.brains.compiler.typecheck import TypeChecker, parameters_of, read_number, typed_name
from fieldcraft.brains.expressions import (
    PLACE_TYPES,
    UNKNOWN,
    Expression,
    ValueType,
    all_of,
    any_of,
    constant,
    read_slot,
    store_value,
)
from fieldcraft.brains.ir import IRNode, MessageType, Parameter, Variable
from fieldcraft.brains.problems import Line, LineError, ProblemLog
from fieldcraft.brains.vm.format import HOLDERS, NOW, SELF, Op
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.brains.vocabulary import RESERVED


class Definitions:
    """The definitions of one bot, keyed by their names in lower case."""

    def __init__(
        self, checker: TypeChecker, game: str, overrides: Mapping[str, float], log: ProblemLog
    ) -> None:
        self._log = log
        self._checker = checker
        self._symbols = checker.symbols
        self._game = game
        self._overrides = overrides
        self.parameters: dict[str, Parameter] = {}  # keyed by their names as written
        self.variables: dict[str, Variable] = {}
        self.messages: dict[str, MessageType] = {}
        self.roles: dict[str, tuple[str, int, Expression]] = {}  # each one's name, first slot, and taking it
        self.routines: dict[str, SourceBlock] = {}  # trees, actions and tasks
        self.chance_rolls: list[IRNode] = []  # a node for each random LET, which draws and stores it
        self.lines: dict[str, Line] = {}  # where each name is defined

    def add(self, block: SourceBlock, syntax: ParseTree) -> None:
        """Compile one definition, or raise LineError."""
        match syntax.data, syntax.children:
            case "game", [game] if game.casefold() != self._game.casefold():
                raise LineError(f"This bot is for '{game}', but the game is '{self._game}'.", game.column)
            case "fact", [subject, kind]:
                self._symbols.add_fact(subject, kind)
            case "tree" | "planner_action" | "task", [name, fields, *_]:
                if (first := self.routines.setdefault(name.casefold(), block)) is not block:
                    raise LineError(f"There is already {ROUTINES[first.form]} '{name}'.", name.column)
                parameters_of(fields)
            case "param", [name, value, low, high]:
                with self._defining(name, block.line):
                    self._parameter(name, value, low, high)
            case "let", [name, value]:
                with self._defining(name, block.line):
                    self._let(name, self._checker.expression(value), block.line)
            case "var" | "team_var", [declared, value]:
                with self._defining(declared.children[0], block.line):
                    self._variable(declared, value, is_shared=syntax.data == "team_var")
            case "role", [name, limit]:
                with self._defining(name, block.line):
                    self._role(name, self.constant_value(limit, "number") if limit else 1)
            case "query", [name, *_]:
                with self._defining(name, block.line):
                    query = QueryDefinition(block, self._checker, self._log)
                    self._symbols.query_definitions[name.casefold()] = query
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
        """Compile a LET. A random value is drawn once, so the name has one value wherever it is used."""
        if value.is_random:
            self._symbols.count_hoisted(value)
            roll, value = self.draw_once(value, line)
            self.chance_rolls.append(roll)
        self._symbols.define(name, self._symbols.named(value, name))

    def draw_once(self, value: Expression, line: Line) -> tuple[IRNode, Expression]:
        """A node that evaluates a random expression and stores it, and an expression that reads it again."""
        slot = self._symbols.allocate("number")  # for a place, this holds the number of its slot
        self._symbols.defaults[slot] = SELF
        roll = IRNode(NodeKind.CHECK, line, expression=store_value(slot, "number", value), is_implicit=True)
        return roll, Expression(Op.READ, value.type, slot=slot, senses=value.senses)

    def _variable(self, declared: ParseTree, value: ParseTree | None, *, is_shared: bool) -> None:
        name, type = typed_name(declared)
        if value and type in PLACE_TYPES:
            raise LineError("A place starts missing. Give it a value with SET.", column_of(value))
        slot = self._symbols.allocate(type, self.constant_value(value, type) if value else 0.0)
        if is_shared:
            self._symbols.need_allies("team variables", None)
            self._symbols.allocate("fact")
        self.variables[name.casefold()] = Variable(name, slot, type, is_shared)
        self._symbols.define(name, read_slot(slot, type).named(name))

    def _role(self, name: Token, limit: float) -> None:
        """A role's name is also the fact that the agent holds it."""
        self._symbols.need_allies("roles", None)
        slot = self._symbols.reserve(f"role {name}", 0.0, 0.0, 0.0)
        holds, holders = read_slot(slot, "fact"), read_slot(slot + HOLDERS, "number")
        is_free = Expression(Op.AT_MOST, "fact", (holders, constant(limit - 1)))
        taking = any_of(holds, all_of(is_free, store_value(slot, "fact", constant(1))))
        self.roles[name.casefold()] = str(name), slot, taking
        self._symbols.roles[holds] = slot
        self._symbols.define(name, holds.named(name))

    def _message(
        self, name: Token, fields: list[ParseTree], lifetime: ParseTree | None, *, prefers_nearest: bool
    ) -> None:
        typed = [typed_name(field) for field in fields]
        if len({"sender", "age", *(field.casefold() for field, _ in typed)}) < len(typed) + 2:
            raise LineError("Fields need different names, other than 'sender' and 'age'.", name.column)
        seconds = self.constant_value(lifetime, "number") if lifetime else math.inf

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

    def constant_value(self, tree: ParseTree, type: ValueType) -> float:
        """The value of an expression that must be known before the bot runs."""
        if (value := self._checker.typed(tree, type)).operation != Op.CONSTANT:
            raise LineError("This must be a plain value or a PARAM.", column_of(tree))
        return value.number


def _signed(number: ParseTree) -> float:
    minus, digits = number.children
    return -read_number(digits) if minus else read_number(digits)
