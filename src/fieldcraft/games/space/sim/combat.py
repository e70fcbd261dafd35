"""Weapons, bullets, damage and deaths.

A bullet's path is swept against each ship's own step, so it cannot tunnel. Damage is summed during a tick and
applied at its end, so two ships can kill each other.
"""

from fieldcraft.core.jit import kernel
from fieldcraft.core.random_numbers import random_index, uniform
from fieldcraft.core.tables import Table
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.games.space.sim import state, vectors
from fieldcraft.games.space.sim.belt import first_asteroid
from fieldcraft.games.space.sim.grid import items_near, rows_near
from fieldcraft.games.space.sim.state import Broadphase, Bullet, MatchStatus, Rules, Ship, World, add_event
from fieldcraft.games.space.sim.vectors import along, cross, minus, place_of, scaled, unit, velocity_of

_ROUNDING = 1e-9  # the energy that rounding errors may have lost

_DEAD = 1e-9  # a shield this low counts as gone: ten hits of 0.1 do not quite add up to 1


@kernel
def is_drained(rules: Rules, me: Ship) -> bool:
    """Whether a ship has too little energy for a shot."""
    return me.energy + _ROUNDING < rules.shot_energy


@kernel
def update_weapon(status: MatchStatus, rules: Rules, bullets: Table[Bullet], me: Ship) -> None:
    """Fire, or else recharge. A weapon that is reloading does neither."""
    progress = status.progress[0]
    if progress.tick < me.ready_at:
        return
    if not me.fire or is_drained(rules, me):
        me.energy = min(me.energy + (0.0 if me.boost else rules.recharge), me.full_energy)
        return
    me.energy, me.ready_at = max(me.energy - rules.shot_energy, 0.0), progress.tick + rules.reload
    heading, starboard = state.heading_of(me), state.starboard_of(me)
    way = along(heading, starboard, rules.spread * (2 * uniform(me) - 1))
    way = along(way, cross(starboard, heading), rules.spread * (2 * uniform(me) - 1))

    bullet = bullets[progress.bullets]
    bullet.x, bullet.y, bullet.z = place_of(me)
    bullet.vx, bullet.vy, bullet.vz = scaled(unit(way), rules.bullet_speed)
    bullet.ticks_left, bullet.shooter = rules.weapon_range / (rules.bullet_speed * state.TICK), me.index
    progress.bullets += 1
    status.teams[me.team].shots += 1
    add_event(status, state.SHOT, me.index, me.lock, 0)


@kernel
def update_bullets(world: World) -> None:
    """Move the bullets, register their hits, and remove those that are spent."""
    progress, rules, flying = world.status.progress[0], world.rules[0], 0
    for index in range(progress.bullets):
        bullet = world.bullets[index]
        share = min(bullet.ticks_left, 1.0)  # of the tick
        step = scaled(velocity_of(bullet), share * state.TICK)
        asteroid, blocked_at = first_asteroid(world.belt, place_of(bullet), step, 0.0)
        victim, hit_at = _first_ship(world.broadphase, rules, world.ships, bullet, share, progress.tick)
        if hit_at < blocked_at:
            if rules.hit_authority == state.REFEREE:
                register_hit(world.status, rules, world.ships[bullet.shooter], world.ships[victim])
            else:
                shot = world.disputes.shots[bullet.shot % len(world.disputes.shots)]
                shot.true_victim, shot.true_life, shot.true_at = (
                    victim,
                    world.ships[victim].life,
                    progress.tick,
                )
        elif asteroid == state.NOTHING and bullet.ticks_left > 1:
            kept = world.bullets[flying]
            kept.x, kept.y, kept.z = along(place_of(bullet), step, 1.0)
            kept.vx, kept.vy, kept.vz = velocity_of(bullet)
            kept.ticks_left, kept.shooter = bullet.ticks_left - 1, bullet.shooter
            kept.shot = bullet.shot
            flying += 1
    progress.bullets = flying


@kernel
def _first_ship(
    broadphase: Broadphase, rules: Rules, ships: Table[Ship], bullet: Bullet, share: float, tick: int
) -> tuple[int, float]:
    step = scaled(velocity_of(bullet), share * state.TICK)
    middle = along(place_of(bullet), step, 0.5)
    reach = max(abs(step[0]), abs(step[1])) / 2 + state.SHIP_RADIUS + rules.top_speed * state.TICK
    first, earliest = NOBODY, vectors.NEVER
    for row in rows_near(broadphase.grid, middle, reach):
        for index in items_near(broadphase.grid, row, middle, reach):
            snapshot = broadphase.snapshots[index]
            if abs(snapshot.x - middle[0]) <= reach and abs(snapshot.y - middle[1]) <= reach:
                ship = ships[snapshot.ship]
                offset = minus(place_of(snapshot), place_of(bullet))
                relative_step = along(step, state.step_of(ship), -share)
                time = vectors.time_of_impact(offset, relative_step, state.SHIP_RADIUS)
                if time < earliest and snapshot.ship != bullet.shooter and tick >= ship.safe_until:
                    first, earliest = snapshot.ship, time
    return first, earliest


@kernel
def register_hit(status: MatchStatus, rules: Rules, shooter: Ship, victim: Ship) -> None:
    """Do a bullet's damage, and count the hit."""
    is_enemy = shooter.team != victim.team
    add_damage(victim, rules.damage, state.ENEMY_FIRE if is_enemy else state.FRIENDLY_FIRE, shooter.index)
    victim.shot_until = status.progress[0].tick + 1 + TICKS_PER_SECOND
    if is_enemy:
        status.teams[shooter.team].hits += 1
        victim.last_attacker = shooter.index
        victim.credit_until = status.progress[0].tick + 1 + rules.kill_credit
    add_event(status, state.HIT, victim.index, shooter.index, 0)


@kernel
def add_damage(me: Ship, amount: float, cause: int, attacker: int) -> None:
    """Add to this tick's damage. The credit goes at random to one attacker with the highest-ranking cause."""
    if me.attacker_count == 0 or cause < me.cause:
        me.cause, me.attacker_count = cause, 0
    me.pending_damage += amount
    if cause == me.cause:
        me.attacker_count += 1
        if random_index(me, me.attacker_count) == 0:
            me.attacker = attacker


@kernel
def apply_damage(status: MatchStatus, rules: Rules, ships: Table[Ship], me: Ship) -> None:
    """Take this tick's damage from a ship's shield, and count the death if the shield is gone."""
    me.shield, me.pending_damage, me.attacker_count = me.shield - me.pending_damage, 0.0, 0
    if me.shield > _DEAD:
        return
    me.shield, me.alive, me.spawn_at = 0.0, False, status.progress[0].tick + 1 + rules.respawn_delay
    status.teams[me.team].deaths += 1
    status.deaths_by_cause[me.team, me.cause] += 1
    is_credited = me.cause != state.ENEMY_FIRE and status.progress[0].tick < me.credit_until
    if is_credited:
        me.attacker = me.last_attacker
    if is_credited or me.cause == state.ENEMY_FIRE:
        status.teams[ships[me.attacker].team].kills += 1
    add_event(status, state.DEATH, me.index, me.attacker, me.cause)
