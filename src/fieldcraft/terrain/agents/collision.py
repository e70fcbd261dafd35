"""Collisions of a round body with the exact outlines of walls and closed doors."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.geometry import project
from fieldcraft.core.jit import kernel
from fieldcraft.core.tables import Ints
from fieldcraft.terrain import bvh
from fieldcraft.terrain.clearance import WallIndex, build_wall_index
from fieldcraft.terrain.geometry import Walls

FITS = 0.999  # share of the radius that must be clear, so that a gap exactly as wide as a body stays open
MAX_STEP = 0.5  # radii; a step this short cannot carry a body's centre through a wall

_PUSHES = 4  # out of the nearest wall, before a place counts as too tight
_DOOR_SKIN = 1e-6  # radii; gives an outline to a door that is only a line


class Obstacles(NamedTuple):
    """The edges of walls and closed doors, with the scratch arrays for searching them."""

    walls: WallIndex
    stack: Ints
    near: Ints  # the result of `find_edges`
    radius: float  # of a body


def new_obstacles(floor: BaseGeometry, doors: Iterable[BaseGeometry], radius: float) -> Obstacles:
    outlines = [door.buffer(_DOOR_SKIN * radius, cap_style="square", join_style="bevel") for door in doors]
    index = build_wall_index(Walls.concatenate([Walls.around(shape) for shape in (floor, *outlines)]))
    return Obstacles(index, bvh.new_stack(), np.zeros(len(index.edges), np.int64), radius)


@kernel
def find_edges(obstacles: Obstacles, x0: float, y0: float, x1: float, y1: float, reach: float) -> int:
    """List in `obstacles.near` the edges that may be within `reach` of a segment, and count them."""
    left, right = min(x0, x1) - reach, max(x0, x1) + reach
    top, bottom = min(y0, y1) - reach, max(y0, y1) + reach
    boxes, stack = obstacles.walls.boxes, obstacles.stack
    stack[0] = 1
    height, count = 1, 0
    while height > 0:
        height -= 1
        box = boxes[stack[height]]
        if (box.left > right) | (box.right < left) | (box.top > bottom) | (box.bottom < top):
            continue
        height, first, end = bvh.push_children(boxes, stack, height, stack[height])
        for edge in range(first, end):
            obstacles.near[count] = edge
            count += 1
    return count


@kernel
def find_edges_in_reach(obstacles: Obstacles, x: float, y: float) -> int:
    """List in `obstacles.near` the edges that a body at (x, y) could touch in one step, and count them."""
    reach, count = obstacles.radius * (1 + 2 * MAX_STEP), 0
    for found in range(find_edges(obstacles, x, y, x, y, reach)):
        edge = obstacles.walls.edges[obstacles.near[found]]
        obstacles.near[count] = obstacles.near[found]
        count += int(project(x, y, edge.x0, edge.y0, edge.x1, edge.y1)[1] <= reach * reach)
    return count


@kernel
def slide(obstacles: Obstacles, edges: int, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """A step from (x, y), made to slide along the first `edges` of `obstacles.near`. Zero if none fits."""
    radius = obstacles.radius
    for push in range(_PUSHES + 1):
        least, away_x, away_y = radius * radius, 0.0, 0.0
        for found in range(edges):
            edge = obstacles.walls.edges[obstacles.near[found]]
            along, squared = project(x + dx, y + dy, edge.x0, edge.y0, edge.x1, edge.y1)
            if squared < least:
                least = squared
                away_x = x + dx - edge.x0 - along * (edge.x1 - edge.x0)
                away_y = y + dy - edge.y0 - along * (edge.y1 - edge.y0)
        gap = math.sqrt(least)
        if gap >= radius * FITS:
            return dx, dy
        if push == _PUSHES or gap == 0:
            break
        dx, dy = dx + away_x * (radius / gap - 1), dy + away_y * (radius / gap - 1)
    return 0.0, 0.0


@kernel
def is_clear(obstacles: Obstacles, x0: float, y0: float, x1: float, y1: float, share: float) -> bool:
    """Whether a segment keeps at least `share` of a body's radius from every edge."""
    margin = share * obstacles.radius
    for found in range(find_edges(obstacles, x0, y0, x1, y1, margin)):
        edge = obstacles.walls.edges[obstacles.near[found]]
        least = min(
            project(x0, y0, edge.x0, edge.y0, edge.x1, edge.y1)[1],
            project(x1, y1, edge.x0, edge.y0, edge.x1, edge.y1)[1],
            project(edge.x0, edge.y0, x0, y0, x1, y1)[1],
            project(edge.x1, edge.y1, x0, y0, x1, y1)[1],
        )
        if least < margin * margin or (
            _separates(x0, y0, x1, y1, edge.x0, edge.y0, edge.x1, edge.y1)
            and _separates(edge.x0, edge.y0, edge.x1, edge.y1, x0, y0, x1, y1)
        ):
            return False
    return True


@kernel
def _separates(
    x0: float, y0: float, x1: float, y1: float, ax: float, ay: float, bx: float, by: float
) -> bool:
    """Whether the points a and b lie on opposite sides of the line through (x0, y0) and (x1, y1)."""
    run, rise = x1 - x0, y1 - y0
    return (run * (ay - y0) - rise * (ax - x0)) * (run * (by - y0) - rise * (bx - x0)) < 0
