"""Making a run of the rows of a CSV file of results: which rows are one match, and which form a pair."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from fieldcraft.core.errors import InputWarning
from fieldcraft.games.results import MatchResult
from fieldcraft.lab.outcome import MatchOutcome, MatchRecord
from fieldcraft.lab.plan.model import Case, Entrant, Lineup, RunPlan
from fieldcraft.lab.plan.schedule import MatchSlot, rotations
from fieldcraft.lab.store.results_csv import CsvMatch

MatchGroup = list[list[MatchRecord]]  # the matches of one line-up on one map, for each of its rotations
_Label = tuple[int, str]  # a cell that identifies a match, as `_numeric_order` gives it
_LabelledRecord = tuple[tuple[_Label, ...], MatchRecord]  # the labels are the row's pair and seed

# It starts at a root, a drive, ./ or ../, or ends in a file's extension.
_PLAINLY_A_PATH = re.compile(r"^(\.{0,2}|[A-Za-z]:)[/\\]|\.[A-Za-z]\w{1,6}$")


def group_csv_matches(path: Path, matches: Iterable[CsvMatch]) -> tuple[RunPlan, list[MatchGroup]]:
    """Make a run of CSV rows, which is the same whatever their order.

    Rows are grouped by their `pair` and `seed` if that gives a group every rotation of its line-up, or else
    by `pair` alone. The remaining rows of each case, map and line-up form one group of unpaired matches.
    """
    matches = _without_repeats(path, sorted(matches, key=_canonical_order))
    bots = _numbered(name for match in matches for name in match.bots)
    maps, cases = _numbered(match.map for match in matches), _numbered(match.case for match in matches)
    lineups = defaultdict[int, dict[Lineup, int]](dict)
    remaining: list[_LabelledRecord] = []
    for match in matches:
        case, teams = cases[match.case], tuple(bots[name] for name in match.bots)
        lineup = lineups[case].setdefault(min(rotations(teams)), len(lineups[case]))
        record = MatchRecord(MatchSlot(case, maps[match.map], 0, lineup, teams, 0), _outcome(match))
        remaining.append(((_numeric_order(match.pair), _numeric_order(match.seed)), record))

    groups = []
    for labels_used in (2, 1, 0):
        complete, remaining = _complete_groups(remaining, labels_used)
        groups += complete
    if remaining:
        cause = f"{path}: {len(remaining):,} of {len(matches):,} matches lack a twin with the sides swapped"
        warnings.warn(f"{cause}, so ratings and verdicts leave them out.", InputWarning, stacklevel=3)
        groups += [[[record], []] for _, record in remaining]
    bot_names, map_names = list(bots), list(maps)
    if not all(match.digest for match in matches):  # Fieldcraft's own table has names, and never paths
        bot_names, map_names = _without_shared_folders(bot_names), _without_shared_folders(map_names)
    plan = RunPlan(
        kind="table",
        title=path.name,
        game="",
        rules_version=0,
        entrants=tuple(Entrant(name=name) for name in bot_names),
        cases=tuple(Case(name=name, lineups=tuple(lineups[case])) for name, case in cases.items()),
        maps=tuple(map_names) if any(maps) else (),
        pairs=1,  # a table has no schedule
        seed=0,
    )
    return plan, groups


def _without_repeats(path: Path, matches: list[CsvMatch]) -> list[CsvMatch]:
    """Keep one row of each match, since runs that share seeds play the same matches.

    Only a seed and a digest show that two rows are one match. Other equal rows may be so by chance.
    """
    distinct: dict[object, CsvMatch] = {}
    for row, match in enumerate(matches):
        key = match.case, match.map, match.bots, match.pair, match.seed, match.digest
        distinct.setdefault(key if match.seed and match.digest else row, match)
    if repeats := len(matches) - len(distinct):
        cause = f"{path}: {repeats:,} of {len(matches):,} rows repeat a match, with the same seed and digest."
        warnings.warn(f"{cause} Each match counts once.", InputWarning, stacklevel=4)
    return list(distinct.values())


def _complete_groups(
    rows: Iterable[_LabelledRecord], labels_used: int
) -> tuple[list[MatchGroup], list[_LabelledRecord]]:
    """Group rows by their first few labels. Return the groups with every rotation, and the other rows."""
    alike = defaultdict[tuple[int, int, int, tuple[_Label, ...]], list[_LabelledRecord]](list)
    for labels, record in rows:
        slot = record.slot
        alike[slot.case, slot.map, slot.lineup, labels[:labels_used]].append((labels, record))
    complete, others = [], []
    for key in sorted(alike):
        records = [record for _, record in alike[key]]
        orders = rotations(records[0].slot.bots)
        if all(group := [[record for record in records if record.slot.bots == bots] for bots in orders]):
            complete.append(group)
        else:
            others += alike[key]
    return complete, others


def _canonical_order(match: CsvMatch) -> tuple[object, ...]:
    """A sort key that depends only on a row's contents: its match number, then its names, then the rest."""
    figures = [sorted(columns.items()) for columns in (*match.teams, match.network)]
    result = str(match.winner), match.ending, match.ticks, figures
    return _numeric_order(match.number), match.case, match.map, match.bots, match.pair, match.seed, result


def _numeric_order(cell: str) -> _Label:
    """A sort key for any text, which puts 9 before 10."""
    return len(cell), cell


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _without_shared_folders(names: list[str]) -> list[str]:
    """Drop the folders that all names share. In Morris's file, names are paths.

    A name may also just contain a slash or a backslash. So unless the names are plainly paths, a backslash
    separates nothing, and a single name is left whole.
    """
    are_paths = all(map(_PLAINLY_A_PATH.search, names))
    if not (are_paths or names[1:]):
        return names
    parts = [re.split(r"(?<=[/\\])" if are_paths else "(?<=/)", name) for name in names]
    while all(len(name) > 1 and name[1] and name[0] == parts[0][0] for name in parts):
        parts = [name[1:] for name in parts]
    return ["".join(name) for name in parts]


def _outcome(match: CsvMatch) -> MatchOutcome:
    ending = match.ending or ("draw" if match.winner is None else "win")
    fired = ((),) * len(match.bots)
    return MatchOutcome(
        MatchResult(
            match.winner, ending, match.ticks, 0.0, match.teams, fired, 0, 0.0, "", network=match.network
        )
    )
