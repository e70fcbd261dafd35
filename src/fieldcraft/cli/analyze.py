"""`fieldcraft analyze`: analyse a map's terrain, print a summary, and export the result."""

import textwrap
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.progress import progress_bar
from fieldcraft.cli.terminal import print_json, print_summary, print_text
from fieldcraft.core.errors import InputError

if TYPE_CHECKING:
    from fieldcraft.terrain.report.level_report import LevelReport

_OUT_HELP = (
    "Write a designer's report (.html), a picture (.png, .svg, .pdf), all features (.geojson), grids (.npz), "
    "a heightmap (.heightmap.png), the mapping polygons (.off), the floor's triangles (.obj), a navigation "
    "mesh shrunk by the radius (.navmesh.obj) or a tactical map for your engine (.tactics). Repeatable."
)
_SPACING_HELP = "The distance between the spots of a .tactics file."
_DOOR_HELP = (
    "A door that a .tactics file can close: a marker's name, class or id, or LEFT,TOP,RIGHT,BOTTOM. "
    "Repeatable."
)
_REPORT_HELP = "Also answer a designer's questions: distances, fairness, sight, routes, unreachable floor."
_SPAWN_HELP = "A spawn for the report: a marker's name, class or id, or X,Y. Repeatable."
_OBJECTIVE_HELP = "An objective for the report; see --spawn. Repeatable."
_SHOW_HELP = (
    "The layers of a picture or .npz file: width, curvature, bend, clearance, traffic, exposure, regions, "
    "skeleton, chokepoints, junctions, dead_ends, cover, ambush, markers, triangles, mapping."
)


@options.expand_flag_groups
def analyze(
    source: Annotated[str, Argument(metavar="MAP", help=options.MAP_HELP)],
    radius: Annotated[float, Option(metavar="R", help="The agent's radius; 0 keeps every gap open.")] = 0.0,
    out: Annotated[list[Path] | None, Option(metavar="FILE", help=_OUT_HELP)] = None,
    show: Annotated[list[str] | None, Option(metavar="A,B,...", help=_SHOW_HELP)] = None,
    resolution: Annotated[
        float | None, Option(metavar="LENGTH", help="The cell size of grids and heightmaps.")
    ] = None,
    *,
    spacing: Annotated[float | None, Option(metavar="LENGTH", help=_SPACING_HELP)] = None,
    doors: Annotated[list[str] | None, Option("--door", metavar="[NAME=]WHAT", help=_DOOR_HELP)] = None,
    report: Annotated[bool, Option("--report", help=_REPORT_HELP)] = False,
    spawns: Annotated[list[str] | None, Option("--spawn", metavar="[TEAM=]WHAT", help=_SPAWN_HELP)] = None,
    objectives: Annotated[
        list[str] | None, Option("--objective", metavar="[KIND=]WHAT", help=_OBJECTIVE_HELP)
    ] = None,
    since: Annotated[
        str | None, Option(metavar="OLD_MAP", help="Report what has changed since this version of the map.")
    ] = None,
    map_reader: options.MapReaderFlags,
    json: options.Json = False,
) -> None:
    """Find a level's skeleton, width, regions and chokepoints, or report on its design."""
    if (show or resolution is not None) and not out:
        raise InputError("--show and --resolution describe a file. Name one with --out, such as level.png.")
    began = time.perf_counter()
    [level] = map_reader.load([source])
    load_seconds = time.perf_counter() - began
    old_level = None if since is None else map_reader.load([since])[0]

    from fieldcraft.maps.referenced_files import check_overwrite
    from fieldcraft.terrain import analysis  # slow to import, so a bad map is refused first
    from fieldcraft.terrain.report.request import ReportRequest, is_report_file
    from fieldcraft.terrain.report.summary import summarise_terrain

    if (spacing is not None or doors) and not any(map(analysis.is_tactics_file, out or ())):
        raise InputError("--spacing and --door describe a tactical map. Name one with --out level.tactics.")
    request = ReportRequest(spawns or (), objectives or (), old_level)
    wants_report = report or request.has_options or any(map(is_report_file, out or ()))
    exports = []
    for path in out or ():
        for read in filter(None, (source, since)):
            check_overwrite(Path(read), path)
        exports.append(analysis.prepare_export(path, show or (), resolution, request, spacing, doors or ()))

    with progress_bar("Analysing"):
        began = time.perf_counter()
        terrain = analysis.analyze(level, radius=radius)
        facts = analysis.facts_of(terrain) | {"seconds": load_seconds + time.perf_counter() - began}
        answered = analysis.report_on(terrain, request) if wants_report else None
        for export in exports:
            export(terrain)
    if json:
        print_json(facts | ({"report": _report_as_json(answered)} if answered else {}))
    else:
        print_summary(summarise_terrain(facts))
        if answered:
            _print_report(answered)
        for index, path in enumerate(out or ()):
            print_text("\n" * (index == 0) + f"Wrote {path}")


def _report_as_json(report: "LevelReport") -> dict[str, Any]:
    from fieldcraft.terrain.report.level_report import report_as_json

    return report_as_json(report)


def _print_report(report: "LevelReport") -> None:
    from fieldcraft.core.report.summary import WIDTH

    print_text(f"\n{textwrap.fill(report.headline, WIDTH)}")
    for topic, answer in report.answers.items():
        if topic != "chokepoints":  # the summary has listed them
            print_text(f"\n{answer.question}")
            for sentence in answer.sentences:
                print_text(textwrap.TextWrapper(WIDTH, "  ", "    ", break_on_hyphens=False).fill(sentence))
