"""An SQLite file to which matches are appended in a fixed order. Runs and tunings are both stored in one.

Rows are written in transactions, so whatever happens to the process, the file holds the first so many
matches. Resuming means reading those and playing the rest.
"""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError

from fieldcraft.core.errors import InputError, errors_in_file
from fieldcraft.core.files import write_atomically
from fieldcraft.lab import VERSION
from fieldcraft.maps.level import Level
from fieldcraft.maps.serialization import pack_level, unpack_level

COMMIT_SECONDS = 0.5  # of waiting or of play between commits: about the most that a crash loses
BUSY_MESSAGE = "Another process is writing this run. Wait for it to end, or give --out another folder."

_ROWS_PER_READ = 200  # between two reads, a writer may commit
_TIMEOUT_SECONDS = 30  # to wait for another process's transaction
_SHARED_TABLES = """
CREATE TABLE run (plan TEXT NOT NULL, fieldcraft TEXT NOT NULL, started TEXT NOT NULL);
CREATE TABLE maps (number INTEGER PRIMARY KEY, level BLOB NOT NULL);
"""

SqlRow = tuple[Any, ...]


class MatchDatabase:
    """An open file with the tables `run`, `maps` and `matches`. A subclass gives one stored format."""

    NOUN: ClassVar[str]  # what messages call the contents
    APPLICATION_ID: ClassVar[int]  # marks the kind of file
    FORMAT: ClassVar[int]  # the newest version that can be read
    MATCHES_TABLE: ClassVar[str]  # the SQL that creates `matches`, whose first column is `number`

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._reading():
            # Not read-only: after a crash, SQLite must roll back the transaction that was cut short.
            address = f"{path.resolve().as_uri()}?mode=rw"
            self._connection = sqlite3.connect(address, uri=True, timeout=_TIMEOUT_SECONDS)
        self._unsaved: list[SqlRow] = []
        self._unsaved_seconds = 0.0
        self._committed_at = time.monotonic()
        try:
            self._read_header()
        except InputError:
            self._connection.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with closing(self._connection):
            self.commit()

    @classmethod
    def create(cls, path: Path, plan: BaseModel, levels: Iterable[Level]) -> None:
        """Write a file with no matches yet, whole or not at all."""
        try:
            text = plan.model_dump_json()
        except PydanticSerializationError:
            cause = "The name of a bot or a map is not Unicode."
            raise InputError(f"{cause} Rename its file or folder.") from None
        header = f"PRAGMA application_id = {cls.APPLICATION_ID}; PRAGMA user_version = {cls.FORMAT};"
        with closing(sqlite3.connect(":memory:")) as database:
            database.executescript(header + _SHARED_TABLES + cls.MATCHES_TABLE)
            with database:
                started = datetime.now(UTC).isoformat(timespec="seconds")
                database.execute("INSERT INTO run VALUES (?, ?, ?)", (text, VERSION, started))
                database.executemany("INSERT INTO maps VALUES (?, ?)", enumerate(map(pack_level, levels)))
            write_atomically(path, database.serialize())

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
        rows = self._query("SELECT level FROM maps WHERE number = ?", number)
        with errors_in_file(self.path):
            return unpack_level(rows[0][0]) if rows else None

    def add_level(self, number: int, level: Level) -> None:
        """Store a map at once."""
        self._insert("maps", [(number, pack_level(level))])

    def append(self, row: SqlRow, sim_seconds: float) -> None:
        """Add the next match, which took `sim_seconds` to play. It is committed within `COMMIT_SECONDS`."""
        self._unsaved.append(row)
        self._unsaved_seconds += sim_seconds
        if max(self._unsaved_seconds, time.monotonic() - self._committed_at) >= COMMIT_SECONDS:
            self.commit()

    def commit(self) -> None:
        """Write the matches that have been appended."""
        rows, self._unsaved = self._unsaved, []  # so that rows which fail are not tried again
        if rows:
            self._insert("matches", rows)
        self._committed_at = time.monotonic()
        self._unsaved_seconds = 0.0

    def _read_header(self) -> None:
        if self._query("PRAGMA application_id") != [(self.APPLICATION_ID,)]:
            raise InputError(f"This is not a Fieldcraft {self.NOUN}.", file=self.path)
        if (version := self._query("PRAGMA user_version")[0][0]) > self.FORMAT:
            cause = f"This {self.NOUN} has format {version}, newer than {self.FORMAT}. Upgrade Fieldcraft."
            raise InputError(cause, file=self.path)
        rows = self._query("SELECT plan FROM run")
        with self._reading():
            self._load_plan(rows[0][0])

    def _load_plan(self, text: str) -> None:
        raise NotImplementedError

    def _query(self, query: str, *values: object) -> list[Any]:
        with self._reading():
            return self._connection.execute(query, values).fetchall()

    def _insert(self, table: str, rows: list[SqlRow]) -> None:
        try:
            with self._connection:
                self._connection.executemany(
                    f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows
                )
        except sqlite3.IntegrityError:
            raise InputError(BUSY_MESSAGE, file=self.path.parent) from None
        except sqlite3.Error as error:
            cure = "The matches stored so far are safe. Make room on the disk, then go on with --resume."
            raise InputError(f"Cannot write it: {error}. {cure}", file=self.path) from None

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, LookupError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"Cannot read this as a {self.NOUN}: {cause}.", file=self.path) from None
