"""An SQLite file to which matches are appended in a fixed order. Runs and tunings are both stored in one.

Rows are written in transactions, so whatever happens to the process, the file holds the first so many
matches. Resuming means reading those and playing the rest.

The file keeps SQLite's rollback journal, since a write-ahead log works neither in a network folder nor in a
read-only one. So a program that is reading the file blocks commits, and meanwhile rows are kept in memory.
"""

import os
import sqlite3
import time
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError

from fieldcraft.core.errors import InputError, InputWarning, errors_in_file
from fieldcraft.lab import VERSION
from fieldcraft.maps.level import Level
from fieldcraft.maps.serialization import pack_level, unpack_level

COMMIT_SECONDS = 0.5  # of waiting or of play between commits: about the most that a crash loses
BUSY_MESSAGE = "Another process is writing this run. Wait for it to end, or give --out another folder."

_ROWS_PER_READ = 200  # between two reads, a writer may commit
_READ_TIMEOUT_SECONDS = 30  # to wait for another process's commit
_BRIEF_WAIT_SECONDS = 0.02  # for a reader, when the commit can be put off
_LONG_WAIT_SECONDS = 1.0  # for a reader, when it cannot
_MAX_UNSAVED_ROWS = 100_000  # kept in memory while a reader blocks commits; then play waits for the reader
_CAN_REPLACE_OPEN_FILE = os.name != "nt"
_SHARED_TABLES = """
CREATE TABLE run (plan TEXT NOT NULL, fieldcraft TEXT NOT NULL, started TEXT NOT NULL);
CREATE TABLE maps (number INTEGER PRIMARY KEY, level BLOB NOT NULL);
"""

SqlRow = tuple[Any, ...]


