"""Editing a bot's text: the values of its PARAMs, and its list of rules."""

import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import numpy as np

from fieldcraft.brains.bot import Bot, compile_source, origin_of, program_of
from fieldcraft.brains.compiler.parser import DEFINITIONS, BlockParser, SourceBlock
from fieldcraft.brains.compiler.sources import LIBRARY, StoredIncludes
from fieldcraft.brains.problems import ProblemLog
from fieldcraft.core.errors import InputError

_VALUE = re.compile(r"(=\s*)(?:-\s*)?[0-9.]+(?:e[+-]?[0-9]+)?(m?s\b)?", re.IGNORECASE)
_MS_PER_SECOND = 1000
_INDENT = "  "
CREDIT = "# These rules were found by `fieldcraft tune`."
_OLD_DESCRIPTION = " The opening comment describes the bot that it started from."


class SourceEditor:
    """Makes variants of a bot's text. An edit leaves every other character as its author wrote it."""

    def __init__(self, bot: Bot) -> None:
        if isinstance(recipe := origin_of(bot), type):
            raise InputError(f"{bot.name} is a Python class. Only a bot file can be tuned.")
        self.bot = bot  # the original, with any overridden PARAMs written into its text
        self.vocabulary = program_of(bot).vocabulary
        self.lines = bot.source.split("\n")
        self.file = str(Path(recipe.file))
        self._recipe = replace(recipe, overrides=())
        actions = frozenset(action.casefold() for action in self.vocabulary.actions)
        self._all_blocks = BlockParser(actions, ProblemLog(), StoredIncludes(dict(recipe.used))).read(
            bot.source, self.file
        )
        for name, value in recipe.overrides:
            low, high = bot.parameters[name].limits or (value, value)
            if name not in self.parameter_lines or not low <= value <= high:
                cause = f"The file of {bot.name} cannot say {name} = {value:g}"
                raise InputError(f"{cause}. Override only its own PARAMs, within their ranges.")
            index = self.parameter_lines[name]
            self.lines[index] = _with_value(self.lines[index], value)
        if recipe.overrides:
            self.bot = self.compile("\n".join(self.lines))

    @property
    def blocks(self) -> list[SourceBlock]:
        """The top-level blocks of the bot's own file."""
        return [block for block in self._all_blocks if block.line.file == self.file]

    @property
    def own_names(self) -> set[str]:
        """The names that the bot defines, in lower case. They hide the game's words of the same name."""
        return {block.defined_name.casefold() for block in self._all_blocks if block.defined_name}

    @property
    def names_outside_library(self) -> set[str]:
        """Those of `own_names` that are not from a library."""
        blocks = (block for block in self._all_blocks if Path(block.line.file).parent != LIBRARY)
        return {block.defined_name.casefold() for block in blocks if block.defined_name}

    @cached_property
    def parameter_lines(self) -> dict[str, int]:
        """The index in `lines` of each PARAM of the bot's own file, leaving out the files that it USEs."""
        return {
            str(block.syntax.children[0]): block.line.number - 1
            for block in self.blocks
            if block.syntax and block.form == "param"
        }

    def uses(self, file: Path) -> bool:
        """Whether the bot USEs `file`, directly or not."""
        return file.as_posix() in dict(self._recipe.used)

    def compile(self, source: str, *, lint: bool = True, used: Mapping[str, str] | None = None) -> Bot:
        """Compile `source` in place of the bot's text. `used` has the text of more files that it may USE."""
        copies = {**(used or {}), **dict(self._recipe.used)}
        recipe = replace(self._recipe, text=source, used=tuple(copies.items()))
        return compile_source(recipe, self.vocabulary, self.bot.name, lint=lint)

    def with_values(self, values: Mapping[str, float]) -> str:
        """The bot's text with these values for its PARAMs."""
        lines = list(self.lines)
        for name, index in self.parameter_lines.items():
            if name in values and values[name] != self.bot.parameters[name].value:
                lines[index] = _with_value(lines[index], values[name])
        return "\n".join(lines)

    def relocated(self, source: str, path: Path) -> str:
        """`source` with its USE lines rewritten, so that they still work when it is saved at `path`."""

        def redirect(use: re.Match[str]) -> str:
            used = Path(self.file).parent / use[2].replace("\\", "/")
            if not used.suffix:  # a library
                return use[0]
            return use[1] + Path(os.path.relpath(used.resolve(), path.parent.resolve())).as_posix()

        if path.parent.resolve() == Path(self.file).parent.resolve():
            return source
        quotes = "\"'\u201c\u201d\u2018\u2019"
        return re.sub(rf"(?im)^(\W*?use\s*[{quotes}])([^{quotes}\n]*)", redirect, source)


