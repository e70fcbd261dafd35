"""Allocating the tactical tables of a pool of agents, and binding their bytecode to them."""

import math
from typing import Any

import numpy as np

from fieldcraft.brains.vm.format import AgentPool, AgentState, Bytecode
from fieldcraft.brains.vm.tactics import state
from fieldcraft.brains.vm.tactics.functions import answer_call
from fieldcraft.brains.vm.tactics.state import MAX_ENEMIES, Tactics
from fieldcraft.brains.vm.tactics.words import view_cosine
from fieldcraft.core.pointers import Pinned
from fieldcraft.core.tables import Table, table
from fieldcraft.core.tactics.searches import new_searches
from fieldcraft.core.tactics.tables import NO_SPOT, TacticalTables


def memory_rules(speed: float, sight: float, field_of_view: float, memory: float) -> Table[state.MemoryRules]:
    """The rules as a table. The field of view is in degrees."""
    return table(
        state.MemoryRules,
        1,
        enemy_speed=speed,
        sight=sight,
        view_cos=view_cosine(field_of_view),
        memory=memory,
    )


def new_team_tables(teams: int, spots: int) -> dict[str, Any]:
    """The fields of `Tactics` that have a row for each team, for teams that remember nothing yet."""
    never = dict.fromkeys(("cleared_at", "sighted_at", "lost_at"), -math.inf)
    return {
        "teams": table(state.TeamMemory, teams, spread_at=math.inf),
        "enemies": table(state.KnownEnemy, (teams, MAX_ENEMIES)),
        "ground": table(state.SpotMemory, (teams, spots), reached_at=math.inf, **never),
    }


def bind(
    bytecode: Bytecode,
    pool: AgentPool,
    tables: TacticalTables,
    rules: Table[state.MemoryRules],
    members: Table[state.Member],
    team_tables: dict[str, Any],
) -> Pinned[Tactics]:
    """Pin the tables. Agents must think with the result's `value.bytecode`, and the result must be kept."""
    spots, rows = len(tables.spots), len(pool.values)
    pinned = Pinned(
        Tactics(
            bytecode,
            pool,
            tables,
            new_searches(tables),
            rules,
            members,
            **team_tables,
            search=table(state.Search, 1, spot=NO_SPOT),
            route=table(state.Route, 1, x0=math.nan),
            stream=table(AgentState, 1),
            candidates=table(state.Candidate, max(spots, rows, MAX_ENEMIES) + 1),
            claims=table(state.Claim, rows),
            found=np.zeros(spots, np.int64),
        )
    )
    pinned.replace(pinned.value._replace(bytecode=bytecode._replace(tactics=pinned.callback(answer_call))))
    return pinned
