"""Flat meshes in the plane z = 0, their faces wound to look along +z."""

from itertools import cycle

import numpy as np

from fieldcraft.core.tables import Floats
from fieldcraft.terrain.analysis import Terrain, stages_of
from fieldcraft.terrain.export.request import Request
from fieldcraft.terrain.walls import cross

_COLOURS = ("1.0 0.0 0.0 0.75", "0.0 1.0 0.0 0.75", "0.0 0.0 1.0 0.75")


def write_mapping(terrain: Terrain, _: Request) -> bytes:
    """The mapping polygons as OFF, red, green and blue in turn (Morris 2009, appendix B.2)."""
    corners = stages_of(terrain).mapping.polygons()
    is_backward = cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]) < 0
    corners[is_backward] = corners[is_backward, ::-1]
    points, faces = _share_vertices(corners)
    lines = ["OFF", f"{len(points)} {len(faces)} 0", *(f"{x!r} {y!r} 0" for x, y in points)]
    lines += (
        f"{len(face)} {' '.join(map(str, face))} {colour}" for face, colour in zip(faces, cycle(_COLOURS))
    )
    return "\n".join([*lines, ""]).encode()


def write_triangles(terrain: Terrain, _: Request) -> bytes:
    """The floor's triangles as Wavefront OBJ."""
    points, faces = _share_vertices(terrain.triangles)
    lines = [*(f"v {x!r} {y!r} 0" for x, y in points), *(f"f {a + 1} {b + 1} {c + 1}" for a, b, c in faces)]
    return "\n".join([*lines, ""]).encode()


def _share_vertices(corners: Floats) -> tuple[list[list[float]], list[list[int]]]:
    """The distinct points, and the faces that have at least three of them."""
    points, faces = np.unique(corners.reshape(-1, 2), axis=0, return_inverse=True)
    distinct = (list(dict.fromkeys(face)) for face in faces.reshape(len(corners), -1).tolist())
    return points.tolist(), [face for face in distinct if len(face) > 2]
