"""The picture of a terrain: a panel for each fill that is shown, each under all the overlays."""

import io
import math
import warnings
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch

from fieldcraft.maps.level import Level
from fieldcraft.terrain.analysis import Terrain
from fieldcraft.terrain.export.drawing import FLOOR, WALL, filled, rings_of
from fieldcraft.terrain.export.fills import FILLS
from fieldcraft.terrain.export.overlays import OVERLAYS
from fieldcraft.terrain.export.request import Request

LAYERS = (*FILLS, *OVERLAYS)

_DEFAULT = ("width", "regions", "skeleton", "chokepoints", "markers")
_PANEL = 7.0  # inches along a panel's longer side
_LABELS = (1.1, 0.6)  # inches across and down, for a panel's scales and title
_MARGIN = 0.025  # of the longer side
_HATCH = "////"


def _write(kind: str, terrain: Terrain, request: Request) -> bytes:
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script that the font lacks
        _draw(terrain, request.show or _DEFAULT).savefig(image, format=kind, dpi=150, bbox_inches="tight")
    return image.getvalue()


write_png, write_svg, write_pdf = (partial(_write, kind) for kind in ("png", "svg", "pdf"))


def _draw(terrain: Terrain, show: tuple[str, ...]) -> Figure:
    level = terrain.level
    fills = [FILLS[name] for name in show if name in FILLS]
    size = np.ptp(np.reshape(level.floor.bounds, (2, 2)), axis=0)
    count = max(len(fills), 1)
    columns = min(count, 1 if size[1] < 0.55 * size[0] else math.ceil(math.sqrt(count)))
    rows = math.ceil(count / columns)
    panel = np.maximum(size / size.max(), 0.2) * _PANEL * (1.4 if count == 1 else 1)
    inches = (panel + _LABELS) * (columns, rows)
    figure = Figure(figsize=(max(inches[0], 6), inches[1] + 0.9), layout="compressed")

    key: dict[str, Artist | None] = {}
    for place in range(count):
        axes = figure.add_subplot(rows, columns, place + 1, facecolor=FLOOR)
        if fills:
            fills[place](axes, terrain)
        key = {name: draw(axes, terrain) for name, draw in OVERLAYS.items() if name in show}
        _draw_level(axes, level)

    agent = f", for an agent of radius {terrain.radius:g}" if terrain.radius else ""
    figure.suptitle(level.name + agent, fontsize="xx-large", fontweight="bold", parse_math=False)
    entries = [Patch(color=WALL, label="wall"), *filter(None, key.values())]
    if level.costs:
        entries.append(Patch(fill=False, hatch=_HATCH, linewidth=0, label="costly ground"))
    figure.legend(
        handles=entries, loc="outside lower center", ncols=int(figure.get_figwidth() / 1.8), frameon=False
    )
    return figure


def _draw_level(axes: Axes, level: Level) -> None:
    corners = np.reshape(level.floor.bounds, (2, 2))
    margin = _MARGIN * np.ptp(corners, axis=0).max() * np.array([[-1], [1]])
    frame = (corners + 2 * margin).ravel()[[[0, 1], [0, 3], [2, 3], [2, 1]]]
    if costly := [ring for region in level.costs for ring in rings_of(region.geometry)]:
        axes.add_artist(PathPatch(filled(costly), fill=False, hatch=_HATCH, linewidth=0, alpha=0.4))
    axes.add_artist(PathPatch(filled([frame, *rings_of(level.floor)]), color=WALL, linewidth=0, zorder=2))
    across, down = (corners + margin).T.tolist()
    axes.set(xlim=across, ylim=down if level.y_up else down[::-1], aspect="equal")
    axes.tick_params(labelsize="small", colors="#6b7280", length=2)
    axes.spines[:].set_visible(False)
