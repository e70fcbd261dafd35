"""The public face of terrain analysis: `analyze`, and the `Terrain` that it returns."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName, write_atomically
from fieldcraft.core.report.rows import Rows
from fieldcraft.core.report.summary import as_html, as_text
from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import Level
from fieldcraft.maps.load_save import as_level
from fieldcraft.terrain.chokepoints import Chokepoint
from fieldcraft.terrain.cover_and_ambush import Spot
from fieldcraft.terrain.geometry import as_points, reshape_result
from fieldcraft.terrain.junctions_and_dead_ends import DeadEnd, Junction
from fieldcraft.terrain.paths.navigator import Method, Navigator
from fieldcraft.terrain.pipeline import Pipeline
from fieldcraft.terrain.regions import Region
from fieldcraft.terrain.report.request import ReportRequest, is_report_file
from fieldcraft.terrain.report.summary import feature_rows, summarise_terrain, terrain_facts

if TYPE_CHECKING:
    from fieldcraft.terrain.report.level_report import LevelReport
    from fieldcraft.terrain.tactical.named_doors import Doors
    from fieldcraft.terrain.tactical.tactical_map import BakedTerrain, TacticalMap

TACTICS_ENDING = ".tactics"


class Terrain:
    """A level, analysed for an agent of some radius. Make one with `analyze`.

    Each measure takes one point and returns a float, or takes an array of shape (..., 2) and returns an
    array. Lengths are in the level's units, and a point in a wall gives NaN. Only the skeleton is built at
    once; everything else is computed on first use. `str()` is the summary that `fieldcraft analyze` prints.
    """

    def __init__(self, level: Level, radius: float = 0.0) -> None:
        if not 0 <= radius < math.inf:
            raise InputError(f"The radius must be zero or more, not {radius}.")
        self.level = level  # the level that was analysed
        self.radius = float(radius)  # the agent's radius, in the level's units
        self._pipeline = Pipeline(level, self.radius)
        self._baked: dict[float | None, BakedTerrain] = {}  # by the spacing that was asked for

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy analyses the level again, which gives the same results."""
        return type(self), (self.level, self.radius)

    def __repr__(self) -> str:
        return f"<Terrain of {self.level.name!r}: components={self.components}, loops={self.loops}>"

    def __str__(self) -> str:
        return as_text(summarise_terrain(facts_of(self)))

    def _repr_html_(self) -> str:
        from fieldcraft.terrain.export.picture import terrain_picture  # Matplotlib is slow to import

        headline, *figures = summarise_terrain(facts_of(self))
        return as_html([headline, terrain_picture(self._pipeline), *figures])

    @property
    def components(self) -> int:
        """The number of connected components of the skeleton."""
        return self._pipeline.skeleton.components

    @property
    def loops(self) -> int:
        """The number of cycles in the skeleton: one for each obstacle that the agent can walk round."""
        return self._pipeline.skeleton.loops

    @property
    def skeleton(self) -> Floats:
        """The skeleton (the pruned medial axis) as short segments: an array of (segment, end, xy)."""
        return self._pipeline.skeleton.segments

    @property
    def triangles(self) -> Floats:
        """The navigation mesh of the whole floor: an array of (triangle, corner, xy)."""
        return self._pipeline.navigation.floor_space.triangles.copy()

    @property
    def chokepoints(self) -> tuple[Chokepoint, ...]:
        """The chokepoints that the agent fits through, narrowest first."""
        return self._pipeline.partition.chokepoints

    @property
    def regions(self) -> tuple[Region, ...]:
        """The regions into which the chokepoints divide the floor, largest first."""
        return self._pipeline.partition.regions

    @property
    def junctions(self) -> tuple[Junction, ...]:
        """The places where three or more routes meet, those with the most clearance first."""
        return self._pipeline.branches.junctions

    @property
    def dead_ends(self) -> tuple[DeadEnd, ...]:
        """The branches of the skeleton that lead nowhere, deepest first."""
        return self._pipeline.branches.dead_ends

    @property
    def cover_spots(self) -> tuple[Spot, ...]:
        """The places that are much less exposed than the ground near them, best first."""
        return self._pipeline.spots["cover"]

    @property
    def ambush_spots(self) -> tuple[Spot, ...]:
        """The sheltered places that have a view of a busy route, best first."""
        return self._pipeline.spots["ambush"]

    def clearance(self, xy: ArrayLike) -> Any:
        """The distance from a point to the nearest wall."""
        return self._pipeline.measure("clearance", xy)

    def width(self, xy: ArrayLike, *, raw: bool = False) -> Any:
        """The width of the passage at a point, averaged along a short stretch of it unless `raw`."""
        return self._pipeline.measure("raw_width" if raw else "width", xy)

    def curvature(self, xy: ArrayLike) -> Any:
        """How sharply the passage turns: 1 / the radius of a circle fitted to the skeleton nearby."""
        return self._pipeline.measure("curvature", xy)

    def bend(self, xy: ArrayLike) -> Any:
        """Morris's curvature: the mean of 1 - cos(turn) between skeleton normals half a width apart."""
        return self._pipeline.measure("bend", xy)

    def traffic(self, xy: ArrayLike) -> Any:
        """The share, 0 to 1, of all shortest routes across the floor that pass by a point."""
        return self._pipeline.measure("traffic", xy)

    def exposure(self, xy: ArrayLike) -> Any:
        """The share, 0 to 1, of the floor from which a point can be seen."""
        return self._pipeline.measure("exposure", xy)

    def region_at(self, xy: ArrayLike) -> Any:
        """The index in `regions` of the region that contains a point, or -1 in a wall."""
        points = as_points(xy)
        return reshape_result(self._pipeline.partition.region_at(points.reshape(-1, 2)), points.shape[:-1])

    def in_dead_end(self, xy: ArrayLike) -> Any:
        """Whether a point is inside one of `dead_ends`, beyond its entrance."""
        return self._pipeline.interpolate(self._pipeline.branches.in_dead_end.astype(float), xy) > 0.5

    def visibility(self, xy: ArrayLike) -> BaseGeometry:
        """One point's visibility polygon: all the floor and see-through ground in view. Empty in a wall."""
        if (point := as_points(xy, finite=True)).ndim != 1:
            raise InputError("Give one point, as (x, y).")
        return self._pipeline.navigation.sight_space.visibility_polygon(point)

    def line_of_sight(self, start: ArrayLike, end: ArrayLike) -> Any:
        """Whether no wall lies between `start` and `end`. Arrays of points give an array of answers.

        Sight crosses the level's see-through ground.
        """
        return self._navigator.line_of_sight(start, end)

    def path(
        self, start: ArrayLike, goal: ArrayLike, *, method: Method | None = None, snap: bool = False
    ) -> Any:
        """The `Path` from `start` to `goal`, or None. The arguments are as for `Navigator.path`."""
        return self._navigator.path(start, goal, method=method, snap=snap)

    def navigator(self) -> Navigator:
        """A new `Navigator` for this terrain, with every door open."""
        return Navigator(self._pipeline.navigation)

    def tactical_map(self, spacing: float | None = None) -> "TacticalMap":
        """A new `TacticalMap` for this terrain, with every door open. Only the first call bakes it.

        `spacing` is the distance between its spots on open ground. The default is one tile or two body
        widths, or as much more as keeps a big level to a few thousand spots.
        """
        from fieldcraft.terrain.tactical.tactical_map import BakedTerrain, TacticalMap

        if spacing is not None and not (isinstance(spacing, Real) and 0 < spacing < math.inf):
            raise InputError(f"The spacing must be a positive number, not {spacing!r}.")
        if spacing not in self._baked:
            self._baked[spacing] = BakedTerrain(self._pipeline, spacing and float(spacing))
        return TacticalMap(self._baked[spacing])

    def rows(self, table: str = "chokepoints") -> Rows:
        """Flat rows for `pandas.DataFrame`, in the order of the attribute that `table` names.

        It is "chokepoints", "regions", "junctions", "dead_ends", "cover_spots" or "ambush_spots".
        """
        return feature_rows(self._pipeline, table)

    def save(
        self,
        path: FileName,
        *,
        show: Sequence[str] | str = (),
        resolution: float | None = None,
        spawns: Sequence[str | Sequence[float]] | str = (),
        objectives: Sequence[str | Sequence[float]] | str = (),
        since: Level | FileName | None = None,
        spacing: float | None = None,
        doors: "Doors" = (),
    ) -> None:
        """Export a picture, GeoJSON, grids, a mesh, a tactical map or a report, by the ending of `path`.

        `show` names the layers of a picture or of the grids. `resolution` is the side of a grid cell.
        docs/terrain.md lists the endings.

        A `.tactics` file takes `spacing`, as `tactical_map` does, and `doors`, as `TacticalMap.save` does.

        The rest are for a report, whose name ends in .html (docs/level-report.md). `spawns` and `objectives`
        list markers or points, as in ["red=base 1", (3, 4)], in place of the report's guess. `since` is an
        older version of the level, to compare with.
        """
        request = ReportRequest(spawns, objectives, None if since is None else as_level(since))
        if request.has_options and not is_report_file(path):
            raise InputError(
                "spawns, objectives and since describe a report. End its name in .html.", file=path
            )
        if (spacing is not None or doors) and not is_tactics_file(path):
            raise InputError(
                "spacing and doors describe a tactical map. End its name in .tactics.", file=path
            )
        prepare_export(path, show, resolution, request, spacing, doors)(self)

    @cached_property
    def _navigator(self) -> Navigator:
        return self.navigator()


