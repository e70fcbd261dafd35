"""What a team remembers: known enemies, sightings, losses, and where an enemy out of view may be.

The belief is an occupancy map (Isla, "Probabilistic target tracking and search using occupancy maps", 2006).
It diffuses along the links, and is cleared wherever the team looks. Plain diffusion would reach any spot at
once, if faintly. Here it crosses a link only once an enemy could have walked that link.

Before a team thinks, its game calls `note_sighting` for each enemy in view, then `advance`, then `note_view`
for each agent.
"""

import math

from fieldcraft.brains.vm.format import TacticalFunction
from fieldcraft.brains.vm.tactics.state import MAX_ENEMIES, KnownEnemy, SpotMemory, Tactics
from fieldcraft.core.geometry import length
from fieldcraft.core.jit import kernel
from fieldcraft.core.tactics.sight import sees, spots_see
from fieldcraft.core.tactics.walking import nearest_spot, search_from, spots_within, walk_to_spot

_LOST_AFTER = 0.35  # seconds out of view; longer than the time between two looks in most games
_MARK_EVERY = 0.25  # seconds between the marks of an enemy that stays in view
_MARK_REACH = 4.0  # spacings of walking over which a mark fades to nothing
_LOST_REACH = 2.5  # spacings of walking from its last place within which an enemy has slipped out of view
_MAX_SPREADS = 8  # in one call; after a longer pause the belief lags
_LEAST_BELIEF = 1e-200  # keeps a faint belief from rounding to 0

_SIGHTING, _LOSS, _LOST_ENEMY = range(3)  # what `_mark` records


@kernel
def note_sighting(tactics: Tactics, team: int, entity: int, x: float, y: float) -> None:
    """Record that the team sees an enemy, at the time of its clock."""
    memory = tactics.teams[team]
    row = oldest = 0
    while row < memory.enemies and tactics.enemies[team, row].entity != entity:
        oldest = row if tactics.enemies[team, row].seen_at < tactics.enemies[team, oldest].seen_at else oldest
        row += 1
    is_new = row == memory.enemies
    enemy = tactics.enemies[team, oldest if row == MAX_ENEMIES else row]
    memory.enemies = min(memory.enemies + int(is_new), MAX_ENEMIES)
    enemy.entity, enemy.x, enemy.y = entity, x, y
    enemy.seen_at = memory.clock
    enemy.is_lost = False
    if is_new or memory.clock >= enemy.marked_at + _MARK_EVERY:
        enemy.marked_at = memory.clock
        _mark(tactics, team, _SIGHTING, x, y, memory.clock)


@kernel
def note_loss(tactics: Tactics, team: int, x: float, y: float) -> None:
    """Record that the team has lost an ally at a place."""
    _mark(tactics, team, _LOSS, x, y, tactics.teams[team].clock)


@kernel
def forget_enemy(tactics: Tactics, team: int, entity: int) -> None:
    """Have `advance` drop an enemy that the team knows to be dead."""
    for row in range(tactics.teams[team].enemies):
        if tactics.enemies[team, row].entity == entity:
            tactics.enemies[team, row].seen_at = -math.inf


@kernel
def advance(tactics: Tactics, team: int) -> None:
    """Forget old enemies, start a belief for each that has gone out of view, and let the belief spread."""
    memory, rules = tactics.teams[team], tactics.rules[0]
    count, is_any_lost = 0, False
    for row in range(memory.enemies):
        enemy = tactics.enemies[team, row]
        if memory.clock - enemy.seen_at <= rules.memory:
            if memory.clock - enemy.seen_at > _LOST_AFTER and not enemy.is_lost and rules.enemy_speed > 0:
                _lose(tactics, team, enemy)
            is_any_lost |= enemy.is_lost
            tactics.enemies[team, count] = enemy
            count += 1
    memory.enemies = count
    if is_any_lost:
        period = tactics.tables.spacing / rules.enemy_speed
        memory.spread_at = max(memory.spread_at, memory.clock - _MAX_SPREADS * period)
        for _ in range(_MAX_SPREADS):
            if memory.spread_at + period <= memory.clock:
                memory.spread_at += period
                _spread(tactics, team)
    elif memory.spread_at < math.inf:
        memory.spread_at = math.inf
        for spot in tactics.ground[team]:
            spot.belief, spot.reached_at = 0.0, math.inf


