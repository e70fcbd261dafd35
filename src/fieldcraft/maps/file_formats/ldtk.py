"""Projects from the LDtk editor: the schema of their JSON, then the reader."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import shapely
from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from fieldcraft.core.errors import InputError, errors_in_file
from fieldcraft.core.files import MAX_FILE_BYTES, is_file, resolve_reference
from fieldcraft.maps.geometry.grids import CellBlock, CellLayer, CellSet, cells_from_list
from fieldcraft.maps.geometry.polygons import Bounds, merge_areas
from fieldcraft.maps.geometry.shapes import place, rectangle
from fieldcraft.maps.level import Level, Marker
from fieldcraft.maps.level_builder import build_level
from fieldcraft.maps.limits import check_grid_size, check_total
from fieldcraft.maps.parsing import Coordinate, FileSchema, Int32, PositiveInt, UInt32, read_json, validate
from fieldcraft.maps.wall_selection import (
    MapPart,
    ReadOptions,
    WallSelection,
    format_list,
    is_wall_name,
    wall_by_name,
)

# IntGrid values have no fields, so a cost goes in the name: "mud_cost_3", or "cost_1_5" for 1.5.
_COST_IN_NAME = re.compile(r"(?<![a-z])cost_?([0-9]+)(?:_([0-9]+))?$", re.IGNORECASE)


class _LdtkSchema(FileSchema):
    model_config = ConfigDict(alias_generator=to_camel)


class _IntGridGroup(_LdtkSchema):
    uid: int
    identifier: str | None = None


class _IntGridValue(_LdtkSchema):
    value: int
    identifier: str | None = None
    color: str = ""
    group_uid: int | None = None


class _LayerDef(_LdtkSchema):
    uid: int
    int_grid_values: list[_IntGridValue] = Field(default_factory=list)
    int_grid_values_groups: list[_IntGridGroup] = Field(default_factory=list)


class _ProjectDefs(_LdtkSchema):
    layers: list[_LayerDef]


class _EntityField(_LdtkSchema):
    name: str = Field(alias="__identifier")
    value: Any = Field(None, alias="__value")


class _LdtkEntity(_LdtkSchema):
    class_name: str = Field(alias="__identifier")
    iid: str | None = None
    px: tuple[Coordinate, Coordinate]  # the position of the pivot in the layer
    pivot: tuple[Coordinate, Coordinate] = Field(alias="__pivot")  # as fractions of the entity's size
    width: UInt32
    height: UInt32
    tags: list[str] = Field(default_factory=list, alias="__tags")
    field_instances: list[_EntityField] = Field(default_factory=list)


class _LdtkLayer(_LdtkSchema):
    name: str = Field(alias="__identifier")
    type: str = Field(alias="__type")
    columns: UInt32 = Field(alias="__cWid")
    rows: UInt32 = Field(alias="__cHei")
    grid_size: PositiveInt = Field(alias="__gridSize")
    offset_x: Int32 = Field(0, alias="__pxTotalOffsetX")
    offset_y: Int32 = Field(0, alias="__pxTotalOffsetY")
    layer_def_uid: int
    int_grid_csv: list[Any]
    entity_instances: list[_LdtkEntity] = Field(default_factory=list)


class _LdtkLevel(_LdtkSchema):
    """What LDtk calls a level. Several adjoining LDtk levels may make up one Fieldcraft `Level`."""

    identifier: str
    iid: str = ""
    world_x: Int32 = 0
    world_y: Int32 = 0
    world_depth: int = 0
    px_wid: PositiveInt
    px_hei: PositiveInt
    external_rel_path: str | None = None
    layer_instances: list[_LdtkLayer] | None = None


class _LdtkWorld(_LdtkSchema):
    identifier: str = ""
    world_layout: str | None = None
    levels: list[_LdtkLevel] = Field(default_factory=list)

    @property
    def is_laid_out(self) -> bool:
        """Whether the world's levels have positions. In the linear layouts they have only an order."""
        return not (self.world_layout or "").startswith("Linear")


class _LdtkProject(_LdtkWorld):
    """A project. If it has only one world, the world's members are stored in the project itself."""

    defs: _ProjectDefs
    worlds: list[_LdtkWorld] = Field(default_factory=list)


