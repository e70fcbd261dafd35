"""The schema of Tiled's JSON, and the conversion of its XML (.tmx, .tsx, .tx) to the same structure.

Field names are Tiled's own. A `line` field is the element's line number in an XML file, for errors.
"""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import read_bytes
from fieldcraft.maps.limits import check_wall_edges
from fieldcraft.maps.parsing import Coordinate, FileSchema, Int32, PositiveInt, UInt32, parse_xml, read_json

# The top bits of a global tile id (gid) flip the tile. In a hexagonal map, the third and fourth turn it.
FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
TURN_60, TURN_120 = FLIP_DIAGONAL, 1 << 28
GID_MASK = (1 << 28) - 1

_LAYER_TYPES = {"layer": "tilelayer"} | {tag: tag for tag in ("objectgroup", "imagelayer", "group")}


class ClassValue(dict[str, Any]):
    """The value of a property whose type is a class: the members that the file sets, by name."""

    def __init__(self, class_name: str, members: dict[str, Any]) -> None:
        super().__init__(members)
        self.class_name = class_name


def _by_name(properties: Any) -> Any:
    """Turn Tiled's list of properties into a dict by name. Before version 1.2 they already were one."""
    if not isinstance(properties, list):
        return properties or {}
    if not all(isinstance(entry, dict) and "name" in entry for entry in properties):
        raise ValueError("each property needs a name")
    return {str(entry["name"]): _json_value(entry) for entry in properties}


def _json_value(entry: Any) -> Any:
    match entry:
        case {"type": "list", "value": list(items)}:
            return [_json_value(item) for item in items]
        case {"type": "class", "value": dict(members)}:  # a project spells the key with a capital
            return ClassValue(str(entry.get("propertytype") or entry.get("propertyType")), members)
        case {"value": value}:
            return value
    return None


Properties: TypeAlias = Annotated[dict[str, Any], BeforeValidator(_by_name), Field(default_factory=dict)]
ClassName: TypeAlias = Annotated[str, Field("", validation_alias=AliasChoices("class", "type"))]


class TiledPoint(FileSchema):
    """A position in pixels."""

    x: Coordinate = 0
    y: Coordinate = 0


class TiledObject(TiledPoint):
    """An object on an object layer, or one of a tile's collision shapes."""

    line: int | None = None
    id: int | None = None
    name: str = ""
    class_name: ClassName
    width: Coordinate = 0
    height: Coordinate = 0
    rotation: Coordinate = 0  # degrees clockwise
    gid: UInt32 = 0
    template: str = ""
    point: bool = False
    ellipse: bool = False
    capsule: bool = False
    polygon: list[TiledPoint] | None = Field(None, min_length=1)
    polyline: list[TiledPoint] | None = Field(None, min_length=1)
    text: Any = None
    properties: Properties


class TiledChunk(FileSchema):
    """A rectangle of tiles. A layer of an infinite map has many chunks; a finite layer is one itself."""

    line: int | None = None
    x: Int32 = 0
    y: Int32 = 0
    width: UInt32 = 0
    height: UInt32 = 0
    data: Any = None  # numbers, or text in the layer's encoding


class TiledLayer(TiledChunk):
    """A layer of tiles, objects or an image, or a group of layers."""

    type: Literal["tilelayer", "objectgroup", "imagelayer", "group"] = "objectgroup"
    name: str = ""
    class_name: str = Field("", alias="class")
    offsetx: Coordinate = 0
    offsety: Coordinate = 0
    encoding: Literal["csv", "base64"] = "csv"
    compression: Literal["", "gzip", "zlib", "zstd"] = ""
    chunks: list[TiledChunk] | None = None
    objects: list[TiledObject] = Field(default_factory=list)
    layers: list["TiledLayer"] = Field(default_factory=list)
    properties: Properties


