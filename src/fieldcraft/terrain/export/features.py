"""Every feature as GeoJSON, after the level itself, so that the file is also a map."""

from collections.abc import Iterator, Mapping

import shapely

from fieldcraft.core.tables import Floats
from fieldcraft.maps.geojson import feature, write_geojson
from fieldcraft.terrain.analysis import Terrain, stages_of
from fieldcraft.terrain.export.request import Request


def write_features(terrain: Terrain, _: Request) -> bytes:
    return write_geojson(terrain.level, _features(terrain))


def _features(terrain: Terrain) -> Iterator[Mapping[str, object]]:
    stages = stages_of(terrain)
    measures = {name: getattr(stages.features, name) for name in ("width", "raw_width", "curvature", "bend")}
    for line in stages.branches.lines:
        values = {
            name: _rounded(nodes[line]) for name, nodes in (measures | {"traffic": stages.traffic}).items()
        }
        yield feature(shapely.LineString(stages.skeleton.points[line]), role="skeleton", **values)
    for index, region in enumerate(terrain.regions):
        links = {"chokepoints": region.chokepoints, "neighbours": region.neighbours}
        yield feature(region.geometry, role="region", index=index, area=region.area, **links)
    for index, gap in enumerate(terrain.chokepoints):
        facts = {"position": gap.position, "width": gap.width, "regions": gap.regions}
        yield feature(shapely.LineString(gap.ends), role="chokepoint", index=index, **facts)
    for end in terrain.dead_ends:
        yield feature(shapely.Point(end.position), role="dead_end", entrance=end.entrance, depth=end.depth)
    for junction in terrain.junctions:
        yield feature(shapely.Point(junction.position), role="junction", branches=junction.branches)
    for role, spots in (("cover", terrain.cover_spots), ("ambush", terrain.ambush_spots)):
        for spot in spots:
            yield feature(
                shapely.Point(spot.position), role=role, exposure=spot.exposure, traffic=spot.traffic
            )


def _rounded(values: Floats) -> list[float]:
    return [float(f"{value:.5g}") for value in values.tolist()]
