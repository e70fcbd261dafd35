"""From files to lines nested by their indentation, with the files that they USE read in."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from fieldcraft.brains.language.library import MAX_BOT_BYTES, Library
from fieldcraft.brains.language.syntax import MAX_NESTING, Syntax, parse_line
from fieldcraft.brains.problems import Line, LineError, Report
from fieldcraft.core.errors import InputError

MAX_NODES = 10_000

DEFINITIONS = ("game", "use", "param", "let", "fact", "var", "message", "tree")
LAYERS = ("always", "interrupt")
COMPOSITES = ("sequence", "fallback", "reactive_sequence", "reactive_fallback", "memory_sequence", "parallel")
DECORATORS = ("invert", "force", "repeat", "retry", "timeout", "cooldown", "every")

_HEADS = (*COMPOSITES, "states", "goals", "state", "goal", "tree", "always", "interrupt")
_PREFIXES = (*DECORATORS, "rule", "otherwise")  # their step follows on the same line, or else as a block
_TAB_STOPS = (4, 8)


@dataclass
class Block:
    line: Line
    syntax: Syntax | None  # None if the line has an error
    children: list["Block"] = field(default_factory=list)

    @property
    def form(self) -> str:
        return self.syntax.data if self.syntax else "error"

    @property
    def is_else(self) -> bool:
        return self.form in ("rule", "otherwise") and bool(self.syntax and self.syntax.children[0])

    @property
    def is_open(self) -> bool:
        """Whether the lines that are indented under it belong to it."""
        step = self.syntax
        while step and step.data in _PREFIXES:
            step = step.children[-1]
        return step is None or step.data in _HEADS


def declared_game(source: str) -> tuple[str, int] | None:
    """The game that a bot names, and the line on which it does, if it does."""
    for number, text in enumerate(source.split("\n"), 1):
        if found := re.fullmatch(r"game (\w+)", " ".join(_code(text).split()), re.IGNORECASE):
            return found[1].casefold(), number
    return None


class Reader:
    def __init__(self, actions: Container[str], report: Report, library: Library) -> None:
        self._actions, self._report, self._library = actions, report, library
        self._words = self._bytes = 0

    def read(self, source: str, file: str, depth: int = 0) -> list[Block]:
        """The outermost blocks. Those of a file that is used stand in the place of its USE."""
        self._bytes += len(source)
        if self._bytes > MAX_BOT_BYTES or depth > MAX_NESTING:
            raise InputError(
                f"A bot and what it uses are limited to 1 MB, and {MAX_NESTING} levels of USE.", file=file
            )
        blocks = []
        for block in self._nest(list(self._parse(source, file))):
            with self._report.reading(block.line):
                if depth > 0 and block.form not in (*DEFINITIONS, "error"):
                    raise LineError("A file that is used holds only definitions. Put this in a TREE.")
                is_use = block.syntax and block.form == "use"
                blocks += (
                    self._use(block.syntax.children[0][1:-1], file, depth)
                    if block.syntax and is_use
                    else [block]
                )
        return blocks

    def _use(self, name: str, user: str, depth: int) -> list[Block]:
        path = Path(user).parent / name.replace("\\", "/")
        if path.suffix.lower() not in (".bot", ".rules") or "\0" in name:
            raise LineError("The name of a file to use must end in .bot or .rules.")
        source = self._library.fetch(path)
        return [] if source is None else self.read(source, str(path), depth + 1)

    def _parse(self, source: str, file: str) -> Iterator[Block]:
        for number, text in enumerate(source.split("\n"), 1):
            if code := _code(text).rstrip():
                self._words += len(re.findall(r"\w[\w.]*|[-(]", code))
                if self._words > MAX_NODES:
                    cause = f"The bot is over the limit of {MAX_NODES:,} words and numbers."
                    raise InputError(cause, file=file, line=number)
                block = Block(Line(file, number, text), None)
                with self._report.reading(block.line):
                    block.syntax = parse_line(code, self._actions)
                yield block

    def _nest(self, blocks: list[Block]) -> list[Block]:
        """A line belongs to the nearest open line above that is indented less."""
        outermost: list[Block] = []
        owners: list[Block] = []
        for block in blocks:
            while owners and not any(_is_deeper(block, owners[-1])):
                owners.pop()
            if owners and not all(_is_deeper(block, owners[-1])):
                self._report.add(
                    "error", block.line, "Whose line this is depends on how wide a tab is. Use spaces."
                )
            if len(owners) >= MAX_NESTING:
                cause = f"This is nested more than the limit of {MAX_NESTING} levels deep."
                raise InputError(cause, file=block.line.file, line=block.line.number)
            siblings = owners[-1].children if owners else outermost
            if siblings and (message := _misplacement(block, siblings)):
                self._report.add("warning", block.line, message)
            siblings.append(block)
            if block.is_open:
                owners.append(block)
        return outermost


def _code(text: str) -> str:
    return re.sub("[\u200b\ufeff]", " ", text.partition("#")[0])


def _misplacement(block: Block, above: list[Block]) -> str:
    """Why a line does not mean what it seems to, after the others of its block; or else nothing."""
    if block.is_else:
        steps = (other for other in reversed(above) if other.form not in (*DEFINITIONS, *LAYERS))
        if (step := next(steps, None)) and step.form not in ("rule", "otherwise"):
            return f"This ELSE follows no rule: line {step.line.number} is not one. Line it up with its IF."
    elif block.form not in DEFINITIONS and above[-1].form != "game" and all(_is_deeper(block, above[-1])):
        cause = f"This is indented under line {above[-1].line.number}, which takes no block."
        return f"{cause} It comes after that line, not inside it."
    return ""


def _is_deeper(one: Block, other: Block) -> list[bool]:
    """For each width that a tab may have."""

    def indent(block: Block, stop: int) -> int:
        text = re.sub("[\u200b\ufeff]", "", block.line.text).expandtabs(stop)
        return len(text) - len(text.lstrip())

    return [indent(one, stop) > indent(other, stop) for stop in _TAB_STOPS]
