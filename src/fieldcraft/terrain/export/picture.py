"""Exporting a picture: one panel for each *fill* of the floor, with *overlays* drawn on every panel."""

import io
import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from scipy import ndimage

from fieldcraft.core.tables import Floats
from fieldcraft.maps.level import Level
from fieldcraft.terrain.cover_and_ambush import Spot
from fieldcraft.terrain.export import drawing
from fieldcraft.terrain.export.drawing import FLOOR, INK, PAPER, SEE_THROUGH, WALL
from fieldcraft.terrain.junctions_and_dead_ends import DeadEnd, Junction
from fieldcraft.terrain.pipeline import Pipeline

_DEFAULT_LAYERS = ("width", "regions", "skeleton", "chokepoints", "markers")
_PANEL = 7.0  # inches along a panel's longer side
_LABELS = (1.1, 0.6)  # inches across and down, for a panel's scales and title
_MARGIN = 0.025  # of the longer side
_HATCH = "////"
_RIPPLES: dict[str, Any] = {"hatch": "...", "edgecolor": WALL, "linewidth": 0}  # no palette looks like it
_DARKEST = 0.68  # of a palette; beyond it the skeleton and the walls would not stand out
_PASTELS = ("#f7e3b2", "#c5e0d3", "#c9d9f0", "#f3cfc6", "#ddd0ea", "#dfe8b9", "#e6dccf", "#f7d4e6")
_RED, _PINK, _GREY = "#d7263d", "#e8808d", "#7c8594"
_MINOR_SIZE = 0.45  # of the line or dot of a major feature
_MAX_LABELS = 16  # with more markers than this, their names are left out


def write_picture(pipeline: Pipeline, kind: str, show: tuple[str, ...]) -> bytes:
    """A "png", "svg" or "pdf" file of the layers in `show`, or of the default layers if it is empty."""
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script that the font lacks
        _draw(pipeline, show or _DEFAULT_LAYERS).savefig(image, format=kind, dpi=150, bbox_inches="tight")
    return image.getvalue()


def _draw(pipeline: Pipeline, show: tuple[str, ...]) -> Figure:
    level = pipeline.level
    fills = [_FILLS[name] for name in show if name in _FILLS]
    size = np.ptp(np.reshape(level.sight_area.bounds, (2, 2)), axis=0)
    count = max(len(fills), 1)
    columns = min(count, 1 if size[1] < 0.55 * size[0] else math.ceil(math.sqrt(count)))
    rows = math.ceil(count / columns)
    panel = np.maximum(size / size.max(), 0.2) * _PANEL * (1.4 if count == 1 else 1)
    inches = (panel + _LABELS) * (columns, rows)
    figure = Figure(figsize=(max(inches[0], 6), inches[1] + 0.9), layout="compressed")

    legend: list[Artist] = []
    for place in range(count):
        axes = figure.add_subplot(rows, columns, place + 1, facecolor=FLOOR)
        if fills:
            fills[place](axes, pipeline)
        legend = [entry for name, draw in _OVERLAYS.items() if name in show for entry in draw(axes, pipeline)]
        _draw_level(axes, level)

    agent = f", for an agent of radius {pipeline.radius:g}" if pipeline.radius else ""
    figure.suptitle(level.name + agent, fontsize="xx-large", fontweight="bold", parse_math=False)
    entries = [Patch(color=WALL, label="wall"), *legend]
    if not level.see_through.is_empty:
        entries.insert(1, Patch(facecolor=SEE_THROUGH, label="see-through", **_RIPPLES))
    if level.costs:
        entries.append(Patch(fill=False, hatch=_HATCH, linewidth=0, label="costly ground"))
    figure.legend(
        handles=entries, loc="outside lower center", ncols=int(figure.get_figwidth() / 2.3), frameon=False
    )
    return figure


def _draw_level(axes: Axes, level: Level) -> None:
    corners = np.reshape(level.sight_area.bounds, (2, 2))
    margin = _MARGIN * np.ptp(corners, axis=0).max() * np.array([[-1], [1]])
    frame = (corners + 2 * margin).ravel()[[[0, 1], [0, 3], [2, 3], [2, 1]]]
    if costly := [ring for region in level.costs for ring in drawing.rings_of(region.geometry)]:
        axes.add_artist(
            PathPatch(drawing.filled_path(costly), fill=False, hatch=_HATCH, linewidth=0, alpha=0.4)
        )
    walls = drawing.filled_path([frame, *drawing.rings_of(level.floor)])
    axes.add_artist(PathPatch(walls, color=WALL, linewidth=0, zorder=2))
    if rings := drawing.rings_of(level.see_through - level.floor):
        axes.add_artist(PathPatch(drawing.filled_path(rings), facecolor=SEE_THROUGH, zorder=2, **_RIPPLES))
    across, down = (corners + margin).T.tolist()
    axes.set(xlim=across, ylim=down if level.y_up else down[::-1], aspect="equal")
    axes.tick_params(labelsize="small", colors="#6b7280", length=2)
    axes.spines[:].set_visible(False)


