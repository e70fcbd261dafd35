"""The small program through which a Python bot gives orders: it does whatever its variables say."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Real

from fieldcraft.brains.vocabulary import Action, Layout, Sense
from fieldcraft.core.errors import suggest

CARRY_ON, STOP = -1, -2  # besides the number of an order


@dataclass(frozen=True)
class Command:
    """One order, checked."""

    text: str  # its action and target
    number: int
    channel: int
    arguments: dict[str, float] = field(default_factory=dict)


class Menu:
    """Every order that can be given. A channel has a variable for its choice, then one an argument."""

    def __init__(self, layout: Layout, *, is_aware: bool) -> None:
        self._layout = layout
        self._senses = {name: sense for name, sense in layout.senses.items() if is_aware or not sense.terrain}
        self.width = 1 + max(len(action.arguments) for action in layout.actions.values())
        texts = (
            f"{name} {place}".strip()
            for name, action in layout.actions.items()
            for place in (self._targets(action) if action.target else [""])
        )
        self._numbers = {text: number for number, text in enumerate(texts)}

    def source(self) -> str:
        """The first channel is the plan, which is kept until it ends. The last rule asks for every sense."""
        channels = range(len(self._layout.channels))
        variables = [
            f"VAR _{channel}_{part}: number = {CARRY_ON}"
            for channel in channels
            for part in range(self.width)
        ]
        others = [f"  {rule}" for channel in channels[1:] for rule in self._rules(channel)]
        plan = [*self._rules(0), f"IF _0_0 == {STOP} THEN WAIT", asking_for(self._senses)]
        return "\n".join([*variables, *(["ALWAYS", *others] if others else []), *plan])

    def read(self, answer: object) -> list[Command]:
        """An answer is words, loose or in strings. Arguments are written name=value, or given as a dict."""
        phrases: list[list[str]] = []
        for word in _words(answer):
            if word in self._layout.actions or not phrases:
                phrases.append([])
            phrases[-1].append(word)
        commands = list(map(self._command, phrases))
        if len({command.channel for command in commands}) < len(commands):
            raise ValueError(f"Only one action can run on each channel, but {answer!r} asks for more.")
        return commands

    def _targets(self, action: Action) -> list[str]:
        return [name for name, sense in self._senses.items() if sense.is_place and _suits(sense, action)]

    def _rules(self, channel: int) -> Iterator[str]:
        for text, number in self._numbers.items():
            action = self._layout.actions[text.split()[0]]
            if action.channel == self._layout.channels[channel]:
                arguments = (f" {name}=_{channel}_{part}" for part, name in enumerate(action.arguments, 1))
                yield f"IF _{channel}_0 == {number} THEN {text}{''.join(arguments)}"

    def _command(self, words: list[str]) -> Command:
        text = " ".join(word for word in words if "=" not in word)
        if text not in self._numbers:
            raise ValueError(f"There is no order '{text}'.{suggest(text, self._numbers)}")
        action = self._layout.actions[text.split()[0]]
        arguments = dict(action.arguments)
        for name, _, value in (word.partition("=") for word in words if "=" in word):
            if name not in arguments:
                raise ValueError(f"'{text}' has no argument '{name}'.{suggest(name, arguments)}")
            arguments[name] = float(value)
            if not math.isfinite(arguments[name]):
                raise ValueError(f"The argument {name} must be a finite number, not {value}.")
        return Command(text, self._numbers[text], self._layout.channels.index(action.channel), arguments)


def asking_for(senses: Mapping[str, Sense]) -> str:
    """A rule that never holds. A game supplies only the senses that a program mentions."""
    return f"IF false AND {' AND '.join(_test(name, sense) for name, sense in senses.items())} THEN WAIT"


def _suits(sense: Sense, action: Action) -> bool:
    """Whether the checker would let it be the target, if perhaps with a warning."""
    return sense.type == "entity" or action.target != ("entity",)


def _test(name: str, sense: Sense) -> str:
    if sense.is_place:
        return f"{name} is known"
    return f"{name} is {sense.labels[0][0]}" if sense.labels else f"{name} == {name}"


def _words(answer: object) -> Iterator[str]:
    for part in answer if isinstance(answer, tuple | list) else [answer]:
        if isinstance(part, str):
            yield from part.split()
        elif isinstance(part, Mapping) and all(isinstance(value, Real) for value in part.values()):
            yield from (f"{name}={float(value)!r}" for name, value in part.items())
        else:
            raise TypeError(
                f"decide must return an action and a target, such as ('Move', 'myBase'), not {answer!r}"
            )