def format_number(number: float) -> str:
    """A number as an author would write it: no exponent, trailing zeros or floating-point noise."""
    return np.format_float_positional(float(f"{number:.15g}") + 0.0, trim="-")


def _with_value(line: str, value: float) -> str:
    """A PARAM line with a new value. A time keeps its unit, and a comment its column if there is room."""

    def replace_value(old: re.Match[str]) -> str:
        unit = old[2] or ""
        return old[1] + format_number(value * _MS_PER_SECOND if unit.lower() == "ms" else value) + unit

    code, mark, comment = line.partition("#")
    changed = _VALUE.sub(replace_value, code, count=1)
    if mark and code.endswith("  "):
        changed = f"{changed.rstrip()}  ".ljust(len(code))
    return changed + mark + comment


@dataclass(frozen=True)
class Rule:
    """One line `IF conditions THEN step`, as text."""

    conditions: tuple[str, ...]  # all must hold; a rule with none is an ELSE
    step: str  # what follows THEN; a block of lines starts with a newline, and is indented

    def __str__(self) -> str:
        head = f"IF {' AND '.join(self.conditions)} THEN" if self.conditions else "ELSE"
        return head + ("" if self.step.startswith("\n") else " ") + self.step


RuleList = tuple[Rule, ...]


class RuleEditor:
    """A bot's plan as a list of `rules` that a search can rearrange.

    Definitions, ALWAYS and INTERRUPT are kept. A plan that is not a list of rules becomes one ELSE rule.
    """

    def __init__(self, editor: SourceEditor) -> None:
        self.editor = editor
        lines = editor.lines
        plan = [block for block in editor.blocks if block.form not in (*DEFINITIONS, "always", "interrupt")]
        spans = [_line_span(block, lines) for block in plan]
        is_list = all(block.form == "rule" for block in plan[:-1])
        if not plan or (is_list and plan[-1].form in ("rule", "otherwise")):
            self.rules = tuple(_parse_rule(block, lines) for block in plan)
        else:
            self.rules = (Rule((), _indented([lines[index] for span in spans for index in span])),)
        taken = {index for span in spans for index in span}
        kept = (line for index, line in enumerate(lines) if index not in taken)
        rest = "\n".join(line for line in kept if not line.startswith(CREDIT))
        rest = re.sub(r"\n{3,}", "\n\n", rest).strip("\n")
        caveat = _OLD_DESCRIPTION if rest.startswith("#") else ""
        self._preamble = f"{rest}\n\n{CREDIT}{caveat}\n".lstrip("\n")

    def text(self, rules: RuleList) -> str:
        """The bot's text with `rules` as its plan."""
        return self._preamble + "".join(f"{rule}\n" for rule in rules)

    def line_numbers(self, rules: RuleList) -> list[int]:
        """The line on which each rule starts in `text(rules)`."""
        heights = (str(rule).count("\n") + 1 for rule in rules[:-1])
        return list(accumulate(heights, initial=self._preamble.count("\n") + 1))


def _last_line(block: SourceBlock) -> int:
    return _last_line(block.children[-1]) if block.children else block.line.number


def _line_span(block: SourceBlock, lines: Sequence[str]) -> range:
    """The indices of a block's lines, with the comments just above it unless those open the file."""
    first = start = block.line.number - 1
    while start > 0 and lines[start - 1].lstrip().startswith("#"):
        start -= 1
    return range(start or first, _last_line(block))


def _indented(lines: Sequence[str]) -> str:
    return "\n" + textwrap.indent(textwrap.dedent("\n".join(lines).expandtabs(4)), _INDENT)


def _parse_rule(block: SourceBlock, lines: Sequence[str]) -> Rule:
    """The rule in a block. Its comments are dropped, since a mutation may make them untrue."""
    code = re.sub(r"(?i)^\W*(else\b\s*)?", "", block.line.code)
    conditions: list[str] = []
    if block.form == "rule":
        test, *rest = _split(code[len("IF") :], "THEN")
        code = " THEN ".join(rest)
        conditions = [f"({test})"] if len(_split(test, "OR")) > 1 else _split(test, "AND")
    body = _indented(lines[block.line.number : _last_line(block)]) if block.children else ""
    return Rule(tuple(conditions), code + body)


def _split(code: str, keyword: str) -> list[str]:
    """Split `code` at each `keyword` that is outside all brackets."""
    parts, start = [], 0
    for found in re.finditer(rf"(?i)\b{keyword}\b", code):
        if code.count("(", 0, found.start()) == code.count(")", 0, found.start()):
            parts.append(code[start : found.start()].strip())
            start = found.end()
    return [*parts, code[start:].strip()]
