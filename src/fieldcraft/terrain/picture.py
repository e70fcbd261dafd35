"""The picture of a terrain: width and curvature side by side, each under the skeleton."""

import io
from pathlib import Path
from typing import Protocol

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path as Outline
from matplotlib.ticker import LogLocator, NullFormatter

from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName, write_whole
from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import Level
from fieldcraft.terrain.walls import Walls

FORMATS = (".png", ".svg")

_WALL, _SKELETON, _MARKER = "#2b2f36", "#101010", "#ffffff"
_DARKEST = 0.7  # of a palette; beyond it the skeleton and the walls would not stand out
_PANEL = 6.5  # inches along a panel's longer side
_SAMPLES = 900  # along the longer side
_MOST_LABELS = 24


class Drawable(Protocol):
    level: Level
    radius: float

    @property
    def skeleton(self) -> Floats: ...

    def width(self, xy: Floats) -> Floats: ...

    def curvature(self, xy: Floats) -> Floats: ...


def check_picture_name(path: FileName) -> None:
    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"A picture's name must end in {' or '.join(FORMATS)}.", file=path)


def save_picture(terrain: Drawable, path: FileName) -> None:
    check_picture_name(path)
    image = io.BytesIO()
    _draw(terrain).savefig(image, format=Path(path).suffix.lower()[1:], dpi=140, bbox_inches="tight")
    write_whole(Path(path), image.getvalue())


def _draw(terrain: Drawable) -> Figure:
    level = terrain.level
    left, top, right, bottom = level.bounds
    shape = np.array([right - left, bottom - top]) / max(right - left, bottom - top)
    columns, rows = np.maximum(shape * _SAMPLES, 2).astype(int)
    x = left + (np.arange(columns) + 0.5) * (right - left) / columns
    y = top + (np.arange(rows) + 0.5) * (bottom - top) / rows
    points = np.stack(np.meshgrid(x, y), axis=-1)
    width, curvature = terrain.width(points), terrain.curvature(points)

    layout = (2, 1) if shape[1] < 0.55 else (1, 2)
    size = (np.maximum(shape, 0.25) * _PANEL + (1.4, 0.7)) * layout[::-1] + (0, 0.5)
    figure = Figure(figsize=tuple(size), layout="compressed")
    narrowest, widest = _range(width[width > 0], 0.005, 1.0)
    sharpest = max(_range(curvature, 0, 0.98)[1], 0.1 / widest)
    panels = (
        ("Width", width, "YlGnBu", LogNorm(min(narrowest, widest / 2), widest)),
        ("Curvature (1 / radius)", curvature, "YlOrRd", Normalize(0, sharpest)),
    )
    for axes, (title, values, palette, scale) in zip(figure.subplots(*layout), panels, strict=True):
        colours = ListedColormap(colormaps[palette](np.linspace(0, _DARKEST, 256))).with_extremes(bad=_WALL)
        image = axes.imshow(
            values, cmap=colours, norm=scale, origin="lower", extent=(left, right, top, bottom)
        )
        bar = figure.colorbar(image, ax=axes, format="%g", pad=0.02)
        if isinstance(scale, LogNorm):
            bar.locator = LogLocator(subs=(1, 2, 3, 5))
            bar.ax.yaxis.set_minor_formatter(NullFormatter())
        axes.set_title(title, loc="left")
        _draw_level(axes, level, terrain.skeleton)

    agent = f", for an agent of radius {terrain.radius:g}" if terrain.radius else ""
    figure.suptitle(level.name + agent, fontsize="x-large", fontweight="bold", parse_math=False)
    key = [Line2D([], [], color=_SKELETON, label="skeleton"), Patch(color=_WALL, label="wall")]
    if level.costs:
        key.append(Patch(fill=False, hatch="////", linewidth=0, label="costly ground"))
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), frameon=False)
    return figure


def _range(values: Floats, low: float, high: float) -> Floats:
    known = values[np.isfinite(values)]
    return np.quantile(known, [low, high]) if len(known) else np.ones(2)


def _draw_level(axes: Axes, level: Level, skeleton: Floats) -> None:
    left, top, right, bottom = level.bounds
    pad = 0.01 * max(right - left, bottom - top)
    frame = np.array([[left, top], [left, bottom], [right, bottom], [right, top]]) + pad * np.array(
        [[-2, -2], [-2, 2], [2, 2], [2, -2]]
    )
    for region in level.costs:
        axes.add_artist(
            PathPatch(_filled(_rings(Walls.around(region.geometry))), fill=False, hatch="////", linewidth=0)
        )
    axes.add_artist(PathPatch(_filled([frame, *_rings(Walls.around(level.floor))]), color=_WALL, linewidth=0))
    strokes = Outline(skeleton.reshape(-1, 2), np.tile([Outline.MOVETO, Outline.LINETO], len(skeleton)))
    weight = float(np.clip(45 / np.sqrt(len(skeleton) + 1), 0.15, 1.1))
    axes.add_artist(PathPatch(strokes, fill=False, color=_SKELETON, linewidth=weight, capstyle="round"))

    for marker in level.markers[:_MOST_LABELS]:
        if not marker.geometry.is_empty:
            spot = marker.geometry.representative_point()
            axes.plot(spot.x, spot.y, "o", color=_MARKER, markeredgecolor=_SKELETON)
            box = {"boxstyle": "round,pad=0.15", "color": _MARKER, "alpha": 0.8}
            text = marker.name or marker.class_name
            axes.annotate(
                text,
                (spot.x, spot.y),
                (0, 8),
                textcoords="offset points",
                ha="center",
                fontsize="small",
                bbox=box,
                parse_math=False,
            )
    axes.set_xlim(left - pad, right + pad)
    axes.set_ylim((top - pad, bottom + pad) if level.y_up else (bottom + pad, top - pad))


def _rings(walls: Walls) -> list[Floats]:
    return np.split(walls.starts, np.flatnonzero(np.diff(walls.ring)) + 1) if len(walls.ring) else []


def _filled(rings: list[Floats]) -> Outline:
    return Outline.make_compound_path(*(Outline(np.vstack([ring, ring[:1]]), closed=True) for ring in rings))
