"""The stored format of a run, which is permanent: docs/runs.md describes it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from fieldcraft.core.errors import InputError, errors_in_file
from fieldcraft.core.files import FileName, is_file
from fieldcraft.games.protocol import Game, as_external
from fieldcraft.games.registry import find_game
from fieldcraft.games.results import BrainCost, MatchResult
from fieldcraft.lab.outcome import FORFEIT, MatchOutcome, MatchRecord
from fieldcraft.lab.plan.entrants import describe_external_game, describe_game
from fieldcraft.lab.plan.model import FileRef, PythonClassRef, RunPlan
from fieldcraft.lab.plan.schedule import MatchSlot
from fieldcraft.lab.store.database import MatchDatabase, SqlRow

DATABASE_FILE = "run.sqlite"
OVERLAYS_FILE = "overlays.sqlite"  # takes its place in the folder of a comparison of overlays
CSV_FILE = "results.csv"
REPORT_FILE = "report.html"


class StoredRun(MatchDatabase):
    """A run, opened by its folder or its database. It may be unfinished, or still being written."""

    NOUN = "run"
    APPLICATION_ID = int.from_bytes(b"FCrn")
    FORMAT = 1
    MATCHES_TABLE = """
CREATE TABLE matches (
    number INTEGER PRIMARY KEY,
    case_number INTEGER NOT NULL,
    map INTEGER NOT NULL,
    pair INTEGER NOT NULL,
    lineup INTEGER NOT NULL,
    bots TEXT NOT NULL,
    seed INTEGER NOT NULL,
    winner INTEGER,
    ending TEXT NOT NULL,
    ticks INTEGER NOT NULL,
    game_seconds REAL NOT NULL,
    bot_ticks INTEGER NOT NULL,
    sim_seconds REAL NOT NULL,
    digest TEXT NOT NULL,
    teams TEXT NOT NULL,
    details TEXT NOT NULL
);
"""

    def __init__(self, source: FileName) -> None:
        path = Path(source) / DATABASE_FILE if Path(source).is_dir() else Path(source)
        if not path.is_file():
            page = f" This one has its {REPORT_FILE} already." * is_file(path.with_name(REPORT_FILE))
            cure = f"A run is a folder with {DATABASE_FILE}.{page}"
            raise InputError(f"There is no run here. {cure}", file=source)
        super().__init__(path)

    def add(self, number: int, record: MatchRecord) -> None:
        """Append match `number` of the schedule. Only the process that has the folder's lock may do so."""
        self.append(_to_row(number, record), record.outcome.sim_seconds)

    def records(self) -> Iterator[MatchRecord]:
        """The matches that are stored now, in the order of the schedule."""
        return map(self._decode, self.rows())

    def record(self, number: int) -> MatchRecord:
        """One stored match, counted from 0."""
        if not 0 <= number < (count := self.count()):
            raise InputError(f"There is no match {number}. It has {count:,}, counted from 0.", file=self.path)
        return self._decode(self._query("SELECT * FROM matches WHERE number = ?", number)[0])

    def column_names(self) -> tuple[list[str], list[str]]:
        """The names of the team columns, and of the network figures, from the first match of each case."""
        firsts = "SELECT min(number) FROM matches WHERE ending != ? GROUP BY case_number"
        results = [self.record(number).outcome.result for (number,) in self._query(firsts, FORFEIT)]
        columns = dict.fromkeys(name for result in results for team in result.teams for name in team)
        return list(columns), list(dict.fromkeys(name for result in results for name in result.network))

    def game_to_play(self, purpose: str, named: Game | None = None) -> Game:
        """The run's game. A user's own game must be `named` again, unchanged."""
        with errors_in_file(self.path):
            if stored := self.plan.python_game:
                return _named_again(stored, named, purpose)
            if declared := self.plan.external_game:
                return _external_named_again(declared, named, purpose)
            return find_game(self.plan.game)

    def _load_plan(self, text: str) -> None:
        self.plan = RunPlan.model_validate_json(text)

    def _decode(self, row: SqlRow) -> MatchRecord:
        try:
            record = _from_row(row)
            slot, plan = record.slot, self.plan
            is_lineup = sorted(slot.bots) == sorted(plan.cases[slot.case].lineups[slot.lineup])
            if not (is_lineup and 0 <= slot.map < plan.map_count):
                raise ValueError("it is no match of this run's plan")
            return record
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"Match {row[0]} is damaged: {error}.", file=self.path) from None


