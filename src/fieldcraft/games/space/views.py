"""What a ship sees of other ships. Its brain and its lock-on read this view, and never the truth."""

from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Table
from fieldcraft.games.space.grid import cell_of, rows, strip
from fieldcraft.games.space.state import NOTHING, VIEW_SIZE, Blip, Radar, Ship, World
from fieldcraft.games.space.vectors import place_of, squared_gap, velocity_of
from fieldcraft.net.game_interface import GameInterface

_NARROWING, _WIDENING = 0.8, 1.05  # of the focus
_LEAST_FOCUS = 1.0
_ROOMY = VIEW_SIZE * 3 // 4


@kernel
def sweep(radar: Radar, ships: Table[Ship]) -> None:
    """File the living ships by cell, with a counting sort."""
    grid, starts = radar.grid, radar.grid.starts
    for cell in range(len(starts)):
        starts[cell] = 0
    for me in ships:
        starts[cell_of(grid, place_of(me))] += int(me.alive)
    for cell in range(1, len(starts)):
        starts[cell] += starts[cell - 1]
    for me in ships:
        if me.alive:
            cell = cell_of(grid, place_of(me))
            starts[cell] -= 1
            blip = radar.blips[starts[cell]]
            blip.x, blip.y, blip.z = place_of(me)
            blip.vx, blip.vy, blip.vz = velocity_of(me)
            blip.health, blip.ship, blip.life, blip.team = (
                me.shield / me.full_shield,
                me.index,
                me.life,
                me.team,
            )


@kernel
def look(world: World, me: Ship) -> None:
    """Fill the view. If more ships are in sight than it holds, it narrows to the nearest."""
    rules = world.rules[0]
    if me.seen < _ROOMY:
        me.focus = min(me.focus * _WIDENING, rules.vision)
    while True:
        if rules.is_networked:
            me.seen = _recall(world.interface, world.ships, me, world.in_view)
        else:
            me.seen = _watch(world.radar, me, world.in_view)
        if me.seen <= VIEW_SIZE or me.focus < _LEAST_FOCUS:
            break
        me.focus *= _NARROWING
    me.seen = min(me.seen, VIEW_SIZE)


@kernel
def find(view: Table[Blip], count: int, ship: int) -> int:
    """Where a ship is among the first `count` of the view, or NOTHING."""
    for index in range(count):
        if view[index].ship == ship:
            return index
    return NOTHING


@kernel
def _watch(radar: Radar, me: Ship, view: Table[Blip]) -> int:
    """The ideal overlay. Like `_recall`, it gives up at one more than the view holds."""
    here, picks, count = place_of(me), radar.picks, 0
    for row in rows(radar.grid, here, me.focus):
        for index in strip(radar.grid, row, here, me.focus):
            blip, picks[count] = radar.blips[index], index  # with no branch for the processor to mispredict
            count += int((squared_gap(place_of(blip), here) <= me.focus * me.focus) & (blip.ship != me.index))
            if count > VIEW_SIZE:
                return count
    for index in range(count):
        view[index] = radar.blips[picks[index]]
    return count


@kernel
def _recall(port: GameInterface, roster: Table[Ship], me: Ship, view: Table[Blip]) -> int:
    """What its peer has received, as stale as it arrived."""
    count = 0
    for index in range(port.known_counts[me.index]):
        news, seen = port.known[me.index][index], view[count]
        seen.x, seen.y, seen.z, seen.vx, seen.vy, seen.vz = news.x, news.y, news.z, news.vx, news.vy, news.vz
        seen.health, seen.ship, seen.life = news.health, news.player, news.life
        is_near = squared_gap(place_of(seen), place_of(me)) <= me.focus * me.focus
        if is_near and seen.health > 0 and seen.ship != me.index:
            seen.team = roster[seen.ship].team
            count += 1
            if count > VIEW_SIZE:
                break
    return count
