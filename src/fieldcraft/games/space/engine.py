"""The loop of the game."""

from fieldcraft.core.jit import entry_point, kernel
from fieldcraft.core.random_numbers import split_key
from fieldcraft.core.tables import Table
from fieldcraft.games.kit.state import NOBODY, PLAYING
from fieldcraft.games.space.chat import deliver_arrivals, deliver_at_once
from fieldcraft.games.space.collisions import collide
from fieldcraft.games.space.damage import settle_wounds
from fieldcraft.games.space.decisions import decide
from fieldcraft.games.space.flight import fly, step_of
from fieldcraft.games.space.landmarks import repair, settle_points, visit_points
from fieldcraft.games.space.ledger import judge
from fieldcraft.games.space.spawning import muster
from fieldcraft.games.space.state import Ledger, Ship, World
from fieldcraft.games.space.vectors import along, place_of, velocity_of
from fieldcraft.games.space.views import sweep
from fieldcraft.games.space.weapons import fly_bullets, work_weapon
from fieldcraft.net.game_interface import TrueState


@kernel
def tick(world: World) -> bool:
    """All decide, then all act, then all effects resolve together, so order gives no advantage.

    Returns False if it has stopped halfway to ask a Python bot, and then carries on when it is next called.
    """
    rules, ledger, ships, field = world.rules[0], world.ledger, world.ships, world.field
    if ledger.progress[0].waiting_for == NOBODY:
        deliver_arrivals(world.interface, world.post, world.pool, ledger, ships)
        sweep(world.radar, ships)
    if not decide(world):
        return False
    if not rules.is_networked:
        deliver_at_once(world)

    for me in ships:
        if me.alive:
            fly(rules, me)
            work_weapon(ledger, rules, world.bullets, me)
    collide(world.radar, field, rules, ships, ledger.progress[0].tick)
    fly_bullets(world)
    for me in ships:
        if me.alive:
            me.x, me.y, me.z = along(place_of(me), step_of(me), 1.0)
            settle_wounds(ledger, rules, ships, me)
        if me.alive:
            repair(field, rules, me, ledger.progress[0].tick)
            visit_points(field, ships, me)
    settle_points(ledger, field, rules, ships)
    judge(ledger, rules, len(field.points))
    return True


@entry_point
def advance(world: World, until: int) -> int:
    """Play until a tick or the end, setting up first if need be. Returns the Python bot to ask, or NOBODY."""
    progress = world.ledger.progress[0]
    while not progress.begun or (progress.tick < until and progress.ending == PLAYING and tick(world)):
        if not progress.begun:
            _set_up(world)
        muster(world)
        _publish(world.interface.players, world.ships, world.ledger)
    return progress.waiting_for


@kernel
def _set_up(world: World) -> None:
    progress = world.ledger.progress[0]
    progress.begun = True
    for me in world.ships:
        me.key = split_key(progress.key, 2 * me.index)
        world.pool.agents[me.index][0].key = split_key(progress.key, 2 * me.index + 1)


@kernel
def _publish(players: Table[TrueState], ships: Table[Ship], ledger: Ledger) -> None:
    """Tell each peer, if there are any, about its own ship."""
    for index in range(len(players)):
        player, me = players[index], ships[index]
        player.x, player.y, player.z = place_of(me)
        player.vx, player.vy, player.vz = velocity_of(me)
        player.health, player.life = me.shield / me.full_shield if me.alive else 0.0, me.life
        player.present = me.life > 0 and not ledger.teams[me.team].is_out