def describe_rule_change(stored_version: int, game: Game) -> str:
    """A sentence that says how the game's rules differ from the stored version, or "" if they do not."""
    if stored_version == game.rules_version:
        return ""
    if as_external(game):
        return "A file that the game's command names has changed since."
    return f"It was played under version {stored_version} of the game's rules, not {game.rules_version}."


def _named_again(stored: PythonClassRef, named: Game | None, purpose: str) -> Game:
    if named is None or (offered := describe_game(named)) is None or offered.name != stored.name:
        cure = f"Name it again if you trust it: --game {stored}."
        raise InputError(f"Cannot {purpose}: its game is Python, whose code a run does not hold. {cure}")
    if not stored.is_same(offered):
        cure = "`fieldcraft report` still reads it."
        raise InputError(f"Cannot {purpose}: the game {stored.name} has changed since the run. {cure}")
    return named


def _external_named_again(stored: FileRef, named: Game | None, purpose: str) -> Game:
    if named is None or (offered := describe_external_game(named)) is None:
        cure = f"Name it again if you trust it: --game {stored.file}."
        raise InputError(f"Cannot {purpose}: its game is a command, which a run never starts. {cure}")
    if offered.sha256 != stored.sha256:
        cure = "`fieldcraft report` still reads it."
        raise InputError(f"Cannot {purpose}: the game {offered.file} has changed since the run. {cure}")
    return named


def _to_row(number: int, record: MatchRecord) -> SqlRow:
    slot, (result, offenders, reason) = record
    details = {
        "fired": result.fired,
        "deaths_at": result.deaths_at,
        "series_seconds": result.series_seconds,
        "series": result.series,
        "network": result.network,
        "costs": result.costs,
        "offenders": offenders,
        "reason": reason,
    }
    return (
        *(number, slot.case, slot.map, slot.pair, slot.lineup, _json(slot.bots), slot.seed),
        *(result.winner, result.ending, result.ticks, result.game_seconds, result.bot_ticks),
        *(result.sim_seconds, result.digest, _json(result.teams)),
        _json({name: value for name, value in details.items() if value}),
    )


def _from_row(row: SqlRow) -> MatchRecord:
    _, case, map_index, pair, lineup, bots, seed, winner, ending, ticks, *rest = row
    game_seconds, bot_ticks, sim_seconds, digest, teams, packed = rest
    details = from_json(packed)
    result = MatchResult(
        winner=winner,
        ending=ending,
        ticks=ticks,
        game_seconds=game_seconds,
        teams=tuple(from_json(teams)),
        fired=_tuples(details.get("fired", ())),
        bot_ticks=bot_ticks,
        sim_seconds=sim_seconds,
        digest=digest,
        deaths_at=_tuples(details.get("deaths_at", ())),
        series_seconds=tuple(details.get("series_seconds", ())),
        series={name: _tuples(rows) for name, rows in details.get("series", {}).items()},
        network=details.get("network", {}),
        costs=tuple(BrainCost(**cost) for cost in details.get("costs", ())),
    )
    outcome = MatchOutcome(result, tuple(details.get("offenders", ())), details.get("reason", ""))
    return MatchRecord(MatchSlot(case, map_index, pair, lineup, tuple(from_json(bots)), seed), outcome)


def _json(value: object) -> str:
    """Several times as fast as the standard library, which matters when a match takes a millisecond."""
    return to_json(value).decode()


def _tuples(rows: list[list[Any]]) -> tuple[Any, ...]:
    return tuple(map(tuple, rows))
