"""Exact serialization of a `Level`, for stored runs and cluster workers: a match must replay bit for bit.

GeoJSON is not exact enough, because reading it merges the floor again, which may reorder the vertices.
"""

import json
import zlib
from typing import Any

import shapely

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import MAX_FILE_BYTES
from fieldcraft.maps.level import CostRegion, Level, Marker


def pack_level(level: Level) -> bytes:
    """Serialize all of a level but its notes, as compressed JSON with geometry in hexadecimal WKB."""
    document = {
        "name": level.name,
        "floor": _to_hex_wkb(level.floor),
        "bounds": list(map(float, level.bounds)),
        "cell_size": level.cell_size,
        "y_up": level.y_up,
        "costs": [
            {"geometry": _to_hex_wkb(region.geometry), "cost": float(region.cost)} for region in level.costs
        ],
        "markers": [
            {
                "geometry": _to_hex_wkb(marker.geometry),
                "name": marker.name,
                "class_name": marker.class_name,
                "id": marker.id,
                "properties": dict(marker.properties),
            }
            for marker in level.markers
        ],
    }
    if not level.see_through.is_empty:
        document["see_through"] = _to_hex_wkb(level.see_through)
    return zlib.compress(json.dumps(document, default=str, skipkeys=True).encode())


def unpack_level(data: bytes) -> Level:
    """Restore the level that `pack_level` serialized. Raises `InputError` if the data is damaged."""
    try:
        document = json.loads(zlib.decompressobj().decompress(data, MAX_FILE_BYTES))
        return Level(
            floor=shapely.from_wkb(document["floor"]),
            bounds=tuple(document["bounds"]),
            cell_size=document["cell_size"],
            costs=tuple(CostRegion(**_with_geometry(region)) for region in document["costs"]),
            markers=tuple(Marker(**_with_geometry(marker)) for marker in document["markers"]),
            name=document["name"],
            y_up=document["y_up"],
            see_through=shapely.from_wkb(document.get("see_through")) or shapely.Polygon(),
        )
    except (LookupError, TypeError, ValueError, zlib.error, shapely.errors.ShapelyError) as error:
        raise InputError(f"A stored map is damaged: {error}.") from None


def _to_hex_wkb(geometry: shapely.Geometry) -> str:
    return shapely.to_wkb(geometry, hex=True, byte_order=1)


def _with_geometry(member: dict[str, Any]) -> dict[str, Any]:
    return member | {"geometry": shapely.from_wkb(member["geometry"])}
