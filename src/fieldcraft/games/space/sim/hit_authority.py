"""Deciding hits over a network, when the authority is the server, the shooter or the target.

Each shot flies twice: among the ships' true positions (combat.py), which is how each target sees itself, and
among the positions that the shooter believes. The authority's verdict follows one of the two flights, and
does damage only when it reaches the target's peer. No message is sent twice.
"""

from fieldcraft.core.jit import kernel
from fieldcraft.games.kit.state import NOBODY, TICKS_PER_SECOND
from fieldcraft.games.space.sim import state, vectors
from fieldcraft.games.space.sim.belt import first_asteroid
from fieldcraft.games.space.sim.combat import register_hit
from fieldcraft.games.space.sim.state import Shot, World
from fieldcraft.games.space.sim.vectors import along, minus, place_of, scaled, velocity_of
from fieldcraft.net.game_interface import EVERYONE_NEAR, GameInterface

# A message's id is its shot's serial number times _KINDS, plus its kind. A verdict tells the target to take
# the damage, and a confirmation tells the shooter of the hit.
_SHOT, _VERDICT, _CONFIRMATION, _KINDS = range(4)
_SHOT_BYTES = 28  # the time, the muzzle's position and the bullet's velocity
_VERDICT_BYTES = 12  # the shot's number, the target and its life; a confirmation is the same

_TICK_MS = 1000 // TICKS_PER_SECOND
_NOT_YET = -1  # in place of a time


@kernel
def announce_shots(world: World, first_bullet: int) -> None:
    """Open a record for each bullet from `first_bullet` on, and tell the ships near its shooter."""
    progress, shots = world.status.progress[0], world.disputes.shots
    for index in range(first_bullet, progress.bullets):
        bullet, shot = world.bullets[index], shots[progress.shots % len(shots)]
        bullet.shot = shot.serial = progress.shots
        progress.shots += 1
        shot.x, shot.y, shot.z = place_of(bullet)
        shot.vx, shot.vy, shot.vz = velocity_of(bullet)
        shot.ticks_left = bullet.ticks_left
        shot.shooter = bullet.shooter
        shot.fired_at = progress.tick
        shot.seen_victim = shot.true_victim = NOBODY
        shot.trip_to_server = shot.damaged_at = _NOT_YET
        shot.hearers = 0
        shot.is_judged = False
        _send(world.interface, shot, _SHOT, shot.shooter, EVERYONE_NEAR)


@kernel
def judge_shots(world: World) -> None:
    """Read what the network has brought, fly the shots as their shooters see them, and give verdicts."""
    progress, rules, shots = world.status.progress[0], world.rules[0], world.disputes.shots
    _read_messages(world)
    for serial in range(progress.closed_shots, progress.shots):
        shot = shots[serial % len(shots)]
        if shot.ticks_left > 0:
            _fly_in_shooters_view(world, shot)
        if not shot.is_judged:
            _judge(world, shot)
        if progress.tick >= shot.fired_at + rules.shot_lifetime:
            _count_outcome(world, shot)
            progress.closed_shots += 1


@kernel
def _read_messages(world: World) -> None:
    interface, shots, hearers = world.interface, world.disputes.shots, world.disputes.hearers
    for index in range(interface.chat_counts[0].combat_received):
        delivery = interface.combat_received[index]
        serial, kind = divmod(delivery.message_id, _KINDS)
        if serial < world.status.progress[0].closed_shots:
            continue
        shot = shots[serial % len(shots)]
        if kind == _VERDICT:
            _take_damage(world, shot, shot.seen_victim, shot.seen_life)
        elif kind == _SHOT and delivery.receiver == len(world.ships):
            shot.trip_to_server = delivery.received_at - shot.fired_at * _TICK_MS
        elif kind == _SHOT and shot.hearers < hearers.shape[1]:
            hearers[serial % len(shots), shot.hearers] = delivery.receiver
            shot.hearers += 1
    interface.chat_counts[0].combat_received = 0


