"""The bots that are open in an editor, the files that they use, and the vocabulary that each is for."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from fieldcraft.brains.compiler.parser import declared_game
from fieldcraft.brains.compiler.sources import LIBRARY, SUFFIXES, DiskIncludes
from fieldcraft.brains.editing.document import Document
from fieldcraft.brains.problems import Problem
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.errors import InputError, suggest
from fieldcraft.games.registry import DEFAULT_GAME, GAMES

_Version = str | tuple[int, int] | None  # a file's text in the editor, or its time and size, or nothing


@dataclass
class OpenFile:
    """A bot as it is in the editor, saved or not."""

    path: Path
    text: str  # with its lines ended by "\n"
    inputs: dict[Path, _Version] = field(default_factory=dict)  # the files that its last check read
    is_checked: bool = False


class Workspace:
    """The open files, by their URIs. Only `games`, `vocabulary_files` and the bundled games are ever used.

    A bot is for the game of its GAME line. Without that line it is for the first game that is given here.
    """

    def __init__(self, games: Sequence[Vocabulary], vocabulary_files: Sequence[Path]) -> None:
        self.files: dict[str, OpenFile] = {}
        self._games = games
        self._loaded = {path: (_stamp(path), Vocabulary.load(path)) for path in vocabulary_files}
        self._broken: dict[Path, Problem] = {}  # the vocabulary files that no longer load
        names = [each.game.casefold() for each in self._given]
        for name in names:
            if names.count(name) > 1:
                raise InputError(f"Two vocabularies are for the game '{name}'. Give each its own `game`.")

    def put(self, uri: str, path: Path, text: str) -> None:
        """Open a file, or replace its text."""
        self.files[uri] = OpenFile(path, re.sub(r"\r\n?", "\n", text))

    def document(self, uri: str) -> Document:
        """An open file, ready for questions."""
        return self._document(self.files[uri], {})

    def check_changed(self) -> Iterator[tuple[str, Sequence[Problem]]]:
        """The URI and problems of each open file that has changed, or whose used files or vocabulary have."""
        has_new_words = self._reload_vocabularies()
        for uri, file in self.files.items():
            is_same = all(self.version_of(path) == version for path, version in file.inputs.items())
            if has_new_words or not (file.is_checked and is_same):
                file.is_checked = True
                file.inputs = {}
                yield uri, self._problems(file)

    def uri_of(self, path: Path) -> str | None:
        """The URI under which a file is open, if it is."""
        real = os.path.realpath(path)
        return next((uri for uri, file in self.files.items() if os.path.realpath(file.path) == real), None)

    def open_text(self, path: Path) -> str | None:
        """A file's text in the editor, if it is open."""
        return self.files[uri].text if (uri := self.uri_of(path)) else None

    def version_of(self, path: Path) -> _Version:
        """A value that changes whenever a file does, in the editor or on disk."""
        return _stamp(path) if (text := self.open_text(path)) is None else text

    @property
    def _given(self) -> list[Vocabulary]:
        return [*self._games, *(vocabulary for _, vocabulary in self._loaded.values())]

    @property
    def _vocabularies(self) -> dict[str, Vocabulary]:
        bundled = {name: game.vocabulary for name, game in GAMES.items()}
        return bundled | {each.game.casefold(): each for each in self._given}

    def _document(self, file: OpenFile, inputs: dict[Path, _Version]) -> Document:
        """Whichever files the document reads are noted in `inputs`."""
        vocabularies, (declared, _) = self._vocabularies, declared_game(file.text) or ("", 0)
        default = next(iter(self._given), vocabularies[DEFAULT_GAME])
        includes = partial(_EditorIncludes, str(file.path), self, inputs)
        return Document(
            file.text, str(file.path), vocabularies.get(declared, default), includes, vocabularies.values()
        )

    def _problems(self, file: OpenFile) -> Sequence[Problem]:
        declared, line = declared_game(file.text) or (None, None)
        if declared and declared not in self._vocabularies:
            cure = "For a game of your own, start `fieldcraft lsp` with --vocabulary or --game."
            message = f"There is no game '{declared}'.{suggest(declared, self._vocabularies)} {cure}"
            return [Problem("error", message, str(file.path), line)]
        document = self._document(file, file.inputs)
        broken = [each for path, each in self._broken.items() if self._loaded[path][1] is document.vocabulary]
        return broken or document.check().problems

    def _reload_vocabularies(self) -> bool:
        """Whether any file has changed. One that now has an error keeps its old words, for completion."""
        changed = [path for path, (stamp, _) in self._loaded.items() if _stamp(path) != stamp]
        for path in changed:
            stamp, vocabulary = _stamp(path), self._loaded[path][1]
            try:
                vocabulary = Vocabulary.load(path)
                self._broken.pop(path, None)
            except InputError as error:
                self._broken[path] = Problem("error", error.cause, str(path.absolute()), error.line)
            self._loaded[path] = stamp, vocabulary
        return bool(changed)


class _EditorIncludes(DiskIncludes):
    """Reads a used file from the editor if it is open there, and notes each file's version in `inputs`."""

    def __init__(self, file: str, workspace: Workspace, inputs: dict[Path, _Version]) -> None:
        super().__init__(file)
        self._workspace = workspace
        self._inputs = inputs

    def fetch(self, path: Path) -> str | None:
        if path.parent == LIBRARY:
            return super().fetch(path)
        self._inputs[path] = self._workspace.version_of(path)
        if (text := self._workspace.open_text(path)) is None:
            return super().fetch(path)
        is_new = path.resolve() not in self._seen
        self._seen.add(path.resolve())
        return text if is_new else None


def files_near(path: Path) -> Iterator[str]:
    """The bot files in a file's folder, in the folders directly inside it, and in the folder above it."""
    for folder, pattern in ((path.parent, "*"), (path.parent, "*/*"), (path.parent / "..", "*")):
        for suffix in SUFFIXES:
            yield from map(str, folder.glob(pattern + suffix))


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
