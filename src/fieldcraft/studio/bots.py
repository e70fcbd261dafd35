"""Bots by the names that a page uses: a file in the folder, a bundled bot, or a starter as "ctf:rules".

The usual loader is never called, since it would follow a name to a Python class or out of the folder.
"""

import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from fieldcraft.brains.bot import Bot, Recipe
from fieldcraft.brains.language.blocks import declared_game
from fieldcraft.brains.language.compiler import compile_program
from fieldcraft.brains.language.library import MAX_BOT_BYTES, Copies
from fieldcraft.brains.problems import BotError, LineError, Problem
from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName, decode_text, is_file, read_bytes
from fieldcraft.games.guessing import doubting
from fieldcraft.games.protocol import Game
from fieldcraft.games.registry import GAMES
from fieldcraft.studio.folder import Folder, stamp_of

SUFFIXES = (".bot", ".rules")


def starters_of(game: Game) -> dict[str, Path]:
    prefix = game.vocabulary.game
    return {f"{prefix}:{style}": path for style, path in game.starters.items() if path.suffix in SUFFIXES}


def tidied(file: FileName) -> str:
    """The name of a file that USE has reached, perhaps by way of "..", as a page knows it."""
    return Path(os.path.normpath(file)).as_posix()


class Bots:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._bundled = {
            name: path
            for game in GAMES.values()
            for name, path in (*game.bundled_bots.items(), *starters_of(game).items())
        }

    def listing(self) -> list[dict[str, str | None]]:
        """The folder's bots, each with its stamp and the game that it declares, if any."""
        return list(map(self._entry, self._folder.names(SUFFIXES)))

    def read(self, name: str) -> tuple[str, str | None]:
        """Its text, and its stamp unless it is bundled."""
        bundled = self._bundled.get(name)
        data = read_bytes(bundled or self._folder.existing(name, SUFFIXES), limit=MAX_BOT_BYTES)
        return decode_text(data, "replace"), None if bundled else stamp_of(data)

    def save(self, name: str, text: str, stamp: str | None) -> str:
        """A file keeps its Windows line endings."""
        path = self._folder.path(name, SUFFIXES)
        is_windows = is_file(path) and b"\r\n" in read_bytes(path, limit=MAX_BOT_BYTES)
        data = (text.replace("\n", "\r\n") if is_windows else text).encode()
        if len(data) > MAX_BOT_BYTES:
            raise InputError("A bot is limited to 1 MB.", file=name)
        return self._folder.write(name, SUFFIXES, data, stamp)

    def compile(self, name: str, game: Game, drafts: Mapping[str, str]) -> Bot:
        text = drafts[name] if name in drafts else self.read(name)[0]
        library = _Library(self, drafts, name)
        with doubting(game.vocabulary, text, name, GAMES.values()):
            program, warnings = compile_program(text, name, game.vocabulary, library, {})
        return Bot(Path(name).stem, text, warnings, program, Recipe(name, text, tuple(library.used.items())))

    def problems(self, name: str, game: Game, drafts: Mapping[str, str]) -> list[dict[str, Any]]:
        try:
            found = self.compile(name, game, drafts).warnings
        except BotError as error:
            found = error.problems
        except InputError as error:
            found = (Problem("error", error.cause, error.file or name, error.line),)
        return [asdict(problem) | {"file": tidied(problem.file)} for problem in found]

    def _entry(self, name: str) -> dict[str, str | None]:
        try:
            text, stamp = self.read(name)
        except InputError:
            text, stamp = "", None  # opening it will say what is wrong
        game, _ = declared_game(text) or (None, None)
        return {"name": name, "game": game if game in GAMES else None, "stamp": stamp}


class _Library(Copies):
    """Where USE finds its files: among the drafts, or else in the folder."""

    def __init__(self, bots: Bots, drafts: Mapping[str, str], user: str) -> None:
        self.used: dict[str, str] = {}
        self._bots, self._drafts, self._seen = bots, drafts, {user}

    def fetch(self, path: Path) -> str | None:
        name = tidied(path)
        if name in self._seen:
            return None
        if path.anchor or name.startswith("../"):
            raise LineError("The studio uses only files that are in its folder.")
        try:
            text = self._drafts[name] if name in self._drafts else self._bots.read(name)[0]
        except InputError as error:
            raise LineError(str(error)) from None
        self._seen.add(name)
        self.used[path.as_posix()] = text
        return text
