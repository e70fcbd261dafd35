"""What each name in a bot file means, and the checking of the expressions that use them."""

import math
from collections import defaultdict
from collections.abc import Iterable

from lark import Token

from fieldcraft.brains import runtime
from fieldcraft.brains.expressions import (
    ALWAYS,
    Expression,
    all_of,
    any_of,
    constant,
    has_label,
    is_known,
    negated,
    reading,
)
from fieldcraft.brains.problems import LineError
from fieldcraft.brains.syntax import Syntax, column_of
from fieldcraft.brains.vocabulary import Sense, Target, Vocabulary
from fieldcraft.core.errors import suggest

FUNCTIONS = {
    "min": "min(a, b, ...)",
    "max": "max(a, b, ...)",
    "abs": "abs(x)",
    "clamp": "clamp(x) or clamp(x, low, high)",
    "chance": "chance(p)",
    "distance": "distance(target)",
}

_ARITHMETIC = {"+": runtime.ADD, "-": runtime.SUBTRACT, "*": runtime.MULTIPLY, "/": runtime.DIVIDE}


class Scope:
    """The vocabulary, under the bot's own names. Letter case never matters."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.own: dict[str, Expression | None] = {}  # None for a name whose definition has an error
        self.terrain_words: set[str] = set()
        self._senses = {sense.name.casefold(): sense for sense in vocabulary.senses}
        self._targets = {target.name.casefold(): target for target in vocabulary.targets}
        self._kinds_of: defaultdict[str, set[str]] = defaultdict(set)
        self._spellings: dict[str, str] = {}

    def define(self, name: Token, value: Expression | None) -> None:
        self.own[name.casefold()] = value
        self._spellings[name.casefold()] = str(name)

    def learn(self, subject: Token, kind: Token) -> None:
        """Record the fact that `subject is kind`."""
        self._kinds_of[kind.casefold()].add(subject.casefold())
        self._spellings |= {subject.casefold(): str(subject), kind.casefold(): str(kind)}

    def target(self, name: Token) -> Target:
        if name.casefold() in self.own:
            raise LineError(f"'{name}' is this bot's own name for a value, not a target.", name.column)
        if (target := self._targets.get(name.casefold())) is None:
            cure = suggest(name, (target.name for target in self._targets.values()))
            raise LineError(f"There is no target '{name}'.{cure}", name.column)
        self._note(target)
        return target

    def condition(self, tree: Syntax) -> Expression:
        value = self.expression(tree)
        if value is not _UNKNOWN and not value.is_condition:
            raise LineError(
                "This is a number, where a condition is needed. Compare it with something.", column_of(tree)
            )
        return value

    def number(self, tree: Syntax) -> Expression:
        value = self.expression(tree)
        if value is not _UNKNOWN and value.is_condition:
            raise LineError("This is a condition, where a number is needed.", column_of(tree))
        return value

    def expression(self, tree: Syntax) -> Expression:
        match tree.data, tree.children:
            case "expression", parts:
                return any_of(*map(self.condition, parts))
            case "conjunction", parts:
                return all_of(*map(self.condition, parts))
            case "negated", [_, part]:
                return negated(self.condition(part))
            case "is_label", [subject, negation, label]:
                test = self._is(subject, label)
                return negated(test) if negation else test
            case "comparison", [left, sign, right]:
                return _compared(self.number(left), sign, self.number(right))
            case "sum" | "product", parts:
                joints = tuple(_ARITHMETIC[sign] for sign in parts[1::2])
                return Expression(joints[0], False, tuple(map(self.number, parts[::2])), joints=joints)
            case "negative", [_, part]:
                return Expression(runtime.NEGATE, False, (self.number(part),))
            case "number", [digits]:
                return constant(read_number(digits))
            case "call", [name, *arguments]:
                return self._call(name, arguments)
            case _:
                return self._value_of(tree.children[0])

    def _value_of(self, name: Token) -> Expression:
        key = name.casefold()
        if key in self.own:
            return self.own[key] or _UNKNOWN
        if key in self._targets:
            cure = f"Write '{name} is known' or 'distance({name})'."
            raise LineError(f"'{name}' is a target, not a value. {cure}", name.column)
        if (sense := self._senses.get(key)) is None:
            raise self._unknown(name)
        if not (sense.number or sense.is_fact):
            raise LineError(f"'{name}' has only labels. Write '{name} is {sense.labels[0][0]}'.", name.column)
        self._note(sense)
        return reading(self.vocabulary.slot(sense.name), is_condition=sense.is_fact)

    def _is(self, subject: Token, label: Token) -> Expression:
        """`is` is transitive (Morris 2009, example 4.1), and the facts are fixed, so we deduce at once."""
        key, kinds = subject.casefold(), self._everything_that_is(label.casefold())
        if key in self.own or (key in self._senses and not self._senses[key].labels):
            raise LineError(
                f"'{subject}' has no labels. Compare it with <, > or ==, or use it alone.", subject.column
            )
        if key in self._targets:
            if "known" not in kinds:
                raise LineError(f"A target can only be 'known', not '{label}'.", label.column)
            return is_known(self.vocabulary.slot(self.target(subject).name))
        if key not in self._senses and key not in self._spellings:
            raise self._unknown(subject)
        if key in kinds:
            return ALWAYS

        sense = self._senses.get(key)
        tests = []
        if sense:
            self._note(sense)
            for group in sense.labels:
                slot = self.vocabulary.slot(sense.name, group[0])
                tests += [
                    has_label(slot, index) for index, name in enumerate(group) if name.casefold() in kinds
                ]
        if tests or (sense is None and label.casefold() in self._spellings):
            return any_of(*tests)
        own_labels = [name for group in sense.labels for name in group] if sense else []
        cure = suggest(label, [*own_labels, *(self._spellings[kind] for kind in self._kinds_of)])
        raise LineError(f"'{subject}' is never '{label}'.{cure}", label.column)

    def _everything_that_is(self, kind: str) -> set[str]:
        found, waiting = {kind}, [kind]
        while waiting:
            new = self._kinds_of.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        return found

    def _call(self, name: Token, arguments: list[Syntax]) -> Expression:
        function = name.casefold()
        if function not in FUNCTIONS:
            raise LineError(f"There is no function '{name}'.{suggest(name, FUNCTIONS)}", name.column)
        if function == "distance" and [argument.data for argument in arguments] == ["name"]:
            return reading(self.vocabulary.slot(self.target(arguments[0].children[0]).name))
        match function, tuple(map(self.number, arguments)):
            case "min" | "max", (_, _, *_) as values:
                return Expression(runtime.MIN if function == "min" else runtime.MAX, False, tuple(values))
            case "abs", (value,):
                return Expression(runtime.ABS, False, (value,))
            case "chance", (value,):
                return Expression(runtime.CHANCE, True, (value,))
            case "clamp", (value, *limits) if len(limits) in (0, 2):
                limits = limits or [constant(0), constant(1)]
                return Expression(runtime.MAX, False, (value, *limits), joints=(runtime.MAX, runtime.MIN))
        raise LineError(f"Write this as {FUNCTIONS[function]}.", name.column)

    def _note(self, word: Sense | Target) -> None:
        if word.terrain:
            self.terrain_words.add(word.name)

    def _unknown(self, name: Token) -> LineError:
        words: Iterable[Sense | Target] = (*self._senses.values(), *self._targets.values())
        cure = suggest(name, [*(word.name for word in words), *self._spellings.values()])
        for sense in self._senses.values():
            if any(name.casefold() == label.casefold() for group in sense.labels for label in group):
                cure = f" Did you mean '{sense.name} is {name}'?"
                break
        cure = cure or " `fieldcraft list words` shows them all; a LET or PARAM must come before its use."
        return LineError(f"There is no sense '{name}'.{cure}", name.column)


_UNKNOWN = constant(0)  # stands for a name that could not be defined, and passes as either type


def read_number(digits: Token) -> float:
    if math.isinf(value := float(digits)):
        raise LineError("This number is too big.", digits.column)
    return value


def _compared(left: Expression, sign: str, right: Expression) -> Expression:
    if sign in (">", ">="):
        left, right = right, left
    operation = {"<": runtime.LESS, ">": runtime.LESS, "<=": runtime.AT_MOST, ">=": runtime.AT_MOST}
    comparison = Expression(operation.get(sign, runtime.EQUAL), True, (left, right))
    return negated(comparison) if sign == "!=" else comparison
