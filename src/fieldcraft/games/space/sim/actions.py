"""The actions of the vocabulary: turning a bot's orders into its ship's controls."""

import math

from fieldcraft.brains.vm.format import ID, TARGET, AgentMemory
from fieldcraft.brains.vm.interpreter import finish_action
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Floats, Table
from fieldcraft.games.kit.bindings import Bindings
from fieldcraft.games.kit.state import NOBODY
from fieldcraft.games.space import vocabulary
from fieldcraft.games.space.sim import state, vectors
from fieldcraft.games.space.sim.movement import steer_toward
from fieldcraft.games.space.sim.pathfinding import next_waypoint
from fieldcraft.games.space.sim.perception import ARRIVAL, PROBE_MARGIN, find_ship
from fieldcraft.games.space.sim.senses import find_entity
from fieldcraft.games.space.sim.state import (
    Asteroid,
    Rules,
    Ship,
    ShipSnapshot,
    World,
    heading_of,
    starboard_of,
)
from fieldcraft.games.space.sim.vectors import along, dot, length, minus, place_of, scaled, velocity_of
from fieldcraft.games.space.vocabulary import EVADE, FIRE, FLY, MOVEMENT, NAVIGATE, PURSUE, SEEK, WEAPON

_ORDER = vocabulary.LAYOUT.order_slot(MOVEMENT)
_argument = Bindings(vocabulary.VOCABULARY).argument
_SEEK_BOOST, _NAVIGATE_BOOST = _argument("Seek", "boost"), _argument("Navigate", "boost")
_PURSUE_BOOST, _PURSUE_SLIDE, _PURSUE_GAP = (_argument("Pursue", name) for name in ("boost", "slide", "gap"))
_FLY_ACCELERATE, _FLY_BOOST, _FLY_SLIDE, _FLY_RIGHT, _FLY_UP = (
    _argument("Fly", name) for name in ("accelerate", "boost", "slide", "right", "up")
)

_ON_COURSE = 0.8  # a cosine; boost in a sharper turn would swing the ship round its goal for ever
_BRAKING = 50.0  # metres, over which a pursuer eases from full thrust to none
_EVASION_MARGIN = 1.5 * PROBE_MARGIN
_TIE_BREAK = 1e-6  # an asteroid that is dead ahead is passed by turning right


@kernel
def apply_orders(world: World, me: Ship, memory: AgentMemory) -> None:
    """Set a ship's controls from the actions on its channels. With no order, the ship comes to rest."""
    rules, values, movement = world.rules[0], memory.values, memory.channels[MOVEMENT]
    me.accelerate = me.slide = me.steer_right = me.steer_up = 0.0
    me.boost, me.fire, me.lock = False, memory.channels[WEAPON].action == FIRE, NOBODY
    goal = values[_ORDER + TARGET], values[_ORDER + TARGET + 1], values[_ORDER + TARGET + 2]

    if movement.action == SEEK or movement.action == NAVIGATE:
        if length(minus(goal, place_of(me))) <= ARRIVAL:
            finish_action(memory, MOVEMENT, True)
            return
        if movement.action == NAVIGATE:
            goal = next_waypoint(
                world.belt, world.waypoints, me, goal, movement.serial, world.status.progress[0].tick
            )
        way = vectors.unit(minus(goal, place_of(me)))
        steer_toward(rules, me, way)
        may_boost = values[_SEEK_BOOST if movement.action == SEEK else _NAVIGATE_BOOST] > 0
        me.accelerate = 1.0
        me.boost = may_boost and dot(way, heading_of(me)) > _ON_COURSE
    elif movement.action == PURSUE:
        _pursue(rules, me, world.in_view, goal, values)
    elif movement.action == EVADE:
        me.accelerate = 1.0
        if me.obstacle != state.NOTHING:
            _evade(rules, me, world.belt.asteroids[me.obstacle])
    elif movement.action == FLY:
        me.accelerate = values[_FLY_ACCELERATE]
        me.boost = values[_FLY_BOOST] > 0
        me.slide = values[_FLY_SLIDE]
        me.steer_right, me.steer_up = values[_FLY_RIGHT], values[_FLY_UP]


@kernel
def lock_on(rules: Rules, me: Ship, view: Table[ShipSnapshot]) -> None:
    """Steer to where a bullet would meet the locked target, if the target holds the course last seen."""
    seen = state.NOTHING if me.lock == NOBODY else find_ship(view, me.seen, me.lock)
    if seen == state.NOTHING:
        me.lock = NOBODY
        return
    offset = lead = minus(place_of(view[seen]), place_of(me))
    for _ in range(2):
        lead = along(offset, velocity_of(view[seen]), length(lead) / rules.bullet_speed)
    steer_toward(rules, me, lead)


@kernel
def _pursue(rules: Rules, me: Ship, view: Table[ShipSnapshot], goal: vectors.Vector, values: Floats) -> None:
    """Close on a ship. If it is not in view it cannot be locked on, so head for its reported place."""
    way, seen = minus(goal, place_of(me)), find_entity(view, me.seen, int(values[_ORDER + TARGET + ID]))
    me.boost = values[_PURSUE_BOOST] > 0
    me.slide = values[_PURSUE_SLIDE]
    me.accelerate = min(max((length(way) - values[_PURSUE_GAP]) / _BRAKING, -1.0), 1.0)
    if seen == state.NOTHING:
        steer_toward(rules, me, way)
    else:
        me.lock = view[seen].ship


@kernel
def _evade(rules: Rules, me: Ship, asteroid: Asteroid) -> None:
    """Head along a tangent to the asteroid, on the side to which the nose already leans."""
    offset, heading = minus(place_of(asteroid), place_of(me)), heading_of(me)
    toward = vectors.unit(offset)
    aside = vectors.unit(along(along(heading, toward, -dot(heading, toward)), starboard_of(me), _TIE_BREAK))
    sine = min((asteroid.radius + _EVASION_MARGIN) / length(offset), 1.0)
    steer_toward(rules, me, along(scaled(toward, math.sqrt(1 - sine * sine)), aside, sine))