def analyze(level: Level | FileName, *, radius: float = 0.0) -> Terrain:
    """Analyse a `Level`, map file or bundled map for an agent of `radius`. With 0, every gap is open."""
    return Terrain(as_level(level), radius)


def prepare_export(
    path: FileName,
    show: Sequence[str] | str,
    resolution: float | None,
    request: ReportRequest,
    spacing: float | None = None,
    doors: "Doors" = (),
) -> Callable[[Terrain], None]:
    """Check the arguments of `Terrain.save` before any analysis, and return the function that saves."""
    if is_tactics_file(path):
        if not Path(path).parent.is_dir():
            raise InputError(f"Cannot write it: there is no folder {Path(path).parent}.", file=path)
        return lambda terrain: terrain.tactical_map(spacing).save(path, doors=doors)

    from fieldcraft.terrain.export.save import choose_writer  # Matplotlib is slow to import

    write = choose_writer(path, show, resolution, request)
    return lambda terrain: write_atomically(Path(path), write(terrain._pipeline))


def is_tactics_file(path: FileName) -> bool:
    """Whether a file's name asks for a tactical map."""
    return str(path).lower().endswith(TACTICS_ENDING)


def facts_of(terrain: Terrain) -> dict[str, Any]:
    """The figures of a terrain's summary, under the names that `analyze --json` gives them."""
    return terrain_facts(terrain._pipeline)


def report_on(terrain: Terrain, request: ReportRequest) -> "LevelReport":
    """The designer's report on a terrain."""
    return request.report_on(terrain._pipeline)
