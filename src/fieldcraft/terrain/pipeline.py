"""The stages of an analysis, and what each stage needs from the others. Start reading here."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import Level
from fieldcraft.terrain.chokepoints import find_gap_lines
from fieldcraft.terrain.clearance import Floor
from fieldcraft.terrain.cover_and_ambush import Spots, SpotSearch, choose_spot_scales
from fieldcraft.terrain.geometry import query_in_batches, weighted_median
from fieldcraft.terrain.junctions_and_dead_ends import Branches
from fieldcraft.terrain.medial_axis import medial_axis, trace_outline
from fieldcraft.terrain.paths.navigator import NavigationData
from fieldcraft.terrain.regions import RegionPartition
from fieldcraft.terrain.skeleton import build_skeleton
from fieldcraft.terrain.skeleton_mapping import SkeletonMapping
from fieldcraft.terrain.traffic import measure_traffic
from fieldcraft.terrain.width_and_curvature import SkeletonMeasures, measure_skeleton

_MAX_SMOOTHING = 1.5  # times `Lattice.min_detail`; the outline is never this far from the true walls
_SPOT_TRAFFIC_STARTS = 48  # a rough estimate of the traffic is enough to tell spots which routes are busy


class Pipeline:
    """The results of every stage for one level and radius. Stages after the skeleton run on first use."""

    def __init__(self, level: Level, radius: float) -> None:
        self.level = level
        self.radius = radius
        self.floor = Floor(level.floor)
        self._outline = outline = trace_outline(level, self.floor.walls)
        axis = medial_axis(outline)
        self.skeleton, vertices = build_skeleton(outline, axis, radius)
        self.mapping = SkeletonMapping(outline, axis, vertices)
        self.navigation = NavigationData(level, radius, self.floor.clearance)

    @cached_property
    def measures(self) -> SkeletonMeasures:
        """Width, curvature and bend at each vertex of the skeleton."""
        return measure_skeleton(self.skeleton, self.level.cell_size)

    @cached_property
    def partition(self) -> RegionPartition:
        """The regions and the chokepoints."""
        return RegionPartition(self.floor, find_gap_lines(self._outline, self.floor, self.radius))

    @cached_property
    def branches(self) -> Branches:
        """The junctions and dead ends. A vertex that smoothing left inside a wall is first moved out."""
        wall, along, distance = self.floor.nearest(self.skeleton.points)
        points = np.where((distance < 0)[:, None], self.floor.walls.at(wall, along), self.skeleton.points)
        return Branches(replace(self.skeleton, points=points))

    @cached_property
    def traffic(self) -> Floats:
        """The traffic at each vertex of the skeleton."""
        return measure_traffic(self.skeleton, self.mapping.areas())

    @cached_property
    def spots(self) -> Spots:
        """The "cover" and the "ambush" spots."""
        areas = self.mapping.areas()
        reach, standoff = choose_spot_scales(
            self.level, self.radius, weighted_median(self.measures.width, areas)
        )
        traffic = measure_traffic(self.skeleton, areas, _SPOT_TRAFFIC_STARTS)
        sight = self.navigation.sight_space
        return Spots(SpotSearch(sight, self.floor, reach, standoff, self.skeleton.points, traffic))

    def measure(self, name: str, xy: ArrayLike) -> Any:
        """Evaluate "clearance", "exposure", "traffic" or a field of `SkeletonMeasures` at the points `xy`."""
        if name == "clearance":
            return query_in_batches(xy, self.floor.bounds, self.floor.clearance)
        if name == "exposure":
            return query_in_batches(xy, self.floor.bounds, self._exposure_batch)
        return self.interpolate(self.traffic if name == "traffic" else getattr(self.measures, name), xy)

    def interpolate(self, values: Floats, xy: ArrayLike) -> Any:
        """Read `values`, one for each skeleton vertex, at the places to which the points `xy` map."""
        return query_in_batches(xy, self.floor.bounds, partial(self._interpolate_batch, values))

    def _exposure_batch(self, points: Floats) -> Floats:
        in_wall = np.isnan(self.floor.clearance(points))
        return np.where(in_wall, np.nan, self.navigation.sight_space.exposure(points))

    def _interpolate_batch(self, values: Floats, points: Floats) -> Floats:
        """NaN in a wall. Only points near the smoothed outline need testing against the true walls."""
        results, distances = self.mapping.interpolate(values, points)
        near_wall = np.flatnonzero(distances < _MAX_SMOOTHING)
        results[near_wall[np.isnan(self.floor.clearance(points[near_wall]))]] = np.nan
        return results
