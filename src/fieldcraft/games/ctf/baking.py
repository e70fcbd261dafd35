"""Turning a level and settings into the tables that matches read."""

import math
from dataclasses import dataclass

import numpy as np

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.games.ctf.placement import named_places, place_landmarks, symmetries
from fieldcraft.games.ctf.scale import WALL_MARGIN, Footing, find_footing
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.state import (
    BOIDS,
    FIRST_LANE,
    FLAG_HOME,
    NO_FLOCKING,
    PARTICLES,
    POSTS_NEARBY,
    Board,
    Ground,
    Post,
    Rules,
    Survey,
)
from fieldcraft.games.ctf.surveying import Surveyor
from fieldcraft.games.ctf.vocabulary import LANES, POST_KINDS
from fieldcraft.games.kit.state import TICKS_PER_SECOND
from fieldcraft.maps.level import Level
from fieldcraft.terrain.analysis import analyze
from fieldcraft.terrain.nav_grid import NavGrid, wall_distances
from fieldcraft.terrain.paths.flow_field import FlowField, FlowFieldSolver, Heading
from fieldcraft.terrain.paths.route_table import build_route_table

_SPAWN_AREA, _LEAST_SPAWN_AREA = 6.0, 1.2  # square diameters for each bot
_SHORTEST_MATCH = 120  # seconds, by default
_WALKS_PER_MATCH = 10  # by default a match lasts as long as this many walks from a base to the flag

_UNCHANGED = {  # settings that kernels take as they are
    *("flag_known", "backward_speed", "carrier_speed", "sneak_speed", "sneak_visibility", "weak_below"),
    *("damage", "accuracy", "range_penalty", "moving_penalty", "dodging_penalty"),
}


@dataclass(frozen=True)
class Baked:
    grid: NavGrid
    board: Board
    rules: Table[Rules]
    landmarks: Floats  # the bases and the flag, in grid coordinates
    mirror: tuple[int, ...]  # the flip, as array axes, that takes each base to the other, if there is one
    surveyor: Surveyor


def bake(level: Level, settings: CtfSettings) -> Baked:
    terrain = analyze(level)
    named = named_places(terrain, settings)
    footing = find_footing(terrain, settings.bot_size, [*named.bases, *named.flag])
    tolls = np.where(footing.standable, footing.grid.cost, math.inf)
    solver = FlowFieldSolver(tolls)
    landmarks = place_landmarks(footing, solver, named)

    fields = [solver.solve(x, y) for x, y in landmarks]
    headings = table(Heading, (FIRST_LANE + len(LANES), tolls.size))
    for landmark, field in enumerate(fields):
        columns(headings)[landmark, field.cells] = columns(field.headings)
    legroom = wall_distances(footing.standable)
    routes = build_route_table(tolls, legroom)
    board = Board(
        sight=wall_distances(footing.grid.fits(0)),
        legroom=legroom,
        ground=table(Ground, tolls.size, pace=1 / footing.grid.cost.ravel()),
        survey=table(Survey, tolls.size),
        headings=headings,
        routes=routes,
        posts=table(Post, (len(POST_KINDS), len(routes.hub_costs), POSTS_NEARBY)),
        floor=np.flatnonzero(footing.standable),
        spawns=_spawns(fields[:FLAG_HOME], footing.diameter, settings.team_size),
    )
    base_cells = [field.cells[0] for field in fields[:FLAG_HOME]]
    walk = fields[FLAG_HOME].costs[np.isin(fields[FLAG_HOME].cells, base_cells)].max()
    rules = _rules(settings, footing.diameter, landmarks[FLAG_HOME], walk)
    return Baked(
        footing.grid,
        board,
        rules,
        landmarks,
        _mirror(footing, landmarks),
        Surveyor(terrain, footing, settings, board, landmarks),
    )


def _mirror(footing: Footing, landmarks: Floats) -> tuple[int, ...]:
    one, other, _ = landmarks
    for axes in symmetries(footing):
        if np.allclose(
            np.where([1 in axes, 0 in axes], footing.standable.shape[::-1] - one, one), other, atol=1
        ):
            return axes
    return ()


def _spawns(fields: list[FlowField], diameter: float, team_size: int) -> Ints:
    """The cells nearest to each base. A tie for the last place is left out whole, to favour no direction."""
    cells_per_bot = max(diameter * diameter, 1 / _LEAST_SPAWN_AREA)
    half = len(fields[0].cells) // 2
    if team_size * _LEAST_SPAWN_AREA * cells_per_bot > half:
        raise InputError(
            f"Teams of {team_size} do not fit on this map. Use smaller teams or a smaller bot_size."
        )
    count = min(math.ceil(team_size * _SPAWN_AREA * cells_per_bot), half)
    untied = np.flatnonzero(np.diff(fields[0].costs[: count + 1]) > 1e-6) + 1
    return np.array([field.cells[: untied.max(initial=1)] for field in fields])


def _rules(settings: CtfSettings, diameter: float, flag: Floats, walk: float) -> Table[Rules]:
    speed = settings.speed * diameter / TICKS_PER_SECOND
    natural_limit = max(_SHORTEST_MATCH * TICKS_PER_SECOND, _WALKS_PER_MATCH * walk / speed)
    turn = math.radians(settings.turn_rate / TICKS_PER_SECOND)
    unchanged = settings.model_dump(include=_UNCHANGED)
    return table(
        Rules,
        1,
        time_limit=round(settings.duration * TICKS_PER_SECOND if settings.duration else natural_limit),
        all_triggers=settings.triggers == "all",
        flocking={"none": NO_FLOCKING, "boids": BOIDS, "particles": PARTICLES}[settings.flocking],
        diameter=diameter,
        wall_margin=min(diameter / 2, WALL_MARGIN),
        speed=speed,
        # Rounded, because the last bit of a sine differs from one platform to another.
        turn_cos=round(math.cos(turn), 12),
        turn_sin=round(math.sin(turn), 12),
        view_cos=round(math.cos(math.radians(settings.field_of_view / 2)), 12),
        sight=settings.sight * diameter,
        hearing=settings.hearing * diameter,
        weapon_range=settings.weapon_range * diameter,
        reload=round(settings.reload * TICKS_PER_SECOND),
        flag_x=flag[0],
        flag_y=flag[1],
        **unchanged,
    )