class MatchDatabase(ABC):
    """An open file with the tables `run`, `maps` and `matches`. A subclass gives one stored format."""

    NOUN: ClassVar[str]  # what messages call the contents
    APPLICATION_ID: ClassVar[int]  # marks the kind of file
    FORMAT: ClassVar[int]  # the newest version that can be read
    MATCHES_TABLE: ClassVar[str]  # the SQL that creates `matches`, whose first column is `number`

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._reading():
            self._connection = _connect(path)
        self._unsaved: list[SqlRow] = []
        self._unsaved_levels: dict[int, bytes] = {}
        self._unsaved_seconds = 0.0
        self._committed_at = time.monotonic()
        try:
            self._read_header()
        except InputError:
            self._connection.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            self.commit(may_wait=error_type is None)
        finally:
            self._connection.close()

    @classmethod
    def create(cls, path: Path, plan: BaseModel, levels: Iterable[Level]) -> None:
        """Write a file with no matches yet, whole or not at all."""
        try:
            text = plan.model_dump_json()
        except PydanticSerializationError:
            cause = "The name of a bot or a map is not Unicode."
            raise InputError(f"{cause} Rename its file or folder.") from None
        header = f"PRAGMA application_id = {cls.APPLICATION_ID}; PRAGMA user_version = {cls.FORMAT};"
        with _writing(path), _replacing(path) as database:
            database.executescript(header + _SHARED_TABLES + cls.MATCHES_TABLE)
            with database:
                started = datetime.now(UTC).isoformat(timespec="seconds")
                database.execute("INSERT INTO run VALUES (?, ?, ?)", (text, VERSION, started))
                database.executemany("INSERT INTO maps VALUES (?, ?)", enumerate(map(pack_level, levels)))

    def count(self) -> int:
        """The number of matches that have been committed."""
        return int(self._query("SELECT coalesce(max(number) + 1, 0) FROM matches")[0][0])

    def rows(self) -> Iterator[SqlRow]:
        """The matches that have been committed, in order."""
        count = self.count()
        query = "SELECT * FROM matches WHERE number >= ? AND number < ? ORDER BY number"
        for first in range(0, count, _ROWS_PER_READ):
            yield from self._query(query, first, min(first + _ROWS_PER_READ, count))

    def level(self, number: int) -> Level | None:
        """A stored map. None for a generated map that has not been played yet, and in a game without maps."""
        if number in self._unsaved_levels:
            return unpack_level(self._unsaved_levels[number])
        rows = self._query("SELECT level FROM maps WHERE number = ?", number)
        with errors_in_file(self.path):
            return unpack_level(rows[0][0]) if rows else None

    def add_level(self, number: int, level: Level) -> None:
        """Add a map. It is committed with the next matches."""
        self._unsaved_levels[number] = pack_level(level)

    def append(self, row: SqlRow, sim_seconds: float) -> None:
        """Add the next match, which took `sim_seconds` to play.

        It is committed within `COMMIT_SECONDS`, unless another program is reading the file.
        """
        self._unsaved.append(row)
        self._unsaved_seconds += sim_seconds
        if len(self._unsaved) >= _MAX_UNSAVED_ROWS:
            self._commit_when_free()
        elif max(self._unsaved_seconds, time.monotonic() - self._committed_at) >= COMMIT_SECONDS:
            self._try_commit(_BRIEF_WAIT_SECONDS)

    def commit(self, *, may_wait: bool = True) -> None:
        """Write all that has been added, when play has ended.

        If that is impossible until another program lets go of the file, wait for it or else warn of the loss.
        """
        if self._try_commit(_LONG_WAIT_SECONDS) or self._try_commit_to_copy():
            return
        if may_wait:
            self._commit_when_free()
        else:
            loss = f"the last {len(self._unsaved):,} matches are not stored. Resuming plays them again."
            warnings.warn(f"Another program is using {self.path}, so {loss}", InputWarning, stacklevel=2)

    def _commit_when_free(self) -> None:
        if not self._try_commit(_LONG_WAIT_SECONDS):
            cause = f"Waiting for another program to let go of {self.path}. Close its query or transaction."
            warnings.warn(cause, InputWarning, stacklevel=2)
            while not self._try_commit(_LONG_WAIT_SECONDS):
                time.sleep(COMMIT_SECONDS)  # waiting for the lock keeps new readers out

    def _try_commit(self, wait_seconds: float) -> bool:
        """Commit, unless another program keeps the file locked for `wait_seconds`."""
        if self._unsaved or self._unsaved_levels:
            with _writing(self.path):
                if self._try_begin("EXCLUSIVE", wait_seconds):
                    self._move_unsaved(self._connection)
        self._committed_at = time.monotonic()
        self._unsaved_seconds = 0.0
        return not (self._unsaved or self._unsaved_levels)

    def _try_commit_to_copy(self) -> bool:
        """Commit to a copy that replaces the file. A program that is reading it keeps the old contents.

        This is only for the last commit. That program would mistake a later commit's journal for its own.
        """
        with _writing(self.path):
            if not (_CAN_REPLACE_OPEN_FILE and self._try_begin("IMMEDIATE", 0)):  # only a writer blocks this
                return False
            with closing(_connect(self.path)) as original, _replacing(self.path) as copy:
                original.backup(copy)
                self._move_unsaved(copy)
            self._connection.close()
            self._connection = _connect(self.path)
        return True

    def _try_begin(self, lock: str, wait_seconds: float) -> bool:
        self._connection.rollback()  # in case Ctrl-C came just after the last transaction began
        self._connection.execute(f"PRAGMA busy_timeout = {wait_seconds * 1000:.0f}")
        try:
            self._connection.execute(f"BEGIN {lock}")
        except sqlite3.OperationalError as error:
            if _primary_code(error) != sqlite3.SQLITE_BUSY:
                raise
            return False
        finally:
            self._connection.execute(f"PRAGMA busy_timeout = {_READ_TIMEOUT_SECONDS * 1000}")
        return True

    def _move_unsaved(self, database: sqlite3.Connection) -> None:
        rows, self._unsaved = self._unsaved, []  # so that rows which fail are not tried again
        levels, self._unsaved_levels = self._unsaved_levels, {}
        with database:
            database.executemany("INSERT INTO maps VALUES (?, ?)", levels.items())
            if rows:
                database.executemany(f"INSERT INTO matches VALUES ({','.join('?' * len(rows[0]))})", rows)

    def _read_header(self) -> None:
        if self._query("PRAGMA application_id") != [(self.APPLICATION_ID,)]:
            raise InputError(f"This is not a Fieldcraft {self.NOUN}.", file=self.path)
        if (version := self._query("PRAGMA user_version")[0][0]) > self.FORMAT:
            cause = f"This {self.NOUN} has format {version}, newer than {self.FORMAT}. Upgrade Fieldcraft."
            raise InputError(cause, file=self.path)
        rows = self._query("SELECT plan FROM run")
        with self._reading():
            self._load_plan(rows[0][0])

    @abstractmethod
    def _load_plan(self, text: str) -> None:
        """Set `plan` from the JSON that the file holds."""

    def _query(self, query: str, *values: object) -> list[Any]:
        with self._reading():
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, LookupError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"Cannot read this as a {self.NOUN}: {cause}.", file=self.path) from None


def _connect(path: Path) -> sqlite3.Connection:
    """Open a file by its path, since SQLite refuses the `file://host/` address of a Windows network folder.

    It is opened for writing if that is allowed, so that SQLite can roll back a commit that a crash cut short.
    """
    return sqlite3.connect(path.resolve(), timeout=_READ_TIMEOUT_SECONDS)


@contextmanager
def _replacing(path: Path) -> Iterator[sqlite3.Connection]:
    """An empty database, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")  # as `locked_folder` expects
    try:
        with closing(_connect(draft)) as database:
            database.execute("PRAGMA journal_mode = MEMORY")
            yield database
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.IntegrityError:
        raise InputError(BUSY_MESSAGE, file=path.parent) from None
    except (sqlite3.Error, OSError) as error:
        may_be_full = _primary_code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
        remedy = "Make room on the disk" if may_be_full else "Check that the file and its folder are writable"
        cure = f"The matches stored so far are safe. {remedy}, then go on with --resume."
        raise InputError(f"Cannot write it: {getattr(error, 'strerror', error)}. {cure}", file=path) from None


def _primary_code(error: Exception) -> int:
    """SQLite's result code without the detail in its upper bytes, or 0 for an error that has none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
