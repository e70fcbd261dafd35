"""Baking: turning a level and settings into the tables that all matches on that level share."""

import math
from dataclasses import replace

import numpy as np

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import Floats, Ints, Table, columns, table
from fieldcraft.games.ctf import placement
from fieldcraft.games.ctf.baked_level import BakedLevel, flag_homes
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.sim import state
from fieldcraft.games.ctf.terrain_senses import TerrainBaker
from fieldcraft.games.ctf.vocabulary import LANES, SPOT_KINDS
from fieldcraft.games.kit.state import TICKS_PER_SECOND
from fieldcraft.maps.level import Level
from fieldcraft.terrain.analysis import analyze
from fieldcraft.terrain.clearance import Floor
from fieldcraft.terrain.nav_grid import NavGrid, WallDistances, wall_distances
from fieldcraft.terrain.paths.flow_field import FlowField, FlowFieldSolver, Heading
from fieldcraft.terrain.paths.route_table import build_route_table

_SPAWN_AREA, _LEAST_SPAWN_AREA = 6.0, 1.2  # square diameters for each bot: wanted, and the least allowed
_SHORTEST_MATCH = 120  # seconds, by default
_WALKS_PER_MATCH = 10  # by default a classic match lasts as long as this many walks from a base to the flag

# The defaults of two flags. A team that wins a fight midway has time to fetch the flag before the next wave.
_RUNS_PER_WAVE = 3  # from one base to the other
_SHORTEST_WAVE = 20  # seconds
_WAVES_PER_MATCH = 5

_FLOCKING = {"none": state.NO_FLOCKING, "boids": state.BOIDS, "particles": state.PARTICLES}
_UNCHANGED = {  # settings that kernels take as they are
    *("flag_known", "backward_speed", "carrier_speed", "sneak_speed", "sneak_visibility", "weak_below"),
    *("accuracy", "range_penalty", "moving_penalty", "dodging_penalty"),
}


class LevelBaker:
    """Bakes one level for any places of the bases and flag. What does not depend on them is done once."""

    def __init__(self, level: Level, settings: CtfSettings) -> None:
        self._terrain = analyze(level)
        self.given = given = placement.given_places(self._terrain, settings)
        self.area = placement.find_walkable_area(
            self._terrain, settings.bot_size, [*given.bases, *given.flag]
        )
        weights = self.area.weights
        self.solver = FlowFieldSolver(weights)
        self.landmarks = placement.place_landmarks(self.area, self.solver, given)
        self._walls = wall_distances(self.area.grid.fits(0))
        self._sight = _sight_distances(level, self.area.grid)
        self._clearance = wall_distances(self.area.standable)
        self._routes = build_route_table(weights, self._clearance)

    def bake(self, landmarks: Floats, settings: CtfSettings) -> BakedLevel:
        """All the tables for matches with these landmarks and settings."""
        area, routes, cells = self.area, self._routes, self.area.standable.size
        headings, spawns, rules = self._landmark_tables(landmarks, settings)
        tables = state.LevelTables(
            walls=self._walls,
            sight=self._sight,
            clearance=self._clearance,
            ground=table(state.GroundCell, cells, pace=1 / area.grid.cost.ravel()),
            terrain=table(state.TerrainCell, cells),
            headings=headings,
            routes=routes,
            spots=table(state.TacticalSpot, (len(SPOT_KINDS), len(routes.hub_costs), state.SPOTS_PER_HUB)),
            floor=np.flatnonzero(area.standable),
            spawns=spawns,
        )
        terrain_baker = TerrainBaker(self._terrain, area, settings, tables, landmarks)
        return BakedLevel(
            area.grid, tables, rules, landmarks, _mirror(area, landmarks), terrain_baker.bake_words
        )

    def move_landmarks(self, baked: BakedLevel, landmarks: Floats, settings: CtfSettings) -> BakedLevel:
        """A quick copy of `baked` with other landmarks. Only bots that sense no terrain may play on it."""
        headings, spawns, rules = self._landmark_tables(landmarks, settings)
        tables, mirror = (
            baked.tables._replace(headings=headings, spawns=spawns),
            _mirror(self.area, landmarks),
        )
        return replace(baked, tables=tables, rules=rules, landmarks=landmarks, mirror=mirror)

    def _landmark_tables(
        self, landmarks: Floats, settings: CtfSettings
    ) -> tuple[Table[Heading], Ints, Table[state.Rules]]:
        fields = [self.solver.solve(x, y) for x, y in landmarks]
        homes = flag_homes(settings)
        headings = table(Heading, (state.FIRST_LANE + len(homes) * len(LANES), self.area.standable.size))
        for landmark, field in enumerate(fields):
            columns(headings)[landmark, field.cells] = columns(field.headings)
        spawns = _spawns(fields[: state.FLAG_HOME], self.area.diameter, settings.team_size)
        base_cells = [field.cells[0] for field in fields[: state.FLAG_HOME]]
        to_flag = fields[homes[0]]
        walk = to_flag.costs[np.isin(to_flag.cells, base_cells)].max()
        return headings, spawns, _rules(settings, self.area, walk)


