"""GeoJSON, the native format, which holds all of a `Level` but its notes. docs/maps.md specifies it."""

import json
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import shapely
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from shapely.geometry import mapping, shape
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import InputError, InputWarning, suggest
from fieldcraft.maps.geometry.polygons import Bounds, merge_areas
from fieldcraft.maps.level import CostRegion, Level, Marker
from fieldcraft.maps.limits import check_wall_edges
from fieldcraft.maps.wall_selection import ReadOptions

FORMAT_VERSION = 1
ROLES = ("floor", "wall", "see_through", "cost", "marker")  # the features' roles that make up a level
# The roles that `fieldcraft analyze` adds. Those features are derived from the floor, so reading skips them.
ANALYSIS_ROLES = ("skeleton", "chokepoint", "region", "dead_end", "junction", "cover", "ambush")

_LARGEST_LEVEL_DEGREES = 0.5  # about 50 km

# What shapely lets through, besides its own errors, when it is given a malformed geometry.
_BUILT_IN_ERRORS = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


class _GeoJsonHeader(BaseModel):
    """The document's optional "fieldcraft" member."""

    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal[1] = 1
    name: str | None = None
    cell_size: float | None = Field(None, gt=0)
    bounds: Bounds | None = None
    y_up: bool = True


def read_geojson(document: Any, path: Path, options: ReadOptions) -> Level:
    """Build a level from a parsed GeoJSON document. Each feature's "role" says what the feature is."""
    options.check_supported("GeoJSON, where each feature's role says what it is")
    features = _features_of(document)
    header = _read_header(document.get("fieldcraft", {}))
    check_wall_edges(sum(map(_count_wall_edges, features)))

    found = _FeaturesByRole()
    for number, entry in enumerate(features, 1):
        try:
            found.add(entry)
        except InputError as error:
            raise InputError(f"Feature {number}: {error.cause}") from None
    walls = merge_areas(found.walls)
    level = Level.from_shape(
        merge_areas(found.floors) - walls,
        costs=found.costs,
        markers=found.markers,
        name=header.name or path.stem,
        see_through=merge_areas(found.see_through) - walls,
    )
    bounds = shapely.union(shapely.box(*level.bounds), shapely.box(*header.bounds or level.bounds)).bounds
    notes = [f"Walls: outside the floor polygons{', and the wall polygons' * bool(found.walls)}."]
    if found.see_through:
        notes.append("See-through: the see_through polygons.")
    if "fieldcraft" not in document and _looks_like_degrees(level.bounds, document.get("crs")):
        notes.append(_note_on_degrees(level.bounds))
        warnings.warn(f"{path}: {notes[-1]}", InputWarning, stacklevel=2)
    if found.skipped:
        notes.append(f"Ignored: {found.skipped:,} features that are results of analysis or have no geometry.")
    return replace(level, cell_size=header.cell_size, bounds=bounds, y_up=header.y_up, notes=tuple(notes))


def write_geojson(level: Level, extra: Iterable[Mapping[str, object]] = ()) -> bytes:
    """Encode a level as GeoJSON, followed by `extra` features, each with one of `ANALYSIS_ROLES`."""
    header = _GeoJsonHeader(name=level.name, cell_size=level.cell_size, bounds=level.bounds, y_up=level.y_up)
    features = [make_feature(level.floor, role="floor")]
    if not level.see_through.is_empty:
        features.append(make_feature(level.see_through, role="see_through"))
    features += [make_feature(region.geometry, role="cost", cost=region.cost) for region in level.costs]
    for marker in level.markers:
        names = {"name": marker.name, "class": marker.class_name}
        entry = make_feature(marker.geometry, role="marker", **names, properties=dict(marker.properties))
        features.append(entry if marker.id is None else entry | {"id": marker.id})
    features += map(dict, extra)
    try:
        lines = ",\n".join(json.dumps(entry, allow_nan=False) for entry in features)
    except (TypeError, ValueError) as error:
        raise InputError(f"A property cannot be written as JSON: {error}.") from None
    opening = f'{{"type": "FeatureCollection", "fieldcraft": {json.dumps(header.model_dump())}, "features": ['
    return f"{opening}\n{lines}\n]}}\n".encode()


def make_feature(geometry: BaseGeometry, **properties: object) -> dict[str, object]:
    """A GeoJSON feature, with its outer rings wound anticlockwise as the standard asks."""
    oriented = shapely.orient_polygons(geometry)
    return {"type": "Feature", "properties": properties, "geometry": mapping(oriented)}


def _looks_like_degrees(bounds: Bounds, crs: Any) -> bool:
    """Whether a map seems to be in longitude and latitude: it says so, or is tiny and far from the origin."""
    left, bottom, right, top = bounds
    if max(-left, right) > 180 or max(-bottom, top) > 90:
        return False
    match crs:
        case {"properties": {"name": str(name)}} if name.endswith(("CRS84", ":4326")):
            return True
    extent = max(right - left, top - bottom)
    return extent < _LARGEST_LEVEL_DEGREES and max(map(abs, bounds)) > 2 * _LARGEST_LEVEL_DEGREES


