"""What each name in a bot means: its own, over the vocabulary's, over the language's. Case never matters."""

import math
from collections import defaultdict
from dataclasses import replace

from lark import Token

from fieldcraft.brains.language.expressions import (
    FALSE,
    PLACES,
    TRUE,
    UNKNOWN,
    Expression,
    Type,
    any_of,
    has_label,
    is_known,
    reading,
)
from fieldcraft.brains.problems import LineError
from fieldcraft.brains.runtime import model
from fieldcraft.brains.vocabulary import Layout
from fieldcraft.core.errors import suggest

SELF = reading(model.SELF, "entity")
BUILT_IN = ("self", "stateTime", "true", "false")


class Names:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.blank = [0.0] * model.FIRST_SENSE  # the values of a new agent, a slot each
        self.blank[model.SCALE] = 1.0
        for _ in layout.places:
            self.allot("point")
        self.blank += [0.0] * (layout.size - len(self.blank))
        self.own: dict[str, Expression] = {}
        self.state_time: int | None = None  # the slot of the innermost machine's
        self._senses = {name.casefold(): name for name in layout.senses}
        self._kinds_of: defaultdict[str, set[str]] = defaultdict(set)
        self._spellings: dict[str, str] = {}

    def allot(self, type: Type, value: float = 0.0) -> int:
        """New slots for a value of this type. A place starts missing."""
        slot = len(self.blank)
        self.blank += [math.inf, 0.0, 0.0, model.NONE] if type in PLACES else [value]
        return slot

    def define(self, name: str, value: Expression) -> None:
        self.own[name.casefold()] = value
        self._spellings[name.casefold()] = str(name)

    def learn(self, subject: Token, kind: Token) -> None:
        """Record the fact that `subject is kind`."""
        self._kinds_of[kind.casefold()].add(subject.casefold())
        self._spellings |= {subject.casefold(): str(subject), kind.casefold(): str(kind)}

    def sense_named(self, name: str) -> str | None:
        """The vocabulary's spelling, unless the bot has a name of its own like it."""
        return None if name.casefold() in self.own else self._senses.get(name.casefold())

    def value(self, name: Token, wanted: Type | None = None) -> Expression:
        """Where a label is `wanted`, the name may be one of its group, or a sense that has that group."""
        key, sense = name.casefold(), self.sense_named(name)
        group = [label.casefold() for label in wanted] if isinstance(wanted, tuple) else []
        if wanted and key in group:
            return Expression(model.CONSTANT, wanted, number=group.index(key))
        if key in self.own:
            return self.own[key]
        if self.own.get(key.partition(".")[0]) is UNKNOWN:
            return UNKNOWN
        if sense:
            return self._sense(sense, name, wanted)
        if key == "statetime":
            if self.state_time is None:
                raise LineError("stateTime can be used only inside STATES.", name.column)
            return reading(self.state_time, "number").named("stateTime")
        if key in ("self", "true", "false"):
            return {"self": SELF, "true": TRUE, "false": FALSE}[key]
        if isinstance(wanted, tuple):
            raise LineError(f"There is no label '{name}' here.{suggest(name, wanted)}", name.column)
        raise self._unknown(name, wanted)

    def test(self, subject: Token, label: Token) -> Expression:
        """`is` is transitive (Morris 2009, example 4.1), and the facts are fixed, so we deduce at once."""
        key, kinds = subject.casefold(), self._everything_that_is(label.casefold())
        sense = self.sense_named(subject)
        if sense and self.layout.senses[sense].labels:
            groups = [self._sense(sense, subject, group) for group in self.layout.senses[sense].labels]
        elif not sense and key not in self.own and key in self._spellings:  # it is known only from facts
            groups = []
        else:
            groups = [self.value(subject)]
        if key in kinds or UNKNOWN in groups:
            return TRUE
        if groups and groups[0].type in PLACES:
            if "known" not in kinds:
                raise LineError(f"'{subject}' can only be 'known', not '{label}'.", label.column)
            return is_known(groups[0])
        if groups and not isinstance(groups[0].type, tuple):
            cure = "Use it alone" if groups[0].type == "fact" else "Compare it with <, > or =="
            raise LineError(f"'{subject}' has no labels. {cure}.", subject.column)

        labels = [(group, index, name) for group in groups for index, name in enumerate(group.type)]
        tests = [_has(group, index) for group, index, name in labels if name.casefold() in kinds]
        if tests or (not groups and label.casefold() in self._spellings):
            return any_of(*tests)
        others = (self._spellings[kind] for kind in self._kinds_of if kind != label.casefold())
        cure = suggest(label, [*(name for _, _, name in labels), *others])
        raise LineError(f"'{subject}' is never '{label}'.{cure}", label.column)

    def _sense(self, name: str, written: Token, wanted: Type | None) -> Expression:
        sense = self.layout.senses[name]
        if isinstance(wanted, tuple) and wanted in sense.labels:
            value = reading(self.layout.slot(name, wanted[0]), wanted)
        elif sense.type:
            value = reading(self.layout.slot(name), sense.type)
        else:
            raise LineError(
                f"'{written}' has only labels. Write '{written} is {sense.labels[0][0]}'.", written.column
            )
        return replace(value, name=name, senses=frozenset({name}))

    def _everything_that_is(self, kind: str) -> set[str]:
        found, waiting = {kind}, [kind]
        while waiting:
            new = self._kinds_of.get(waiting.pop(), set()) - found
            found |= new
            waiting += new
        return found

    def _unknown(self, name: Token, wanted: Type | None) -> LineError:
        is_target = wanted in PLACES
        own = [
            self._spellings[key] for key, value in self.own.items() if value.type in PLACES or not is_target
        ]
        cure = suggest(
            name, [*self.layout.places, *own] if is_target else [*self.layout.senses, *own, *BUILT_IN]
        )
        for owner, sense in self.layout.senses.items():
            if any(name.casefold() == label.casefold() for group in sense.labels for label in group):
                cure = cure if is_target else f" Did you mean '{owner} is {name}'?"
                break
        cure = cure or " `fieldcraft list words` shows them all; a definition can use only those above it."
        return LineError(f"There is no {'target' if is_target else 'sense'} '{name}'.{cure}", name.column)


def _has(group: Expression, index: int) -> Expression:
    if group.operation == model.READ:
        return replace(has_label(group.slot, index), senses=group.senses, subject=group)
    return Expression(model.EQUAL, "fact", (group, Expression(model.CONSTANT, "number", number=index)))
