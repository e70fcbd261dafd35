"""Navigation meshes in OBJ, glTF and GLB files, with y up. The level is the mesh as seen from above."""

import math
import warnings
from itertools import islice
from pathlib import Path

import numpy as np

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.tables import Floats
from fieldcraft.maps.file_formats.height_bands import Overlaps, between, normals_of, plan_of
from fieldcraft.maps.file_formats.mesh_files import read_triangles
from fieldcraft.maps.geometry.polygons import merge_areas, polygonal_part
from fieldcraft.maps.level import Level
from fieldcraft.maps.wall_selection import ReadOptions

_STEEP_DEGREES = 75  # steeper than any slope that is baked as walkable
_STEEP_SHARE_REFUSED = 0.5  # of the surface
_STEEP_SHARE_WARNED = 0.05  # a baked mesh has a few steep slivers at its steps
_VERTICAL = 1e-12  # a triangle's area in plan, as a share of the square of its longest side
_MOST_BANDS_LISTED = 24


def read_navigation_mesh(path: Path, options: ReadOptions) -> Level:
    """Build the level whose floor is a mesh's faces, or those between `options.heights`, at their (x, z)."""
    options.check_supported("a navigation mesh", "heights")
    triangles = read_triangles(path)
    _check_is_walkable(triangles, path.stem)
    heights = triangles[:, :, 1].round(4) + 0.0  # which makes a zero of -0.0
    span = f"from {heights.min():g} to {heights.max():g}"
    notes = [
        f"Floor: a mesh of {len(triangles):,} triangles, at heights {span}. The level's y is the mesh's z."
    ]
    triangles = _without_vertical(triangles)
    if not len(triangles):
        raise InputError("The mesh has no floor: none of its faces has an area. Export it again.")
    if options.heights:
        low, high = options.heights
        triangles = _without_vertical(between(triangles, low, high))
        if not len(triangles):
            raise InputError(f"--heights {low:g},{high:g} holds no floor. The mesh's heights run {span}.")
        notes.append(f"Kept the heights from {low:g} to {high:g}.")

    overlaps = Overlaps(triangles)  # before the union, which is slow where these pass their limit
    floor = polygonal_part(merge_areas(plan_of(triangles)).simplify(0))
    if overlaps:
        areas = f"add up to {_plan_area(triangles):,.2f} in plan, but cover only {floor.area:,.2f}"
        cause = f"floors lie above each other: their triangles {areas}"
        cure = f"Choose one of these ranges of height:{_list_bands(overlaps, triangles)}"
        if not options.heights:
            raise InputError(f"A level has one floor, and this mesh's {cause}. {cure}")
        message = f"{path.stem}: between those heights, {cause}. They were flattened into one. {cure}"
        warnings.warn(message, InputWarning, stacklevel=2)
    elif ledge := overlaps.highest_ledge():
        cause = "floors that touch in plan were joined, though they differ in height"
        where = "by up to {:.3g}, at ({:.6g}, {:.6g})".format(*ledge)
        cure = "If that is no step, keep one of them with --heights LOW,HIGH."
        warnings.warn(f"{path.stem}: {cause} {where}. {cure}", InputWarning, stacklevel=2)
    return Level(floor, floor.bounds, name=path.stem, notes=tuple(notes))


def _check_is_walkable(triangles: Floats, name: str) -> None:
    """Refuse a mesh that is mostly steep, as one with z up is, and warn of one that seems to hold walls."""
    normals = normals_of(triangles)
    areas = np.linalg.norm(normals, axis=1)
    steep = areas[np.abs(normals[:, 1]) < areas * math.cos(math.radians(_STEEP_DEGREES))].sum()
    if steep > _STEEP_SHARE_WARNED * areas.sum():
        cause = f"{steep / areas.sum():.0%} of the mesh is steeper than {_STEEP_DEGREES} degrees"
        if steep > _STEEP_SHARE_REFUSED * areas.sum():
            cure = "Export only the walkable surface, with y as the up axis."
            raise InputError(f"{cause}, so it has z up, or is a model with walls. {cure}")
        cure = "Steep faces block nothing here. If they are walls, export a baked navigation mesh instead."
        warnings.warn(f"{name}: {cause}. {cure}", InputWarning, stacklevel=2)


def _without_vertical(triangles: Floats) -> Floats:
    """The triangles that have an area in plan."""
    longest = np.square(triangles - np.roll(triangles, 1, axis=1)).sum(axis=2).max(axis=1)
    return np.compress(np.abs(normals_of(triangles)[:, 1]) > _VERTICAL * longest, triangles, axis=0)


def _plan_area(triangles: Floats) -> float:
    return float(np.abs(normals_of(triangles)[:, 1]).sum())


def _list_bands(overlaps: Overlaps, triangles: Floats) -> str:
    """A line for each range of height, with the option that chooses it."""
    bands = list(islice(overlaps.bands(), _MOST_BANDS_LISTED + 1))
    lines = [
        f"\n  --heights {low:.12g},{high:.12g} (an area of {_plan_area(between(triangles, low, high)):,.2f})"
        for low, high in bands[:_MOST_BANDS_LISTED]
    ]
    return "".join(lines) + "\n  and more above those" * (len(bands) > _MOST_BANDS_LISTED)
