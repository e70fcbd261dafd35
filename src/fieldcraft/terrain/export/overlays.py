"""What is drawn over the floor of every panel. Each returns its entry in the legend, if it has one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.patheffects import withStroke

from fieldcraft.core.tables import Floats
from fieldcraft.terrain.analysis import Terrain, stages_of
from fieldcraft.terrain.export.drawing import INK, PAPER, strokes, weight

_CHOKEPOINT, _MESH = "#d7263d", "#7c8594"
_MOST_LABELS = 16


def _lines(axes: Axes, lines: Floats, colour: str, width: float, label: str) -> Line2D:
    if len(lines):
        axes.add_artist(
            PathPatch(strokes(lines), fill=False, color=colour, lw=width, capstyle="round", zorder=3)
        )
    return Line2D([], [], color=colour, linewidth=max(width, 1), label=label)


def _triangles(axes: Axes, terrain: Terrain) -> Line2D:
    return _lines(axes, terrain.triangles[:, [0, 1, 2, 0]], _MESH, 0.3, "triangles")


def _mapping(axes: Axes, terrain: Terrain) -> Line2D:
    return _lines(
        axes, stages_of(terrain).mapping.polygons()[:, [0, 1, 2, 3, 0]], _MESH, 0.2, "mapping polygons"
    )


def _skeleton(axes: Axes, terrain: Terrain) -> Line2D:
    return _lines(axes, terrain.skeleton, INK, weight(len(terrain.skeleton) // 30, 0.9), "skeleton")


def _chokepoints(axes: Axes, terrain: Terrain) -> Line2D:
    ends = np.reshape([gap.ends for gap in terrain.chokepoints], (-1, 2, 2))
    return _lines(axes, ends, _CHOKEPOINT, weight(len(ends), 3.2), f"chokepoint ({len(ends):,})")


@dataclass(frozen=True)
class _Dots:
    attribute: str
    label: str
    symbol: str
    colour: str
    size: float = 6.5

    def __call__(self, axes: Axes, terrain: Terrain) -> Line2D:
        x, y = np.reshape([item.position for item in getattr(terrain, self.attribute)], (-1, 2)).T
        (dots,) = axes.plot(
            x,
            y,
            self.symbol,
            color=self.colour,
            ms=weight(len(x) // 2, self.size),
            mec=PAPER,
            mew=0.5,
            zorder=4,
        )
        dots.set_label(f"{self.label} ({len(x):,})")
        return dots


def _markers(axes: Axes, terrain: Terrain) -> Line2D | None:
    markers = [marker for marker in terrain.level.markers if not marker.geometry.is_empty]
    if not markers:
        return None
    x, y = np.transpose([marker.position for marker in markers])
    (dots,) = axes.plot(
        x, y, "o", color=PAPER, ms=weight(2 * len(x), 6), mec=INK, mew=0.8, zorder=5, label="marker"
    )
    if len(markers) > _MOST_LABELS:
        return dots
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
    return dots


OVERLAYS: dict[str, Callable[[Axes, Terrain], Line2D | None]] = {
    "triangles": _triangles,
    "mapping": _mapping,
    "skeleton": _skeleton,
    "chokepoints": _chokepoints,
    "junctions": _Dots("junctions", "junction", "o", INK, 5.5),
    "dead_ends": _Dots("dead_ends", "dead end", "X", "#c25a00", 8),
    "cover": _Dots("cover_spots", "cover", "s", "#12805c"),
    "ambush": _Dots("ambush_spots", "ambush spot", "*", "#8321c4", 13),
    "markers": _markers,
}
