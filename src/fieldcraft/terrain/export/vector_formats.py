"""Exporting features as GeoJSON, and meshes as OFF and OBJ. Meshes lie in z = 0 and face along +z."""

from collections.abc import Iterator, Mapping
from itertools import cycle

import numpy as np
import shapely

from fieldcraft.core.tables import Floats
from fieldcraft.maps.file_formats.geojson import make_feature, write_geojson
from fieldcraft.terrain.chokepoints import Chokepoint
from fieldcraft.terrain.cover_and_ambush import Spot
from fieldcraft.terrain.geometry import cross
from fieldcraft.terrain.pipeline import Pipeline

_COLOURS = ("1.0 0.0 0.0 0.75", "0.0 1.0 0.0 0.75", "0.0 0.0 1.0 0.75")  # RGBA


def write_features(pipeline: Pipeline) -> bytes:
    """GeoJSON of the level and then of every feature, so that the file also loads as a map."""
    return write_geojson(pipeline.level, _features(pipeline))


def _features(pipeline: Pipeline) -> Iterator[Mapping[str, object]]:
    measures = {
        name: getattr(pipeline.measures, name) for name in ("width", "raw_width", "curvature", "bend")
    }
    measures["traffic"] = pipeline.traffic
    for line in pipeline.branches.lines:
        values = {name: _rounded(at_vertices[line]) for name, at_vertices in measures.items()}
        yield make_feature(shapely.LineString(pipeline.skeleton.points[line]), role="skeleton", **values)
    for index, region in enumerate(pipeline.partition.regions):
        links = {"chokepoints": region.chokepoints, "neighbours": region.neighbours}
        yield make_feature(region.geometry, role="region", index=index, area=region.area, **links)
    for index, gap in sorted(enumerate(pipeline.partition.chokepoints), key=lambda pair: -pair[1].importance):
        facts = {"position": gap.position, "width": gap.width, "regions": gap.regions, **_rank(gap)}
        yield make_feature(shapely.LineString(gap.ends), role="chokepoint", index=index, **facts)
    for end in pipeline.branches.dead_ends:
        yield make_feature(
            shapely.Point(end.position), role="dead_end", entrance=end.entrance, depth=end.depth
        )
    for junction in pipeline.branches.junctions:
        yield make_feature(shapely.Point(junction.position), role="junction", branches=junction.branches)
    for role, spots in pipeline.spots.items():
        for spot in sorted(spots, key=lambda spot: not spot.is_major):
            point = shapely.Point(spot.position)
            yield make_feature(point, role=role, exposure=spot.exposure, traffic=spot.traffic, **_rank(spot))


def _rank(feature: Chokepoint | Spot) -> dict[str, object]:
    return {"importance": feature.importance, "is_major": feature.is_major}


def _rounded(values: Floats) -> list[float]:
    return [float(f"{value:.5g}") for value in values.tolist()]


def write_off(pipeline: Pipeline) -> bytes:
    """The mapping polygons as OFF, red, green and blue in turn (Morris 2009, appendix B.2)."""
    corners = pipeline.mapping.polygons()
    is_backward = cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1]) < 0
    corners[is_backward] = corners[is_backward, ::-1]
    points, faces = _share_vertices(corners)
    lines = ["OFF", f"{len(points)} {len(faces)} 0", *(f"{x!r} {y!r} 0" for x, y in points)]
    for face, colour in zip(faces, cycle(_COLOURS)):
        lines.append(f"{len(face)} {' '.join(map(str, face))} {colour}")
    return "\n".join([*lines, ""]).encode()


def write_obj(pipeline: Pipeline) -> bytes:
    """The floor's triangles as Wavefront OBJ."""
    points, faces = _share_vertices(pipeline.navigation.floor_space.triangles)
    lines = [*(f"v {x!r} {y!r} 0" for x, y in points), *(f"f {a + 1} {b + 1} {c + 1}" for a, b, c in faces)]
    return "\n".join([*lines, ""]).encode()


def _share_vertices(corners: Floats) -> tuple[list[list[float]], list[list[int]]]:
    """The distinct points, and the faces that have at least three of them."""
    points, faces = np.unique(corners.reshape(-1, 2), axis=0, return_inverse=True)
    distinct = (list(dict.fromkeys(face)) for face in faces.reshape(len(corners), -1).tolist())
    return points.tolist(), [face for face in distinct if len(face) > 2]