@dataclass(frozen=True)
class _MeasureFill:
    name: str
    title: str
    palette: str
    scale: Callable[[Floats], Normalize]
    is_share: bool = False
    samples: int = 900  # along the longer side

    def __call__(self, axes: Axes, pipeline: Pipeline) -> None:
        left, top, right, bottom = pipeline.level.floor.bounds
        step = max(right - left, bottom - top) / self.samples
        x, y = (np.arange(low - step, high + 2 * step, step) for low, high in ((left, right), (top, bottom)))
        values = pipeline.measure(self.name, np.stack(np.meshgrid(x, y), axis=-1))
        is_unknown = np.isnan(values)
        scale = self.scale(values[~is_unknown] if not is_unknown.all() else np.ones(1))

        # Colour runs on a little under the walls, which are drawn exactly, and so leaves no ragged edge.
        distance, nearest = ndimage.distance_transform_edt(is_unknown, return_indices=True)
        image = axes.imshow(
            np.where(distance < 2, values[tuple(nearest)], np.nan),
            cmap=ListedColormap(colormaps[self.palette](np.linspace(0, _DARKEST, 256))),
            norm=scale,
            origin="lower",
            extent=(x[0] - step / 2, x[-1] + step / 2, y[0] - step / 2, y[-1] + step / 2),
        )
        ticks = FuncFormatter(lambda share, _: f"{100 * share:g}%") if self.is_share else "%g"
        bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.015, 0, 0.025, 1)), format=ticks)
        bar.outline.set_visible(False)
        if isinstance(scale, LogNorm):
            bar.locator = LogLocator(subs=(1, 2, 3, 5))
            bar.ax.yaxis.set_minor_formatter(NullFormatter())
        axes.set_title(self.title, loc="left")


def _log_scale(values: Floats) -> Normalize:
    least, most = np.quantile(values.clip(min=values.max() / 1000), [0.005, 1.0])
    return LogNorm(min(least, most / 2), most)


def _linear_scale(values: Floats) -> Normalize:
    return Normalize(0, max(float(np.quantile(values, 0.98)), values.max() / 10, 1e-6))


def _fill_regions(axes: Axes, pipeline: Pipeline) -> None:
    regions = pipeline.partition.regions
    colours: list[int] = []
    for index, region in enumerate(regions):
        taken = {colours[other] for other in region.neighbours if other < index}
        choices = [(index + shift) % len(_PASTELS) for shift in range(len(_PASTELS))]
        colours.append(next((choice for choice in choices if choice not in taken), choices[0]))
    for choice, pastel in enumerate(_PASTELS):
        chosen = (region for region, colour in zip(regions, colours, strict=True) if colour == choice)
        if rings := [ring for region in chosen for ring in drawing.rings_of(region.geometry)]:
            axes.add_artist(PathPatch(drawing.filled_path(rings), color=pastel, linewidth=0))
    axes.set_title(f"Regions ({len(colours):,})", loc="left")


_MEASURES = (
    _MeasureFill("width", "Width", "YlGnBu", _log_scale),
    _MeasureFill("curvature", "Curvature (1 / radius)", "YlOrBr", _linear_scale),
    _MeasureFill("bend", "Bend", "YlOrBr", _linear_scale),
    _MeasureFill("clearance", "Clearance", "YlGnBu", _linear_scale),
    _MeasureFill("traffic", "Traffic: the share of routes that pass", "BuPu", _linear_scale, is_share=True),
    _MeasureFill(
        "exposure",
        "Exposure: the share of the floor in view",
        "YlOrBr",
        _linear_scale,
        is_share=True,
        samples=450,
    ),
)

_FILLS: dict[str, Callable[[Axes, Pipeline], None]] = {
    **{measure.name: measure for measure in _MEASURES},
    "regions": _fill_regions,
}


def _lines(axes: Axes, lines: Floats, colour: str, width: float, label: str) -> list[Line2D]:
    if len(lines):
        patch = PathPatch(
            drawing.line_path(lines), fill=False, color=colour, lw=width, capstyle="round", zorder=3
        )
        axes.add_artist(patch)
    return [Line2D([], [], color=colour, linewidth=max(width, 1), label=label)]


