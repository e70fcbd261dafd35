"""The standard family of generated maps, which all have one size and routes of several widths.

Each kind carves floor out of solid rock. Every edit is repeated at 180 degrees, so both sides are equal.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import scipy  # which loads its slow parts on first use
import shapely

from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Bools, Floats
from fieldcraft.maps.level import Level, Marker

COLUMNS, ROWS = 97, 65  # both odd, so that the flag stands in the middle of a cell

_CENTRE = np.array([COLUMNS / 2, ROWS / 2])
_BASE_RADIUS = 5.5  # cells of floor kept clear round each base
_FLAG_RADIUS = 3.5  # cells of floor kept clear round the flag
_ROUGH = 0.25  # cells; more than the error of a buffer's polygon
_MIN_OBSTACLE_CELLS = 4  # smaller obstacles are removed


class _Canvas:
    """The grid of a map that is being generated, with the seeded random numbers that shape it."""

    def __init__(self, seed: int) -> None:
        # NumPy promises that this generator's numbers never change, so a map's name always means that map.
        self.random = np.random.RandomState(seed % 2**32)
        self.floor = np.zeros((ROWS, COLUMNS), bool)
        self.base = np.array([8.5, self.random.randint(20, ROWS - 20) + 0.5])
        self.y, self.x = np.mgrid[:ROWS, :COLUMNS] + 0.5

    def carve(self, cells: Bools) -> None:
        """Turn the masked cells, and their opposites through the centre, into floor."""
        self.floor |= cells | cells[::-1, ::-1]

    def fill(self, cells: Bools) -> None:
        """Turn the masked cells, and their opposites through the centre, into wall."""
        self.floor &= ~(cells | cells[::-1, ::-1])

    def box(self, centre: Floats, width: float, height: float) -> Bools:
        """A mask of the cells in a rectangle."""
        return np.asarray((abs(self.x - centre[0]) <= width / 2) & (abs(self.y - centre[1]) <= height / 2))

    def thick_line(self, points: Floats, width: float) -> Bools:
        """A mask of the cells within half of `width` of the polyline through `points`."""
        line = shapely.LineString([points[0], *points])
        # Measuring is slow, so it is kept for the cells between two rough outlines of the result.
        mask, is_near = (
            shapely.contains_xy(line.buffer(width / 2 + margin), self.x, self.y)
            for margin in (-_ROUGH, _ROUGH)
        )
        is_unsure = is_near & ~mask
        mask[is_unsure] = shapely.dwithin(
            line, shapely.points(self.x[is_unsure], self.y[is_unsure]), width / 2
        )
        return np.asarray(mask)

    def routes(self) -> list[tuple[Floats, float]]:
        """The waypoints and width of three routes: base to flag, base to base by a flank, flank to flag."""
        widths = self.random.permutation([2.0, 4.0, 8.0])
        flank = np.array([[20, 11], [40, 9], [60, 10], [78, 13]]) + self.random.uniform(-3, 3, (4, 2))
        bend = (self.base + _CENTRE) / 2 + self.random.uniform(-5, 5, 2)
        return [
            (np.array([self.base, bend, _CENTRE]), widths[0]),
            (np.array([self.base, *flank, 2 * _CENTRE - self.base]), widths[1]),
            (np.array([flank[1], _CENTRE]), widths[2]),
        ]

    def winding_line(self, waypoints: Floats, sway: float) -> Floats:
        """A line that swings up to `sway` cells either side of a route, smoothed by Chaikin's algorithm."""
        points = [waypoints[0]]
        for start, end in pairwise(waypoints):
            across = (end - start)[::-1] * (1, -1) / np.linalg.norm(end - start)
            swing = across * sway * self.random.uniform(0.4, 1) * self.random.choice([-1, 1])
            points += [(2 * start + end) / 3 + swing, (start + 2 * end) / 3 - swing, end]
        line: Floats = np.clip(points, 4, (COLUMNS - 4, ROWS - 4))
        for _ in range(2):
            cuts = np.stack([3 * line[:-1] + line[1:], line[:-1] + 3 * line[1:]], axis=1) / 4
            line = np.vstack([line[0], cuts.reshape(-1, 2), line[-1]])
        return line


