"""What colours the floor. Each fill gets a panel of its own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.patches import PathPatch
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from scipy import ndimage

from fieldcraft.core.tables import Floats
from fieldcraft.terrain.analysis import Terrain
from fieldcraft.terrain.export.drawing import filled, rings_of

_DARKEST = 0.68  # of a palette; beyond it the skeleton and the walls would not stand out
_PASTELS = ("#f7e3b2", "#c5e0d3", "#c9d9f0", "#f3cfc6", "#ddd0ea", "#dfe8b9", "#e6dccf", "#f7d4e6")


@dataclass(frozen=True)
class _Measure:
    name: str
    title: str
    palette: str
    scale: Callable[[Floats], Normalize]
    is_share: bool = False
    samples: int = 900  # along the longer side

    def __call__(self, axes: Axes, terrain: Terrain) -> None:
        left, top, right, bottom = terrain.level.floor.bounds
        step = max(right - left, bottom - top) / self.samples
        x, y = (np.arange(low - step, high + 2 * step, step) for low, high in ((left, right), (top, bottom)))
        values = getattr(terrain, self.name)(np.stack(np.meshgrid(x, y), axis=-1))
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


def _by_ratio(values: Floats) -> Normalize:
    least, most = np.quantile(values.clip(min=values.max() / 1000), [0.005, 1.0])
    return LogNorm(min(least, most / 2), most)


def _from_zero(values: Floats) -> Normalize:
    return Normalize(0, max(float(np.quantile(values, 0.98)), values.max() / 10, 1e-6))


def _regions(axes: Axes, terrain: Terrain) -> None:
    colours: list[int] = []
    for index, region in enumerate(terrain.regions):
        taken = {colours[other] for other in region.neighbours if other < index}
        choices = [(index + shift) % len(_PASTELS) for shift in range(len(_PASTELS))]
        colours.append(next((choice for choice in choices if choice not in taken), choices[0]))
    for choice, pastel in enumerate(_PASTELS):
        regions = (
            region for region, colour in zip(terrain.regions, colours, strict=True) if colour == choice
        )
        if rings := [ring for region in regions for ring in rings_of(region.geometry)]:
            axes.add_artist(PathPatch(filled(rings), color=pastel, linewidth=0))
    axes.set_title(f"Regions ({len(colours):,})", loc="left")


_MEASURES = (
    _Measure("width", "Width", "YlGnBu", _by_ratio),
    _Measure("curvature", "Curvature (1 / radius)", "YlOrBr", _from_zero),
    _Measure("bend", "Bend", "YlOrBr", _from_zero),
    _Measure("clearance", "Clearance", "YlGnBu", _from_zero),
    _Measure("traffic", "Traffic: the share of routes that pass", "BuPu", _from_zero, is_share=True),
    _Measure("exposure", "Exposure: the share of the floor in view", "YlOrBr", _from_zero, True, samples=450),
)

FILLS: dict[str, Callable[[Axes, Terrain], None]] = {
    **{measure.name: measure for measure in _MEASURES},
    "regions": _regions,
}
