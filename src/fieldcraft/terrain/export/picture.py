"""Exporting a picture: one panel for each *fill* of the floor, with *overlays* drawn on every panel."""

import io
import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from scipy import ndimage

from fieldcraft.core.report.summary import Picture
from fieldcraft.core.tables import Floats
from fieldcraft.maps import drawing
from fieldcraft.maps.drawing import FLOOR, INK, PAPER
from fieldcraft.maps.picture import draw_level, draw_markers, notebook_picture
from fieldcraft.terrain.cover_and_ambush import Spot
from fieldcraft.terrain.junctions_and_dead_ends import DeadEnd, Junction
from fieldcraft.terrain.pipeline import Pipeline

_DEFAULT_LAYERS = ("width", "regions", "skeleton", "chokepoints", "markers")
_PANEL = 7.0  # inches along a panel's longer side
_LABELS = (1.1, 0.6)  # inches across and down, for a panel's scales and title
_DARKEST = 0.68  # of a palette; beyond it the skeleton and the walls would not stand out
_PASTELS = ("#f7e3b2", "#c5e0d3", "#c9d9f0", "#f3cfc6", "#ddd0ea", "#dfe8b9", "#e6dccf", "#f7d4e6")
_RED, _PINK, _GREY = "#d7263d", "#e8808d", "#7c8594"
_MINOR_SIZE = 0.45  # of the line or dot of a major feature


def write_picture(pipeline: Pipeline, kind: str, show: tuple[str, ...]) -> bytes:
    """A "png", "svg" or "pdf" file of the layers in `show`, or of the default layers if it is empty."""
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script that the font lacks
        _draw(pipeline, show or _DEFAULT_LAYERS).savefig(image, format=kind, dpi=150, bbox_inches="tight")
    return image.getvalue()


def terrain_picture(pipeline: Pipeline) -> Picture:
    """The default layers, for a notebook."""
    description = f"The widths, regions and chokepoints of {pipeline.level.name}"
    return notebook_picture(lambda: _draw(pipeline, _DEFAULT_LAYERS), description)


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
        ground = draw_level(axes, level)

    agent = f", for an agent of radius {pipeline.radius:g}" if pipeline.radius else ""
    figure.suptitle(level.name + agent, fontsize="xx-large", fontweight="bold", parse_math=False)
    entries = [*ground, *legend]
    figure.legend(
        handles=entries, loc="outside lower center", ncols=int(figure.get_figwidth() / 2.3), frameon=False
    )
    return figure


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
    "markers": lambda axes, pipeline: draw_markers(axes, pipeline.level),
}
LAYERS = (*_FILLS, *_OVERLAYS)  # every name that `show` accepts
