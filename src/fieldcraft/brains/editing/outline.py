"""The names that one file defines, and the lines on which each is in scope.

The text that is being typed seldom parses, so a definition is recognised by the start of its line alone.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile

from fieldcraft.brains.compiler.parser import declared_game, indentation, strip_comment
from fieldcraft.brains.editing.words import SPOT, Location, Word, WordKind

QUOTES = "\"“”'‘’"  # noqa: RUF001
USE_LINE = re.compile(rf"\s*USE\s*[{QUOTES}](?P<name>[^{QUOTES}]*)", re.IGNORECASE)

_KINDS: dict[str, WordKind] = {
    "PARAM": "param",
    "LET": "let",
    "VAR": "variable",
    "MESSAGE": "message",
    "ROLE": "role",
    "QUERY": "query",
    "TREE": "tree",
    "ACTION": "planner_action",
    "TASK": "task",
    "STATE": "state",
    "GOAL": "goal",
}
_NAME = r"[^\W\d]\w*"
_HEAD = re.compile(
    rf"\s*(?:TEAM\s+)?(?P<keyword>{'|'.join(_KINDS)})\s+(?P<name>{_NAME})\s*(?:\((?P<fields>[^)]*))?",
    re.IGNORECASE,
)
_FACT = re.compile(rf"\s*FACT\s+(?P<subject>{_NAME})\s+IS\s+(?P<name>{_NAME})", re.IGNORECASE)
_FIELD = re.compile(rf"(?P<name>{_NAME})\s*(?::\s*(?P<type>{_NAME}(?:\s*\|\s*{_NAME})*))?")


@dataclass
class Definition:
    """One name that a file defines."""

    word: Word
    lines: range  # the numbers of its own line and of those under it
    parts: list[Word] = field(default_factory=list)  # its parameters, or the fields of a message
    scope: range | None = None  # for a state or a goal, the lines of its STATES or GOALS


class Outline:
    """The definitions and USE lines of one text. `actions` are the game's, in lower case."""

    def __init__(self, text: str, file: str, actions: Container[str]) -> None:
        self.file = file
        self._texts = ["", *text.split("\n")]  # so that an index is a line's number
        self._codes = list(map(strip_comment, self._texts))
        self._parents: dict[int, int] = {}  # the line that each is indented under, or 0
        self._last_lines: dict[int, int] = {}  # of the block under each line
        self._nest()
        self.definitions: list[Definition] = []
        self.uses: dict[int, str] = {}  # the name in each USE line, by the line's number
        self.facts: list[tuple[str, str]] = []  # the two sides of each FACT, in lower case
        for number in self._parents:
            code = self._codes[number]
            if use := USE_LINE.match(code):
                self.uses[number] = use["name"]
            elif code.split()[0].casefold() in actions:
                continue  # the game's action wins over a keyword
            elif head := _HEAD.match(code):
                self.definitions.append(self._definition(number, head))
            elif fact := _FACT.match(code):
                self.facts.append((fact["subject"].casefold(), fact["name"].casefold()))
                self.definitions.append(Definition(self._word(number, fact, "fact"), self._block(number)))

    def text_of(self, line: int) -> str:
        """A line as it is written, or "" if there is no such line."""
        return self._texts[line] if 0 < line < len(self._texts) else ""

    @property
    def only_defines(self) -> bool:
        """Whether there are definitions, and no step: nothing else but GAME and USE lines."""
        defining = {each.lines.start for each in self.definitions if each.scope is None}
        outermost = {number for number, parent in self._parents.items() if not parent}
        others = outermost - defining - self.uses.keys()
        return bool(defining) and all(declared_game(self._codes[number]) for number in others)

    def enclosing(self, line: int, column: int) -> list[int]:
        """The lines that a position is indented under, innermost first. Its own line may be blank."""
        text = self.text_of(line)
        indent = indentation(text if text.strip() else text[: column - 1])
        above = next((n for n in range(min(line, len(self._codes)) - 1, 0, -1) if n in self._parents), 0)
        chain = []
        while above:
            chain += [above] * (indentation(self._texts[above]) < indent)
            above = self._parents[above]
        return chain

    def _nest(self) -> None:
        open_lines: list[tuple[int, int]] = []  # each one's indentation and number
        previous = 0
        for number, code in enumerate(self._codes):
            if code.strip():
                indent = indentation(self._texts[number])
                while open_lines and open_lines[-1][0] >= indent:
                    self._last_lines[open_lines.pop()[1]] = previous
                self._parents[number] = open_lines[-1][1] if open_lines else 0
                open_lines.append((indent, number))
                previous = number
        self._last_lines |= {number: previous for _, number in [(0, 0), *open_lines]}

    def _block(self, number: int) -> range:
        return range(number, self._last_lines[number] + 1)

    def _definition(self, number: int, head: re.Match[str]) -> Definition:
        kind = _KINDS[head["keyword"].upper()]
        word = self._word(number, head, kind)
        if kind in ("state", "goal"):
            return Definition(word, self._block(number), scope=self._block(self._parents[number]))
        if kind == "variable" and (declared := _FIELD.match(head.string, head.start("name"))):
            return Definition(_typed(word, declared), self._block(number))

        fields = _FIELD.finditer(head.string, *head.span("fields")) if head["fields"] else ()
        parts = [_typed(self._word(number, each, "parameter"), each) for each in fields]
        if parts:
            usage = f"{word.name}({', '.join(part.name for part in parts)})"
            word = replace(word, usage=usage, is_call=kind != "message")
        if kind == "message":
            word = replace(word, type="entity")
            parts = list(_message_fields(word, parts))
        return Definition(word, self._block(number), parts + [SPOT] * (kind == "query"))

    def _word(self, number: int, found: re.Match[str], kind: WordKind) -> Word:
        name, location = found["name"], Location(self.file, number, found.start("name") + 1)
        if kind == "parameter":
            return Word(name, kind, name, detail=" ".join(found[0].split()), location=location)
        code = " ".join(self._codes[number].split())
        return Word(name, kind, name, self._comments(number), code, location=location)

    def _comments(self, number: int) -> str:
        """The comment lines directly above a line, and the comment at its end."""
        above = takewhile(
            lambda n: "#" in self._texts[n] and n not in self._parents, range(number - 1, 0, -1)
        )
        comments = (self._texts[n].partition("#")[2].strip("# \t") for n in [*reversed([*above]), number])
        return " ".join(filter(None, comments))


def _typed(word: Word, declared: re.Match[str]) -> Word:
    """The word with the type or the labels in its `name: type`."""
    names = re.findall(_NAME, declared["type"] or "")
    if len(names) == 1:
        return replace(word, type=names[0].casefold())
    return replace(word, labels=tuple(names))


def _message_fields(message: Word, declared: list[Word]) -> Iterator[Word]:
    common = [
        replace(message, name="sender", type="entity", help="The ally that sent the message."),
        replace(message, name="age", type="number", help="The seconds since the message arrived."),
    ]
    for part in (*declared, *common):
        name = f"{message.name}.{part.name}"
        yield replace(part, name=name, kind="field", usage=name)
