"""Regions: the floor cut along the gap lines of `chokepoints.py`, and the chokepoints that link them.

A chokepoint whose two sides are joined by open ground parts nothing. It lies inside one region.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.terrain.chokepoints import MAJOR_IMPORTANCE, Chokepoint, GapLines
from fieldcraft.terrain.clearance import Floor
from fieldcraft.terrain.geometry import Walls, are_within, as_tuples, norm

NO_REGION = -1

_PROBE_OFFSET = 1e-4  # share of a gap's width; how far from the gap to look for the region on each side


@dataclass(frozen=True)
class Region:
    """A piece of floor bounded by walls and chokepoints. Regions cover the floor, and do not overlap."""

    geometry: shapely.Polygon = field(repr=False)  # the region's shape
    area: float  # in the level's units, squared
    chokepoints: tuple[int, ...]  # those on its edge or inside it, as indices of `Terrain.chokepoints`
    neighbours: tuple[int, ...]  # the other regions that those lead to, as indices of `Terrain.regions`


class RegionPartition:
    """The regions of a floor, largest first, and the chokepoints between them, narrowest first."""

    def __init__(self, floor: Floor, gaps: GapLines) -> None:
        faces = shapely.get_parts(shapely.polygonize([shapely.node(_linework(floor.walls, gaps))]))
        faces = faces[_are_floor(faces, floor)]
        faces = faces[np.argsort(-shapely.area(faces), kind="stable")]
        self._tree = shapely.STRtree(faces)
        self._floor = floor

        across = gaps.ends[:, 1] - gaps.ends[:, 0]
        middles = gaps.ends.mean(axis=1)
        aside = _PROBE_OFFSET * across[:, ::-1] * (1, -1)
        sides = np.sort(np.column_stack([self.region_at(middles + aside), self.region_at(middles - aside)]))
        kept = np.flatnonzero(gaps.is_passable & (sides[:, 0] != NO_REGION))
        kept = kept[np.argsort(norm(across[kept]), kind="stable")]
        ends = zip(as_tuples(gaps.ends[kept, 0]), as_tuples(gaps.ends[kept, 1]), strict=True)
        pairs = [(first, second) for first, second in sides[kept].tolist()]
        widths = norm(across[kept]).tolist()
        ranks = gaps.importance[kept].tolist(), (gaps.importance[kept] >= MAJOR_IMPORTANCE).tolist()
        self.chokepoints = tuple(map(Chokepoint, as_tuples(middles[kept]), widths, ends, pairs, *ranks))

        exits: list[dict[int, int]] = [{} for _ in faces]
        for number, (first, second) in enumerate(pairs):
            exits[first][number], exits[second][number] = second, first
        self.regions = tuple(
            Region(faces[index], area, tuple(exits[index]), tuple(sorted({*exits[index].values()} - {index})))
            for index, area in enumerate(shapely.area(faces).tolist())
        )

    def region_at(self, points: Floats) -> Ints:
        """The region of each point, or NO_REGION. A point on a chokepoint is in the larger region."""
        point, region = self._tree.query(shapely.points(points))
        shapely.prepare(self._tree.geometries)
        is_inside = shapely.intersects_xy(self._tree.geometries[region], *points[point].T)
        found = np.full(len(points), len(self._tree.geometries))
        np.minimum.at(found, point[is_inside], region[is_inside])
        found[found == len(self._tree.geometries)] = NO_REGION

        # A point on a slanting wall is floor, though rounding may put it just outside every region.
        missed = np.flatnonzero((found == NO_REGION) & are_within(points, self._floor.bounds))
        missed = missed[self._floor.nearest(points[missed]).distance >= 0]
        found[missed] = self._tree.nearest(shapely.points(points[missed]))
        return found


def _are_floor(faces: Any, floor: Floor) -> Bools:
    """Which faces are floor. Any inner point tells, or the deepest point if the first is on a wall."""
    distance = floor.nearest(shapely.get_coordinates(shapely.point_on_surface(faces))).distance
    radii = shapely.maximum_inscribed_circle(faces[distance == 0])
    distance[distance == 0] = floor.nearest(shapely.get_coordinates(radii)[::2]).distance
    return distance > 0


def _linework(walls: Walls, gaps: GapLines) -> Any:
    """The walls and the gaps. Each end of a gap becomes a vertex of its wall, so that the two surely meet."""
    wall = np.concatenate([np.arange(len(walls.starts)), gaps.wall.ravel()])
    order = np.lexsort((np.concatenate([np.zeros(len(walls.starts)), gaps.along.ravel()]), wall))
    points = np.vstack([walls.starts, gaps.ends.reshape(-1, 2)])[order]
    rings = shapely.linearrings(points, indices=walls.ring[wall[order]])
    return shapely.multilinestrings(np.concatenate([rings, shapely.linestrings(gaps.ends)]))
