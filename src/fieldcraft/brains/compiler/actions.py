"""Compiling the steps that have an effect: the game's actions, and SET, FORGET and SAY."""

import math
from collections.abc import Container, Iterator
from typing import cast

from lark import Token

from fieldcraft.brains.compiler.definitions import Definitions
from fieldcraft.brains.compiler.parser import KEYWORDS, ParseTree, column_of
from fieldcraft.brains.compiler.typecheck import TypeChecker
from fieldcraft.brains.expressions import (
    PLACE_TYPES,
    SELF_ENTITY,
    TRUE,
    UNKNOWN,
    Expression,
    ValueType,
    all_of,
    constant,
    copy_value,
    is_known,
    store_value,
)
from fieldcraft.brains.ir import IRNode, Variable
from fieldcraft.brains.problems import Line, LineError, ProblemLog
from fieldcraft.brains.vm.format import ARRIVED, RECIPIENT, SOURCE, TARGET, Op
from fieldcraft.brains.vm.node_kinds import NodeKind
from fieldcraft.brains.vocabulary import Action
from fieldcraft.core.errors import suggest


class ActionCompiler:
    """Compiles a step with an effect into a leaf node whose expression stores values.

    `mentioned` has the name, in lower case, of every argument that the bot gives by name to any action.
    """

    def __init__(
        self, checker: TypeChecker, definitions: Definitions, log: ProblemLog, mentioned: Container[str]
    ) -> None:
        self._mentioned = mentioned
        self._checker = checker
        self._definitions = definitions
        self._log = log
        self._layout = checker.symbols.layout
        self._actions = {name.casefold(): name for name in self._layout.actions}
        untargeted = (action for action in self._layout.actions.values() if not action.target)
        self._may_be_unnamed = {next(iter(action.arguments), "") for action in untargeted}
        self.written: set[str] = set()  # the variables that are set and the messages that are said
        self.terrain_arguments: set[str] = set()  # those that are given

    def compile(self, line: Line, step: ParseTree) -> IRNode:
        """Compile one step, or raise LineError."""
        match step.data, step.children:
            case "set", [name, value]:
                variable = self._variable(name)
                self.written.add(name.casefold())
                effect = store_value(variable.slot, variable.type, self._checker.typed(value, variable.type))
                effect = announced(variable, effect)
            case "forget", [name]:
                variable = self._variable(name)
                effect = announced(variable, self._forget(variable))
            case "say", [name, values, recipient]:
                effect = self._say(name, values.children if values else [], recipient)
            case _, [verb, first, *named]:
                return self._action(line, verb, first, named)
        return IRNode(NodeKind.CHECK, line, expression=effect)

    def _variable(self, name: Token) -> Variable:
        variables = self._definitions.variables
        if self._checker.symbols.own.get(name.casefold()) is UNKNOWN:
            return Variable(name, 0, "unknown")
        if name.casefold() in self._checker.symbols.parameters:
            raise LineError(f"'{name}' is a parameter, and only a variable can be changed.", name.column)
        if name.casefold() not in variables:
            hint = suggest(name, (variable.name for variable in variables.values()))
            raise LineError(
                f"'{name}' is not a variable.{hint or f' Declare it: VAR {name}: number'}", name.column
            )
        return variables[name.casefold()]

    def _forget(self, variable: Variable) -> Expression:
        slots = range(variable.slot, variable.end)
        return all_of(
            *(store_value(slot, "number", constant(self._checker.symbols.defaults[slot])) for slot in slots)
        )

    def _say(self, name: Token, values: list[ParseTree], recipient: ParseTree | None) -> Expression:
        """An expression that fills the outbox. If a place in the message is missing, it only fails."""
        messages = self._definitions.messages
        if self._checker.symbols.own.get(name.casefold()) is UNKNOWN:
            return TRUE
        if (message := messages.get(name.casefold())) is None:
            hint = suggest(name, (message.name for message in messages.values()))
            raise LineError(
                f"There is no message '{name}'.{hint or f' Declare it: MESSAGE {name}'}", name.column
            )
        self.written.add(name.casefold())
        fields = message.parts[1:]
        if len(values) != len(fields):
            raise LineError(
                f"Write this as {message.name}({', '.join(field.name for field in fields)}).", name.column
            )

        given = [
            SELF_ENTITY,
            *(self._checker.typed(value, field.type) for value, field in zip(values, fields, strict=True)),
        ]
        to = self._checker.typed(recipient, "entity") if recipient else constant(math.inf)
        return all_of(
            *(is_known(value) for value in (*given, to) if value.type in PLACE_TYPES),
            *(
                store_value(part.slot + message.extent, part.type, value)
                for part, value in zip(message.parts, given, strict=True)
            ),
            store_value(message.outbox + RECIPIENT, to.type, to),
            store_value(message.outbox + ARRIVED, "fact", TRUE),
        )

    def _action(self, line: Line, verb: Token, first: ParseTree | None, named: list[ParseTree]) -> IRNode:
        """Compile an action. `first` is its target or, if it takes none, its first argument."""
        if (name := self._actions.get(verb.casefold())) is None:
            hint = suggest(verb, [*self._layout.actions, *KEYWORDS])
            hint = f" Did you mean 'DO {verb}'?" if verb.casefold() in self._definitions.routines else hint
            raise LineError(
                f"There is no action '{verb}'.{hint or suggest(verb, self._layout.actions)}", verb.column
            )
        action = self._layout.actions[name]
        channel = self._layout.channels.index(action.channel)
        order = self._layout.order_slot(channel)

        target, effects = None, []
        if action.target:
            target = self._target(line, name, action, first, verb)
            aimed = Expression(Op.AIM, target.type, (target,), slot=order + SOURCE)
            effects.append(store_value(order + TARGET, target.type, aimed))
        elif first and not action.arguments:
            raise LineError(f"{name} takes no target and no arguments.", column_of(first))
        given = self._given_arguments(name, action, None if action.target else first, named)
        effects += self._store_arguments(name, given, order)
        return IRNode(
            NodeKind.ACTION,
            line,
            expression=all_of(*effects) if effects else None,
            fields={
                "action": list(self._layout.actions).index(name),
                "channel": channel,
                "has_target": bool(target),
            },
            name=name,
            target=target,
        )

    def _target(
        self, line: Line, name: str, action: Action, written: ParseTree | None, verb: Token
    ) -> Expression:
        suitable = self._layout.targets_that_suit(action)
        choices = f" These do: {', '.join(suitable)}." if suitable else ""
        if written is None:
            raise LineError(f"{name} needs a target.{choices}", verb.column)
        target = self._checker.typed(written, "entity" if action.target == ("entity",) else "point")
        sense = self._checker.symbols.sense_named(written.children[0]) if written.data == "name" else None
        if sense and sense not in suitable:
            self._log.add(
                "warning", line, f"{target.name} does not suit {name}.{choices}", column_of(written)
            )
        return target

    def _given_arguments(
        self, name: str, action: Action, first: ParseTree | None, named: list[ParseTree]
    ) -> dict[str, ParseTree]:
        keys = [argument.casefold() for argument in action.arguments]
        given = {keys[0]: first} if first else {}
        for key, value in (argument.children for argument in named):
            if key.casefold() not in keys:
                raise LineError(
                    f"{name} has no argument '{key}'.{suggest(key, action.arguments)}", key.column
                )
            if given.setdefault(key.casefold(), value) is not value:
                raise LineError(f"'{key}' is given twice.", key.column)
        return given

    def _store_arguments(self, name: str, given: dict[str, ParseTree], order: int) -> Iterator[Expression]:
        """A place that is left out must be cleared, unless the bot never gives it."""
        for key, argument in self._layout.actions[name].arguments.items():
            slot, type = (
                order + self._layout.offsets[name][key],
                argument.labels or cast(ValueType, argument.type),
            )
            if key.casefold() in given:
                self.terrain_arguments |= {key} if argument.terrain else set()
                value = self._checker.typed(given[key.casefold()], type)
                yield copy_value(slot, value.type, value)  # as a target does, an entity keeps its id
            elif not argument.is_place:
                yield store_value(slot, "number", constant(argument.default))
            elif key.casefold() in self._mentioned or key in self._may_be_unnamed:
                yield store_value(slot, "number", constant(math.inf))


def announced(variable: Variable, effect: Expression) -> Expression:
    """An effect on a variable, which also marks a team variable to be sent to the allies."""
    return all_of(effect, store_value(variable.end, "fact", TRUE)) if variable.is_shared else effect