def _triangles(axes: Axes, pipeline: Pipeline) -> list[Line2D]:
    return _lines(axes, pipeline.navigation.floor_space.triangles[:, [0, 1, 2, 0]], _GREY, 0.3, "triangles")


def _mapping(axes: Axes, pipeline: Pipeline) -> list[Line2D]:
    return _lines(axes, pipeline.mapping.polygons()[:, [0, 1, 2, 3, 0]], _GREY, 0.2, "mapping polygons")


def _skeleton(axes: Axes, pipeline: Pipeline) -> list[Line2D]:
    segments = pipeline.skeleton.segments
    return _lines(axes, segments, INK, drawing.scaled_size(len(segments) // 30, 0.9), "skeleton")


def _chokepoints(axes: Axes, pipeline: Pipeline) -> list[Line2D]:
    gaps = pipeline.partition.chokepoints
    major, minor = (
        np.reshape([gap.ends for gap in gaps if gap.is_major == kind], (-1, 2, 2)) for kind in (True, False)
    )
    width = drawing.scaled_size(len(major), 3.2)
    behind = _lines(axes, minor, _PINK, _MINOR_SIZE * width, f"minor chokepoint ({len(minor):,})")
    return _lines(axes, major, _RED, width, f"major chokepoint ({len(major):,})") + (
        behind if len(minor) else []
    )


def _dots(
    axes: Axes,
    features: Sequence[Junction | DeadEnd | Spot],
    label: str,
    symbol: str,
    colour: str,
    size: float,
) -> list[Line2D]:
    x, y = np.reshape([item.position for item in features], (-1, 2)).T
    label = f"{label} ({len(x):,})"
    return axes.plot(x, y, symbol, color=colour, ms=size, mec=PAPER, mew=0.5, zorder=4, label=label)


@dataclass(frozen=True)
class _PointOverlay:
    features: Callable[[Pipeline], Sequence[Junction | DeadEnd]]
    label: str
    symbol: str
    colour: str
    size: float

    def __call__(self, axes: Axes, pipeline: Pipeline) -> list[Line2D]:
        features = self.features(pipeline)
        size = drawing.scaled_size(len(features) // 2, self.size)
        return _dots(axes, features, self.label, self.symbol, self.colour, size)


@dataclass(frozen=True)
class _SpotOverlay:
    kind: str
    label: str
    symbol: str
    colour: str
    size: float

    def __call__(self, axes: Axes, pipeline: Pipeline) -> list[Line2D]:
        spots = pipeline.spots[self.kind]
        major, minor = ([spot for spot in spots if spot.is_major == kind] for kind in (True, False))
        size = drawing.scaled_size(len(major) // 2, self.size)
        behind = _dots(axes, minor, f"minor {self.label}", self.symbol, self.colour, _MINOR_SIZE * size)
        return _dots(axes, major, f"major {self.label}", self.symbol, self.colour, size) + (
            behind if minor else []
        )


def _markers(axes: Axes, pipeline: Pipeline) -> list[Line2D]:
    markers = [marker for marker in pipeline.level.markers if not marker.geometry.is_empty]
    if not markers:
        return []
    x, y = np.transpose([marker.position for marker in markers])
    size = drawing.scaled_size(2 * len(x), 6)
    (dots,) = axes.plot(x, y, "o", color=PAPER, ms=size, mec=INK, mew=0.8, zorder=5, label="marker")
    if len(markers) > _MAX_LABELS:
        return [dots]
    for marker, *place in zip(markers, x, y, strict=True):
        axes.annotate(
            (marker.name or marker.class_name)[:30],
            tuple(place),
            (0, 6),
            textcoords="offset points",
            ha="center",
            fontsize="small",
            parse_math=False,
            path_effects=[withStroke(linewidth=2.5, foreground=PAPER)],
            zorder=6,
        )
    return [dots]


# Each function draws an overlay, and returns its entries in the legend.
_OVERLAYS: dict[str, Callable[[Axes, Pipeline], list[Line2D]]] = {
    "triangles": _triangles,
    "mapping": _mapping,
    "skeleton": _skeleton,
    "chokepoints": _chokepoints,
    "junctions": _PointOverlay(lambda pipeline: pipeline.branches.junctions, "junction", "o", INK, 5.5),
    "dead_ends": _PointOverlay(lambda pipeline: pipeline.branches.dead_ends, "dead end", "X", "#c25a00", 8),
    "cover": _SpotOverlay("cover", "cover", "s", "#12805c", 7.5),
    "ambush": _SpotOverlay("ambush", "ambush spot", "*", "#8321c4", 15),
    "markers": _markers,
}
LAYERS = (*_FILLS, *_OVERLAYS)  # every name that `show` accepts
