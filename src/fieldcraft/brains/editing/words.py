"""Words as an editor shows them, and the words that the language and a vocabulary give to every bot."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from fieldcraft.brains.compiler.functions import FUNCTIONS
from fieldcraft.brains.editing.keywords import KEYWORD_HELP
from fieldcraft.brains.vocabulary import Action, Argument, Sense, Vocabulary, layout_of

WordKind: TypeAlias = Literal[
    # Of the language
    "keyword",
    "function",
    "constant",
    "type",
    "candidates",  # what follows OVER
    # Of a vocabulary
    "game",
    "sense",
    "target",  # a sense that is a place
    "label",
    "action",
    "argument",  # of an action
    # Of a bot
    "param",
    "let",
    "fact",
    "variable",
    "message",
    "field",  # of a message, or of a variable or parameter that holds an entity
    "role",
    "query",
    "tree",
    "planner_action",
    "task",
    "parameter",  # of a query, tree, action or task
    "state",
    "goal",
    "file",  # or library, after USE
]


@dataclass(frozen=True)
class Location:
    """A place in a bot's file."""

    file: str  # spelt as in a Problem, so a library is in the folder LIBRARY
    line: int  # from 1
    column: int  # from 1


@dataclass(frozen=True)
class Word:
    """Something that can be written in a bot."""

    name: str
    kind: WordKind
    usage: str  # how it is written, such as "Cover(threat, reach)"; often only its name
    help: str = ""  # for a bot's own name, the comments above and after its definition
    detail: str = ""  # the values of a sense, what an action takes, or the line that defines it
    is_call: bool = False  # whether arguments in brackets must follow it
    type: str = ""  # "number", "fact", "point" or "entity", if that is declared
    labels: tuple[str, ...] = ()  # those that its value can have
    location: Location | None = None  # of its name in its definition, if a bot's file has that


SPOT = Word("spot", "parameter", "spot", "The candidate that the query is judging.", type="point")

_TYPES = {
    "number": "A number. A time is a number of seconds.",
    "fact": "True or false.",
    "point": "A place that stays where it is. It can be missing.",
    "entity": "A place that moves, such as another bot. It can be missing.",
}
_CANDIDATES = {
    "spots": "The spots of the tactical map.",
    "chokepoints": "The level's chokepoints.",
    "allies": "The bot's living allies.",
    "enemies": "The enemies that the team has seen, each where it was last seen.",
}
_LANGUAGE = (
    Word("self", "target", "self", "The bot itself.", "entity", type="entity"),
    Word("stateTime", "sense", "stateTime", "The seconds in the machine's current state.", "number"),
    Word("true", "constant", "true", "The condition that always holds."),
    Word("false", "constant", "false", "The condition that never holds."),
    Word("known", "label", "place is known", "Holds unless the place is missing."),
    *(Word(name, "function", each.usage, each.help, is_call=True) for name, each in FUNCTIONS.items()),
    *(Word(name, "keyword", usage, help) for name, (usage, help) in KEYWORD_HELP.items()),
    *(Word(name, "type", name, help) for name, help in _TYPES.items()),
    *(Word(name, "candidates", f"OVER {name}", help) for name, help in _CANDIDATES.items()),
)


@lru_cache(maxsize=16)
def given_words(vocabulary: Vocabulary) -> tuple[Word, ...]:
    """The words of a vocabulary, and then those of the language."""
    layout = layout_of(vocabulary)
    senses = [_sense_word(name, sense) for name, sense in layout.senses.items()]
    actions = [
        Word(name, "action", f"{name} target" if action.target else name, action.help, inputs_of(action))
        for name, action in layout.actions.items()
    ]
    return (*senses, *actions, *(label for sense in senses for label in label_words(sense)), *_LANGUAGE)


def label_words(subject: Word) -> Iterator[Word]:
    """The labels of a sense, a variable, a parameter or an argument."""
    sign = "=" if subject.kind == "argument" else " is "
    for label in subject.labels:
        usage = f"{subject.name}{sign}{label}"
        yield Word(label, "label", usage, subject.help, subject.detail, location=subject.location)


def argument_words(action: Action) -> Iterator[Word]:
    """The arguments that an action takes by name."""
    for name, each in action.arguments.items():
        detail = _describe_argument(name, each)
        yield Word(name, "argument", f"{name}=", each.help, detail, type=each.type or "", labels=each.labels)


def values_of(sense: Sense) -> str:
    """A sense's type and its groups of labels, in a few words."""
    return "; ".join(filter(None, [sense.type, *(", ".join(group) for group in sense.labels)]))


def inputs_of(action: Action) -> str:
    """An action's kinds of target and its arguments, in a few words."""
    arguments = (_describe_argument(name, each) for name, each in action.arguments.items())
    return "; ".join(filter(None, [", ".join(action.target), *arguments]))


def _sense_word(name: str, sense: Sense) -> Word:
    labels = tuple(label for group in sense.labels for label in group)
    kind: WordKind = "target" if sense.is_place else "sense"
    return Word(name, kind, name, sense.help, values_of(sense), type=sense.type or "", labels=labels)


def _describe_argument(name: str, argument: Argument) -> str:
    if argument.type == "number":
        return f"{name}={argument.default:g}"
    return f"{name}: {argument.type or ' or '.join(argument.labels)}"