@kernel
def note_view(tactics: Tactics, team: int, x: float, y: float, heading_x: float, heading_y: float) -> None:
    """Clear the belief at the spots that one agent sees. Its heading is a unit vector."""
    if tactics.teams[team].spread_at == math.inf:
        return
    tables, rules, ground = tactics.tables, tactics.rules[0], tactics.ground[team]
    here = nearest_spot(tables, x, y)
    for index in range(len(ground)):
        if ground[index].belief > 0 and spots_see(tables, here, index):
            spot = tables.spots[index]
            distance = length(spot.x - x, spot.y - y)
            is_ahead = (spot.x - x) * heading_x + (spot.y - y) * heading_y >= rules.view_cos * distance
            is_faced = distance <= rules.sight and (is_ahead or distance <= tables.spacing)
            if is_faced and sees(tables, x, y, spot.x, spot.y):
                ground[index].belief, ground[index].reached_at = 0.0, math.inf
                ground[index].cleared_at = tactics.teams[team].clock


@kernel
def recall(tactics: Tactics, team: int, function: int, spot: int) -> float:
    """The value, from 0 to 1, of BELIEF, SIGHTINGS or LOSSES at a spot."""
    known = tactics.ground[team][spot]
    if function == TacticalFunction.BELIEF:
        return float(known.belief)
    age = tactics.teams[team].clock - (
        known.sighted_at if function == TacticalFunction.SIGHTINGS else known.lost_at
    )
    return max(1 - float(age / tactics.rules[0].memory), 0.0)


@kernel
def _lose(tactics: Tactics, team: int, enemy: KnownEnemy) -> None:
    enemy.is_lost = True
    tactics.teams[team].spread_at = min(tactics.teams[team].spread_at, enemy.seen_at)
    _mark(tactics, team, _LOST_ENEMY, enemy.x, enemy.y, enemy.seen_at)


@kernel
def _mark(tactics: Tactics, team: int, kind: int, x: float, y: float, time: float) -> None:
    """Record something at the spots near a point, the more faintly the longer the walk."""
    tables, searches, rules, ground = tactics.tables, tactics.searches, tactics.rules[0], tactics.ground[team]
    if len(ground) == 0:
        return
    search = search_from(tables, searches, x, y)
    reach = (_LOST_REACH if kind == _LOST_ENEMY else _MARK_REACH) * tables.spacing
    for index in range(spots_within(tables, searches, search, reach, tactics.found)):
        spot = ground[tactics.found[index]]
        walk = walk_to_spot(tables, searches, search, tactics.found[index])
        if kind == _SIGHTING:
            spot.sighted_at = max(spot.sighted_at, time - rules.memory * walk / reach)
        elif kind == _LOSS:
            spot.lost_at = max(spot.lost_at, time - rules.memory * walk / reach)
        else:
            spot.belief = max(spot.belief, 1 - walk / reach, _LEAST_BELIEF)
            spot.reached_at = min(spot.reached_at, time + walk / rules.enemy_speed)


@kernel
def _spread(tactics: Tactics, team: int) -> None:
    """A spot gives an equal share of its belief to each link, and keeps the shares that cannot cross."""
    tables, ground = tactics.tables, tactics.ground[team]
    now, speed = tactics.teams[team].spread_at, tactics.rules[0].enemy_speed
    for index in range(len(ground)):
        source, spot = ground[index], tables.spots[index]
        if source.belief > 0:
            shares = int(spot.end_link - spot.first_link) + 1
            share = source.belief / shares
            for link in range(spot.first_link, spot.end_link):
                seconds = float(tables.links[link].cost) / speed
                shares -= _flow(source, ground[tables.links[link].spot], share, seconds, now)
            source.inflow += shares * share
    peak = _LEAST_BELIEF
    for known in ground:
        peak = max(peak, known.inflow)
    for known in ground:
        known.belief = max(known.inflow / peak, _LEAST_BELIEF) if known.inflow > 0 else 0.0
        known.inflow = 0.0


@kernel
def _flow(source: SpotMemory, target: SpotMemory, share: float, seconds: float, now: float) -> int:
    """Pass a share along a link, if an enemy could have walked it since the team looked. Returns 1 if so."""
    arrival = max(source.reached_at, target.cleared_at) + seconds
    if arrival > now:
        return 0
    target.inflow += share
    target.reached_at = min(target.reached_at, arrival)
    return 1
