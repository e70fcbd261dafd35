"""What Fieldcraft reads of Tiled's JSON format. Its XML is first put in the same shape."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from fieldcraft.maps.documents import Coordinate, Count, Model, Size, Whole

# The top bits of a tile's global id. The fourth is for hexagonal maps, and is dropped.
FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
ID_BITS = (1 << 28) - 1


def _by_name(properties: Any) -> Any:
    """Tiled lists properties; before version 1.2 it kept them by name, as Fieldcraft does."""
    if not isinstance(properties, list):
        return properties or {}
    if not all(isinstance(entry, dict) and "name" in entry for entry in properties):
        raise ValueError("each property needs a name")
    return {str(entry["name"]): _value_of(entry) for entry in properties}


def _value_of(entry: Any) -> Any:
    match entry:
        case {"type": "list", "value": list(items)}:
            return [_value_of(item) for item in items]
        case {"value": value}:
            return value
    return None


Properties: TypeAlias = Annotated[dict[str, Any], BeforeValidator(_by_name), Field(default_factory=dict)]
ClassName: TypeAlias = Annotated[str, Field("", validation_alias=AliasChoices("class", "type"))]


class Point(Model):
    x: Coordinate = 0
    y: Coordinate = 0


class Object(Point):
    line: int | None = None
    id: int | None = None
    name: str = ""
    class_name: ClassName
    width: Coordinate = 0
    height: Coordinate = 0
    rotation: Coordinate = 0  # degrees clockwise
    gid: Count = 0
    template: str = ""
    point: bool = False
    ellipse: bool = False
    capsule: bool = False
    polygon: list[Point] | None = Field(None, min_length=1)
    polyline: list[Point] | None = Field(None, min_length=1)
    text: Any = None
    properties: Properties


class Chunk(Model):
    line: int | None = None
    x: Whole = 0
    y: Whole = 0
    width: Count = 0
    height: Count = 0
    data: Any = None  # numbers, or text in the layer's encoding


class Layer(Chunk):
    type: Literal["tilelayer", "objectgroup", "imagelayer", "group"] = "objectgroup"
    name: str = ""
    class_name: str = Field("", alias="class")
    offsetx: Coordinate = 0
    offsety: Coordinate = 0
    encoding: Literal["csv", "base64"] = "csv"
    compression: Literal["", "gzip", "zlib", "zstd"] = ""
    chunks: list[Chunk] | None = None
    objects: list[Object] = Field(default_factory=list)
    layers: list["Layer"] = Field(default_factory=list)
    properties: Properties


class Tile(Model):
    line: int | None = None
    id: Count
    class_name: ClassName
    imagewidth: Count = 0  # where the tile has a picture of its own
    imageheight: Count = 0
    width: Count = 0  # where it uses only part of that
    height: Count = 0
    objectgroup: Layer | None = None  # its collision shapes
    properties: Properties


class Tileset(Model):
    line: int | None = None
    firstgid: Size = 1
    source: str = ""
    name: str = ""
    tilewidth: Count = 0
    tileheight: Count = 0
    tileoffset: Point = Field(default_factory=Point)
    tilerendersize: Literal["tile", "grid"] = "tile"
    fillmode: Literal["stretch", "preserve-aspect-fit"] = "stretch"
    objectalignment: str = Field(
        default="unspecified", pattern="^(unspecified|center|(top|bottom)?(left|right)?)$"
    )
    tiles: list[Tile] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _list_tiles(cls, members: Any) -> Any:
        """Before version 1.2, tiles and their properties were kept apart, each by id."""
        if not isinstance(members, dict):
            return members
        tiles, properties = members.get("tiles", {}), members.get("tileproperties", {})
        if not (isinstance(tiles, dict) and isinstance(properties, dict)):
            return members
        entries = {
            key: tile if isinstance(tile := tiles.get(key), dict) else {} for key in tiles | properties
        }
        listed = [tile | {"id": key, "properties": properties.get(key)} for key, tile in entries.items()]
        return members | {"tiles": listed}


class Template(Model):
    object: Object
    tileset: Tileset | None = None


class Map(Model):
    orientation: str = "orthogonal"
    infinite: bool = False
    width: Count
    height: Count
    tilewidth: Size
    tileheight: Size
    tilesets: list[Tileset] = Field(default_factory=list)
    layers: list[Layer]
