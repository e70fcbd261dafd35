"""Energy and bullets. A bullet's path is swept against each ship's own step, so none can tunnel."""

from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import uniform
from fieldcraft.core.tables import Table
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.games.space.damage import wound
from fieldcraft.games.space.flight import heading_of, starboard_of, step_of
from fieldcraft.games.space.grid import rows, strip
from fieldcraft.games.space.ledger import note
from fieldcraft.games.space.rocks import first_rock
from fieldcraft.games.space.state import (
    ENEMY_FIRE,
    FRIENDLY_FIRE,
    HIT,
    NOTHING,
    SHIP_RADIUS,
    SHOT,
    TICK,
    Bullet,
    Ledger,
    Radar,
    Rules,
    Ship,
    World,
)
from fieldcraft.games.space.vectors import (
    NEVER,
    along,
    cross,
    minus,
    place_of,
    scaled,
    time_of_impact,
    unit,
    velocity_of,
)

_ROUNDING = 1e-9  # energy


@kernel
def is_drained(rules: Rules, me: Ship) -> bool:
    return me.energy + _ROUNDING < rules.shot_energy


@kernel
def work_weapon(ledger: Ledger, rules: Rules, bullets: Table[Bullet], me: Ship) -> None:
    """Fire, or else recharge. A weapon counts as firing until it has reloaded."""
    progress = ledger.progress[0]
    if progress.tick < me.ready_at:
        return
    if not me.fire or is_drained(rules, me):
        me.energy = min(me.energy + (0.0 if me.boost else rules.recharge), me.full_energy)
        return
    me.energy, me.ready_at = max(me.energy - rules.shot_energy, 0.0), progress.tick + rules.reload
    heading, starboard = heading_of(me), starboard_of(me)
    way = along(heading, starboard, rules.spread * (2 * uniform(me) - 1))
    way = along(way, cross(starboard, heading), rules.spread * (2 * uniform(me) - 1))

    bullet = bullets[progress.bullets]
    bullet.x, bullet.y, bullet.z = place_of(me)
    bullet.vx, bullet.vy, bullet.vz = scaled(unit(way), rules.bullet_speed)
    bullet.fuel, bullet.shooter = rules.weapon_range / (rules.bullet_speed * TICK), me.index
    progress.bullets += 1
    ledger.teams[me.team].shots += 1
    note(ledger, SHOT, me.index, me.lock, 0)


@kernel
def fly_bullets(world: World) -> None:
    progress, rules, flying = world.ledger.progress[0], world.rules[0], 0
    for index in range(progress.bullets):
        bullet = world.bullets[index]
        share = min(bullet.fuel, 1.0)  # of the tick
        step = scaled(velocity_of(bullet), share * TICK)
        rock, blocked_at = first_rock(world.field, place_of(bullet), step, 0.0)
        victim, hit_at = _first_ship(world.radar, rules, world.ships, bullet, share, progress.tick)
        if hit_at < blocked_at:
            _strike(world.ledger, rules, world.ships[bullet.shooter], world.ships[victim])
        elif rock == NOTHING and bullet.fuel > 1:
            kept = world.bullets[flying]
            kept.x, kept.y, kept.z = along(place_of(bullet), step, 1.0)
            kept.vx, kept.vy, kept.vz = velocity_of(bullet)
            kept.fuel, kept.shooter = bullet.fuel - 1, bullet.shooter
            flying += 1
    progress.bullets = flying


@kernel
def _first_ship(
    radar: Radar, rules: Rules, ships: Table[Ship], bullet: Bullet, share: float, tick: int
) -> tuple[int, float]:
    step = scaled(velocity_of(bullet), share * TICK)
    middle = along(place_of(bullet), step, 0.5)
    reach = max(abs(step[0]), abs(step[1])) / 2 + SHIP_RADIUS + rules.top_speed * TICK
    first, earliest = NOBODY, NEVER
    for row in rows(radar.grid, middle, reach):
        for index in strip(radar.grid, row, middle, reach):
            blip = radar.blips[index]
            if abs(blip.x - middle[0]) <= reach and abs(blip.y - middle[1]) <= reach:
                ship = ships[blip.ship]
                offset = minus(place_of(blip), place_of(bullet))
                time = time_of_impact(offset, along(step, step_of(ship), -share), SHIP_RADIUS)
                if time < earliest and blip.ship != bullet.shooter and tick >= ship.safe_until:
                    first, earliest = blip.ship, time
    return first, earliest


@kernel
def _strike(ledger: Ledger, rules: Rules, shooter: Ship, victim: Ship) -> None:
    is_enemy = shooter.team != victim.team
    wound(victim, rules.damage, ENEMY_FIRE if is_enemy else FRIENDLY_FIRE, shooter.index)
    victim.shot_until = ledger.progress[0].tick + 1 + TICKS_PER_SECOND
    ledger.teams[shooter.team].hits += int(is_enemy)
    note(ledger, HIT, victim.index, shooter.index, 0)
