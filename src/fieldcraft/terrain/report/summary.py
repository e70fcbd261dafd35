"""A terrain in brief: the figures that `fieldcraft analyze` prints, and its features as flat rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fieldcraft.core.report.rows import Row, Rows, choose_rows
from fieldcraft.core.report.summary import Block, SummaryTable, format_number
from fieldcraft.maps.geometry.polygons import sample_area
from fieldcraft.terrain.chokepoints import Chokepoint
from fieldcraft.terrain.cover_and_ambush import Spot
from fieldcraft.terrain.junctions_and_dead_ends import DeadEnd
from fieldcraft.terrain.pipeline import Pipeline
from fieldcraft.terrain.regions import Region
from fieldcraft.terrain.report.chokepoint_names import chokepoint_name, rank_chokepoints

_QUANTILES = {"p10": 0.1, "median": 0.5, "p90": 0.9}
_COUNTS = ("components", "loops", "regions", "chokepoints", "junctions", "dead_ends", "markers")
_MEASURES = ("width", "curvature", "clearance")
_CHOKEPOINT_FIELDS = ("position", "width", "ends", "importance", "is_major")
_MAX_CHOKEPOINTS = 10  # in the summary


def terrain_facts(pipeline: Pipeline) -> dict[str, Any]:
    """The figures of a terrain's summary, under the names that `analyze --json` gives them."""
    level, skeleton, gaps = pipeline.level, pipeline.skeleton, pipeline.partition.chokepoints
    facts = {name: getattr(level, name) for name in ("name", "bounds", "cell_size", "notes")}
    facts |= {
        "walkable_area": level.floor.area,
        "components": skeleton.components,
        "loops": skeleton.loops,
        "regions": len(pipeline.partition.regions),
        "chokepoints": len(gaps),
        "junctions": len(pipeline.branches.junctions),
        "dead_ends": len(pipeline.branches.dead_ends),
        "markers": len(level.markers),
    }
    points = np.vstack([sample_area(level.floor), skeleton.segments[:1, 0]])
    for name in _MEASURES:
        values = pipeline.measure(name, points)
        values = values[np.isfinite(values)]
        facts[name] = {
            label: float(np.quantile(values, share)) if len(values) else 0.0
            for label, share in _QUANTILES.items()
        }
    facts["major_chokepoints"] = sum(gap.is_major for gap in gaps)
    facts["chokepoint_list"] = [
        {"name": chokepoint_name(index)} | {field: getattr(gap, field) for field in _CHOKEPOINT_FIELDS}
        for index, gap in enumerate(rank_chokepoints(gaps))
    ]
    return facts


def summarise_terrain(facts: Mapping[str, Any]) -> Iterator[Block]:
    """The summary of `terrain_facts`. If "seconds" is among them, it says how long the analysis took."""
    left, top, right, bottom = facts["bounds"]
    took = f", analysed in {facts['seconds']:.2f} s" if "seconds" in facts else ""
    yield f"{facts['name']}: {right - left:g} x {bottom - top:g}{took}"
    yield from (*facts["notes"], "")
    if majors := facts["chokepoint_list"][: facts["major_chokepoints"]]:
        yield from _major_chokepoints(majors)
    counts = [
        (name.replace("_", " ").capitalize(), f"{round(facts[name], 6):,.12g}")
        for name in ("walkable_area", *_COUNTS)
    ]
    yield from (SummaryTable(counts, right_from=1, has_header=False), "")
    quantiles = [
        (
            name.capitalize(),
            *(format_number(float(f"{round(value, 6):.3g}")) for value in facts[name].values()),
        )
        for name in _MEASURES
    ]
    yield SummaryTable([("Over the floor", "10%", "median", "90%"), *quantiles], right_from=1)


def feature_rows(pipeline: Pipeline, table: str) -> Rows:
    """One kind of feature as flat rows, in the order of the `Terrain` attribute that is called `table`."""
    return choose_rows(
        table,
        {
            "chokepoints": lambda: _chokepoint_rows(pipeline.partition.chokepoints),
            "regions": lambda: map(_region_row, pipeline.partition.regions),
            "junctions": lambda: (
                _point(each.position) | {"branches": each.branches} for each in pipeline.branches.junctions
            ),
            "dead_ends": lambda: map(_dead_end_row, pipeline.branches.dead_ends),
            "cover_spots": lambda: map(_spot_row, pipeline.spots["cover"]),
            "ambush_spots": lambda: map(_spot_row, pipeline.spots["ambush"]),
        },
    )


def _major_chokepoints(majors: Sequence[Mapping[str, Any]]) -> Iterator[Block]:
    rows = [
        (
            gap["name"],
            *(format_number(round(value, 6)) for value in (*gap["position"], gap["width"])),
            f"{gap['importance']:.2f}",
        )
        for gap in majors[:_MAX_CHOKEPOINTS]
    ]
    yield SummaryTable([("Major chokepoint", "x", "y", "width", "importance"), *rows], right_from=1)
    if len(majors) > len(rows):
        yield f"  and {len(majors) - len(rows):,} more, which --json or rows() lists"
    yield ""


def _point(position: Sequence[float], prefix: str = "") -> dict[str, object]:
    return {f"{prefix}x": position[0], f"{prefix}y": position[1]}


def _chokepoint_rows(gaps: tuple[Chokepoint, ...]) -> Iterator[Row]:
    names = {gap: chokepoint_name(index) for index, gap in enumerate(rank_chokepoints(gaps))}
    for gap in gaps:
        facts = {"width": gap.width, "importance": gap.importance, "is_major": gap.is_major}
        sides = {"region_0": gap.regions[0], "region_1": gap.regions[1]}
        yield {"name": names[gap], **_point(gap.position), **facts, **sides}


def _region_row(region: Region) -> Row:
    inside = _point(region.geometry.point_on_surface().coords[0])
    counts = {"chokepoints": len(region.chokepoints), "neighbours": len(region.neighbours)}
    return {**inside, "area": region.area, **counts}


def _dead_end_row(end: DeadEnd) -> Row:
    return _point(end.position) | _point(end.entrance, "entrance_") | {"depth": end.depth}


def _spot_row(spot: Spot) -> Row:
    measures = ("exposure", "traffic", "importance", "is_major")
    return _point(spot.position) | {name: getattr(spot, name) for name in measures}
