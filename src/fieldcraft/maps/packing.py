"""A level as bytes from which it comes back bit for bit, so that a stored match plays the same again.

GeoJSON will not do: reading it merges the floor anew, which may reorder the vertices.
"""

import json
import zlib
from typing import Any

import shapely

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import MAX_FILE_BYTES
from fieldcraft.maps.level import CostRegion, Level, Marker


def pack_level(level: Level) -> bytes:
    """Compressed JSON, with geometry as hexadecimal WKB. It holds all but the reader's notes."""
    document = {
        "name": level.name,
        "floor": _spell(level.floor),
        "bounds": list(map(float, level.bounds)),
        "cell_size": level.cell_size,
        "y_up": level.y_up,
        "costs": [
            {"geometry": _spell(region.geometry), "cost": float(region.cost)} for region in level.costs
        ],
        "markers": [
            {
                "geometry": _spell(marker.geometry),
                "name": marker.name,
                "class_name": marker.class_name,
                "id": marker.id,
                "properties": dict(marker.properties),
            }
            for marker in level.markers
        ],
    }
    return zlib.compress(json.dumps(document, default=str, skipkeys=True).encode())


def unpack_level(data: bytes) -> Level:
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
        )
    except (LookupError, TypeError, ValueError, zlib.error, shapely.errors.ShapelyError) as error:
        raise InputError(f"A stored map is damaged: {error}.") from None


def _spell(geometry: shapely.Geometry) -> str:
    return shapely.to_wkb(geometry, hex=True, byte_order=1)


def _with_geometry(member: dict[str, Any]) -> dict[str, Any]:
    return member | {"geometry": shapely.from_wkb(member["geometry"])}
