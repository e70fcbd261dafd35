"""Baking the terrain senses and targets, either true or, with the `placebo` setting, displaced.

Smoothing and sampling are not quite symmetric, which would let the two sides of a fair level sense different
values. So every baked value is given the symmetries of the level.
"""

import math
import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Bools, Floats, Ints, columns
from fieldcraft.games.ctf.baked_level import flag_homes, word_tables
from fieldcraft.games.ctf.placement import WalkableArea, symmetries
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.sim.state import FLAG_HOME, SPOTS_PER_HUB, LevelTables
from fieldcraft.games.ctf.vocabulary import LANES, SPOT_KINDS
from fieldcraft.terrain.analysis import Terrain
from fieldcraft.terrain.nav_grid import cell_centres
from fieldcraft.terrain.paths.flow_field import FlowFieldSolver
from fieldcraft.terrain.paths.route_table import min_costs_from_hubs

_EXPOSURE_SAMPLES = 12_000  # about the most cells that are measured; the rest copy a neighbour
_AT_CHOKEPOINT = 2.0  # diameters from a chokepoint's line within which `atChokepoint` holds
_MAX_SPOT_SHIFT = 1.5  # diameters that a tactical spot may be moved to reach a standable cell
_MAX_LANE_WEIGHT = 8.0  # how many times longer a lane may be, to keep to its kind of ground
_DIRECT = 1.15  # a route at most this many times the shortest counts as direct
_SLIDES = 12  # random shifts of the floor from which the placebo chooses


class TerrainBaker:
    """Fills in a level's terrain tables. Each word is baked when the first bot that uses it plays."""

    def __init__(
        self,
        terrain: Terrain,
        area: WalkableArea,
        settings: CtfSettings,
        tables: LevelTables,
        landmarks: Floats,
    ) -> None:
        self._terrain, self._area, self._settings = terrain, area, settings
        self._tables, self._landmarks = tables, landmarks
        self._cell_rows = columns(tables.terrain)
        self._cells, self._centres = np.flatnonzero(area.standable), cell_centres(area.standable)
        self._places = area.grid.to_level(self._centres)
        self._flips = list(symmetries(area))
        self._lock = threading.Lock()
        self._sources: Ints | slice = slice(None)  # for each cell, the cell whose terrain is sensed there
        self._bake_classes()
        if settings.placebo:  # after the classes, so that the true terrain still triggers decisions
            self._sources = _placebo_sources(area.standable, self._flips, landmarks, self._cell_rows["width"])
            self._cell_rows[:] = self._cell_rows[self._sources]

        self._pending: dict[str, Callable[[], None]] = {
            "traffic": lambda: self._fill("traffic", terrain.traffic(self._places)),
            "exposure": self._bake_exposure,
            "atChokepoint": self._bake_chokepoints,
            "inDeadEnd": lambda: self._fill("in_dead_end", terrain.in_dead_end(self._places)),
            **{lane: partial(self._bake_lane, lane) for lane in LANES},
        }
        for kind, words in enumerate(SPOT_KINDS):
            self._pending |= dict.fromkeys(words, partial(self._bake_spots, kind))

    def bake_words(self, words: Iterable[str]) -> None:
        """Bake those of `words` that are not yet baked. It may be called from several threads."""
        with self._lock:
            for word in self._pending.keys() & words:
                self._pending[word]()
                del self._pending[word]

    def _as_sensed(self, cells: NDArray[Any]) -> NDArray[Any]:
        return cells.ravel()[self._sources].reshape(cells.shape)

    def _fill(self, column: str, values: Floats | Bools) -> None:
        cells = np.zeros(self._area.standable.shape)
        cells.flat[self._cells] = np.nan_to_num(values)
        for axes in self._flips:
            cells = (cells + np.flip(cells, axes)) / 2
        self._cell_rows[column] = np.round(self._as_sensed(cells).ravel(), 4)

    def _bake_classes(self) -> None:
        """Bake width, curvature and clearance. Every bot needs their classes, as a change is a trigger."""
        area, settings, rows = self._area, self._settings, self._cell_rows
        size = area.diameter * area.grid.cell_size
        self._fill("width", self._terrain.width(self._places) / size)
        self._fill("curvature", self._terrain.curvature(self._places) * size)
        self._fill("clearance", area.grid.clearance[area.standable] / area.diameter)
        width, curvature = rows["width"], rows["curvature"]
        rows["width_class"] = (width >= settings.narrow_below).astype(int) + (width > settings.open_above)
        is_past_tight = curvature <= 1 / settings.tight_below
        rows["curvature_class"] = is_past_tight.astype(int) + (curvature < 1 / settings.loose_above)
        columns(self._tables.ground)["terrain_class"] = 3 * rows["width_class"] + rows["curvature_class"]

    def _bake_exposure(self) -> None:
        standable = self._area.standable
        stride = math.ceil(math.sqrt(len(self._cells) / _EXPOSURE_SAMPLES))
        values = np.full(standable.shape, -1.0)
        is_sampled = (self._centres.astype(int) % stride == 0).all(axis=1)
        values.flat[self._cells[is_sampled]] = self._terrain.exposure(self._places[is_sampled])
        for _ in range(stride):  # step by step, so that no value spreads through a wall
            spread = ndimage.grey_dilation(values, footprint=ndimage.generate_binary_structure(2, 1))
            values = np.where(standable & (values < 0), spread, values)
        exposure = values.flat[self._cells]
        exposure[exposure < 0] = self._terrain.exposure(self._places[exposure < 0])
        self._fill("exposure", exposure)

    def _bake_chokepoints(self) -> None:
        size = self._area.diameter * self._area.grid.cell_size
        lines = shapely.MultiLineString([gap.ends for gap in self._terrain.chokepoints if gap.width >= size])
        tree = KDTree(shapely.get_coordinates(shapely.segmentize(lines, size / 2)))
        distance, _ = tree.query(self._places, distance_upper_bound=_AT_CHOKEPOINT * size)
        self._fill("at_chokepoint", np.isfinite(distance))

    def _bake_spots(self, kind: int) -> None:
        """For each hub of the route table, the spots that are the shortest walk from it."""
        area, routes = self._area, self._tables.routes
        features = getattr(self._terrain, ("chokepoints", "cover_spots", "ambush_spots")[kind])
        wanted = area.grid.to_grid(np.reshape([feature.position for feature in features], (-1, 2)))
        distance, nearest = map(np.asarray, KDTree(self._centres).query(wanted))
        is_spot = np.zeros(area.standable.shape, bool)
        is_spot.flat[self._cells[nearest[distance <= max(_MAX_SPOT_SHIFT * area.diameter, 1)]]] = True
        for axes in self._flips:
            numbers = np.arange(is_spot.size).reshape(is_spot.shape)
            is_spot &= numbers <= np.flip(numbers, axes)
            is_spot |= np.flip(is_spot, axes)
        is_spot = self._as_sensed(is_spot)

        cells, spots = np.flatnonzero(is_spot), columns(self._tables.spots)[kind]
        walks = min_costs_from_hubs(routes, cells)
        order = np.argsort(walks, axis=1, kind="stable")[:, :SPOTS_PER_HUB]
        spots["walk"], listed = math.inf, spots[:, : order.shape[1]]
        listed["cell"], listed["walk"] = cells[order], np.take_along_axis(walks, order, axis=1)
        listed["x"], listed["y"] = cell_centres(is_spot).T[:, order]

    def _bake_lane(self, lane: str) -> None:
        """Bake a flow field to each flag's home, in which ground of the wrong kind costs more."""
        settings, weights, homes = self._settings, self._area.weights, flag_homes(self._settings)
        width = self._cell_rows["width"].reshape(weights.shape).clip(min=1e-3)
        if lane == "narrowLane":
            penalty = (width / max(settings.narrow_below, 1)) ** 2 * 2
        elif lane == "wideLane":
            penalty = (settings.open_above / width) ** 2 * 2
        else:
            plain = FlowFieldSolver(weights)
            costs = [plain.cost_map(*place) for place in self._landmarks]
            trips = [costs[base] + costs[home] for base in (0, 1) for home in homes if home != base]
            is_direct = np.any([trip <= _DIRECT * trip.min() for trip in trips], axis=0)
            penalty = _MAX_LANE_WEIGHT * self._as_sensed(is_direct)
        solver = FlowFieldSolver(weights * np.clip(penalty, 1, _MAX_LANE_WEIGHT))
        for headings, home in zip(word_tables(self._tables)[lane], homes, strict=True):
            field = solver.solve(*self._landmarks[home])
            headings[field.cells] = columns(field.headings)


