"""Reading a Godot 4 scene as a level: choosing its walls, and the ground that they stand on."""

import math
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.maps.file_formats.godot.ground import find_ground
from fieldcraft.maps.file_formats.godot.project import Project
from fieldcraft.maps.file_formats.godot.scene_parts import NAVIGATION, SceneParts, collect_parts
from fieldcraft.maps.file_formats.godot.scene_tree import SceneLoader, is_3d
from fieldcraft.maps.file_formats.godot.shapes import LINE_WIDTH
from fieldcraft.maps.geometry.grids import covered_area
from fieldcraft.maps.geometry.polygons import merge_areas
from fieldcraft.maps.level import Level
from fieldcraft.maps.level_builder import build_level
from fieldcraft.maps.wall_selection import NOTE_ITEMS, MapPart, ReadOptions, WallSelection, format_list

_IS_3D = (
    "This is a 3D scene, and Fieldcraft reads only 2D scenes. "
    "Export its navigation mesh as .glb, .gltf or .obj, and load that file."
)


def read_godot(path: Path, options: ReadOptions) -> Level:
    """Build a level from a .tscn scene, with the scenes and resources that it refers to."""
    options.check_supported("a Godot scene", "walls", "floor", "see_through")
    found = _read_scene(Project(path), needs_all=options.uses_default_walls)
    if found.missing_tiles:
        missing = format_list(found.missing_tiles, NOTE_ITEMS)
        cause = f"some cells hold tiles that their tile set lacks, and were left empty: {missing}"
        warnings.warn(f"{path.stem}: {cause}. Repaint them in Godot.", InputWarning, stacklevel=2)

    painted = merge_areas(layer.painted() for layer in found.layers)
    parts = _with_named_walls(found, [*found.parts, *_boundary_parts(found, painted)])
    if not options.floor and any(NAVIGATION in part.names for part in parts):
        options = replace(options, floor=(NAVIGATION,))
    selection = WallSelection(parts, options)
    notes: list[str] = []
    if selection.floor:
        chosen = covered_area(part.shape for part in selection.floor)
        ground = shapely.GeometryCollection([painted, chosen]).envelope
    else:
        ground, notes = find_ground(painted, parts, selection)
    notes += [f"{note}: {format_list(subjects, NOTE_ITEMS)}." for note, subjects in found.remarks.items()]
    cell_size = _cell_size(found)
    return build_level(
        selection, ground.bounds, name=path.stem, ground=ground, cell_size=cell_size, notes=notes
    )


def _read_scene(project: Project, *, needs_all: bool) -> SceneParts:
    """The parts of a 2D scene that holds something to make a level of."""
    loader = SceneLoader(project, needs_all=needs_all)
    try:
        types = [data.type for section, data in project.sections(project.scene) if section.tag == "node"]
        if types and is_3d(types[0]):
            raise InputError(_IS_3D)
        found = collect_parts(project, loader)
    except InputError as error:
        error.file = None if error.file == str(project.scene) else error.file  # so that it is named as typed
        raise
    has_terrain = found.layers or any(part.wall_reason or NAVIGATION in part.names for part in found.parts)
    if not has_terrain and any(map(is_3d, loader.load(project.scene)[1].types)):
        raise InputError(_IS_3D)
    if not found.boundaries and all(isinstance(part.shape, shapely.Point) for part in found.parts):
        cause = "The scene holds no painted tiles, collision shapes or navigation polygons."
        raise InputError(f"{cause} Open the scene of a level. What a script builds cannot be read.")
    return found


def _boundary_parts(found: SceneParts, painted: BaseGeometry) -> list[MapPart]:
    """The world boundaries, which are endless, cut off just outside all else that the scene holds."""
    if not found.boundaries:
        return []
    drawn = [part.shape for part in found.parts if isinstance(part.shape, BaseGeometry)]
    points = [shapely.Point(plane.point) for plane, _ in found.boundaries]
    left, top, right, bottom = shapely.total_bounds([painted, *drawn, *points]).tolist()
    bounds = (left - LINE_WIDTH, top - LINE_WIDTH, right + LINE_WIDTH, bottom + LINE_WIDTH)
    return [replace(part, shape=plane.within(bounds)) for plane, part in found.boundaries]


def _with_named_walls(found: SceneParts, parts: list[MapPart]) -> list[MapPart]:
    """Make walls of the layers with a name such as "Walls", but only if nothing else says what blocks."""
    if any(part.wall_reason for part in parts):
        return parts
    return [replace(part, wall_reason=found.named_walls.get(part, "")) for part in parts]


def _cell_size(found: SceneParts) -> float | None:
    """The largest square that divides the tiles of every layer, if they are all on a square grid."""
    sizes = [layer.squares.layout.size for layer in found.layers if layer.squares]
    return float(math.gcd(*np.ravel(sizes))) if sizes and len(sizes) == len(found.layers) else None
