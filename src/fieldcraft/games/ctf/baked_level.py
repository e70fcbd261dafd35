"""A baked level: what `baking.py` makes, `level_cache.py` keeps and matches play on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import Floats, Table, columns, table
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.sim import state
from fieldcraft.games.ctf.vocabulary import LANES, SPOT_KINDS
from fieldcraft.terrain.nav_grid import NavGrid
from fieldcraft.terrain.paths.flow_field import Heading
from fieldcraft.terrain.paths.route_table import RouteEntry, RouteTable

_SENSE_COLUMNS = {
    "traffic": "traffic",
    "exposure": "exposure",
    "atChokepoint": "at_chokepoint",
    "inDeadEnd": "in_dead_end",
}


@dataclass(frozen=True)
class BakedLevel:
    """Everything about a level that is computed once, before its first match."""

    grid: NavGrid
    tables: state.LevelTables
    rules: Table[state.Rules]
    landmarks: Floats  # the bases and the flag, in grid coordinates
    mirror: tuple[int, ...]  # the array axes whose flip swaps the bases; empty if there is no such flip
    bake_words: Callable[[Iterable[str]], None]  # fills in the `word_tables` of a bot's words, on any thread
    extras: dict[str, Any] = field(default_factory=dict, init=False)  # baked on first use; never on disk


def flag_homes(settings: CtfSettings) -> tuple[int, ...]:
    """The landmark at which each flag starts."""
    return (0, 1) if settings.mode == "two_flags" else (state.FLAG_HOME,)


def word_tables(tables: state.LevelTables) -> dict[str, NDArray[Any]]:
    """For each word that is baked only when a bot uses it, the part of `tables` that it reads."""
    lanes = columns(tables.headings)[state.FIRST_LANE :]
    return {
        **{word: columns(tables.terrain)[column] for word, column in _SENSE_COLUMNS.items()},
        **{lane: lanes[number :: len(LANES)] for number, lane in enumerate(LANES)},
        **{word: columns(tables.spots)[kind] for kind, words in enumerate(SPOT_KINDS) for word in words},
    }


def empty_tables() -> state.LevelTables:
    """Tables with no rows, which have the types of any level's."""
    cells = np.zeros((0, 0), np.int8)
    return state.LevelTables(
        walls=cells,
        sight=cells,
        clearance=cells,
        ground=table(state.GroundCell, 0),
        terrain=table(state.TerrainCell, 0),
        headings=table(Heading, (0, 0)),
        routes=RouteTable(np.zeros(0, np.int32), table(RouteEntry, 0), np.zeros((0, 0), np.int32), 0.0),
        spots=table(state.TacticalSpot, (0, 0, 0)),
        floor=np.zeros(0, np.int64),
        spawns=np.zeros((0, 0), np.int64),
    )
