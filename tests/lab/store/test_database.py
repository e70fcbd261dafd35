import sqlite3
import threading
from contextlib import closing, contextmanager

import pytest

import fieldcraft as fc
from fieldcraft.lab.store import database
from fieldcraft.lab.store.run_folder import StoredRun

OPTIONS = {"pairs": 2, "generate": 3, "settings": {"duration": 5}, "workers": 1}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(database, "COMMIT_SECONDS", 0)
    monkeypatch.setattr(database, "_LONG_WAIT_SECONDS", 0.05)


@contextmanager
def reader(at_match):
    """Yields a progress callback that leaves a query open, and the list to which it adds the cursor."""
    cursors = []

    def progress(done, _):
        if done == at_match:
            connection = sqlite3.connect("run/run.sqlite", check_same_thread=False)
            cursors.append(connection.execute("SELECT * FROM matches"))

    try:
        yield progress, cursors
    finally:
        cursors[0].connection.close()


def count_stored():
    with StoredRun("run") as run:
        return run.count()


def test_matches_that_an_open_cursor_held_up_are_stored_when_it_closes(here):
    counts = {}
    with reader(2) as (open_cursor, cursors):

        def progress(done, total):
            open_cursor(done, total)
            counts[done] = count_stored()
            if done == 6:
                cursors[0].close()

        fc.compare("rusher", "guard", out="run", progress=progress, **OPTIONS)
    assert (counts[6], counts[7]) == (2, 7)


def test_a_run_finishes_as_one_plain_file_under_a_cursor_that_never_closes(here):
    with reader(2) as (progress, cursors):
        result = fc.compare("rusher", "guard", out="run", progress=progress, **OPTIONS)
        assert len(cursors[0].fetchall()) == 2
        assert [path.name for path in (here / "run").glob("*sqlite*")] == ["run.sqlite"]
    with closing(sqlite3.connect("run/run.sqlite")) as stored:
        assert stored.execute("PRAGMA journal_mode").fetchall() == [("delete",)]
        assert stored.execute("SELECT count(*) FROM maps").fetchall() == [(3,)]
    (here / "run" / "run.sqlite").chmod(0o444)
    (here / "run").chmod(0o555)
    try:
        assert fc.report("run", out="page.html").digest == result.digest
    finally:
        (here / "run").chmod(0o755)


@pytest.mark.parametrize("can_replace", [True, False])
def test_ctrl_c_does_not_wait_for_a_cursor(here, monkeypatch, recwarn, can_replace):
    monkeypatch.setattr(database, "_CAN_REPLACE_OPEN_FILE", can_replace)
    with reader(2) as (open_cursor, _):

        def progress(done, total):
            open_cursor(done, total)
            if done == 5:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            fc.compare("rusher", "guard", out="run", progress=progress, **OPTIONS)
    has_warned = any("last 3 matches are not stored" in str(warning.message) for warning in recwarn)
    assert (count_stored(), has_warned) == ((5, False) if can_replace else (2, True))


@pytest.mark.parametrize("limit", [("_CAN_REPLACE_OPEN_FILE", False), ("_MAX_UNSAVED_ROWS", 3)])
def test_a_run_that_must_wait_for_a_cursor_says_so(here, monkeypatch, limit):
    monkeypatch.setattr(database, *limit)
    said = []
    with reader(2) as (progress, cursors):

        def close_cursor_soon(message, *_, **__):
            said.append(message)
            threading.Timer(0.2, cursors[0].close).start()

        monkeypatch.setattr(database.warnings, "warn", close_cursor_soon)
        fc.compare("rusher", "guard", out="run", progress=progress, **OPTIONS)
    assert "Waiting for another program" in said[0]
    assert count_stored() == 12


def test_a_run_needs_neither_serialize_nor_a_file_address(here, monkeypatch):
    class Limited(sqlite3.Connection):
        serialize = None

    def connect(name, **options):
        assert not str(name).startswith("file:")  # SQLite refuses the host in that of a network folder
        return real(name, factory=Limited, **options)

    real = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", connect)
    assert fc.compare("rusher", "guard", pairs=1, out="a #?%20").digest == fc.report("a #?%20").digest
