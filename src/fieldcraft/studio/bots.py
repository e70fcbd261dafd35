"""Opening, checking and saving bots by the page's names: a file in the folder, a bundled bot, or "ctf:rules".

The usual bot loader is never called, since it would follow a name to a Python class or out of the folder.
"""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.compiler.compile import compile_program, suggesting_game
from fieldcraft.brains.compiler.parser import BlockParser, declared_game
from fieldcraft.brains.compiler.sources import (
    LIBRARY,
    MAX_BOT_BYTES,
    SUFFIXES,
    BotSource,
    StoredIncludes,
    read_library,
)
from fieldcraft.brains.editing.document import Document
from fieldcraft.brains.editing.words import Word
from fieldcraft.brains.problems import LineError, Problem, ProblemLog
from fieldcraft.brains.vocabulary import layout_of
from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName, decode_text, is_file, read_bytes
from fieldcraft.games.protocol import Game
from fieldcraft.games.registry import GAMES, custom_class_of
from fieldcraft.studio.folder import Folder, stamp_of

_IDLE = "idle"  # a bot that does nothing, so that a custom game always has an opponent and a starter
_UNREADABLE = "\N{REPLACEMENT CHARACTER}"  # stands for each byte of a file that is not Unicode text
_NOT_UTF_8 = f"The file is not UTF-8, so the studio shows {_UNREADABLE} for what it cannot read."
_LOST = f"Each {_UNREADABLE} stands for a character that could not be read from an earlier file."
_RETYPE = "Type those characters again."


def starters_of(game: Game) -> dict[str, Path]:
    """A game's commented starter bots, by names such as "ctf:rules"."""
    if custom_class_of(game) and not game.bundled_bots:
        return {}  # it has no bot to copy
    prefix = game.vocabulary.game
    return {
        f"{prefix}:{style}": path
        for style, path in game.starters.items()
        if path.suffix in SUFFIXES and path not in game.bundled_bots.values()
    }


def normalise_name(file: FileName) -> str:
    """The page's name for a file that a USE line has reached, perhaps by way of ".."."""
    return Path(os.path.normpath(file)).as_posix()


def texts_of(bot: Bot) -> dict[str, str]:
    """The text of a bot's file and of each file that it uses, by the page's names. Libraries are left out."""
    source = bot._origin
    assert isinstance(source, BotSource)  # the studio has no Python bots
    used = {normalise_name(file): text for file, text in source.used if Path(file).parent != LIBRARY}
    return {source.file: source.text} | used


def describe_word(word: Word) -> dict[str, Any]:
    """A word as the type Word in web/types.js. It has a `location` if the page can open its definition."""
    found = word.location
    if found and Path(found.file).parent == LIBRARY:
        found = None
    return {
        "word": word.name,
        "kind": word.kind,
        "usage": word.usage,
        "help": word.help,
        "detail": word.detail,
        "isCall": word.is_call,
        "location": asdict(found) | {"file": normalise_name(found.file)} if found else None,
    }