def _placebo_sources(
    standable: Bools, flips: list[tuple[int, ...]], landmarks: Floats, width: Floats
) -> Ints:
    """For each cell, the wrong cell whose terrain is sensed there. Both sides of `flips` are treated alike.

    The floor is shifted across itself, wrapping round, and matched with itself cell for cell. So each value
    is as common as before, the senses agree with each other, and neighbours mostly stay neighbours. A plain
    shuffle would flicker at every step, and a bot would lose by dithering rather than by being misled.

    The shifts are seeded by the floor's shape, so that errors learnt on one level are useless on the next.
    The chosen shift is the least correlated with true width and distance from the flag, since a value that
    was reliably the opposite of the truth would be as useful as the truth.
    """
    originals = _originals(standable.shape, flips, landmarks[0])
    cells = np.unique(originals[standable.ravel()])
    places = np.column_stack(np.divmod(cells, standable.shape[1]))
    truths = np.column_stack([width[cells], np.linalg.norm(places[:, ::-1] - landmarks[FLAG_HOME], axis=1)])
    truths = (truths - truths.mean(axis=0)) / np.maximum(truths.std(axis=0), np.finfo(float).eps)

    places -= places.min(axis=0)
    extent, here = places.max(axis=0) + 1, _bisection_order(places)
    random = np.random.RandomState(derive_key("placebo", np.packbits(standable).tobytes().hex()) % 2**32)
    there = min(
        (_bisection_order((places + slide) % extent) for slide in random.randint(extent, size=(_SLIDES, 2))),
        key=lambda there: float(np.abs((truths[here] * truths[there]).mean(axis=0)).sum().round(6)),
    )
    sources = np.arange(standable.size)
    sources[cells[here]] = cells[there]
    return np.asarray(sources[originals])


def _originals(shape: tuple[int, ...], flips: list[tuple[int, ...]], base: Floats) -> Ints:
    """For each cell, its mirror image that is nearest to `base`. The seam then lies between the bases."""
    rows, columns = np.indices(shape) + 0.5
    by_distance = np.argsort((columns - base[0]) ** 2 + (rows - base[1]) ** 2, axis=None, kind="stable")
    ranks = np.argsort(by_distance).reshape(shape)
    return np.asarray(by_distance[np.min([ranks, *(np.flip(ranks, axes) for axes in flips)], axis=0).ravel()])


def _bisection_order(places: Ints) -> Ints:
    """The points in the order of a k-d tree's leaves. Equal ranks pair similar parts of two shapes."""
    count = len(places)
    order, ranks = np.arange(count), np.arange(count)
    for depth in range(count.bit_length()):
        along, across = places[order, (depth + 1) % 2], places[order, depth % 2]
        order = order[np.lexsort((across, along, (ranks << depth) // count))]
    return order
