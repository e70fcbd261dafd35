"""Baking what bots can know of the terrain. Each word is baked when the first bot that uses it arrives.

Smoothing and sampling are not quite symmetric, and would let the sides of a fair level sense differently,
so whatever is baked is given the symmetries that the ground has.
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

from fieldcraft.core.tables import Bools, Floats, Ints, columns
from fieldcraft.games.ctf.placebo import wrong_places
from fieldcraft.games.ctf.placement import symmetries
from fieldcraft.games.ctf.scale import Footing
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.state import FIRST_LANE, FLAG_HOME, POSTS_NEARBY, Board
from fieldcraft.games.ctf.vocabulary import LANES, POST_KINDS
from fieldcraft.terrain.analysis import Terrain
from fieldcraft.terrain.nav_grid import cell_centres
from fieldcraft.terrain.paths.flow_field import FlowFieldSolver
from fieldcraft.terrain.paths.route_table import min_costs_from_hubs

_EXPOSURE_SAMPLES = 12_000  # at most, about; other cells take a neighbour's
_AT_CHOKEPOINT = 2.0  # diameters from its line
_POST_SHIFT = 1.5  # diameters that a post may be moved to where a bot can stand
_DISLIKE = 8.0  # how many times as long a lane may be, to keep to its kind of ground
_DIRECT = 1.15  # ways that are no more than this times the shortest are the direct way


class Surveyor:
    def __init__(
        self, terrain: Terrain, footing: Footing, settings: CtfSettings, board: Board, landmarks: Floats
    ) -> None:
        self._terrain, self._footing, self._settings = terrain, footing, settings
        self._board, self._landmarks = board, landmarks
        self._survey = columns(board.survey)
        self._cells, self._centres = np.flatnonzero(footing.standable), cell_centres(footing.standable)
        self._places = footing.grid.to_level(self._centres)
        self._flips = list(symmetries(footing))
        self._lock = threading.Lock()
        self._sources: Ints | slice = slice(None)  # the cell whose terrain is sensed in each
        self._bake_classes()
        if settings.placebo:  # only now, so that the true ground still prompts every bot to think
            self._sources = wrong_places(footing.standable, self._flips, landmarks, self._survey["width"])
            self._survey[:] = self._survey[self._sources]

        self._chores: dict[str, Callable[[], None]] = {
            "traffic": lambda: self._fill("traffic", terrain.traffic(self._places)),
            "exposure": self._bake_exposure,
            "atChokepoint": self._bake_chokepoints,
            "inDeadEnd": lambda: self._fill("in_dead_end", terrain.in_dead_end(self._places)),
            **{lane: partial(self._bake_lane, lane) for lane in LANES},
            **{
                word: partial(self._bake_posts, kind)
                for kind, words in enumerate(POST_KINDS)
                for word in words
            },
        }

    def provide(self, words: Iterable[str]) -> None:
        with self._lock:
            for word in self._chores.keys() & words:
                self._chores[word]()
                del self._chores[word]

    def _as_sensed(self, cells: NDArray[Any]) -> NDArray[Any]:
        return cells.ravel()[self._sources].reshape(cells.shape)

    def _fill(self, column: str, values: Floats | Bools) -> None:
        cells = np.zeros(self._footing.standable.shape)
        cells.flat[self._cells] = np.nan_to_num(values)
        for axes in self._flips:
            cells = (cells + np.flip(cells, axes)) / 2
        self._survey[column] = np.round(self._as_sensed(cells).ravel(), 4)

    def _bake_classes(self) -> None:
        """These are always baked, since entering another class of ground prompts every bot alike."""
        footing, settings, survey = self._footing, self._settings, self._survey
        size = footing.diameter * footing.grid.cell_size
        self._fill("width", self._terrain.width(self._places) / size)
        self._fill("curvature", self._terrain.curvature(self._places) * size)
        self._fill("clearance", footing.grid.clearance[footing.standable] / footing.diameter)
        width, curvature = survey["width"], survey["curvature"]
        survey["width_class"] = (width >= settings.narrow_below).astype(int) + (width > settings.open_above)
        survey["curvature_class"] = (curvature <= 1 / settings.tight_below).astype(int) + (
            curvature < 1 / settings.loose_above
        )
        columns(self._board.ground)["terrain_class"] = 3 * survey["width_class"] + survey["curvature_class"]

    def _bake_exposure(self) -> None:
        standable = self._footing.standable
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
        size = self._footing.diameter * self._footing.grid.cell_size
        lines = shapely.MultiLineString([gap.ends for gap in self._terrain.chokepoints if gap.width >= size])
        tree = KDTree(shapely.get_coordinates(shapely.segmentize(lines, size / 2)))
        distance, _ = tree.query(self._places, distance_upper_bound=_AT_CHOKEPOINT * size)
        self._fill("at_chokepoint", np.isfinite(distance))

    def _bake_posts(self, kind: int) -> None:
        """For each hub of the route table, the posts that are the shortest walk from it."""
        footing, routes = self._footing, self._board.routes
        things = getattr(self._terrain, ("chokepoints", "cover_spots", "ambush_spots")[kind])
        wanted = footing.grid.to_grid(np.reshape([thing.position for thing in things], (-1, 2)))
        distance, nearest = map(np.asarray, KDTree(self._centres).query(wanted))
        is_post = np.zeros(footing.standable.shape, bool)
        is_post.flat[self._cells[nearest[distance <= max(_POST_SHIFT * footing.diameter, 1)]]] = True
        for axes in self._flips:
            numbers = np.arange(is_post.size).reshape(is_post.shape)
            is_post &= numbers <= np.flip(numbers, axes)
            is_post |= np.flip(is_post, axes)
        is_post = self._as_sensed(is_post)

        cells, posts = np.flatnonzero(is_post), columns(self._board.posts)[kind]
        walks = min_costs_from_hubs(routes, cells)
        order = np.argsort(walks, axis=1, kind="stable")[:, :POSTS_NEARBY]
        posts["walk"], listed = math.inf, posts[:, : order.shape[1]]
        listed["cell"], listed["walk"] = cells[order], np.take_along_axis(walks, order, axis=1)
        listed["x"], listed["y"] = cell_centres(is_post).T[:, order]

    def _bake_lane(self, lane: str) -> None:
        """A field to the flag's home, on which unwanted ground is dearer."""
        settings, footing = self._settings, self._footing
        tolls = np.where(footing.standable, footing.grid.cost, math.inf)
        width = self._survey["width"].reshape(tolls.shape).clip(min=1e-3)
        if lane == "narrowLane":
            dislike = (width / max(settings.narrow_below, 1)) ** 2 * 2
        elif lane == "wideLane":
            dislike = (settings.open_above / width) ** 2 * 2
        else:
            plain = FlowFieldSolver(tolls)
            *bases, flag = (plain.cost_map(*place) for place in self._landmarks)
            is_direct = np.any([base + flag <= _DIRECT * (base + flag).min() for base in bases], axis=0)
            dislike = _DISLIKE * self._as_sensed(is_direct)
        field = FlowFieldSolver(tolls * np.clip(dislike, 1, _DISLIKE)).solve(*self._landmarks[FLAG_HOME])
        columns(self._board.headings)[FIRST_LANE + LANES.index(lane), field.cells] = columns(field.headings)
