"""`fieldcraft map`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.flags import ReadingFlags, expanding
from fieldcraft.cli.terminal import counted, say, say_json

_OUT_HELP = "Write .geojson, or for a map of cells .txt, .map or .png. Repeatable."


@expanding
def convert_map(
    source: Annotated[str, Argument(metavar="MAP", help=options.MAP_HELP)],
    out: Annotated[list[Path] | None, Option(metavar="FILE", help=_OUT_HELP)] = None,
    *,
    reading: ReadingFlags,
    json: options.Json = False,
) -> None:
    """Generate or convert a map, and show how it was read."""
    from fieldcraft.maps.formats import save_map
    from fieldcraft.maps.level import polygons_of
    from fieldcraft.maps.references import refuse_to_replace

    [loaded] = reading.load([source])
    for path in out or ():
        refuse_to_replace(Path(source), path)
    for path in out or ():
        save_map(loaded, path)

    pieces = len(polygons_of(loaded.floor))
    if json:
        facts = {"name": loaded.name, "bounds": loaded.bounds, "cell_size": loaded.cell_size}
        counts = {"components": pieces, "markers": len(loaded.markers), "costs": len(loaded.costs)}
        say_json(facts | {"walkable_area": loaded.floor.area} | counts | {"notes": loaded.notes})
        return
    left, top, right, bottom = loaded.bounds
    made_of = f"in cells of {loaded.cell_size:g}" if loaded.cell_size else "drawn geometry"
    say(f"{loaded.name}: {right - left:g} x {bottom - top:g}, {made_of}\n")
    markers = counted(len(loaded.markers), "marker")
    say(f"  Floor of area {loaded.floor.area:,.10g} in {counted(pieces, 'piece')}; {markers}.")
    for note in loaded.notes:
        say(f"  {note}")
    for path in out or ():
        say(f"\nWrote {path}")
