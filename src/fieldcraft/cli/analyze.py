"""`fieldcraft analyze`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.terminal import say, say_json, say_table, working

_QUANTILES = {"p10": 0.1, "median": 0.5, "p90": 0.9}


def analyze(
    source: Annotated[str, Argument(metavar="MAP", help=options.MAP_HELP)],
    radius: Annotated[float, Option(metavar="R", help="The agent's radius; 0 keeps every gap open.")] = 0.0,
    out: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Draw a .png or .svg picture. Repeatable.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Find a level's skeleton, width and curvature."""
    import numpy as np

    from fieldcraft.maps.formats import load_map
    from fieldcraft.maps.level import sample_area
    from fieldcraft.terrain import analysis

    with working("Analysing"):
        began = time.perf_counter()
        level = load_map(source)
        terrain = analysis.analyze(level, radius=radius)
        seconds = time.perf_counter() - began
        points = np.vstack([sample_area(level.floor), terrain.skeleton[:1, 0]])
        spreads = {}
        for name in ("width", "curvature", "clearance"):
            values = getattr(terrain, name)(points)
            values = values[np.isfinite(values)]
            spreads[name] = {
                label: float(np.quantile(values, share)) if len(values) else 0.0
                for label, share in _QUANTILES.items()
            }
        for path in out or ():
            terrain.save_picture(path)

    if json:
        counts = {"components": terrain.components, "loops": terrain.loops}
        facts = {
            "name": level.name,
            "bounds": level.bounds,
            "cell_size": level.cell_size,
            "walkable_area": level.floor.area,
        }
        say_json(facts | counts | spreads | {"seconds": seconds})
        return
    left, top, right, bottom = level.bounds
    say(f"{level.name}: {right - left:g} x {bottom - top:g}, analysed in {seconds:.2f} s\n")
    say_table(
        [
            ("Walkable area", f"{level.floor.area:,.10g}"),
            ("Components", f"{terrain.components:,}"),
            ("Loops", f"{terrain.loops:,}"),
        ],
        right_from=1,
    )
    say()
    rows = [
        (name.capitalize(), *(f"{round(value, 6):.3g}" for value in spread.values()))
        for name, spread in spreads.items()
    ]
    say_table([("Over the floor", "10%", "median", "90%"), *rows], right_from=1)
    for path in out or ():
        say(f"\nWrote {path}")
