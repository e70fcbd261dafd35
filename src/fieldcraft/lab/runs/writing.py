"""Storing a run as it goes.

Matches are appended in the order of the schedule, in transactions. So whatever befalls the process, the
database holds the first so many matches, and resuming means playing the rest.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic_core import PydanticSerializationError

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import write_whole
from fieldcraft.lab.planning.experiment import Experiment
from fieldcraft.lab.runs.records import Record
from fieldcraft.lab.runs.resuming import check_same_run
from fieldcraft.lab.runs.rows import INSERT, SCHEMA, Row, to_row
from fieldcraft.lab.runs.store import DATABASE, REPORT, TABLE, StoredRun
from fieldcraft.lab.version import VERSION
from fieldcraft.maps.level import Level
from fieldcraft.maps.packing import pack_level

COMMIT_SECONDS = 0.5  # of waiting or of play: about the most that a crash loses

_LOCK = ".writing"
_BUSY = "Another process is writing this run. Wait for it to end, or give --out another folder."


class RunWriter(StoredRun):
    """Get one from `writing`."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._next, self._committed_at, self._unsaved_seconds = self.count(), time.monotonic(), 0.0
        self._rows: list[Row] = []

    def add(self, record: Record) -> None:
        self._rows.append(to_row(self._next, record))
        self._next += 1
        self._unsaved_seconds += record.outcome.sim_seconds
        if max(self._unsaved_seconds, time.monotonic() - self._committed_at) >= COMMIT_SECONDS:
            self.commit()

    def add_level(self, number: int, level: Level) -> None:
        self._write("INSERT INTO maps VALUES (?, ?)", [(number, pack_level(level))])

    def commit(self) -> None:
        rows, self._rows = self._rows, []  # so that rows which failed are not tried again
        self._write(INSERT, rows)
        self._committed_at, self._unsaved_seconds = time.monotonic(), 0.0

    def _write(self, statement: str, rows: list[Row]) -> None:
        try:
            with self._database:
                self._database.executemany(statement, rows)
        except sqlite3.IntegrityError:
            raise InputError(_BUSY, file=self.path.parent) from None
        except sqlite3.Error as error:
            cure = "The matches stored so far are safe. Make room on the disk, then go on with --resume."
            raise InputError(f"Cannot write it: {error}. {cure}", file=self.path) from None


@contextmanager
def writing(folder: Path, experiment: Experiment, *, resume: bool) -> Iterator[RunWriter]:
    """Start the run in `folder`, or with `resume` take up the one there. Nobody else can write meanwhile."""
    with _locked(folder):
        for draft in (
            draft for name in (DATABASE, TABLE, REPORT) for draft in folder.glob(f".{name}.*.part")
        ):
            draft.unlink()  # left by a writer that was killed
        if not _takes_up(folder, experiment, resume):
            write_whole(folder / DATABASE, _new_database(experiment))
        with RunWriter(folder) as writer:
            try:
                yield writer
            finally:
                writer.commit()


def _takes_up(folder: Path, experiment: Experiment, resume: bool) -> bool:
    """Whether there is a run to go on with. One that has no matches holds nothing to lose."""
    if not (folder / DATABASE).exists():
        for file in (folder / TABLE, folder / REPORT):
            if file.exists():
                raise InputError("A run would overwrite this file. Give --out another folder.", file=file)
        return False
    with StoredRun(folder) as stored:
        if stored.count() == 0:
            return False
        if not resume:
            cure = "Give --resume to go on with it, or give --out another folder."
            raise InputError(f"This folder holds a run already. {cure}", file=folder)
        check_same_run(stored, experiment)
    return True


def _new_database(experiment: Experiment) -> bytes:
    try:
        plan = experiment.plan.model_dump_json()
    except PydanticSerializationError:
        raise InputError("The name of a bot or a map is not Unicode. Rename its file or folder.") from None
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(SCHEMA)
        with database:
            started = datetime.now(UTC).isoformat(timespec="seconds")
            database.execute("INSERT INTO run VALUES (?, ?, ?)", (plan, VERSION, started))
            database.executemany(
                "INSERT INTO maps VALUES (?, ?)", enumerate(map(pack_level, experiment.listed))
            )
        return database.serialize()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The lock is SQLite's own, on an empty file: it works on every system, and dies with its process."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(folder / _LOCK, timeout=0)
    except FileExistsError:
        raise InputError("This is a file. --out names a folder for the run.", file=folder) from None
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"Cannot write there: {getattr(error, 'strerror', error)}.", file=folder) from None
    with closing(lock):
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            is_busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
            raise InputError(_BUSY if is_busy else f"Cannot write there: {error}.", file=folder) from None
        try:
            yield
        finally:
            lock.close()
            with suppress(OSError):
                (folder / _LOCK).unlink()