def _rooms(canvas: _Canvas) -> None:
    """Rooms joined by corridors that turn at right angles"""
    for waypoints, width in canvas.routes():
        waypoints = np.floor(waypoints) + 0.5
        side = min(width - 1, 5.0) if width > 2 else 2.0
        for start, end in pairwise(waypoints):
            corner = np.array([start[0], end[1]] if canvas.random.rand() < 0.5 else [end[0], start[1]])
            for one, other in ((start, corner), (corner, end)):
                canvas.carve(canvas.box((one + other) / 2 + 0.25, *(abs(other - one) + side)))
            canvas.carve(canvas.box(end, *canvas.random.randint(6, 14, 2)))


def _caves(canvas: _Canvas) -> None:
    """Rough chambers joined by tunnels"""
    noise = scipy.ndimage.gaussian_filter(canvas.random.normal(size=(ROWS, COLUMNS)), 2.6)
    noise += noise[::-1, ::-1]
    canvas.carve(noise > np.quantile(noise, 0.62))
    for waypoints, width in canvas.routes():
        canvas.carve(canvas.thick_line(canvas.winding_line(waypoints, sway=3), width * 0.75 + 1))


def _arena(canvas: _Canvas) -> None:
    """Open ground with blocks and low walls for cover"""
    canvas.carve(np.ones_like(canvas.floor))
    canvas.fill(canvas.box(np.array([_CENTRE[0], 4.5]), canvas.random.randint(30, 50), 1))
    for _ in range(22):
        centre = np.floor(canvas.random.uniform((12, 8), (COLUMNS - 12, ROWS - 8))) + 0.75
        size = [(1, 9), (9, 1), (3, 3), (5, 4), (4, 7)][canvas.random.randint(5)]
        if canvas.floor[canvas.box(centre, size[0] + 4, size[1] + 4)].all():
            canvas.fill(canvas.box(centre, *size))


def _winding(canvas: _Canvas) -> None:
    """Winding lanes through solid rock"""
    for waypoints, width in canvas.routes():
        canvas.carve(canvas.thick_line(canvas.winding_line(waypoints, sway=7), width + 0.4))


# The function that carves each kind of map. `fieldcraft list` prints its docstring as the kind's summary.
STANDARD_KINDS: dict[str, Callable[[_Canvas], None]] = {
    "rooms": _rooms,
    "caves": _caves,
    "arena": _arena,
    "winding": _winding,
}


def draw_standard_map(kind: str, seed: int) -> Level:
    """The map of one of `STANDARD_KINDS` that has this seed."""
    canvas = _Canvas(derive_key(kind, seed))
    STANDARD_KINDS[kind](canvas)
    canvas.carve(canvas.thick_line(canvas.base[None], 2 * _BASE_RADIUS))
    canvas.carve(canvas.thick_line(_CENTRE[None], 2 * _FLAG_RADIUS))
    canvas.fill(~canvas.box(_CENTRE, COLUMNS - 2, ROWS - 2))

    obstacles, _ = scipy.ndimage.label(~canvas.floor, np.ones((3, 3), bool))
    too_small = np.bincount(obstacles.ravel()) < _MIN_OBSTACLE_CELLS
    pieces, _ = scipy.ndimage.label(canvas.floor | too_small[obstacles])
    places = [("base", canvas.base), ("base", 2 * _CENTRE - canvas.base), ("flag", _CENTRE)]
    markers = [Marker(shapely.Point(point), name) for name, point in places]
    return Level.from_grid(pieces == pieces[ROWS // 2, COLUMNS // 2], markers=markers, name=f"{kind}:{seed}")
