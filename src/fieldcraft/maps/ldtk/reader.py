"""From an LDtk project to a level: a part for each entity, and for each IntGrid value in each layer."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import shapely

from fieldcraft.core.errors import InputError, blaming
from fieldcraft.core.files import MAX_FILE_BYTES, beside, is_file
from fieldcraft.maps.assembly import Roles, assemble
from fieldcraft.maps.cells import Block, Cells, Sheet, read_cells
from fieldcraft.maps.choice import Choice, listed
from fieldcraft.maps.documents import read_json, validate
from fieldcraft.maps.ldtk.model import Layer, LayerDefinition, Project, Room, Value, World
from fieldcraft.maps.level import Bounds, Level, Marker, merge_areas
from fieldcraft.maps.limits import check_grid_size, check_total
from fieldcraft.maps.parts import Part, wall_name
from fieldcraft.maps.shapes import placed, rectangle

# IntGrid values have no fields, so a cost goes in the name: "mud_cost_3", or "cost_1_5" for 1.5.
_COST = re.compile(r"(?<![a-z])cost_?([0-9]+)(?:_([0-9]+))?$", re.IGNORECASE)


def read_ldtk(members: Any, path: Path, choice: Choice) -> Level:
    choice.allow("an LDtk project", "walls", "floor", "level")
    if isinstance(members, dict) and "layerInstances" in members:
        raise InputError(
            "This is one level of an LDtk project. Open the .ldtk file, and choose it with --level."
        )
    project = validate(Project, members, "LDtk project")
    world, rooms = _choose(project.worlds or [project], choice.level)
    definitions = {definition.uid: definition for definition in project.defs.layers}
    frames = [_frame(room, world) for room in rooms]
    ground = merge_areas(shapely.box(*frame) for frame in frames)

    parts, ignored = list[Part](), []
    for room, frame, layers in zip(rooms, frames, _layers_of(rooms, path), strict=True):
        for layer in layers:
            try:
                if layer.type == "IntGrid":
                    _check_span(ground.bounds, layer)
                    parts += _value_parts(layer, definitions.get(layer.layer_def_uid), frame)
                elif layer.type == "Entities":
                    parts += _entity_parts(layer, frame)
                else:
                    ignored.append(f"'{layer.name}'")
            except InputError as error:
                raise InputError(f"Level '{room.identifier}', layer '{layer.name}': {error.cause}") from None
    roles = Roles(parts, choice)

    shapes = (part.shape for part in (*roles.walls, *roles.floor))
    sizes = {shape.sheet.lattice.size[0] for shape in shapes if isinstance(shape, Cells)}
    notes = [f"Levels: {listed(room.identifier for room in rooms)}."]
    notes += [f"Ignored tile layers: {listed(ignored)}."] * bool(ignored)
    name = f"{path.stem}:{choice.level}" if choice.level else path.stem
    cell_size = float(math.gcd(*sizes)) or None
    return assemble(roles, ground, ground.bounds, name=name, cell_size=cell_size, thickness=1.0, notes=notes)


def _choose(worlds: list[World], wanted: str | None) -> tuple[World, list[Room]]:
    """One level by name, or all of a world's if they lie side by side."""
    levels = [(world, room) for world in worlds for room in world.levels]
    if not levels:
        raise InputError("This project has no levels.")
    matches = [(world, world.levels) for world in worlds if world.levels]
    if wanted is not None:
        word = wanted.casefold()
        matches = [
            (world, [room])
            for world, room in levels
            if word
            in (room.identifier.casefold(), room.iid, f"{world.identifier}/{room.identifier}".casefold())
        ] or [match for match in matches if match[0].identifier.casefold() == word]
    if len(matches) == 1 and _is_one_map(matches[0][0], matches[0][1]):
        return matches[0]

    if not matches:
        cause = f"--level '{wanted}' matches nothing in this project."
    elif len(matches) > 1:
        cause = f"Several levels are called '{wanted}'." if wanted else "This project has several worlds."
    else:
        cause = f"Its levels {'lie at several depths' if matches[0][0].is_laid_out else 'have no positions'}"
        cause += ", so they do not form one map."
    names = [world.identifier for world in worlds if world.identifier and _is_one_map(world, world.levels)]
    is_unique = len({room.identifier for _, room in levels}) == len(levels)
    names += [
        room.identifier if is_unique else f"{world.identifier}/{room.identifier}" for world, room in levels
    ]
    raise InputError(f"{cause} Choose with --level from: {listed(names)}.")


