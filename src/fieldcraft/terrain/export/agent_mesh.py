"""Exporting a navigation mesh for an engine: the floor shrunk by the agent's radius, with y up."""

import math
from dataclasses import replace

import numpy as np
import shapely

from fieldcraft.core.errors import InputError
from fieldcraft.core.tables import columns
from fieldcraft.maps.geometry.polygons import polygons_of
from fieldcraft.maps.level import Level
from fieldcraft.terrain.free_space import FreeSpace
from fieldcraft.terrain.pipeline import Pipeline

_GRID_BITS = 20  # vertices lie on a grid at most 2 ** this many steps across, which single precision holds
_SLACK = 4  # steps off the radius, so that a passage exactly as wide as the agent keeps a strip of triangles
_MIN_EXTENT = 8 * _SLACK  # steps; a smaller piece is a spot where the agent fits but cannot move


def write_agent_mesh(pipeline: Pipeline) -> bytes:
    """Wavefront OBJ of where the agent's centre can be. It lies in y = 0 and faces along +y.

    Seen from above, it looks as the level is drawn: z is the level's y, or minus y if that runs upwards.
    """
    level = pipeline.level
    space = FreeSpace(_shrunk(level, pipeline.radius), 0.0)
    faces = columns(space.mesh.edges)["corner"].reshape(-1, 3) + 1
    points = space.corners * (1, -1 if level.y_up else 1) + 0.0
    lines = [
        f"# A navigation mesh for an agent of radius {pipeline.radius:g}, with y up",
        *(f"v {x!r} 0 {z!r}" for x, z in points.tolist()),
        *(f"f {a} {b} {c}" for a, b, c in (faces if level.y_up else faces[:, ::-1]).tolist()),
    ]
    return "\n".join([*lines, ""]).encode()


def _shrunk(level: Level, radius: float) -> Level:
    """The free space as a level of its own, with no detail that an engine's 32-bit floats would collapse."""
    extent = np.ptp(np.reshape(level.floor.bounds, (2, 2)), axis=0).max()
    step = 2.0 ** (math.ceil(math.log2(extent)) - _GRID_BITS)
    space = FreeSpace(level, max(radius - _SLACK * step, 0.0))
    shape = shapely.transform(space.shape, space.lattice.to_level).simplify(step)
    pieces = polygons_of(shapely.set_precision(shape, step))
    pieces = pieces[
        np.ptp(shapely.bounds(pieces).reshape(-1, 2, 2), axis=1).max(axis=1) >= _MIN_EXTENT * step
    ]
    if len(pieces) == 0:
        raise InputError(f"An agent of radius {radius:g} has no room to move. Give a smaller radius.")
    return replace(level, floor=shapely.MultiPolygon(list(pieces)), cell_size=None)