def _note_on_degrees(bounds: Bounds) -> str:
    longitude, latitude = bounds[:2]
    utm_zone = int((longitude + 180) // 6) + 1
    epsg_code = (32600 if latitude >= 0 else 32700) + utm_zone
    return (
        "The coordinates look like longitude and latitude, but are taken as planar, which distorts lengths. "
        f"Project the map to metres, as in `ogr2ogr -t_srs EPSG:{epsg_code} new.geojson old.geojson`. "
        'If they are planar, add the member "fieldcraft": {} to the file.'
    )


def _features_of(document: Any) -> list[Any]:
    match document:
        case {"type": "FeatureCollection", "features": list(features)}:
            return features
        case {"type": "Feature"}:
            return [document]
        case {"type": str(), "coordinates": _} | {"type": "GeometryCollection"}:
            return [{"geometry": document}]
    raise InputError("This is JSON but not GeoJSON: it needs a FeatureCollection, a Feature or a geometry.")


def _read_header(member: Any) -> _GeoJsonHeader:
    match member:
        case {"format": int(version)} if version > FORMAT_VERSION:
            cause = f"This map has format {version}, newer than {FORMAT_VERSION}."
            raise InputError(f"{cause} Upgrade Fieldcraft.")
    try:
        return _GeoJsonHeader.model_validate(member)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, ('fieldcraft', *fault['loc'])))}: {fault['msg']}.") from None


class _FeaturesByRole:
    """The geometry of a document's features, collected by role."""

    def __init__(self) -> None:
        self.floors: list[BaseGeometry] = []
        self.walls: list[BaseGeometry] = []
        self.see_through: list[BaseGeometry] = []
        self.costs: list[CostRegion] = []
        self.markers: list[Marker] = []
        self.skipped = 0

    def add(self, entry: Any) -> None:
        if not isinstance(entry, dict) or not isinstance(entry.get("properties") or {}, dict):
            raise InputError("A feature and its properties must be JSON objects.")
        if entry.get("geometry") is None or _role_of(entry) in ANALYSIS_ROLES:
            self.skipped += 1
            return
        geometry = _read_geometry(entry["geometry"])
        properties = entry.get("properties") or {}
        is_area = shapely.get_dimensions(geometry) == 2
        role = _role_of(entry) or ("floor" if is_area else "marker")
        if role not in ROLES:
            raise InputError(f"There is no role '{role}'.{suggest(role, ROLES)}")
        if role == "marker":
            self.markers.append(_read_marker(geometry, entry.get("id"), properties))
        elif not is_area:
            raise InputError(f"A {role} must be a polygon, not a {geometry.geom_type}.")
        elif role == "wall":
            self.walls.append(geometry)
        elif role == "see_through":
            self.see_through.append(geometry)
        else:
            if role == "floor":
                self.floors.append(geometry)
            if role == "cost" or properties.get("cost") is not None:
                self.costs.append(CostRegion(merge_areas([geometry]), _read_cost(properties.get("cost"))))


def _role_of(entry: Any) -> str:
    match entry:
        case {"properties": {"role": role}} if role:
            return str(role).strip().casefold()
    return ""


def _count_wall_edges(entry: Any) -> int:
    """Count a feature's edges from the lengths of its lists, before any geometry is built."""
    try:
        kind, members = entry["geometry"]["type"], entry["geometry"]["coordinates"]
        polygons = [members] if kind == "Polygon" else members if kind == "MultiPolygon" else []
        count = sum(len(ring) - 1 for rings in polygons for ring in rings)
    except (LookupError, TypeError):
        return 0  # the feature is malformed, and a later error gives its number
    return count if _role_of(entry) in ("", "floor", "wall", "see_through") else 0


def _read_geometry(member: Any) -> BaseGeometry:
    try:
        with np.errstate(invalid="ignore"):
            geometry = shape(member)
    except (*_BUILT_IN_ERRORS, shapely.errors.ShapelyError) as error:
        raise InputError(f"Its geometry is malformed: {error}.") from None
    if not np.isfinite(shapely.get_coordinates(geometry)).all():
        raise InputError("Its coordinates must be finite numbers.")
    return shapely.force_2d(geometry)


def _read_cost(value: Any) -> float:
    try:
        return float(value)
    except (OverflowError, TypeError, ValueError):
        raise InputError(f"Its 'cost' must be a number, not {json.dumps(value)}.") from None


def _read_marker(geometry: BaseGeometry, identity: Any, properties: Mapping[str, Any]) -> Marker:
    """Read a marker. Fieldcraft nests custom properties under "properties"; other tools leave them flat."""
    own = {key: value for key, value in properties.items() if key not in ("role", "name", "class")}
    if isinstance(own.get("properties"), dict):
        own |= own.pop("properties")
    name, class_name = (str(properties.get(key) or "") for key in ("name", "class"))
    return Marker(geometry, name, class_name, identity, own)
