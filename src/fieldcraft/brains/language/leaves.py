"""The steps that have no steps inside them."""

import math

from lark import Token

from fieldcraft.brains.language.definitions import Definitions
from fieldcraft.brains.language.expressions import (
    PLACES,
    TRUE,
    UNKNOWN,
    Expression,
    all_of,
    constant,
    is_known,
    storing,
)
from fieldcraft.brains.language.names import SELF
from fieldcraft.brains.language.scope import Scope
from fieldcraft.brains.language.syntax import KEYWORDS, Syntax, column_of
from fieldcraft.brains.problems import Line, LineError, Report
from fieldcraft.brains.program import Branch, Variable
from fieldcraft.brains.runtime import model
from fieldcraft.brains.runtime.model import Kind
from fieldcraft.brains.vocabulary import Action
from fieldcraft.core.errors import suggest


class Leaves:
    def __init__(self, scope: Scope, definitions: Definitions, report: Report) -> None:
        self._scope, self._definitions, self._report = scope, definitions, report
        self._layout = scope.names.layout
        self._actions = {name.casefold(): name for name in self._layout.actions}
        self.written: set[str] = set()  # the variables that are set and the messages that are said

    def compile(self, line: Line, step: Syntax) -> Branch:
        match step.data, step.children:
            case "check", [condition]:
                return Branch(Kind.CHECK, line, expression=self._scope.condition(condition))
            case "wait", [seconds]:
                return Branch(
                    Kind.WAIT, line, expression=self._scope.number(seconds) if seconds else constant(math.inf)
                )
            case "wait_until", [condition]:
                return Branch(Kind.WAIT_UNTIL, line, expression=self._scope.condition(condition))
            case "set", [name, value]:
                variable = self._variable(name)
                self.written.add(name.casefold())
                effect = storing(variable.slot, variable.type, self._scope.typed(value, variable.type))
            case "forget", [name]:
                effect = self._forgetting(self._variable(name))
            case "say", [name, values, recipient]:
                effect = self._saying(name, values.children if values else [], recipient)
            case _, [verb, first, *named]:
                return self._action(line, verb, first, named)
        return Branch(Kind.CHECK, line, expression=effect)

    def _variable(self, name: Token) -> Variable:
        variables = self._definitions.variables
        if self._scope.names.own.get(name.casefold()) is UNKNOWN:
            return Variable(name, 0, "unknown")
        if name.casefold() not in variables:
            cure = suggest(name, (variable.name for variable in variables.values()))
            raise LineError(
                f"'{name}' is not a variable.{cure or f' Declare it: VAR {name}: number'}", name.column
            )
        return variables[name.casefold()]

    def _forgetting(self, variable: Variable) -> Expression:
        slots = range(variable.slot, variable.end)
        return all_of(*(storing(slot, "number", constant(self._scope.names.blank[slot])) for slot in slots))

    def _saying(self, name: Token, values: list[Syntax], recipient: Syntax | None) -> Expression:
        """It fails, and says nothing, if a place in it is missing."""
        messages = self._definitions.messages
        if self._scope.names.own.get(name.casefold()) is UNKNOWN:
            return TRUE
        if (message := messages.get(name.casefold())) is None:
            cure = suggest(name, (message.name for message in messages.values()))
            raise LineError(
                f"There is no message '{name}'.{cure or f' Declare it: MESSAGE {name}'}", name.column
            )
        self.written.add(name.casefold())
        fields = message.parts[1:]
        if len(values) != len(fields):
            raise LineError(
                f"Write this as {message.name}({', '.join(field.name for field in fields)}).", name.column
            )

        given = [
            SELF,
            *(self._scope.typed(value, field.type) for value, field in zip(values, fields, strict=True)),
        ]
        to = self._scope.typed(recipient, "entity") if recipient else constant(math.inf)
        shift = message.outbox - message.inbox
        return all_of(
            *(is_known(value) for value in (*given, to) if value.type in PLACES),
            *(
                storing(part.slot + shift, part.type, value)
                for part, value in zip(message.parts, given, strict=True)
            ),
            storing(message.outbox + model.RECIPIENT, to.type, to),
            storing(message.outbox + model.ARRIVED, "fact", TRUE),
        )

    def _action(self, line: Line, verb: Token, first: Syntax | None, named: list[Syntax]) -> Branch:
        """The first value is the target or, for an action that takes none, the first argument."""
        if (name := self._actions.get(verb.casefold())) is None:
            cure = suggest(verb, [*self._layout.actions, *KEYWORDS])
            cure = f" Did you mean 'DO {verb}'?" if verb.casefold() in self._definitions.trees else cure
            raise LineError(
                f"There is no action '{verb}'.{cure or suggest(verb, self._layout.actions)}", verb.column
            )
        action = self._layout.actions[name]
        channel = self._layout.channels.index(action.channel)
        order = self._layout.order_slot(channel)

        target, effects = None, []
        if action.target:
            target = self._target(line, name, action, first, verb)
            aimed = Expression(model.AIM, target.type, (target,), slot=order + model.SOURCE)
            effects.append(storing(order + model.TARGET, target.type, aimed))
        elif first and not action.arguments:
            raise LineError(f"{name} takes no target and no arguments.", column_of(first))
        arguments = self._arguments(name, action, None if action.target else first, named)
        effects += [
            storing(slot, "number", value)
            for slot, value in enumerate(arguments, order + model.FIRST_ARGUMENT)
        ]
        return Branch(
            Kind.ACTION,
            line,
            expression=all_of(*effects) if effects else None,
            number=list(self._layout.actions).index(name),
            channel=channel,
            name=name,
            target=target,
        )

    def _target(
        self, line: Line, name: str, action: Action, written: Syntax | None, verb: Token
    ) -> Expression:
        senses = self._layout.senses
        suitable = [
            place
            for place in self._layout.places
            if {senses[place].type, senses[place].kind, "point"} & {*action.target}
        ]
        choices = f" These do: {', '.join(suitable)}." if suitable else ""
        if written is None:
            raise LineError(f"{name} needs a target.{choices}", verb.column)
        target = self._scope.typed(written, "entity" if action.target == ("entity",) else "point")
        if written.data == "name" and self._scope.names.sense_named(written.children[0]) not in (
            None,
            *suitable,
        ):
            self._report.add(
                "warning", line, f"{target.name} does not suit {name}.{choices}", column_of(written)
            )
        return target

    def _arguments(
        self, name: str, action: Action, first: Syntax | None, named: list[Syntax]
    ) -> list[Expression]:
        keys = [argument.casefold() for argument in action.arguments]
        given = {keys[0]: first} if first else {}
        for key, value in (argument.children for argument in named):
            if key.casefold() not in keys:
                raise LineError(
                    f"{name} has no argument '{key}'.{suggest(key, action.arguments)}", key.column
                )
            if given.setdefault(key.casefold(), value) is not value:
                raise LineError(f"'{key}' is given twice.", key.column)
        defaults = zip(keys, action.arguments.values(), strict=True)
        return [
            self._scope.number(given[key]) if key in given else constant(default) for key, default in defaults
        ]
