"""The stages of an analysis, and what each needs from the others. Only the skeleton is made at once."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import Level, sample_area
from fieldcraft.terrain.axis import medial_axis
from fieldcraft.terrain.basins import find_basins
from fieldcraft.terrain.branches import Branches
from fieldcraft.terrain.features import Features, measure_features
from fieldcraft.terrain.floor import Floor
from fieldcraft.terrain.gaps import place_gaps
from fieldcraft.terrain.mapping import Mapping
from fieldcraft.terrain.outline import trace_outline
from fieldcraft.terrain.paths.navigator import Chart
from fieldcraft.terrain.regions import Partition
from fieldcraft.terrain.skeleton import build_skeleton
from fieldcraft.terrain.spots import Spot, Survey, find_spots
from fieldcraft.terrain.traffic import measure_traffic

_SMOOTHING = 1.5  # grains; the outline is never this far from the true walls
_FLOOR_SAMPLES = 4000


class Stages:
    """Points are (n, 2) and finite."""

    def __init__(self, level: Level, radius: float) -> None:
        self._level, self._radius, self._is_tiled = level, radius, level.cell_size is not None
        self._outline = outline = trace_outline(level)
        self._axis = axis = medial_axis(outline)
        self._basins = find_basins(axis, outline.least_clearance(radius), outline.lattice.grain)
        self.skeleton, nodes = build_skeleton(outline, axis, radius, self._basins.peaks)
        self.mapping = Mapping(outline, axis, nodes)
        self.floor = Floor(level.floor)
        self.chart = Chart(level, radius, self.floor.clearance)

    @cached_property
    def features(self) -> Features:
        return measure_features(self.skeleton, self._level.cell_size)

    @cached_property
    def partition(self) -> Partition:
        gaps = place_gaps(
            self._outline,
            self._axis,
            self.skeleton,
            self._basins.gaps,
            self.floor.walls,
            self.floor.index,
            radius=self._radius,
            is_tiled=self._is_tiled,
        )
        return Partition(self.floor, gaps)

    @cached_property
    def branches(self) -> Branches:
        """Smoothing can leave a node just inside a wall, which is no place to send an agent."""
        wall, along, distance = self.floor.nearest(self.skeleton.points)
        points = np.where((distance < 0)[:, None], self.floor.walls.at(wall, along), self.skeleton.points)
        return Branches(replace(self.skeleton, points=points))

    @cached_property
    def traffic(self) -> Floats:
        return measure_traffic(self.skeleton, self.mapping.areas())

    @cached_property
    def spots(self) -> tuple[tuple[Spot, ...], tuple[Spot, ...]]:
        samples = sample_area(self._level.floor, _FLOOR_SAMPLES)
        # "Near" is a typical width, within reason: not a whole hall, nor one turn of a maze.
        side = math.sqrt(self._level.floor.area)
        widths = np.nan_to_num(self.on_skeleton(self.features.width, samples))
        reach = max(float(np.clip(np.median(widths), side / 25, side / 6)), 4 * self._radius)
        standoff = max(1.05 * self._radius, min(reach / 12, (self._level.cell_size or math.inf) / 2))
        survey = Survey(
            self.chart.sight, self.floor, samples, reach, standoff, self.skeleton.points, self.traffic
        )
        return find_spots(survey)

    def exposure(self, points: Floats) -> Floats:
        return np.where(np.isnan(self.floor.clearance(points)), np.nan, self.chart.sight.share_seen(points))

    def on_skeleton(self, values: Floats, points: Floats) -> Floats:
        """`values` has one for each node. Only near the outline must the true walls say what is floor."""
        answers, grains = self.mapping.read(values, points)
        doubtful = np.flatnonzero(grains < _SMOOTHING)
        answers[doubtful[np.isnan(self.floor.clearance(points[doubtful]))]] = np.nan
        return answers
