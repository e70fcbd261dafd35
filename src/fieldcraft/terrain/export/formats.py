"""Choosing an export by the ending of its name."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.files import FileName, write_whole
from fieldcraft.terrain.analysis import Terrain
from fieldcraft.terrain.export import features, grids, meshes, picture
from fieldcraft.terrain.export.request import Request

_WRITERS: dict[str, Callable[[Terrain, Request], bytes]] = {
    ".heightmap.png": grids.write_heightmap,
    ".png": picture.write_png,
    ".svg": picture.write_svg,
    ".pdf": picture.write_pdf,
    ".geojson": features.write_features,
    ".npz": grids.write_grids,
    ".off": meshes.write_mapping,
    ".obj": meshes.write_triangles,
}


def prepare(path: FileName, show: Sequence[str] | str, resolution: float | None) -> Callable[[Terrain], None]:
    """Check a request before any work is spent on it, and give the function that fulfils it."""
    ending = next((ending for ending in _WRITERS if str(path).lower().endswith(ending)), None)
    if ending is None:
        raise InputError(f"The name must end in one of {', '.join(_WRITERS)}.", file=path)
    if not Path(path).parent.is_dir():
        raise InputError(f"Cannot write it: there is no folder {Path(path).parent}.", file=path)

    names = re.findall(
        r"[^,\s]+", (show if isinstance(show, str) else ",".join(show)).lower().replace("-", "_")
    )
    for name in names:
        if name not in picture.LAYERS:
            raise InputError(f"There is no feature '{name}' to show.{suggest(name, picture.LAYERS)}")
    request = Request(tuple(dict.fromkeys(names)), resolution)
    return lambda terrain: write_whole(Path(path), _WRITERS[ending](terrain, request))
