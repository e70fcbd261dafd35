"""What saving over a map's GeoJSON file would lose. Each answer is a noun phrase, or None for nothing."""

import json
from typing import Any

from fieldcraft.core.errors import InputError
from fieldcraft.maps.file_formats.geojson import ANALYSIS_ROLES, write_geojson
from fieldcraft.maps.level import Level

_OUR_OPENING = b'{"type": "FeatureCollection", "fieldcraft":'
_MERGED_ROLES = ("floor", "see_through")  # reading merges these areas, which may reorder their points


def lost_by_rewriting(data: bytes, level: Level) -> str | None:
    """What the GeoJSON `data` holds beyond what would be written for `level`, which was read from it."""
    if not data.startswith(_OUR_OPENING):
        return "the way that another program wrote it"
    try:
        document, rewritten = json.loads(data.decode()), json.loads(write_geojson(level))
        features, new_features = (list(map(_comparable, each["features"])) for each in (document, rewritten))
    except (InputError, LookupError, TypeError, ValueError):
        return "values that Fieldcraft cannot write"
    if any(_role_of(feature) in ANALYSIS_ROLES for feature in document["features"]):
        return "its analysis"
    is_kept = (
        document.keys() == rewritten.keys()
        and document["fieldcraft"].items() <= rewritten["fieldcraft"].items()
        and features == new_features
    )
    return None if is_kept else "features or properties that were added to it"


def lost_markers(before: Level, after: Level) -> str | None:
    """The first marker that edits have removed. A marker that was only moved is not lost."""
    left = [(marker.name, marker.class_name, marker.id, marker.properties) for marker in after.markers]
    for marker in before.markers:
        try:
            left.remove((marker.name, marker.class_name, marker.id, marker.properties))
        except ValueError:
            return f"the marker '{marker.name or marker.class_name}'"
    return None


def _role_of(feature: dict[str, Any]) -> object:
    return (feature.get("properties") or {}).get("role")


def _comparable(feature: dict[str, Any]) -> dict[str, Any]:
    """A feature, in which the points of a merged area are reduced to how many coordinates each has."""
    geometry = feature.get("geometry") or {}
    if _role_of(feature) not in _MERGED_ROLES or geometry.get("type") not in ("Polygon", "MultiPolygon"):
        return feature
    polygons = [geometry["coordinates"]] if geometry["type"] == "Polygon" else geometry["coordinates"]
    dimensions = {len(point) for rings in polygons for ring in rings for point in ring}
    return feature | {"geometry": geometry | {"type": "MultiPolygon", "coordinates": dimensions}}
