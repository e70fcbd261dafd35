"""From settings and a number of teams to the size of the belt and the rules that kernels read."""

import math

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Table, table
from fieldcraft.games.kit.state import TICKS_PER_SECOND
from fieldcraft.games.space import state
from fieldcraft.games.space.field import Plan
from fieldcraft.games.space.settings import MOST_POINTS, SpaceSettings
from fieldcraft.games.space.spawning import SPEED_PER_POINT
from fieldcraft.games.space.state import AURA, TICK, Rules

MOST_SHIPS = 100_000
MOST_SAMPLES = 100

_RADIUS, _POINTS, _GENERATORS = 3000.0, 36, 9  # of a small match
_NEIGHBOURS = 20  # that a ship of a large match would have if all were evenly spread
_MOST_AT_CENTRE = 40  # ships, before their spawns are scattered
_BASE_ROOM = 30.0  # metres of radius, times the square root of a team's size
_MOST_ROCKS = 1_000_000
_CRASH_SPEED = 120.0  # m/s, at which a crash does `crash_damage`

_VICTORIES = {"kills": state.BY_KILLS, "points": state.BY_POINTS, "knockout": state.BY_KNOCKOUT}
_RESPAWNS = {"base": state.AT_BASE, "point": state.AT_POINT}
_UNCHANGED = {"chat", "vision", "speed", "boost", "weapon_range", "bullet_speed", "damage", "shot_energy"}


def plan_for(settings: SpaceSettings, teams: int) -> Plan:
    ships = teams * settings.team_size
    if ships > MOST_SHIPS:
        raise InputError(f"That makes {ships:,} ships, over the limit of {MOST_SHIPS:,}.")
    radius = settings.radius or max(_RADIUS, settings.vision * math.sqrt(ships / _NEIGHBOURS))
    growth = min(max(radius * radius / _RADIUS**2, 1), MOST_POINTS / _POINTS)
    points = round(_POINTS * growth) if settings.points is None else settings.points
    if settings.victory == "knockout" and points < teams:
        raise InputError(
            f"In a knockout each of the {teams} teams starts with a point. Set points to that or more."
        )
    return Plan(
        radius=float(radius),
        rocks=min(round(settings.asteroids * math.pi * radius * radius / 1e6), _MOST_ROCKS),
        points=points,
        generators=round(_GENERATORS * growth) if settings.generators is None else settings.generators,
        teams=teams,
    )


def rules_for(settings: SpaceSettings, plan: Plan) -> Table[Rules]:
    ships, time_limit = plan.teams * settings.team_size, ticks(settings.duration)
    respawn = settings.respawn or ("centre" if ships <= _MOST_AT_CENTRE else "scattered")
    # However many points there are, holding them all is worth no more than holding the thesis's 36.
    upgrade = _POINTS / max(plan.points, _POINTS) if settings.upgrades else 0.0
    return table(
        Rules,
        1,
        time_limit=time_limit,
        sample_period=TICKS_PER_SECOND * math.ceil(time_limit / TICKS_PER_SECOND / MOST_SAMPLES),
        victory=_VICTORIES[settings.victory],
        respawn=_RESPAWNS.get(respawn, state.AT_CENTRE),
        respawn_delay=ticks(settings.respawn_delay),
        invulnerability=ticks(settings.invulnerability),
        spawn_radius=plan.radius if respawn == "scattered" else min(settings.spawn_radius, plan.radius),
        base_radius=max(AURA, _BASE_ROOM * math.sqrt(settings.team_size)),
        is_networked=settings.overlay != "ideal",
        radius=plan.radius,
        capture_time=ticks(settings.capture_time),
        upgrade=upgrade,
        repair=settings.repair * TICK,
        recharge=settings.recharge * TICK,
        acceleration=settings.acceleration * TICK,
        top_speed=settings.speed * settings.boost * (1 + SPEED_PER_POINT * upgrade * plan.points),
        half_turn=_tangent(settings.turn_rate * TICK / 2),
        crash_damage=settings.crash_damage / _CRASH_SPEED,
        spread=_tangent(settings.spread),
        reload=ticks(settings.reload),
        **settings.model_dump(include=_UNCHANGED),
    )


def ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)


def _tangent(degrees: float) -> float:
    """Rounded, because its last bit differs from one platform to another."""
    return round(math.tan(math.radians(degrees)), 12)
