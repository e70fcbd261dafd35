"""The tables that tactical code works on. Lengths are in the map's units, and times in seconds."""

from typing import NamedTuple

from fieldcraft.brains.vm.format import AgentPool, AgentState, Bytecode
from fieldcraft.core.tables import Ints, Table
from fieldcraft.core.tactics.searches import Searches
from fieldcraft.core.tactics.tables import TacticalTables

MAX_ENEMIES = 32  # that a team remembers; a new one then replaces the one that was seen longest ago


class Candidate:
    """A place that a query may answer with."""

    x: float
    y: float
    z: float
    entity: int  # its id, or NONE
    spot: int  # its spot, or NO_SPOT


class Claim:
    """A place that an ally has taken."""

    x: float
    y: float
    radius: float


class Search:
    """The query that is being answered."""

    spot: int  # that of the candidate whose lines are being evaluated, or NO_SPOT
    claims: int  # the rows of `Tactics.claims` that are in use
    key: int  # of its random numbers


class Route:
    """The latest route that `detour` has measured, which it is asked about for every candidate."""

    x0: float  # NaN if there is none
    y0: float
    x1: float
    y1: float
    cost: float


class MemoryRules:
    """What a team assumes about its enemies and its own sight."""

    enemy_speed: float  # 0 if the team keeps no belief
    sight: float
    view_cos: float  # of half the field of view
    memory: float  # the time for which it remembers a sighting or a loss


class Member:
    """An agent's place in its team."""

    team: int  # its row of the team's tables
    joined_at: float  # the team's clock when the agent's own was 0


class TeamMemory:
    """What a team remembers, apart from its rows of `enemies` and `ground`. Times are by its `clock`."""

    clock: float  # the latest time of any of its agents
    enemies: int  # its rows of `enemies` that are in use
    spread_at: float  # when the belief last spread; infinite while no enemy is lost


class KnownEnemy:
    """An enemy that the team has seen lately."""

    entity: int
    x: float  # where it was last seen
    y: float
    seen_at: float
    marked_at: float  # when it last left a mark in `SpotMemory.sighted_at`
    is_lost: bool  # it is out of view, and the belief stands for it


class SpotMemory:
    """What a team remembers of one spot."""

    belief: float  # how likely a lost enemy is to be here; 1 at the likeliest spot, as of the last spread
    inflow: float  # scratch: the belief after the spread that is under way
    reached_at: float  # the earliest time at which a lost enemy could have walked here
    cleared_at: float  # when the team last looked here and saw nobody
    sighted_at: float  # when an enemy was seen here; earlier in proportion, if it was only seen nearby
    lost_at: float  # likewise, for the loss of an ally


class Tactics(NamedTuple):
    """All that tactical code reads and writes, for the agents of one pool."""

    bytecode: Bytecode
    pool: AgentPool
    tables: TacticalTables
    searches: Searches
    rules: Table[MemoryRules]  # one row
    members: Table[Member]  # for each row of the pool
    teams: Table[TeamMemory]
    enemies: Table[KnownEnemy]  # [team, i]
    ground: Table[Table[SpotMemory]]  # [team, spot]; a team has no rows if its bot reads none
    search: Table[Search]  # one row, like the next two; these and the rest are scratch
    route: Table[Route]
    stream: Table[AgentState]  # stands in for the agent while a query's lines are evaluated
    candidates: Table[Candidate]
    claims: Table[Claim]
    found: Ints  # spots
