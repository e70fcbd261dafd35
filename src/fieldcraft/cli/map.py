"""`fieldcraft map`: read or generate a map, describe it, and save it in other formats."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.terminal import print_json, print_text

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

    if json:
        pieces = len(polygons_of(level.floor))
        facts = {"name": level.name, "bounds": level.bounds, "cell_size": level.cell_size}
        counts = {"components": pieces, "markers": len(level.markers), "costs": len(level.costs)}
        areas = {"walkable_area": level.floor.area, "see_through_area": level.see_through.area}
        print_json(facts | areas | counts | {"notes": level.notes})
        return
    print_text(str(level))
    for path in out or ():
        print_text(f"\nWrote {path}")