def read_ldtk(members: Any, path: Path, options: ReadOptions) -> Level:
    """Build a level from a parsed project: a part for each entity, and each IntGrid value of each layer."""
    options.check_supported("an LDtk project", "walls", "floor", "see_through", "level")
    if isinstance(members, dict) and "layerInstances" in members:
        cure = "Open the .ldtk file, and choose it with --level."
        raise InputError(f"This is one level of an LDtk project. {cure}")
    project = validate(_LdtkProject, members, "LDtk project")
    world, levels = _select_levels(project.worlds or [project], options.level)
    definitions = {definition.uid: definition for definition in project.defs.layers}
    level_bounds = [_level_bounds(level, world) for level in levels]
    ground = merge_areas(shapely.box(*bounds) for bounds in level_bounds)

    parts: list[MapPart] = []
    ignored = []
    for level, bounds, layers in zip(levels, level_bounds, _layers_of(levels, path), strict=True):
        for layer in layers:
            try:
                if layer.type == "IntGrid":
                    _check_layer_size(ground.bounds, layer)
                    parts += _int_grid_parts(layer, definitions.get(layer.layer_def_uid), bounds)
                elif layer.type == "Entities":
                    parts += _entity_parts(layer, bounds)
                else:
                    ignored.append(f"'{layer.name}'")
            except InputError as error:
                raise InputError(f"Level '{level.identifier}', layer '{layer.name}': {error.cause}") from None
    selection = WallSelection(parts, options)

    shapes = (part.shape for part in (*selection.walls, *selection.floor, *selection.see_through))
    sizes = {shape.layer.layout.size[0] for shape in shapes if isinstance(shape, CellSet)}
    notes = [f"Levels: {format_list(level.identifier for level in levels)}."]
    notes += [f"Ignored tile layers: {format_list(ignored)}."] * bool(ignored)
    name = f"{path.stem}:{options.level}" if options.level else path.stem
    cell_size = float(math.gcd(*sizes)) or None
    return build_level(
        selection, ground.bounds, name=name, ground=ground, cell_size=cell_size, line_width=1.0, notes=notes
    )


def _select_levels(worlds: list[_LdtkWorld], wanted: str | None) -> tuple[_LdtkWorld, list[_LdtkLevel]]:
    """The levels that the names in `wanted` stand for, or else all of them. They must form one map."""
    levels = [(world, level) for world in worlds for level in world.levels]
    if not levels:
        raise InputError("This project has no levels.")

    def error(cause: str) -> InputError:
        return InputError(f"{cause} Choose with --level from: {format_list(_level_choices(worlds))}.")

    if wanted is not None:
        chosen = set()
        for word in map(str.strip, wanted.split(",")):
            found = [pair for pair in levels if word.casefold() in _level_names(*pair)]
            found = found or [pair for pair in levels if word.casefold() in _group_names(*pair)]
            if not found:
                raise error(f"--level '{word}' matches nothing in this project.")
            if len({id(world) for world, _ in found}) > 1:
                raise error(f"Several levels are called '{word}'.")
            chosen |= {id(level) for _, level in found}
        levels = [(world, level) for world, level in levels if id(level) in chosen]
    world = levels[0][0]
    if any(other is not world for other, _ in levels):
        raise error("These levels are in several worlds." if wanted else "This project has several worlds.")
    if not _is_one_map(world, selected := [level for _, level in levels]):
        fault = "lie at several depths" if world.is_laid_out else "have no positions"
        raise error(f"{'These' if wanted else 'Its'} levels {fault}, so they do not form one map.")
    return world, selected


def _level_names(world: _LdtkWorld, level: _LdtkLevel) -> set[str]:
    """The names, in lower case, by which --level chooses this level alone."""
    return {name.casefold() for name in (level.identifier, level.iid, _full_name(world, level)) if name}


def _group_names(world: _LdtkWorld, level: _LdtkLevel) -> set[str]:
    """The names, in lower case, by which --level chooses this level along with others."""
    depth = f"depth={level.world_depth}"
    return {name.casefold() for name in (world.identifier, depth, f"{world.identifier}/{depth}") if name}


def _level_choices(worlds: list[_LdtkWorld]) -> Iterator[str]:
    """The values of --level that load: whole worlds, or else their depths, and then single levels."""
    for world in worlds:
        if _is_one_map(world, world.levels):
            yield from filter(None, [world.identifier])
        elif world.is_laid_out:
            prefix = f"{world.identifier}/" if len(worlds) > 1 else ""
            depths = sorted({level.world_depth for level in world.levels})
            yield from (f"{prefix}depth={depth}" for depth in depths)
    levels = [(world, level) for world in worlds for level in world.levels]
    is_unique = len({level.identifier for _, level in levels}) == len(levels)
    yield from (level.identifier if is_unique else _full_name(world, level) for world, level in levels)


