"""The tables of run.sqlite, and a match as a row. They are permanent: docs/runs.md describes them."""

from typing import Any

from pydantic_core import from_json, to_json

from fieldcraft.games.protocol import BrainCost, MatchResult
from fieldcraft.lab.planning.schedule import Slot
from fieldcraft.lab.runs.records import Outcome, Record

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"FCrn")

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE run (plan TEXT NOT NULL, fieldcraft TEXT NOT NULL, started TEXT NOT NULL);
CREATE TABLE maps (number INTEGER PRIMARY KEY, level BLOB NOT NULL);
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
INSERT = f"INSERT INTO matches VALUES ({', '.join('?' * 16)})"

Row = tuple[Any, ...]


def to_row(number: int, record: Record) -> Row:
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


def from_row(row: Row) -> Record:
    _, case, place, pair, lineup, bots, seed, winner, ending, ticks, *rest = row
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
    outcome = Outcome(result, tuple(details.get("offenders", ())), details.get("reason", ""))
    return Record(Slot(case, place, pair, lineup, tuple(from_json(bots)), seed), outcome)


def _json(value: object) -> str:
    """Several times as fast as the standard library, which matters beside a match of a millisecond."""
    return to_json(value).decode()


def _tuples(rows: list[list[Any]]) -> tuple[Any, ...]:
    return tuple(map(tuple, rows))
