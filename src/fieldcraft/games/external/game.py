"""A vocabulary file with a table [run], as a `Game`."""

import hashlib
import json
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.errors import InputError, errors_in_file
from fieldcraft.core.files import FileName, is_file, resolve_reference
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.settings import Settings, read_settings
from fieldcraft.games.custom.game import CustomVocabulary
from fieldcraft.games.external.arena import ExternalArena
from fieldcraft.games.external.declaration import read_run_table
from fieldcraft.games.external.files import describe_file, file_entrant, load_map_file, with_file
from fieldcraft.games.external.session import Session
from fieldcraft.games.protocol import GameFolder, PassedFile
from fieldcraft.maps.level import Level

_MAX_TEAMS = 64
_RULES_VERSIONS = 2**31  # so that JavaScript reads one exactly


class ExternalGame(GameFolder):
    """A game in another process, which `protocol.External` describes. Loading it starts nothing."""

    is_external = True
    prepares_in_parallel = False  # there is nothing to prepare
    team_counts = range(2, _MAX_TEAMS + 1)  # the game itself refuses those that it cannot play
    default_map = None  # Fieldcraft analyses no map for it; `load_map` gives the game's own

    def __init__(self, file: Path) -> None:
        self.file = file
        self.folder = Path(os.path.abspath(file)).parent  # noqa: PTH100
        with errors_in_file(file):
            declaration: dict[str, Any] = read_settings(file)
            self._table = read_run_table(declaration.get("run"))
            self.vocabulary = CustomVocabulary(Vocabulary(declaration), self)
        self.settings = self._table.settings
        self.summary = f"Runs as: {' '.join(self._table.command)}"
        # The time limit changes no result, and may have to be raised before a run can be resumed.
        declaration["run"].pop("timeout", None)
        self.sha256 = hashlib.sha256(json.dumps(declaration, default=str).encode()).hexdigest()
        self._lock = threading.Lock()
        self._session: Session | None = None
        self._users = 0  # of the session

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return ExternalGame, (self.folder / self.file.name,)

    @property
    def rules_version(self) -> int:
        """A hash of the files in its folder that the command names, such as a script."""
        named = (self.folder / word for word in self._table.command)
        own = (path for path in named if is_file(path) and path.is_relative_to(self.folder))
        return derive_key(*(describe_file(path).sha256 for path in own)) % _RULES_VERSIONS

    @property
    def baseline(self) -> str:
        return next(iter(self.bundled_bots), None) or self._refuse_for_lack_of_bots()

    @property
    def starters(self) -> Mapping[str, Path]:
        """If the game has no folder of starters, a new bot starts as a copy of the baseline."""
        return super().starters or {"rules": self.bundled_bots[self.baseline]}

    def prepare(self, level: Level | None, settings: Settings) -> ExternalArena:
        return ExternalArena(self.running, self.file, level, settings.model_dump(mode="json"))

    @contextmanager
    def running(self) -> Iterator[Session]:
        """Keep the processes that matches start, until the last such block ends."""
        with self._lock:
            session = self._session = self._session or Session(self.file, self.folder, self._table)
            self._users += 1
        try:
            yield session
        finally:
            with self._lock:
                self._users -= 1
                if is_last := not self._users:
                    self._session = None
            if is_last:
                session.close()

    def load_entrant(self, path: Path) -> Bot:
        """The entrant for a file that is passed as it is."""
        return file_entrant(describe_file(path), self.vocabulary, path.stem)

    def load_map(self, source: Level | FileName | None, **options: Any) -> Level | None:
        """The map `source`, or else the game's default, if it has one."""
        if source is None and self._table.map is not None:
            source = resolve_reference(self.folder / self.file.name, self._table.map)
            if not is_file(source):
                raise InputError(f"run.map: there is no file {source}.", file=self.file)
        return source if isinstance(source, Level | None) else load_map_file(source, options)

    def restore_map(self, level: Level, file: PassedFile) -> Level:
        """The map that a run stored as `level`, and whose file is now `file`."""
        return with_file(level, file)

    def _refuse_for_lack_of_bots(self) -> NoReturn:
        cure = "Put one in a folder `bots` beside this file."
        raise InputError(f"The game has no bot to start from. {cure}", file=self.file)