class TiledTile(FileSchema):
    """What a tileset says about one of its tiles."""

    line: int | None = None
    id: UInt32
    class_name: ClassName
    imagewidth: UInt32 = 0  # set if the tile has its own image
    imageheight: UInt32 = 0
    width: UInt32 = 0  # set if the tile uses only part of that image
    height: UInt32 = 0
    objectgroup: TiledLayer | None = None  # the tile's collision shapes
    properties: Properties


class TiledGridSettings(FileSchema):
    """The grid that a tileset's collision shapes are drawn on."""

    orientation: str = "orthogonal"
    width: UInt32 = 0
    height: UInt32 = 0


class TiledTerrain(FileSchema):
    """A terrain that tiles are marked with, such as water."""

    name: str = ""


class TiledTerrainTile(FileSchema):
    """The terrain at each of a tile's edges and corners, counted from 1. 0 is none."""

    tileid: UInt32
    wangid: Any = None  # a list, or numbers between commas


class TiledTerrainSet(FileSchema):
    """A set of terrains, which Tiled's files call a Wang set."""

    colors: list[TiledTerrain] = Field(default_factory=list)
    wangtiles: list[TiledTerrainTile] = Field(default_factory=list)


class TiledTileset(FileSchema):
    """A tileset, or a reference to one in the file `source`."""

    line: int | None = None
    firstgid: PositiveInt = 1
    source: str = ""
    name: str = ""
    tilewidth: UInt32 = 0
    tileheight: UInt32 = 0
    tileoffset: TiledPoint = Field(default_factory=TiledPoint)
    tilerendersize: Literal["tile", "grid"] = "tile"
    fillmode: Literal["stretch", "preserve-aspect-fit"] = "stretch"
    objectalignment: str = Field(
        default="unspecified", pattern="^(unspecified|center|(top|bottom)?(left|right)?)$"
    )
    grid: TiledGridSettings = Field(default_factory=TiledGridSettings)
    tiles: list[TiledTile] = Field(default_factory=list)
    wangsets: list[TiledTerrainSet] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _list_tiles(cls, members: Any) -> Any:
        """Convert the layout before version 1.2, which kept tiles and their properties in two dicts by id."""
        if not isinstance(members, dict):
            return members
        tiles, properties = members.get("tiles", {}), members.get("tileproperties", {})
        if not (isinstance(tiles, dict) and isinstance(properties, dict)):
            return members
        entries = {
            key: tile if isinstance(tile := tiles.get(key), dict) else {} for key in tiles | properties
        }
        tile_list = [tile | {"id": key, "properties": properties.get(key)} for key, tile in entries.items()]
        return members | {"tiles": tile_list}


class TiledTemplate(FileSchema):
    """An object template, with the tileset of its tile if it has one."""

    object: TiledObject
    tileset: TiledTileset | None = None


class TiledMap(FileSchema):
    """A whole map. `width` and `height` are in tiles, and the tile sizes in pixels."""

    orientation: str = "orthogonal"
    staggeraxis: Literal["x", "y"] = "y"  # "x" if every other column is shifted, "y" if every other row is
    staggerindex: Literal["odd", "even"] = "odd"  # which of those are shifted
    hexsidelength: Int32 = 0
    infinite: bool = False
    width: UInt32
    height: UInt32
    tilewidth: PositiveInt
    tileheight: PositiveInt
    tilesets: list[TiledTileset] = Field(default_factory=list)
    layers: list[TiledLayer]


class TiledPropertyType(FileSchema):
    """A custom class, or an enum, which has no members."""

    name: str = ""
    members: Properties
    use_as: list[str] = Field(["property"], alias="useAs")


class TiledProject(FileSchema):
    """A .tiled-project file."""

    folders: list[str] = Field(default_factory=list)
    property_types: list[TiledPropertyType] = Field(default_factory=list, alias="propertyTypes")


def read_asset(path: Path, kind: str) -> Any:
    """Read a file of the `kind` "tileset" or "template", in JSON or XML, as Tiled's JSON structure."""
    return read_json(path) if path.suffix.lower() in (".json", ".tsj", ".tj") else read_tmx(path, kind)