def _is_one_map(world: World, rooms: list[Room]) -> bool:
    return len(rooms) == 1 or (world.is_laid_out and len({room.world_depth for room in rooms}) == 1)


def _frame(room: Room, world: World) -> Bounds:
    x, y = (room.world_x, room.world_y) if world.is_laid_out else (0, 0)
    return x, y, x + room.px_wid, y + room.px_hei


def _check_span(bounds: Bounds, layer: Layer) -> None:
    check_grid_size(layer.columns, layer.rows)
    check_grid_size(*(math.ceil((bounds[axis + 2] - bounds[axis]) / layer.grid_size) for axis in (0, 1)))


def _layers_of(rooms: list[Room], path: Path) -> Iterator[list[Layer]]:
    """The layers of each level, from its own file if it has one."""
    files = [
        None if room.layer_instances is not None else beside(path, room.external_rel_path or "")
        for room in rooms
    ]
    for room, file in zip(rooms, files, strict=True):
        if file and not is_file(file):
            raise InputError(f"The file of level '{room.identifier}' is missing. Put it at {file}.")
    check_total(sum(file.stat().st_size for file in files if file), MAX_FILE_BYTES, "bytes of level files")
    for room, file in zip(rooms, files, strict=True):
        with blaming(file or path):
            whole = validate(Room, read_json(file), "LDtk level") if file else room
        yield whole.layer_instances or []


def _value_parts(layer: Layer, definition: LayerDefinition | None, frame: Bounds) -> Iterator[Part]:
    if definition is None:
        raise InputError("The project does not define this layer. Save it again in LDtk.")
    size, x, y = layer.grid_size, frame[0] + layer.offset_x, frame[1] + layer.offset_y
    overhangs = (x, y, x + layer.columns * size, y + layer.rows * size) != frame
    block = Block(0, 0, read_cells(layer.int_grid_csv, layer.columns, layer.rows))
    sheet = Sheet([block], (size, size), (x, y), frame if overhangs else None)
    values = {value.value: value for value in definition.int_grid_values}
    groups = {group.uid: group.identifier for group in definition.int_grid_values_groups}
    for number in filter(None, sheet.values()):
        value = values.get(number) or Value(value=number)
        name, group = value.identifier or "", groups.get(value.group_uid or 0) or ""
        cost = _COST.search(name)
        yield Part(
            Cells(sheet, number),
            f"value '{name or f'{layer.name}:{number}'}'",
            wall_name("value", name, group) or ("" if cost else wall_name("layer", layer.name)),
            {layer.name: "layers", name: "values", group: "groups", value.color.lower(): "colours"},
            {"": number, layer.name: number},
            {"cost": f"{cost[1]}.{cost[2] or 0}"} if cost else {},
        )


def _entity_parts(layer: Layer, frame: Bounds) -> Iterator[Part]:
    for entity in layer.entity_instances:
        x = frame[0] + layer.offset_x + entity.px[0] - entity.pivot[0] * entity.width
        y = frame[1] + layer.offset_y + entity.px[1] - entity.pivot[1] * entity.height
        outline = placed(rectangle(entity.width, entity.height), x, y)
        fields = {field.name: field.value for field in entity.field_instances}
        name = next((value for key, value in fields.items() if key.lower() == "name" and value), "")
        yield Part(
            outline,
            f"layer '{layer.name}'",
            names={layer.name: "layers", entity.class_name: "entities"} | dict.fromkeys(entity.tags, "tags"),
            properties=fields,
            marker=Marker(outline, str(name), entity.class_name, entity.iid, fields),
        )