def _full_name(world: _LdtkWorld, level: _LdtkLevel) -> str:
    return f"{world.identifier}/{level.identifier}"


def _is_one_map(world: _LdtkWorld, levels: list[_LdtkLevel]) -> bool:
    return len(levels) == 1 or (world.is_laid_out and len({level.world_depth for level in levels}) == 1)


def _level_bounds(level: _LdtkLevel, world: _LdtkWorld) -> Bounds:
    x, y = (level.world_x, level.world_y) if world.is_laid_out else (0, 0)
    return x, y, x + level.px_wid, y + level.px_hei


def _check_layer_size(bounds: Bounds, layer: _LdtkLayer) -> None:
    check_grid_size(layer.columns, layer.rows)
    check_grid_size(*(math.ceil((bounds[axis + 2] - bounds[axis]) / layer.grid_size) for axis in (0, 1)))


def _layers_of(levels: list[_LdtkLevel], path: Path) -> Iterator[list[_LdtkLayer]]:
    """Yield each level's layers, reading the level's own file if the project keeps it in one."""
    files = [
        None if level.layer_instances is not None else resolve_reference(path, level.external_rel_path or "")
        for level in levels
    ]
    for level, file in zip(levels, files, strict=True):
        if file and not is_file(file):
            raise InputError(f"The file of level '{level.identifier}' is missing. Put it at {file}.")
    check_total(sum(file.stat().st_size for file in files if file), MAX_FILE_BYTES, "bytes of level files")
    for level, file in zip(levels, files, strict=True):
        with errors_in_file(file or path):
            whole = validate(_LdtkLevel, read_json(file), "LDtk level") if file else level
        yield whole.layer_instances or []


def _int_grid_parts(layer: _LdtkLayer, definition: _LayerDef | None, bounds: Bounds) -> Iterator[MapPart]:
    if definition is None:
        raise InputError("The project does not define this layer. Save it again in LDtk.")
    size = layer.grid_size
    x, y = bounds[0] + layer.offset_x, bounds[1] + layer.offset_y
    overhangs = (x, y, x + layer.columns * size, y + layer.rows * size) != bounds
    block = CellBlock(0, 0, cells_from_list(layer.int_grid_csv, layer.columns, layer.rows))
    cells = CellLayer([block], (size, size), (x, y), bounds if overhangs else None)
    values = {value.value: value for value in definition.int_grid_values}
    groups = {group.uid: group.identifier for group in definition.int_grid_values_groups}
    # An author who has gathered the walls in a group means the layer's other values to be something else.
    has_wall_group = any(is_wall_name(groups.get(value.group_uid or 0) or "") for value in values.values())
    layer_reason = "" if has_wall_group else wall_by_name("layer", layer.name)
    for number in filter(None, cells.distinct_values()):
        value = values.get(number) or _IntGridValue(value=number)
        name = value.identifier or ""
        group = groups.get(value.group_uid or 0) or ""
        cost = _COST_IN_NAME.search(name)
        source = f"value '{name or f'{layer.name}:{number}'}'"
        reason = wall_by_name("value", name) or wall_by_name("group", group)
        if layer_reason and not (reason or cost):
            reason = f"{source} in {layer_reason}" if name else layer_reason
        yield MapPart(
            CellSet(cells, number),
            source,
            reason,
            {layer.name: "layers", name: "values", group: "groups", value.color.lower(): "colours"},
            {"": number, layer.name: number},
            {"cost": f"{cost[1]}.{cost[2] or 0}"} if cost else {},
        )


def _entity_parts(layer: _LdtkLayer, bounds: Bounds) -> Iterator[MapPart]:
    for entity in layer.entity_instances:
        x = bounds[0] + layer.offset_x + entity.px[0] - entity.pivot[0] * entity.width
        y = bounds[1] + layer.offset_y + entity.px[1] - entity.pivot[1] * entity.height
        outline = place(rectangle(entity.width, entity.height), x, y)
        fields = {field.name: field.value for field in entity.field_instances}
        name = next((value for key, value in fields.items() if key.lower() == "name" and value), "")
        yield MapPart(
            outline,
            f"layer '{layer.name}'",
            names={layer.name: "layers", entity.class_name: "entities"} | dict.fromkeys(entity.tags, "tags"),
            properties=fields,
            marker=Marker(outline, str(name), entity.class_name, entity.iid, fields),
        )