@kernel
def _fly_in_shooters_view(world: World, shot: Shot) -> None:
    """Move a shot for a tick among its shooter's contacts. They move meanwhile only with dead reckoning."""
    rules, tick, known = world.rules[0], world.status.progress[0].tick, world.interface.known[shot.shooter]
    share = min(shot.ticks_left, 1.0)  # of the tick
    step = scaled(velocity_of(shot), share * state.TICK)
    asteroid, earliest = first_asteroid(world.belt, place_of(shot), step, 0.0)
    moving_for = share * state.TICK if rules.dead_reckoning else 0.0
    seen = world.in_view[0]  # scratch, which widens the update's numbers
    for row in range(world.interface.known_counts[shot.shooter]):
        update = known[row]
        seen.x, seen.y, seen.z = update.x, update.y, update.z
        seen.vx, seen.vy, seen.vz = update.vx, update.vy, update.vz
        offset, relative_step = (
            minus(place_of(seen), place_of(shot)),
            along(step, velocity_of(seen), -moving_for),
        )
        time = vectors.time_of_impact(offset, relative_step, state.SHIP_RADIUS)
        if time < earliest and update.health > 0 and update.player != shot.shooter:
            ship = world.ships[update.player]
            if tick >= ship.safe_until or update.life != ship.life:
                earliest = time
                shot.seen_victim, shot.seen_life, shot.seen_at = update.player, update.life, tick
                shot.view_lag = tick * _TICK_MS - update.sent_at if rules.views_lag else 0
    shot.x, shot.y, shot.z = along(place_of(shot), step, 1.0)
    is_stopped = shot.seen_victim != NOBODY or asteroid != state.NOTHING
    shot.ticks_left = 0.0 if is_stopped else shot.ticks_left - 1


@kernel
def _judge(world: World, shot: Shot) -> None:
    """Give the verdict on a shot, if it has hit in the authority's view and the authority has heard of it."""
    rules, interface, server = world.rules[0], world.interface, len(world.ships)
    if rules.hit_authority == state.TARGET:
        if shot.true_victim != NOBODY and _has_heard(world, shot, shot.true_victim):
            shot.is_judged = True
            _take_damage(world, shot, shot.true_victim, shot.true_life)
            if shot.damaged_at != _NOT_YET:
                _send(interface, shot, _CONFIRMATION, shot.true_victim, shot.shooter)
    elif shot.seen_victim == NOBODY:
        return
    elif rules.hit_authority == state.SHOOTER:
        shot.is_judged = True
        _send(interface, shot, _VERDICT, shot.shooter, shot.seen_victim)
    elif shot.trip_to_server != _NOT_YET:
        shot.is_judged = True
        if shot.trip_to_server + shot.view_lag <= rules.max_rewind:
            _send(interface, shot, _VERDICT, server, shot.seen_victim)
            _send(interface, shot, _CONFIRMATION, server, shot.shooter)


@kernel
def _has_heard(world: World, shot: Shot, ship: int) -> bool:
    row = shot.serial % len(world.disputes.shots)
    has_heard = False
    for index in range(shot.hearers):
        has_heard |= world.disputes.hearers[row, index] == ship
    return has_heard


@kernel
def _take_damage(world: World, shot: Shot, victim: int, life: int) -> None:
    """Damage the ship that a shot hit, unless that ship has died since."""
    ship = world.ships[victim]
    if ship.alive and ship.life == life:
        shot.damaged_at = world.status.progress[0].tick
        register_hit(world.status, world.rules[0], world.ships[shot.shooter], ship)


@kernel
def _send(interface: GameInterface, shot: Shot, kind: int, sender: int, addressee: int) -> None:
    counts = interface.chat_counts[0]
    if counts.combat_sent < len(interface.combat_sent):
        message = interface.combat_sent[counts.combat_sent]
        message.sender, message.addressee = sender, addressee
        message.message_id = shot.serial * _KINDS + kind
        message.payload = _SHOT_BYTES if kind == _SHOT else _VERDICT_BYTES
        counts.combat_sent += 1


@kernel
def _count_outcome(world: World, shot: Shot) -> None:
    rules = world.rules[0]
    totals = world.disputes.totals[int(shot.fired_at >= rules.warm_up)]
    was_seen, did_damage = shot.seen_victim != NOBODY, shot.damaged_at != _NOT_YET
    is_agreed = was_seen and shot.seen_victim == shot.true_victim and shot.seen_life == shot.true_life
    by_target = rules.hit_authority == state.TARGET
    totals.shots += 1
    totals.claimed += int(was_seen or shot.true_victim != NOBODY)
    totals.agreed += int(is_agreed)
    totals.seen += int(was_seen)
    totals.rejected += int(was_seen and not (did_damage and (is_agreed or not by_target)))
    if did_damage:
        totals.damaging += 1
        totals.phantom += int(not (is_agreed or by_target))
        totals.delay += _TICK_MS * (shot.damaged_at - (shot.true_at if by_target else shot.seen_at))
