"""`fieldcraft map`: read or generate a map, describe it, and save it in other formats."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.terminal import format_count, print_json, print_text

_OUT_HELP = "Save the map as .geojson, or a grid map also as .txt, .map or .png. Repeatable."


@options.expand_flag_groups
def convert_map(
    source: Annotated[str, Argument(metavar="MAP", help=options.MAP_HELP)],
    out: Annotated[list[Path] | None, Option(metavar="FILE", help=_OUT_HELP)] = None,
    *,
    map_reader: options.MapReaderFlags,
    json: options.Json = False,
) -> None:
    """Generate or convert a map, and show how it was read."""
    from fieldcraft.maps.geometry.polygons import polygons_of
    from fieldcraft.maps.load_save import save_map
    from fieldcraft.maps.referenced_files import check_overwrite

    [level] = map_reader.load([source])
    for path in out or ():
        check_overwrite(Path(source), path)
    for path in out or ():
        save_map(level, path)

    pieces = len(polygons_of(level.floor))
    if json:
        facts = {"name": level.name, "bounds": level.bounds, "cell_size": level.cell_size}
        counts = {"components": pieces, "markers": len(level.markers), "costs": len(level.costs)}
        areas = {"walkable_area": level.floor.area, "see_through_area": level.see_through.area}
        print_json(facts | areas | counts | {"notes": level.notes})
        return
    left, top, right, bottom = level.bounds
    made_of = f"in cells of {level.cell_size:g}" if level.cell_size else "drawn geometry"
    print_text(f"{level.name}: {right - left:g} x {bottom - top:g}, {made_of}\n")
    markers = format_count(len(level.markers), "marker")
    print_text(f"  Floor of area {level.floor.area:,.10g} in {format_count(pieces, 'piece')}; {markers}.")
    if not level.see_through.is_empty:
        print_text(f"  See-through ground of area {level.see_through.area:,.10g}.")
    for note in level.notes:
        print_text(f"  {note}")
    for path in out or ():
        print_text(f"\nWrote {path}")