def bake(level: Level, settings: CtfSettings) -> BakedLevel:
    """Bake a level with its first choice of places, untried. Raises InputError if it cannot be played."""
    baker = LevelBaker(level, settings)
    return baker.bake(baker.landmarks, settings)


def _sight_distances(level: Level, grid: NavGrid) -> WallDistances:
    """The distances to the cells that block sight: those that are neither floor nor see-through ground."""
    is_clear = grid.fits(0)
    if not level.see_through.is_empty:
        clearance = Floor(level.sight_area).clearance
        is_clear |= NavGrid.sample(level, clearance, grid.cell_size).fits(0)
        is_clear[[0, -1]] = is_clear[:, [0, -1]] = False
    return wall_distances(is_clear)


def _mirror(area: placement.WalkableArea, landmarks: Floats) -> tuple[int, ...]:
    one, other, _ = landmarks
    for axes in placement.symmetries(area):
        image = np.where([1 in axes, 0 in axes], area.standable.shape[::-1] - one, one)
        if np.allclose(image, other, atol=1):
            return axes
    return ()


def _spawns(fields: list[FlowField], diameter: float, team_size: int) -> Ints:
    """The cells nearest to each base. Cells that tie for last place are all left out, to favour no side."""
    cells_per_bot = max(diameter * diameter, 1 / _LEAST_SPAWN_AREA)
    half = len(fields[0].cells) // 2
    if team_size * _LEAST_SPAWN_AREA * cells_per_bot > half:
        raise InputError(
            f"Teams of {team_size} do not fit on this map. Use smaller teams or a smaller bot_size."
        )
    count = min(math.ceil(team_size * _SPAWN_AREA * cells_per_bot), half)
    untied = np.flatnonzero(np.diff(fields[0].costs[: count + 1]) > 1e-6) + 1
    return np.array([field.cells[: untied.max(initial=1)] for field in fields])


def _rules(settings: CtfSettings, area: placement.WalkableArea, walk: float) -> Table[state.Rules]:
    diameter, has_two_flags = area.diameter, settings.mode == "two_flags"
    speed = settings.speed * diameter / TICKS_PER_SECOND
    natural_period = round(max(_SHORTEST_WAVE * TICKS_PER_SECOND, _RUNS_PER_WAVE * walk / speed))
    natural_limit = max(_SHORTEST_MATCH * TICKS_PER_SECOND, _WALKS_PER_MATCH * walk / speed)
    natural_limit = _WAVES_PER_MATCH * natural_period if has_two_flags else natural_limit
    turn = math.radians(settings.turn_rate / TICKS_PER_SECOND)
    unchanged = settings.model_dump(include=_UNCHANGED)
    return table(
        state.Rules,
        1,
        time_limit=round(settings.duration * TICKS_PER_SECOND if settings.duration else natural_limit),
        wave_period=round(settings.wave_period * TICKS_PER_SECOND)
        if settings.wave_period
        else natural_period,
        all_triggers=settings.triggers == "all",
        thinks_periodically=settings.triggers == "periodic" or has_two_flags,
        hides_enemies=has_two_flags,
        runners_shoot=has_two_flags,
        walk_speed=settings.walk_speed if has_two_flags else 1,
        damage=1 / settings.hits_to_kill if has_two_flags else settings.damage,
        flocking=_FLOCKING[settings.flocking],
        diameter=diameter,
        wall_margin=min(diameter / 2, placement.WALL_MARGIN),
        speed=speed,
        # Rounded, because the last bit of a sine differs from one platform to another.
        turn_cos=round(math.cos(turn), 12),
        turn_sin=round(math.sin(turn), 12),
        view_cos=round(math.cos(math.radians(settings.field_of_view / 2)), 12),
        sight=settings.sight * diameter,
        hearing=settings.hearing * diameter,
        weapon_range=settings.weapon_range * diameter,
        reload=round((settings.cooldown if has_two_flags else settings.reload) * TICKS_PER_SECOND),
        origin_x=area.grid.origin[0],
        origin_y=area.grid.origin[1],
        cell_size=area.grid.cell_size,
        **unchanged,
    )
