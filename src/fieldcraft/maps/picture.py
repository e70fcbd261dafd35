"""Drawing a level's walls, ground and markers: under a terrain's layers, or alone for a notebook."""

import io
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.patheffects import withStroke
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.report.summary import Picture
from fieldcraft.core.tables import Floats
from fieldcraft.maps import drawing
from fieldcraft.maps.drawing import FLOOR, INK, PAPER, SEE_THROUGH, WALL

_MARGIN = 0.025  # of the longer side
_HATCH = "////"
_RIPPLES: dict[str, Any] = {"hatch": "...", "edgecolor": WALL, "linewidth": 0}  # no palette looks like it
_MAX_LABELS = 16  # with more markers than this, their names are left out
_FIGURE_SIZE = (8.0, 6.0)  # inches, before empty margins are cut off
_NOTEBOOK_DPI = 90
_SPOT_COLOUR = "#0072b2"


class DrawnLevel(Protocol):
    """What is drawn of a `Level`, whose own module imports this one."""

    @property
    def floor(self) -> BaseGeometry: ...
    @property
    def see_through(self) -> BaseGeometry: ...
    @property
    def sight_area(self) -> BaseGeometry: ...
    @property
    def costs(self) -> Sequence[Any]: ...
    @property
    def markers(self) -> Sequence[Any]: ...
    @property
    def y_up(self) -> bool: ...


def level_picture(level: DrawnLevel, description: str, spots: Floats | None = None) -> Picture:
    """A level for a notebook, with a dot at each of a tactical map's `spots`."""

    def draw() -> Figure:
        figure = Figure(figsize=_FIGURE_SIZE, layout="compressed")
        axes = figure.add_subplot(facecolor=FLOOR)
        legend = [*draw_level(axes, level), *draw_markers(axes, level)]
        if spots is not None:
            size = drawing.scaled_size(len(spots) // 20, 4)
            legend += axes.plot(*spots.T, "o", color=_SPOT_COLOUR, ms=size, mew=0, label="spot")
        figure.legend(handles=legend, loc="outside lower center", ncols=len(legend), frameon=False)
        return figure

    return notebook_picture(draw, description)


def notebook_picture(draw: Callable[[], Figure], description: str) -> Picture:
    """The figure that `draw` makes as a PNG, in Matplotlib's default style whatever the user's own is."""
    image = io.BytesIO()
    with matplotlib.style.context("default"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script that the font lacks
        draw().savefig(image, format="png", dpi=_NOTEBOOK_DPI, bbox_inches="tight")
    return Picture(image.getvalue(), "image/png", description)


def draw_level(axes: Axes, level: DrawnLevel) -> list[Artist]:
    """Draw the walls and the special ground, and fit the axes to them. Returns their entries in a legend."""
    corners = np.reshape(level.sight_area.bounds, (2, 2))
    margin = _MARGIN * np.ptp(corners, axis=0).max() * np.array([[-1], [1]])
    frame = (corners + 2 * margin).ravel()[[[0, 1], [0, 3], [2, 3], [2, 1]]]
    walls = drawing.filled_path([frame, *drawing.rings_of(level.floor)])
    axes.add_artist(PathPatch(walls, color=WALL, linewidth=0, zorder=2))
    legend: list[Artist] = [Patch(color=WALL, label="wall")]
    if rings := drawing.rings_of(level.see_through - level.floor):
        axes.add_artist(PathPatch(drawing.filled_path(rings), facecolor=SEE_THROUGH, zorder=2, **_RIPPLES))
        legend.append(Patch(facecolor=SEE_THROUGH, label="see-through", **_RIPPLES))
    if rings := [ring for region in level.costs for ring in drawing.rings_of(region.geometry)]:
        axes.add_artist(
            PathPatch(drawing.filled_path(rings), fill=False, hatch=_HATCH, linewidth=0, alpha=0.4)
        )
        legend.append(Patch(fill=False, hatch=_HATCH, linewidth=0, label="costly ground"))
    across, down = (corners + margin).T.tolist()
    axes.set(xlim=across, ylim=down if level.y_up else down[::-1], aspect="equal")
    axes.tick_params(labelsize="small", colors="#6b7280", length=2)
    axes.spines[:].set_visible(False)
    return legend


def draw_markers(axes: Axes, level: DrawnLevel) -> list[Line2D]:
    """Draw a dot for each marker, with its name if there are few. Returns their entry in a legend."""
    markers = [marker for marker in level.markers if not marker.geometry.is_empty]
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
