"""The game loop. In each tick every ship perceives and decides, and only then does anything move."""

from fieldcraft.brains.vm.format import AgentMemory
from fieldcraft.brains.vm.interpreter import memory_of
from fieldcraft.core.jit import entry_point, kernel, nanoseconds, prefetch
from fieldcraft.core.random_numbers import split_key
from fieldcraft.core.tables import Floats, Table
from fieldcraft.games.kit.commands import HUMAN, pauses_for, run_controller
from fieldcraft.games.kit.state import NOBODY, PLAYING, TICKS_PER_SECOND
from fieldcraft.games.space.sim.actions import apply_orders, lock_on
from fieldcraft.games.space.sim.chat import deliver_arrivals, deliver_at_once, send_messages
from fieldcraft.games.space.sim.combat import apply_damage, update_bullets, update_weapon
from fieldcraft.games.space.sim.hit_authority import announce_shots, judge_shots
from fieldcraft.games.space.sim.movement import collide, fly
from fieldcraft.games.space.sim.objectives import end_tick, repair, update_captures, visit_points
from fieldcraft.games.space.sim.perception import scan_belt, update_broadphase, update_view
from fieldcraft.games.space.sim.senses import follow_entities, sense_belt, sense_self, sense_ships
from fieldcraft.games.space.sim.spawning import update_spawns
from fieldcraft.games.space.sim.state import REFEREE, MatchStatus, Ship, Team, World, step_of
from fieldcraft.games.space.sim.vectors import along, place_of, velocity_of
from fieldcraft.net.game_interface import TrueState

_TIMING_PERIOD = 17  # ticks; a prime, so that it falls in step with no bot's timers
_INTERRUPTED = 200_000  # nanoseconds; the system must have run something else during a step this long


@kernel
def tick(world: World) -> bool:
    """Play one tick. All ships decide, then all act, then all effects resolve, so order gives no advantage.

    Returns False if it has paused to ask a Python bot. The next call then resumes the same tick.
    """
    rules, status, ships, belt = world.rules[0], world.status, world.ships, world.belt
    if status.progress[0].waiting_for == NOBODY:
        deliver_arrivals(world.interface, world.chat, world.pool, status, ships)
        update_broadphase(world.broadphase, ships)
    if not decide(world):
        return False
    if not rules.is_networked:
        deliver_at_once(world)

    old_bullets = status.progress[0].bullets
    for me in ships:
        if me.alive:
            fly(rules, me)
            update_weapon(status, rules, world.bullets, me)
    collide(world.broadphase, belt, rules, ships, status.progress[0].tick)
    if rules.hit_authority != REFEREE:
        announce_shots(world, old_bullets)
    update_bullets(world)
    if rules.hit_authority != REFEREE:
        judge_shots(world)
    for me in ships:
        if me.alive:
            me.x, me.y, me.z = along(place_of(me), step_of(me), 1.0)
            apply_damage(status, rules, ships, me)
        if me.alive:
            repair(belt, rules, me, status.progress[0].tick)
            visit_points(belt, ships, me)
    update_captures(status, belt, rules, ships)
    end_tick(status, rules, len(belt.points))
    return True


@entry_point
def advance(world: World, until: int) -> int:
    """Play until a tick or the end of the match. Returns the ship whose Python bot to ask, or NOBODY."""
    progress = world.status.progress[0]
    while not progress.begun or (progress.tick < until and progress.ending == PLAYING and tick(world)):
        if not progress.begun:
            _set_up(world)
        update_spawns(world)
        _publish_states(world.interface.players, world.ships, world.status)
    return progress.waiting_for


@kernel
def _set_up(world: World) -> None:
    progress = world.status.progress[0]
    progress.begun = True
    for me in world.ships:
        me.key = split_key(progress.key, 2 * me.index)
        world.pool.agents[me.index][0].key = split_key(progress.key, 2 * me.index + 1)


@kernel
def _publish_states(players: Table[TrueState], ships: Table[Ship], status: MatchStatus) -> None:
    """Give each peer of the network, if there is one, the true state of its own ship."""
    for index in range(len(players)):
        player, me = players[index], ships[index]
        player.x, player.y, player.z = place_of(me)
        player.vx, player.vy, player.vz = velocity_of(me)
        player.health, player.life = me.shield / me.full_shield if me.alive else 0.0, me.life
        player.present = me.life > 0 and not status.teams[me.team].is_out


@kernel
def decide(world: World) -> bool:
    """Each living ship perceives, thinks and sets its controls. Returns False on pausing for Python."""
    progress, broadphase = world.status.progress[0], world.broadphase
    living = broadphase.grid.starts[-1]
    for turn in range(progress.turn, living):  # in grid order, so that neighbours share the CPU cache
        index = broadphase.snapshots[turn].ship
        following = broadphase.snapshots[min(turn + 1, living - 1)].ship
        prefetch(world.pool.node_states, index)
        me = world.ships[index]
        team, own = world.status.teams[me.team], memory_of(world.pool, index)
        memory = AgentMemory(own.agent, own.values, own.node_states, own.channels, world.fired[me.team])
        if progress.waiting_for != index:
            _perceive(world, me, team, memory.values)
        if pauses_for(progress, me.controller, index):
            progress.turn = turn
            return False
        prefetch(world.ships, following)
        prefetch(world.pool.values, following)
        prefetch(world.pool.agents, following)
        prefetch(world.pool.channels, following)
        if me.controller != HUMAN:
            _think(world, me, memory, team, progress.tick)
            send_messages(world, me, memory.values)
            apply_orders(world, me, memory)
        lock_on(world.rules[0], me, world.in_view)
    progress.turn = 0
    return True


@kernel
def _perceive(world: World, me: Ship, team: Team, values: Floats) -> None:
    rules, tick = world.rules[0], world.status.progress[0].tick
    update_view(world, me)
    scan_belt(world.belt, rules, me, world.known_owners[me.index], tick)
    sense_self(values, rules, me, team, tick)
    sense_belt(values, world.belt, me, team)
    sense_ships(values, rules, me, team, world.in_view)
    follow_entities(values, world.bytecode, team.program, me, world.in_view)
    team.ship_ticks += 1
    team.sightings += me.seen


@kernel
def _think(world: World, me: Ship, memory: AgentMemory, team: Team, tick: int) -> None:
    """Run a ship's controller. In some ticks the run is timed, less the cost of reading the clock."""
    is_timed = tick % _TIMING_PERIOD == 0
    before, began = (nanoseconds(), nanoseconds()) if is_timed else (0, 0)
    run_controller(me.controller, world.bytecode, memory, world.commands[me.index], tick / TICKS_PER_SECOND)
    team.steps += 1
    if is_timed:
        ended = nanoseconds()
        if ended - before < _INTERRUPTED:
            team.timed_steps += 1
            team.timed_nanoseconds += ended - began - (began - before)
