"""The tables of a tactical map, field by field. They never change: closing a door makes new ones.

Positions and lengths are in the level's units, unless a field says otherwise. The kernels beside this file
use only + - * / and sqrt, in float64, so that a port to another language can give the same bits.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldcraft.core.tables import Float32, Int16, Int32, Table

NO_SPOT = -1

# Where in its cell the point that `EdgeCell.is_inside` describes lies, as shares of the cell's side. The
# numbers are arbitrary, so that no edge passes through the point.
PROBE_X = 0.4142135623730951
PROBE_Y = 0.5772156649015329


class TacticalSpot:
    """A place where the agent's body fits. The measures are `Terrain`'s, with every door open."""

    x: float
    y: float
    width: Float32
    curvature: Float32  # 1 / length
    clearance: Float32
    exposure: Float32  # 0 to 1
    traffic: Float32  # 0 to 1
    first_link: Int32  # its links are `links[first_link:end_link]`, shortest first
    end_link: Int32
    is_chokepoint: bool


class Link:
    """A straight walk to a nearby spot. That spot has a link back, with the same cost."""

    spot: Int32
    cost: Float32  # the length, weighted by the ground's travel cost; infinite through a closed door


class Grid(NamedTuple):
    """Where some square cells lie. Their rows are stored one after another, from the least y."""

    left: float  # the least x of the first column
    top: float  # the least y of the first row
    side: float  # of a cell
    columns: int
    rows: int


class Vertex:
    """A corner of an outline, in lattice units."""

    x: Int32
    y: Int32


class EdgeCell:
    """One cell of the grid over an outline."""

    first_edge: Int32  # its edges are `Space.edges` from here up to the next cell's `first_edge`
    skip: Int16  # no cell within this many columns and rows has an edge, unless it is this cell itself
    is_inside: bool  # whether the point at (PROBE_X, PROBE_Y) of the cell is inside the outline


class DoorBox:
    """The bounding box of a closed door, in lattice units."""

    left: float
    top: float
    right: float
    bottom: float
    first_edge: int  # its outline is `Space.door_edges[first_edge:end_edge]`
    end_edge: int


class DoorEdge:
    """A side of a closed door, in lattice units. The door is on its left."""

    x0: float
    y0: float
    x1: float
    y1: float
    preceding: int  # the side that ends at (x0, y0), as an index of `Space.door_edges`


class Space(NamedTuple):
    """An area within which straight lines are tested: an outline, less the closed doors.

    The outline is on a lattice of whole numbers from 0 to 2 ** 30. A point of the level is at
    (point - origin) / unit on the lattice.

    Edge i runs from `vertices[i]` to `vertices[i + 1]`, with the inside on its left, and the edge before it
    starts at `vertices[i - 1]`. So each ring is stored between a copy of its last vertex and a copy of its
    first. Where walls touch at a point, a ring turns so as to keep to one wedge of the inside.
    """

    origin_x: float
    origin_y: float
    unit: float  # the length of one lattice unit in the level
    vertices: Table[Vertex]
    grid: Grid  # in lattice units; the outline does not reach its border
    cells: Table[EdgeCell]  # one for each cell of `grid`, and one more that ends the last cell's edges
    edges: NDArray[np.int32]  # for each cell in turn, the edges that cross it or pass within a small margin
    doors: Table[DoorBox]
    door_edges: Table[DoorEdge]


class CostCell:
    """One cell of the grid of travel costs."""

    cost: Float32  # 1 on plain ground
    skip: Int16  # every cell within this many columns and rows has the same cost


class TacticalTables(NamedTuple):
    """A tactical map, with its doors in one state."""

    spots: Table[TacticalSpot]  # in the order of the cells of `spot_grid` that hold them
    links: Table[Link]
    spacing: float  # between neighbouring spots on open ground
    detail: float  # the least distance by which it is worth moving a corner of a path
    # Bit j % 8 of [i, j // 8] is whether spots i and j see each other. A map with very many spots has no
    # rows here, so read it through `spots_see`.
    sight_bits: NDArray[np.uint8]
    spot_grid: Grid
    first_spots: NDArray[np.int32]  # cell c of `spot_grid` holds the spots from [c] up to [c + 1]
    sight: Space  # the floor and the see-through ground
    reflex_corners: NDArray[np.int32]  # the vertices of `sight` that jut into it, and so can cast shadows
    floor: Space
    body: Space  # where the body's centre can be: the floor shrunk, and the doors grown, by its radius
    cost_grid: Grid
    costs: Table[CostCell]  # one for each cell of `cost_grid`, or none if all the ground is plain
