"""Regions and chokepoints: the floor, cut at its gaps."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from fieldcraft.core.tables import Bools, Floats, Ints
from fieldcraft.terrain.floor import Floor
from fieldcraft.terrain.gaps import Gaps
from fieldcraft.terrain.points import Point, as_tuples
from fieldcraft.terrain.walls import Walls, norm

NO_REGION = -1

_ASIDE = 1e-4  # of a gap's width: how far from it to look for the region on each side


@dataclass(frozen=True)
class Chokepoint:
    """A gap that is markedly narrower than the ground on both sides of it."""

    position: Point
    width: float
    ends: tuple[Point, Point]  # on the walls
    regions: tuple[int, int]  # as indices of `Terrain.regions`


@dataclass(frozen=True)
class Region:
    """The floor between chokepoints. Regions cover the floor, and do not overlap."""

    geometry: shapely.Polygon = field(repr=False)
    area: float
    chokepoints: tuple[int, ...]  # as indices of `Terrain.chokepoints`
    neighbours: tuple[int, ...]  # the regions that they lead to, each once


class Partition:
    """Regions come largest first, and chokepoints narrowest first."""

    def __init__(self, floor: Floor, gaps: Gaps) -> None:
        faces = shapely.get_parts(shapely.polygonize([shapely.node(_linework(floor.walls, gaps))]))
        faces = faces[_are_floor(faces, floor)]
        faces = faces[np.argsort(-shapely.area(faces), kind="stable")]
        self._tree, self._floor = shapely.STRtree(faces), floor

        across = gaps.ends[:, 1] - gaps.ends[:, 0]
        middles, aside = gaps.ends.mean(axis=1), _ASIDE * across[:, ::-1] * (1, -1)
        sides = np.sort(np.column_stack([self.region_at(middles + aside), self.region_at(middles - aside)]))
        kept = np.flatnonzero(gaps.is_passable & (sides[:, 0] != sides[:, 1]) & (sides[:, 0] != NO_REGION))
        kept = kept[np.argsort(norm(across[kept]), kind="stable")]
        self.chokepoints = tuple(
            Chokepoint(position, width, (one, other), (first, second))
            for position, width, one, other, (first, second) in zip(
                as_tuples(middles[kept]),
                norm(across[kept]).tolist(),
                as_tuples(gaps.ends[kept, 0]),
                as_tuples(gaps.ends[kept, 1]),
                sides[kept].tolist(),
                strict=True,
            )
        )

        exits: list[dict[int, int]] = [{} for _ in faces]
        for number, (first, second) in enumerate(sides[kept].tolist()):
            exits[first][number], exits[second][number] = second, first
        self.regions = tuple(
            Region(face, face.area, tuple(ways), tuple(sorted(set(ways.values()))))
            for face, ways in zip(faces, exits, strict=True)
        )

    def region_at(self, points: Floats) -> Ints:
        """A point on a chokepoint is in the larger region."""
        point, region = self._tree.query(shapely.points(points))
        shapely.prepare(self._tree.geometries)
        is_inside = shapely.intersects_xy(self._tree.geometries[region], *points[point].T)
        found = np.full(len(points), len(self._tree.geometries))
        np.minimum.at(found, point[is_inside], region[is_inside])
        found[found == len(self._tree.geometries)] = NO_REGION

        # A point on a slanting wall is floor, though rounding may put it just outside every region.
        missed = np.flatnonzero((found == NO_REGION) & np.isfinite(points).all(axis=1))
        missed = missed[self._floor.nearest(points[missed]).distance >= 0]
        found[missed] = self._tree.nearest(shapely.points(points[missed]))
        return found


def _are_floor(faces: Any, floor: Floor) -> Bools:
    """Any point in a face tells, unless it happens to be too near a wall. Then the deepest point does."""
    distance = floor.nearest(shapely.get_coordinates(shapely.point_on_surface(faces))).distance
    radii = shapely.maximum_inscribed_circle(faces[distance == 0])
    distance[distance == 0] = floor.nearest(shapely.get_coordinates(radii)[::2]).distance
    return distance > 0


def _linework(walls: Walls, gaps: Gaps) -> Any:
    """The walls and the gaps. Each end of a gap becomes a vertex of its wall, so that the two surely meet."""
    wall = np.concatenate([np.arange(len(walls.starts)), gaps.wall.ravel()])
    order = np.lexsort((np.concatenate([np.zeros(len(walls.starts)), gaps.along.ravel()]), wall))
    points = np.vstack([walls.starts, gaps.ends.reshape(-1, 2)])[order]
    rings = shapely.linearrings(points, indices=walls.ring[wall[order]])
    return shapely.multilinestrings(np.concatenate([rings, shapely.linestrings(gaps.ends)]))
