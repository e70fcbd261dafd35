"""`fieldcraft analyze`: analyse a map's terrain, print a summary, and export the result."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.progress import progress_bar
from fieldcraft.cli.terminal import format_number, print_json, print_table, print_text
from fieldcraft.core.errors import InputError

if TYPE_CHECKING:
    from fieldcraft.terrain.analysis import Terrain

_QUANTILES = {"p10": 0.1, "median": 0.5, "p90": 0.9}
_FEATURES = ("regions", "chokepoints", "junctions", "dead_ends")
_MEASURES = ("width", "curvature", "clearance")

_OUT_HELP = (
    "Write a picture (.png, .svg, .pdf), all features (.geojson), grids (.npz), a heightmap "
    "(.heightmap.png), the mapping polygons (.off) or triangles (.obj). Repeatable."
)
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
    map_reader: options.MapReaderFlags,
    json: options.Json = False,
) -> None:
    """Find a level's skeleton, width, regions and chokepoints."""
    if (show or resolution is not None) and not out:
        raise InputError("--show and --resolution describe a file. Name one with --out, such as level.png.")
    began = time.perf_counter()
    [level] = map_reader.load([source])
    load_seconds = time.perf_counter() - began

    from fieldcraft.maps.referenced_files import check_overwrite
    from fieldcraft.terrain import analysis  # slow to import, so a bad map is refused first

    exports = []
    for path in out or ():
        from fieldcraft.terrain.analysis import prepare_export  # Matplotlib is slow to import

        check_overwrite(Path(source), path)
        exports.append(prepare_export(path, show or (), resolution))

    with progress_bar("Analysing"):
        began = time.perf_counter()
        terrain = analysis.analyze(level, radius=radius)
        summary = _summarise(terrain) | {"seconds": load_seconds + time.perf_counter() - began}
        for export in exports:
            export(terrain)
    if json:
        print_json(summary)
    else:
        _print_summary(summary)
        for index, path in enumerate(out or ()):
            print_text("\n" * (index == 0) + f"Wrote {path}")


def _summarise(terrain: "Terrain") -> dict[str, Any]:
    import numpy as np

    from fieldcraft.maps.geometry.polygons import sample_area

    level = terrain.level
    summary = {name: getattr(level, name) for name in ("name", "bounds", "cell_size", "notes")}
    summary |= {"walkable_area": level.floor.area, "components": terrain.components, "loops": terrain.loops}
    summary |= {name: len(getattr(terrain, name)) for name in _FEATURES} | {"markers": len(level.markers)}
    points = np.vstack([sample_area(level.floor), terrain.skeleton[:1, 0]])
    for name in _MEASURES:
        values = getattr(terrain, name)(points)
        values = values[np.isfinite(values)]
        summary[name] = {
            label: float(np.quantile(values, share)) if len(values) else 0.0
            for label, share in _QUANTILES.items()
        }
    return summary


def _print_summary(summary: dict[str, Any]) -> None:
    left, top, right, bottom = summary["bounds"]
    print_text(
        f"{summary['name']}: {right - left:g} x {bottom - top:g}, analysed in {summary['seconds']:.2f} s"
    )
    print_text("".join(f"{note}\n" for note in summary["notes"]))
    counts = ("walkable_area", "components", "loops", *_FEATURES, "markers")
    print_table(
        [(name.replace("_", " ").capitalize(), f"{round(summary[name], 6):,.12g}") for name in counts],
        right_from=1,
    )
    print_text()
    rows = [
        (
            name.capitalize(),
            *(format_number(float(f"{round(value, 6):.3g}")) for value in summary[name].values()),
        )
        for name in _MEASURES
    ]
    print_table([("Over the floor", "10%", "median", "90%"), *rows], right_from=1)
