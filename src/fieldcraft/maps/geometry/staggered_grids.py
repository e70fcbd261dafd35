"""Grids of hexagons or diamonds, in which every other row or column is shifted by half a cell."""

from typing import NamedTuple

import numpy as np
import shapely
from shapely import MultiPolygon, Polygon

from fieldcraft.core.tables import Bools, Ints
from fieldcraft.maps.geometry.polygons import polygonal_part
from fieldcraft.maps.limits import check_wall_edges

# The neighbour beyond each edge of a hexagon, clockwise from its top corner, where rows are shifted.
# Each is (half cells along the row, rows down).
_NEIGHBOURS = ((1, -1), (2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1))


class Stagger(NamedTuple):
    """The shape and arrangement of the cells. Lengths are whole numbers, so that neighbours meet exactly.

    A *line* is a row, or a column if it is the columns that are shifted.
    """

    shifts_columns: bool
    shifted_parity: int  # 1 if the odd lines are shifted, 0 if the even ones are
    half_width: int  # half a cell's size along its line
    tip: int  # how far a cell's point reaches into the next line
    side: int  # the length of the edge between two neighbours in a line; 0 for a diamond

    @property
    def pitch(self) -> tuple[int, int]:
        """The distance from one column to the next, and from one row to the next."""
        along, across = 2 * self.half_width, self.tip + self.side
        return (across, along) if self.shifts_columns else (along, across)

    @property
    def outline(self) -> Ints:
        """The six corners of a cell, from the top left of its box. A diamond has two of them twice."""
        half, tip, side = self.half_width, self.tip, self.side
        along = half * np.array([1, 2, 2, 1, 0, 0])
        across = np.array([0, tip, tip + side, 2 * tip + side, tip + side, tip])
        return np.column_stack([across, along] if self.shifts_columns else [along, across])

    def corners(self, cells: Ints) -> Ints:
        """The top left of the box round each of `cells`, which are (column, row) pairs."""
        across = 0 if self.shifts_columns else 1
        corners = cells * self.pitch
        corners[:, 1 - across] += self.half_width * (cells[:, across] % 2 == self.shifted_parity)
        return corners

    def trace(self, cells: Bools, first: Ints) -> Polygon | MultiPolygon:
        """The exact outline of the true cells. `first` is the (column, row) of `cells[0, 0]`."""
        edges = self._outer_edges(cells, first)
        faces = shapely.get_parts(shapely.polygonize(np.asarray(shapely.linestrings(edges))))
        if not len(faces):
            return MultiPolygon()
        # A face is made of true cells if its outline runs the same way round as theirs do.
        rings = shapely.get_exterior_ring(shapely.orient_polygons(faces, exterior_cw=self.shifts_columns))
        start, end = (shapely.get_coordinates(shapely.get_point(rings, index)) for index in (0, 1))
        is_filled = np.isin((2 * start + end) @ (1, 1j), (2 * edges[:, 0] + edges[:, 1]) @ (1, 1j))
        return polygonal_part(MultiPolygon(list(faces[is_filled])).simplify(0))

    def _outer_edges(self, cells: Bools, first: Ints) -> Ints:
        """The edges between true cells and others, as [edge, end, axis], directed as in `outline`."""
        lines = np.pad(cells.T if self.shifts_columns else cells, 1)
        first_line = first[0 if self.shifts_columns else 1]
        height, width = lines.shape
        batches = []
        count = 0
        for corner, (halves, down) in enumerate(_NEIGHBOURS):
            edge = self.outline[[corner, (corner + 1) % len(_NEIGHBOURS)]]
            if (edge[0] == edge[1]).all():
                continue
            for top in (0, 1):  # the lines of one parity, then the others
                step = (halves + ((first_line + top) % 2 == self.shifted_parity)) // 2
                beyond = lines[1 + top + down : height - 1 + down : 2, 1 + step : width - 1 + step]
                is_outer = lines[1 + top : -1 : 2, 1:-1] & ~beyond
                check_wall_edges(count := count + int(np.count_nonzero(is_outer)))
                found = np.argwhere(is_outer) * (2, 1) + (top, 0)
                places = self.corners((found if self.shifts_columns else found[:, ::-1]) + first)
                batches.append(places[:, None] + edge)
        return np.concatenate(batches)
