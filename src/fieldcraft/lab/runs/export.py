"""results.csv: a row for each match. Its first columns are Morris's, in her order."""

import csv
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from fieldcraft.core.errors import InputError
from fieldcraft.lab.planning.plan import Plan
from fieldcraft.lab.runs.records import Record
from fieldcraft.lab.runs.store import StoredRun

FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r", "'")  # with which a spreadsheet's cell is not plain text
NETWORK = "network_"

MORRIS_COLUMNS = ("map", "bot_0", "bot_1", "winner", "ticks", "alive_0", "alive_1")
_OURS = ("match", "case", "pair", "seed", "ending", "game_seconds", "digest")


def write_table(run: StoredRun, path: Path) -> None:
    """Written whole or not at all, and a row at a time, since a run may not fit in memory."""
    plan, draft = run.plan, path.with_name(f".{path.name}.{os.getpid()}.part")
    columns, network = run.column_names()
    teams = range(max(len(lineup) for case in plan.cases for lineup in case.lineups))
    own = [f"{column}_{team}" for column in ("bot", *columns) for team in teams]
    leading = [name for name in MORRIS_COLUMNS if "alive" in columns or not name.startswith("alive")]
    header = dict.fromkeys([*leading, *_OURS, *own, *(NETWORK + name for name in network)])
    try:
        with draft.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.writer(stream)
            writer.writerow(header)
            writer.writerows(map(row.get, header) for row in _rows(plan, run.records()))
        draft.replace(path)
    except OSError as error:
        cure = "The run is safe, and `fieldcraft report` writes this file again."
        raise InputError(f"Cannot write it: {error.strerror}. {cure}", file=path) from None
    finally:
        if draft.is_file():
            draft.unlink()


def _rows(plan: Plan, records: Iterable[Record]) -> Iterator[dict[str, object]]:
    bots, maps = list(map(_as_text, plan.names)), list(map(_as_text, plan.maps)) or [""]
    cases = [_as_text(case.name) for case in plan.cases]
    for number, (slot, (result, _, _)) in enumerate(records):
        row: dict[str, object] = {
            "map": maps[slot.map],
            "winner": result.winner,
            "ticks": result.ticks,
            "match": number,
            "case": cases[slot.case],
            "pair": slot.pair,
            "seed": slot.seed,
            "ending": result.ending,
            "game_seconds": result.game_seconds,
            "digest": result.digest,
        }
        for team, (bot, columns) in enumerate(zip(slot.bots, result.teams, strict=True)):
            row[f"bot_{team}"] = bots[bot]
            for name, value in columns.items():
                row[f"{name}_{team}"] = value
        for name, value in result.network.items():
            row[NETWORK + name] = value
        yield row


def _as_text(name: str) -> str:
    """A leading apostrophe keeps a spreadsheet from taking a name for a formula."""
    return f"'{name}" if name.startswith(FORMULA_MARKS) else name
