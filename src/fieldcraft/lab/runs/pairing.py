"""Making a run of the rows of a CSV file, by finding the pairs among them."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from fieldcraft.core.errors import InputWarning
from fieldcraft.games.protocol import MatchResult
from fieldcraft.lab.planning.plan import Case, Entrant, Lineup, Plan
from fieldcraft.lab.planning.schedule import Slot, rotations
from fieldcraft.lab.runs.importing import Played
from fieldcraft.lab.runs.records import Outcome, Record


def as_run(path: Path, matches: Sequence[Played]) -> tuple[Plan, list[Record]]:
    """The nth match of A against B on a map is paired with the nth of B against A there."""
    bots = _numbered(name for match in matches for name in match.bots)
    maps, cases = _numbered(match.map for match in matches), _numbered(match.case for match in matches)
    lineups, seen = defaultdict[int, dict[Lineup, int]](dict), Counter[tuple[int, int, Lineup]]()
    records = []
    for match in matches:
        case, place, seated = cases[match.case], maps[match.map], tuple(bots[name] for name in match.bots)
        lineup = lineups[case].setdefault(min(rotations(seated)), len(lineups[case]))
        records.append(
            Record(Slot(case, place, seen[case, place, seated], lineup, seated, 0), _outcome(match))
        )
        seen[case, place, seated] += 1

    if odd := sum(
        count - min(seen[case, place, turn] for turn in rotations(seated))
        for (case, place, seated), count in seen.items()
    ):
        cause = f"{path}: {odd:,} of {len(matches):,} matches lack their twin with the sides swapped"
        warnings.warn(f"{cause}, so ratings and verdicts leave them out.", InputWarning, stacklevel=3)
    plan = Plan(
        kind="table",
        title=path.name,
        game="",
        rules_version=0,
        entrants=tuple(Entrant(name=name) for name in _shortened(list(bots))),
        cases=tuple(Case(name=name, lineups=tuple(lineups[case])) for name, case in cases.items()),
        maps=tuple(_shortened(list(maps))) if any(maps) else (),
        pairs=max(seen.values()),
        seed=0,
    )
    return plan, sorted(records, key=lambda record: record.slot)


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _shortened(names: list[str]) -> list[str]:
    """Morris's names are paths. The folders that all of them share are dropped."""
    parts = [re.split(r"(?<=[/\\])", name) for name in names]
    while all(len(name) > 1 and name[1] and name[0] == parts[0][0] for name in parts):
        parts = [name[1:] for name in parts]
    return ["".join(name) for name in parts]


def _outcome(match: Played) -> Outcome:
    ending = match.ending or ("draw" if match.winner is None else "win")
    fired = ((),) * len(match.bots)
    return Outcome(
        MatchResult(
            match.winner, ending, match.ticks, 0.0, match.teams, fired, 0, 0.0, "", network=match.network
        )
    )
