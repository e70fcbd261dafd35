"""Exporting a level's report as one web page, which has no script and loads nothing."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import shapely

from fieldcraft.core.report import chart_style
from fieldcraft.core.report.render import render
from fieldcraft.maps import drawing
from fieldcraft.terrain.export.report_map import Caption, Label, MapLayout
from fieldcraft.terrain.report import sentences
from fieldcraft.terrain.report.chokepoint_names import chokepoint_name
from fieldcraft.terrain.report.findings import Connection, Findings
from fieldcraft.terrain.report.level_report import LevelReport
from fieldcraft.terrain.report.places import Place

_TEMPLATE = Path(__file__).with_name("templates") / "level_report.html"
_MAX_ROWS = 300  # in a table, and of one kind of symbol that a map could otherwise drown in
_MAX_NAMED = 16  # places of one role, or with one label, that each get their name on a map
_MAX_COLUMNS = 10  # of distances
_LARGE_FONT, _SMALL_MAP_FONT = 13, 24  # pixels; a small map is shown at about half its size
_TEAM_COLOURS = {
    "blue": chart_style.BLUE,
    "red": chart_style.VERMILION,
    "green": chart_style.GREEN,
    "purple": chart_style.PURPLE,
    "orange": chart_style.ORANGE,
    "yellow": "#d4c400",
}


def write_report_page(report: LevelReport) -> bytes:
    """The page, as UTF-8."""
    findings, level = report.findings, report.findings.level
    levels = [level, report.changes.old.level] if report.changes else [level]
    bounds = shapely.GeometryCollection([shown.sight_area for shown in levels]).bounds
    layout = MapLayout(bounds, level.y_up)
    spawns, objectives = findings.places.of("spawn"), findings.places.of("objective")
    page = render(
        _TEMPLATE,
        report=report,
        findings=findings,
        level=level,
        changes=report.changes,
        spawns=spawns,
        objectives=objectives,
        layout=layout,
        labels=_overview_labels(findings, layout),
        route_labels=partial(_route_labels, findings, layout),
        change_labels=layout.labels([_main_captions(findings)], _LARGE_FONT),
        fonts={"large": _LARGE_FONT, "small": _SMALL_MAP_FONT},
        colours={"wall": drawing.WALL, "floor": drawing.FLOOR},
        side_colours=_side_colours(list(findings.places.sides)),
        route_colour=chart_style.series_colour,
        symbol_scale=partial(drawing.scaled_size, largest=1.0),
        distance_table=_distance_table(findings),
        max_rows=_MAX_ROWS,
        chokepoint_name=chokepoint_name,
        through=partial(sentences.describe_chokepoints, findings),
        position=partial(sentences.format_position, level),
        distance=sentences.format_distance,
    )
    return page.encode(errors="replace")  # a file's name may not be Unicode


def _side_colours(sides: list[str]) -> dict[str, str]:
    """A team that is named after a colour gets it. More sides than there are colours all get the same."""
    if len(sides) > len(_TEAM_COLOURS):
        return dict.fromkeys(sides, chart_style.BLUE)
    spare = (colour for name, colour in _TEAM_COLOURS.items() if name not in sides)
    return {side: _TEAM_COLOURS.get(side) or next(spare) for side in sides}


def _captions(places: Iterable[Place]) -> list[Caption]:
    return [Caption(place.name, place.position, "name") for place in places]


def _main_captions(findings: Findings) -> list[Caption]:
    """For the spawns and for the objectives, unless they are so many that labels would hide the map."""
    groups = findings.places.of("spawn"), findings.places.of("objective")
    return _captions(place for group in groups if len(group) <= _MAX_NAMED for place in group)


def _overview_labels(findings: Findings, layout: MapLayout) -> list[Label]:
    main = _main_captions(findings)
    for connection in findings.connections[:1]:
        if connection.kind == "ends":
            main += _captions([connection.start, connection.goal])
        main += [Caption("first meeting", met.position, "name") for met in connection.encounters[:1]]
    counts = Counter(place.label for place in findings.places.all)
    named = {caption.text for caption in main}
    others = [
        Caption(place.name, place.position, "marker")
        for place in findings.places.all
        if place.name not in named and counts[place.label] <= _MAX_NAMED
    ]
    gaps = _chokepoint_captions(findings, range(len(findings.major_chokepoints)))
    return layout.labels([main, gaps, others], _LARGE_FONT)


def _route_labels(findings: Findings, layout: MapLayout, connection: Connection) -> list[Label]:
    gaps = _chokepoint_captions(findings, {at for route in connection.routes for at in route.chokepoints})
    return layout.labels([_captions([connection.start, connection.goal]), gaps], _SMALL_MAP_FONT)


def _chokepoint_captions(findings: Findings, indices: Iterable[int]) -> list[Caption]:
    gaps = ((chokepoint_name(index), findings.chokepoints[index]) for index in sorted(indices))
    return [Caption(name, gap.position, "gap") for name, gap in gaps if gap.is_major]


def _distance_table(findings: Findings) -> tuple[list[str], list[tuple[str, list[str]]]]:
    """The headings and the named rows. If neither spawns nor objectives fit across, rows are summaries."""
    spawns = [place.name for place in findings.places.of("spawn")]
    objectives = [place.name for place in findings.places.of("objective")]
    distances = findings.distances
    if len(spawns) <= _MAX_COLUMNS < len(objectives):
        headings, names, distances = ["Objective", *spawns], objectives, distances.T
    elif len(objectives) <= _MAX_COLUMNS:
        headings, names = ["Spawn", *objectives], spawns
    else:
        headings, names = ["Spawn", "Nearest objective", "Median", "Farthest"], spawns
        distances = np.sort(distances)[:, [0, (len(objectives) - 1) // 2, -1]]
    cells = [list(map(sentences.format_distance, row)) for row in distances.tolist()]
    return headings, list(zip(names, cells, strict=True))
