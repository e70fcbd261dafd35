"""Choosing an export format by the ending of a file's name, and checking the export's options."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from fieldcraft.core.errors import InputError, suggest
from fieldcraft.core.files import FileName
from fieldcraft.terrain.export.agent_mesh import write_agent_mesh
from fieldcraft.terrain.export.grids import write_grids, write_heightmap
from fieldcraft.terrain.export.picture import LAYERS, write_picture
from fieldcraft.terrain.export.vector_formats import write_features, write_obj, write_off
from fieldcraft.terrain.pipeline import Pipeline
from fieldcraft.terrain.report.request import REPORT_ENDING, ReportRequest

Writer = Callable[[Pipeline], bytes]  # makes the contents of a file


def choose_writer(
    path: FileName, show: Sequence[str] | str, resolution: float | None, request: ReportRequest
) -> Writer:
    """The writer for `path`, with its options bound. Raises InputError if an argument is unusable."""
    text = (show if isinstance(show, str) else ",".join(show)).lower().replace("-", "_")
    layers = tuple(dict.fromkeys(re.findall(r"[^,\s]+", text)))
    writers: dict[str, Writer] = {
        ".heightmap.png": partial(write_heightmap, resolution=resolution),
        **{f".{kind}": partial(write_picture, kind=kind, show=layers) for kind in ("png", "svg", "pdf")},
        ".geojson": write_features,
        ".npz": partial(write_grids, show=layers, resolution=resolution),
        ".off": write_off,
        ".navmesh.obj": write_agent_mesh,
        ".obj": write_obj,
        REPORT_ENDING: partial(_write_report, request=request),
    }
    ending = next((ending for ending in writers if str(path).lower().endswith(ending)), None)
    if ending is None:
        raise InputError(f"The name must end in one of {', '.join(writers)}, .tactics.", file=path)
    if not Path(path).parent.is_dir():
        raise InputError(f"Cannot write it: there is no folder {Path(path).parent}.", file=path)
    for name in layers:
        if name not in LAYERS:
            raise InputError(f"There is no feature '{name}' to show.{suggest(name, LAYERS)}")
    if resolution is not None and not 0 < resolution < math.inf:
        raise InputError(f"The resolution must be a positive length, not {resolution}.")
    return writers[ending]


def _write_report(pipeline: Pipeline, request: ReportRequest) -> bytes:
    from fieldcraft.terrain.export.report_page import (
        write_report_page,
    )  # which no other export should wait for

    return write_report_page(request.report_on(pipeline))
