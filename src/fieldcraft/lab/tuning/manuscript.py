"""A bot's text as something to edit. An edit leaves every other character as its author wrote it."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from fieldcraft.brains.bot import Bot, follow_recipe, origin_of, parts_of
from fieldcraft.brains.language.blocks import Block, Reader
from fieldcraft.brains.language.library import Copies
from fieldcraft.brains.problems import Report
from fieldcraft.core.errors import InputError

_VALUE = re.compile(r"(=\s*)(?:-\s*)?[0-9.]+(?:e[+-]?[0-9]+)?(m?s\b)?", re.IGNORECASE)
_MILLISECONDS = 1000


class Manuscript:
    def __init__(self, bot: Bot) -> None:
        """PARAMs that were overridden are written into the text, so `self.bot` is all that its file says."""
        if isinstance(recipe := origin_of(bot), type):
            raise InputError(f"{bot.name} is a Python class. Only a bot file can be tuned.")
        self.bot, self.vocabulary, self.lines = bot, parts_of(bot)[0].vocabulary, bot.source.split("\n")
        self.file, self._recipe = str(Path(recipe.file)), replace(recipe, overrides=())
        actions = {action.casefold() for action in self.vocabulary.actions}
        self._every_block = Reader(actions, Report(), Copies(dict(recipe.used))).read(bot.source, self.file)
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
    def blocks(self) -> list[Block]:
        """The outermost ones of this file."""
        return [block for block in self._every_block if block.line.file == self.file]

    @property
    def own_names(self) -> set[str]:
        """In lower case. They hide the game's."""
        names = set()
        for block in self._every_block:
            if block.syntax and block.form in ("param", "let", "message", "var"):
                first = block.syntax.children[0]
                names.add((first.children[0] if block.form == "var" else first).casefold())
        return names

    @property
    def parameter_lines(self) -> dict[str, int]:
        """The index in `lines` of each PARAM of this file. Those of a file that it uses are shared."""
        return {
            str(block.syntax.children[0]): block.line.number - 1
            for block in self.blocks
            if block.syntax and block.form == "param"
        }

    def compile(self, source: str) -> Bot:
        """Another version of the bot."""
        return follow_recipe(replace(self._recipe, text=source), self.vocabulary, self.bot.name)

    def with_values(self, values: Mapping[str, float]) -> str:
        lines = list(self.lines)
        for name, index in self.parameter_lines.items():
            if name in values and values[name] != self.bot.parameters[name].value:
                lines[index] = _with_value(lines[index], values[name])
        return "\n".join(lines)

    def moved(self, source: str, path: Path) -> str:
        """A version of the text that still finds the files it uses, once it is saved at `path`."""

        def redirect(use: re.Match[str]) -> str:
            used = Path(self.file).parent / use[2].replace("\\", "/")
            return use[1] + Path(os.path.relpath(used.resolve(), path.parent.resolve())).as_posix()

        if path.parent.resolve() == Path(self.file).parent.resolve():
            return source
        quotes = "\"'\u201c\u201d\u2018\u2019"
        return re.sub(rf"(?im)^(\W*?use\s*[{quotes}])([^{quotes}\n]*)", redirect, source)


def spell(number: float) -> str:
    """With no exponent, no idle zeros and none of the dust that arithmetic leaves."""
    return np.format_float_positional(float(f"{number:.15g}") + 0.0, trim="-")


def _with_value(line: str, value: float) -> str:
    """A time keeps its unit, and a comment its column where there is room."""

    def respell(old: re.Match[str]) -> str:
        unit = old[2] or ""
        return old[1] + spell(value * _MILLISECONDS if unit.lower() == "ms" else value) + unit

    code, mark, comment = line.partition("#")
    changed = _VALUE.sub(respell, code, count=1)
    if mark and code.endswith("  "):
        changed = f"{changed.rstrip()}  ".ljust(len(code))
    return changed + mark + comment