class BotStore:
    def __init__(self, folder: Folder, games: Mapping[str, Game]) -> None:
        self._folder = folder
        self._games = games
        self._vocabularies = [game.vocabulary for game in games.values()]
        self._custom = next(filter(custom_class_of, games.values()), None)
        self._bundled = {
            name: path
            for game in games.values()
            for name, path in (*game.bundled_bots.items(), *starters_of(game).items())
        }

    def names_for(self, game: Game) -> list[str]:
        """The bots that come with a game. A custom game's are named as files, if they are in the folder."""
        if game is not self._custom:
            return [*game.bundled_bots]
        bots = [(name, path) for name, path in game.bundled_bots.items() if name in self._bundled]
        names = [self._folder.name_of(path, SUFFIXES) or name for name, path in bots]
        return [*dict.fromkeys([*names, _IDLE])]

    def used_name(self, user: str, name: str) -> str:
        """The bot that a USE line of `user` names. A custom game's bundled bots may use one another."""
        stem = name.removesuffix(".bot")
        return stem if self._custom and {user, stem} <= self._bundled.keys() else name

    def listing(self) -> list[dict[str, Any]]:
        """The folder's bots, as the type BotFile in web/types.js."""
        return list(map(self._entry, self._folder.names(SUFFIXES)))

    def read(self, name: str) -> tuple[str, str | None]:
        """A bot's text and its stamp. A bundled bot has no stamp."""
        bundled = self._bundled.get(name)
        if name == _IDLE and self._custom and not bundled:
            return f"# Does nothing.\nGAME {self._custom.vocabulary.game}\n\nWAIT\n", None
        data = read_bytes(bundled or self._folder.existing(name, SUFFIXES), limit=MAX_BOT_BYTES)
        return decode_text(data, "replace"), None if bundled else stamp_of(data)

    def text_of(self, name: str, drafts: Mapping[str, str]) -> str:
        """A bot's unsaved text if it has one, or else its file's."""
        return drafts[name] if name in drafts else self.read(name)[0]

    def save(self, name: str, text: str, stamp: str | None) -> str:
        """Write a bot, keeping its file's encoding and line endings. Returns the new stamp."""
        if stamp and self._would_damage(name, text):
            raise InputError(f"{_NOT_UTF_8} Saving would lose that. {_RETYPE}", file=name)
        path = self._folder.path(name, SUFFIXES)
        old = read_bytes(path, limit=MAX_BOT_BYTES) if is_file(path) else b""
        encoding = json.detect_encoding(old)
        is_windows = "\r\n" in old.decode(encoding, "replace")
        data = (text.replace("\n", "\r\n") if is_windows else text).encode(encoding)
        if len(data) > MAX_BOT_BYTES:
            raise InputError("A bot is limited to 1 MB.", file=name)
        return self._folder.write(name, SUFFIXES, data, stamp)

    def compile(self, name: str, game: Game, drafts: Mapping[str, str]) -> Bot:
        text = self.text_of(name, drafts)
        library = _UseResolver(self, drafts, name)
        with suggesting_game(game.vocabulary, text, name, self._vocabularies):
            program, warnings = compile_program(text, name, game.vocabulary, library, {})
        return Bot(
            Path(name).stem, text, warnings, program, BotSource(name, text, tuple(library.used.items()))
        )

    def entrant(self, name: str, game: Game, drafts: Mapping[str, str]) -> Bot:
        """A bot to play. If it or a file that it uses has unsaved edits, its name says so."""
        bot = self.compile(name, game, drafts)
        is_edited = not drafts.keys().isdisjoint([name, *self.files_used_by(name, game, drafts)])
        return replace(bot, name=f"Edited {bot.name}") if is_edited else bot

    def files_used_by(self, name: str, game: Game, drafts: Mapping[str, str]) -> list[str]:
        """The files that a bot's USE lines lead to, even if they are missing or the bot has errors."""
        resolver = _UseResolver(self, drafts, name)
        actions = frozenset(map(str.casefold, layout_of(game.vocabulary).actions))
        with suppress(InputError):
            BlockParser(actions, ProblemLog(), resolver).read(self.text_of(name, drafts), name)
        return [*resolver.wanted]

    def document(self, name: str, game: Game, drafts: Mapping[str, str]) -> Document:
        """A bot's text, ready for an editor's questions."""
        text = self.text_of(name, drafts)
        includes = partial(_UseResolver, self, drafts, name)
        return Document(text, name, game.vocabulary, includes, self._vocabularies)

    def problems(self, name: str, game: Game, drafts: Mapping[str, str]) -> list[dict[str, Any]]:
        try:
            document = self.document(name, game, drafts)
            found = document.check().problems
            if _UNREADABLE in document.text:
                line = document.text.count("\n", 0, document.text.index(_UNREADABLE)) + 1
                cause = _NOT_UTF_8 if self._would_damage(name, document.text) else _LOST
                found += (Problem("warning", f"{cause} {_RETYPE}", name, line),)
        except InputError as error:
            found = (Problem("error", error.cause, error.file or name, error.line),)
        return [asdict(problem) | {"file": normalise_name(problem.file)} for problem in found]

    def _would_damage(self, name: str, text: str) -> bool:
        """Whether a text has lost characters that the bot's file holds, because they could not be read."""
        if _UNREADABLE not in text or name in self._bundled:
            return False
        if not is_file(path := self._folder.path(name, SUFFIXES)):
            return False
        data = read_bytes(path, limit=MAX_BOT_BYTES)
        try:
            decode_text(data)
        except InputError:
            return True
        return False

    def _entry(self, name: str) -> dict[str, Any]:
        try:
            text, stamp = self.read(name)
        except InputError:
            text, stamp = "", None  # opening it will say what is wrong
        game, _ = declared_game(text) or (None, None)
        vocabulary = self._games[game].vocabulary if game and game in self._games else self._vocabularies[0]
        return {
            "name": name,
            "game": game if game in GAMES or game in self._games else None,
            "stamp": stamp,
            "onlyDefines": Document(text, name, vocabulary, partial(StoredIncludes, {})).only_defines,
        }


class _UseResolver(StoredIncludes):
    """Finds the files that USE lines name: among the drafts, or else in the folder."""

    def __init__(self, bots: BotStore, drafts: Mapping[str, str], user: str) -> None:
        self.used: dict[str, str] = {}  # the text of each file that was found, by its path
        self.wanted: dict[str, None] = {}  # the page's name of each file that was looked for, in order
        self._bots = bots
        self._drafts = drafts
        self._user = user
        self._seen = {user}

    def fetch(self, path: Path) -> str | None:
        if path.parent == LIBRARY:
            is_new = path.as_posix() not in self.used
            return self.used.setdefault(path.as_posix(), read_library(path)) if is_new else None
        name = self._bots.used_name(self._user, normalise_name(path))
        if name in self._seen:
            return None
        if path.anchor or name.startswith("../"):
            raise LineError("The studio uses only files that are in its folder.")
        self.wanted[name] = None
        try:
            text = self._bots.text_of(name, self._drafts)
        except InputError as error:
            raise LineError(str(error)) from None
        self._seen.add(name)
        self.used[path.as_posix()] = text
        return text
