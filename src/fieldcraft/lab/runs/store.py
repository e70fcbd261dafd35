"""Reading a stored run. It may be unfinished, or still going on."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from fieldcraft.core.errors import InputError, blaming
from fieldcraft.core.files import FileName, is_file
from fieldcraft.games.protocol import Game
from fieldcraft.games.registry import find_game
from fieldcraft.lab.planning.entrants import describe_game
from fieldcraft.lab.planning.plan import Plan, PythonClass
from fieldcraft.lab.runs.records import FORFEIT, Record
from fieldcraft.lab.runs.rows import APPLICATION_ID, FORMAT, Row, from_row
from fieldcraft.maps.level import Level
from fieldcraft.maps.packing import unpack_level

DATABASE, TABLE, REPORT = "run.sqlite", "results.csv", "report.html"

_PAGE = 200  # matches read at once; between pages a writer may commit
_PATIENCE = 30  # seconds to wait for another process's transaction


class StoredRun:
    """Open it with the run's folder, or with the database in it."""

    def __init__(self, source: FileName) -> None:
        self.path = Path(source) / DATABASE if Path(source).is_dir() else Path(source)
        if not self.path.is_file():
            page = f" This one has its {REPORT} already." * is_file(self.path.with_name(REPORT))
            raise InputError(f"There is no run here. A run is a folder with {DATABASE}.{page}", file=source)
        with self._reading():
            # Not read-only: after a crash, SQLite must roll back the transaction that was cut short.
            address = f"{self.path.resolve().as_uri()}?mode=rw"
            self._database = sqlite3.connect(address, uri=True, timeout=_PATIENCE)
        try:
            self.plan = self._read_plan()
        except InputError:
            self._database.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def count(self) -> int:
        return int(self._ask("SELECT coalesce(max(number) + 1, 0) FROM matches")[0][0])

    def records(self) -> Iterator[Record]:
        """Those that are stored now, in the order of the schedule."""
        count, query = self.count(), "SELECT * FROM matches WHERE number >= ? AND number < ? ORDER BY number"
        for first in range(0, count, _PAGE):
            yield from map(self._decode, self._ask(query, first, min(first + _PAGE, count)))

    def record(self, number: int) -> Record:
        if not 0 <= number < (count := self.count()):
            raise InputError(f"There is no match {number}. It has {count:,}, counted from 0.", file=self.path)
        return self._decode(self._ask("SELECT * FROM matches WHERE number = ?", number)[0])

    def column_names(self) -> tuple[list[str], list[str]]:
        """Those of a team's columns, and of the network's figures. The matches of a case share theirs."""
        firsts = "SELECT min(number) FROM matches WHERE ending != ? GROUP BY case_number"
        results = [self.record(number).outcome.result for (number,) in self._ask(firsts, FORFEIT)]
        columns = dict.fromkeys(name for result in results for team in result.teams for name in team)
        return list(columns), list(dict.fromkeys(name for result in results for name in result.network))

    def level(self, number: int) -> Level | None:
        """None for a generated map whose turn has not come, and in a game without maps."""
        rows = self._ask("SELECT level FROM maps WHERE number = ?", number)
        with blaming(self.path):
            return unpack_level(rows[0][0]) if rows else None

    def game_to_play(self, purpose: str, named: Game | None = None) -> Game:
        """The game, provided that it still plays as it did. One that is not bundled must be `named`."""
        with blaming(self.path):
            if stored := self.plan.python_game:
                return _named_again(stored, named, purpose)
            game = find_game(self.plan.game)
        if game.rules_version != self.plan.rules_version:
            raise InputError(
                f"Cannot {purpose}: it was played under version {self.plan.rules_version} of the rules of "
                f"{self.plan.game}, and these are version {game.rules_version}, so the matches would differ. "
                "`fieldcraft report` still reads it.",
                file=self.path,
            )
        return game

    def _read_plan(self) -> Plan:
        if self._ask("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise InputError("This is not a Fieldcraft run.", file=self.path)
        if (version := self._ask("PRAGMA user_version")[0][0]) > FORMAT:
            cause = f"This run has format {version}, newer than {FORMAT}. Upgrade Fieldcraft."
            raise InputError(cause, file=self.path)
        rows = self._ask("SELECT plan FROM run")
        with self._reading():
            return Plan.model_validate_json(rows[0][0])

    def _decode(self, row: Row) -> Record:
        try:
            record = from_row(row)
            slot, plan = record.slot, self.plan
            is_seated = sorted(slot.bots) == sorted(plan.cases[slot.case].lineups[slot.lineup])
            if not (is_seated and 0 <= slot.map < plan.map_count):
                raise ValueError("it is no match of this run's plan")
            return record
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"Match {row[0]} is damaged: {error}.", file=self.path) from None

    def _ask(self, query: str, *values: object) -> list[Any]:
        with self._reading():
            return self._database.execute(query, values).fetchall()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, LookupError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"Cannot read this as a run: {cause}.", file=self.path) from None


def _named_again(stored: PythonClass, named: Game | None, purpose: str) -> Game:
    if named is None or (offered := describe_game(named)) is None or offered.name != stored.name:
        cure = f"Name it again if you trust it: --game {stored}."
        raise InputError(f"Cannot {purpose}: its game is Python, whose code a run does not hold. {cure}")
    if not stored.is_same(offered):
        cure = "`fieldcraft report` still reads it."
        raise InputError(f"Cannot {purpose}: the game {stored.name} has changed since the run. {cure}")
    return named
