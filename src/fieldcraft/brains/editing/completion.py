"""Which words fit at a position in a line.

The grammar says which keywords may come next, and whether a name may. The words before it say what that
name can stand for.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from fieldcraft.brains.compiler.parser import parse_start
from fieldcraft.brains.editing.words import Word, argument_words, label_words
from fieldcraft.brains.expressions import PLACE_TYPES
from fieldcraft.brains.vocabulary import Vocabulary, layout_of

_STORED = ("parameter", "variable", "field", "sense", "target")  # what GIVES can change
_VALUES = (*_STORED, "param", "let", "message", "role", "query", "function", "constant")
_PLACE_FUNCTIONS = ("position", "point", "offset", "toward", "vantage")
_KINDS_AFTER = {  # the kinds of name that can follow a terminal
    "GAME": ("game",),
    "DO": ("tree", "planner_action", "task"),
    "PLAN": ("task", "planner_action"),
    "GOTO": ("state",),
    "SET": ("variable",),
    "FORGET": ("variable",),
    "SAY": ("message",),
    "AS": ("role",),
    "OVER": ("candidates",),
    "COLON": ("type",),
}

# The keywords that start a line only directly under another; "" stands for the left margin.
_STARTS_UNDER = {
    "": "GAME USE PARAM LET FACT VAR TEAM MESSAGE ROLE TREE QUERY ACTION TASK ALWAYS INTERRUPT",
    "QUERY": "WHERE SCORE CLAIM KEEP OVER WITHIN AROUND",
    "ACTION": "NEEDS GIVES UNTIL",
    "PLAN": "WANT USING BUDGET LIMIT DEPTH AVOID",
    "TASK": "METHOD",
    "METHOD": "LATER",
    "STATES": "STATE ANY",
    "STATE": "ON",
    "GOALS": "GOAL",
    "CHOOSE": "WEIGHT",
}
_PLACED = {keyword for keywords in _STARTS_UNDER.values() for keyword in keywords.split()}
_HOLD_NO_STEPS = ("QUERY", "PLAN", "TASK", "STATES", "GOALS")


class Completer:
    """Chooses among the words that are in scope at one position. An earlier word hides a later one.

    `facts` are the two sides of each FACT, in lower case.
    """

    def __init__(self, words: Sequence[Word], vocabulary: Vocabulary, facts: Iterable[tuple[str, str]]):
        self._words = words
        self._actions = {name.casefold(): each for name, each in layout_of(vocabulary).actions.items()}
        self._facts = list(facts)

    def after(self, code: str, parent: str) -> list[Word]:
        """The words that can follow `code`, in a line that is indented under the code `parent`.

        If the code cannot start a line, nothing is known, and every word is offered.
        """
        owner = self._owner(parent)
        if (parsed := parse_start(code, () if owner == "QUERY" else self._actions)) is None:
            return list(self._words)
        spelt, read, expected = parsed
        if not read:
            allowed = set(_STARTS_UNDER.get(owner, "").split())
            expected = allowed if owner in _HOLD_NO_STEPS else (expected - _PLACED) | allowed
        keywords = [word for word in self._of_kind("keyword") if word.name in expected]
        actions = self._of_kind("action") if "DO" in expected else []
        names = list(self._names(spelt, read, expected)) if read and "NAME" in expected else []
        return [*actions, *names, *keywords]

    def _owner(self, parent: str) -> str:
        """The keyword that opens the block under a line; "" under no line, and "step" under any other."""
        if not parent:
            return ""
        parsed = parse_start(parent, self._actions)
        read = parsed[1] if parsed else parent.upper().split()[:1]
        return next((each for each in reversed(read) if each in _STARTS_UNDER), "step")

    def _names(self, spelt: list[str], read: list[str], expected: set[str]) -> Iterator[Word]:
        """The words, other than actions, that can stand where the grammar expects a name."""
        action = self._actions[spelt[read.index("ORDER")]] if "ORDER" in read else None
        if read[-1] in _KINDS_AFTER:
            yield from self._of_kind(*_KINDS_AFTER[read[-1]])
        elif read[0] == "FACT":
            yield from self._of_kind("fact", "label")
        elif read[-1] == "IS" or read[-2:] == ["IS", "NOT"]:
            yield from self._labels_of(spelt[-2 if read[-1] == "IS" else -3])
        elif "NUMBER" in expected:
            arguments = list(argument_words(action)) if action else []
            if spelt[-1] in ("=", "==", "!="):
                for subject in _named(spelt[-2], [*arguments, *self._of_kind(*_STORED)]):
                    yield from label_words(subject)
            if action and read[-1] == "ORDER" and action.target:
                yield from filter(_may_be_place, self._of_kind(*_VALUES))
            elif action and read[-1] == "ORDER":
                yield from [*arguments, *self._of_kind(*_VALUES)] if arguments else []
            else:
                yield from self._of_kind(*_VALUES)
        elif read[0] == "GIVES":
            yield from self._of_kind(*_STORED)
        elif "USING" in read:
            yield from self._of_kind("planner_action")
        elif action:
            given = {name for name, sign in pairwise(spelt) if sign == "="}
            yield from (word for word in argument_words(action) if word.name.casefold() not in given)

    def _labels_of(self, name: str) -> list[Word]:
        """What can follow `name is`: its own labels, and whatever FACTs say that those are."""
        subject = next(_named(name, self._of_kind(*_VALUES)), None)
        if subject and subject.labels:
            labels = list(label_words(subject))
        elif subject and subject.kind == "let":  # its type is not declared
            labels = self._of_kind("label")
        else:
            labels = list(_named("known", self._of_kind("label")))
        reached = {name, *(label.name.casefold() for label in labels)}
        while further := {kind for each, kind in self._facts if each in reached} - reached:
            reached |= further
        return labels + [fact for fact in self._of_kind("fact") if fact.name.casefold() in reached - {name}]

    def _of_kind(self, *kinds: str) -> list[Word]:
        return [word for word in self._words if word.kind in kinds]


def _may_be_place(word: Word) -> bool:
    if word.kind == "function":
        return word.name in _PLACE_FUNCTIONS
    return word.type in PLACE_TYPES or word.kind in ("let", "query")


def _named(name: str, words: Iterable[Word]) -> Iterator[Word]:
    return (word for word in words if word.name.casefold() == name)