def read_tmx(path: Path, expected: str = "map") -> dict[str, Any]:
    """Read an XML file whose root tag is `expected`, and convert it to Tiled's JSON structure."""
    data = read_bytes(path)
    check_wall_edges(4 * data.count(b"<object "))  # before the cost of parsing them
    root = parse_xml(data)
    if root.tag != expected:
        raise InputError(f"This is not a Tiled {expected}: it starts with <{root.tag}>.", line=root.line)
    outlines = (element for element in root.iter() if element.tag in ("polygon", "polyline"))
    check_wall_edges(sum(outline.get("points", "").count(",") for outline in outlines))
    return _to_json(root)


def _to_json(element: Any) -> dict[str, Any]:
    members: dict[str, Any] = {**element.attrib, "line": element.line}
    lists: dict[str, list[Any]] = {"layers": []} if element.tag == "map" else {}
    for child in element:
        match element.tag, child.tag:
            case _, "properties":
                members["properties"] = _xml_properties(child)
            case "map" | "group", tag if tag in _LAYER_TYPES:
                lists.setdefault("layers", []).append(_to_json(child) | {"type": _LAYER_TYPES[tag]})
            case ("map", "tileset") | ("tileset", "tile") | ("objectgroup", "object"):
                lists.setdefault(f"{child.tag}s", []).append(_to_json(child))
            case ("wangset", "wangcolor") | ("wangset", "wangtile"):
                lists.setdefault("colors" if child.tag == "wangcolor" else "wangtiles", []).append(
                    child.attrib
                )
            case "tileset", "wangsets":
                lists["wangsets"] = [_to_json(terrain_set) for terrain_set in child]
            case ("template", _) | ("tileset", "tileoffset" | "grid") | ("tile", "objectgroup"):
                members[child.tag] = _to_json(child)
            case "tile", "image":
                members |= {f"image{side}": child.get(side, 0) for side in ("width", "height")}
            case "layer", "data":
                members |= _xml_tile_data(child)
            case "object", "point" | "ellipse" | "capsule":
                members[child.tag] = True
            case "object", "polygon" | "polyline":
                pairs = (pair.partition(",") for pair in child.get("points", "").split())
                members[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
            case "object", "text":
                members["text"] = {"text": child.text or ""}
    return members | lists


def _xml_tile_data(element: Any) -> dict[str, Any]:
    def cells(holder: Any) -> dict[str, Any]:
        is_text = element.get("encoding")  # the oldest format has no encoding, but an element for each tile
        text = holder.text or "" if is_text else ",".join(tile.get("gid", "0") for tile in holder)
        return {"data": text, "line": holder.line}

    members = {name: value for name in ("encoding", "compression") if (value := element.get(name))}
    if chunks := element.findall("chunk"):
        return members | {"chunks": [chunk.attrib | cells(chunk) for chunk in chunks]}
    return members | cells(element)


def _xml_properties(element: Any) -> dict[str, Any]:
    return {child.get("name", ""): _xml_value(child) for child in element.findall("property")}


def _xml_value(element: Any) -> Any:
    kind, text = element.get("type"), element.get("value", element.text or "")
    try:
        match kind:
            case "bool":
                return {"true": True, "1": True, "false": False, "0": False}[text.strip().lower()]
            case "int" | "object":
                return int(text)
            case "float":
                return float(text) if math.isfinite(float(text)) else text
    except (KeyError, ValueError):
        cause = f"The property '{element.get('name', '')}' has type {kind}, but the value '{text[:40]}'."
        raise InputError(f"{cause} Correct one or the other.", line=element.line) from None
    if kind == "class":
        members = {name: value for child in element for name, value in _xml_properties(child).items()}
        return ClassValue(element.get("propertytype", ""), members)
    return [_xml_value(item) for item in element] if kind == "list" else text
