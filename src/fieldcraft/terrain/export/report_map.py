"""Laying out the maps of a level's report: positions, outlines and labels, in the pixels of an SVG."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from shapely.geometry.base import BaseGeometry

from fieldcraft.core.errors import display_width
from fieldcraft.core.tables import Floats
from fieldcraft.maps.drawing import rings_of
from fieldcraft.maps.geometry.polygons import Bounds
from fieldcraft.terrain.geometry import Point

_MAX_SIZE = (920, 680)  # pixels, of the level
_BORDER = 18  # pixels of wall round the level
_MIN_SIDE = 160  # pixels; a thinner level gets more wall round it, to hold the labels
_MAX_LABELS, _MAX_TRIED = 60, 240
_LETTER_WIDTH = 0.62  # times the font size
_SYMBOL = 0.6  # times the font size: half the side of the square that a place's symbol keeps clear
_LABEL_SIDES = ((0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1))  # the best first


class Caption(NamedTuple):
    """A text that is wanted beside a position in the level."""

    text: str
    position: Point
    style: str  # its class in the style sheet


@dataclass(frozen=True)
class Label:
    """A caption that has found its place, in pixels."""

    text: str
    x: float  # of its middle
    y: float
    style: str


class MapLayout:
    """The mapping from a level's coordinates to pixels, with y down."""

    def __init__(self, bounds: Bounds, y_up: bool) -> None:
        self._corners = np.reshape(bounds, (2, 2))
        extent = np.ptp(self._corners, axis=0)
        scale = float((_MAX_SIZE / extent).min())
        self._scale = np.array([scale, -scale if y_up else scale])
        self._size = np.ceil(np.maximum(extent * scale + 2 * _BORDER, _MIN_SIDE))
        self.width, self.height = self._size.astype(int).tolist()

    def pixel(self, point: Point) -> Point:
        """Where a point is drawn. One that is beyond the map is drawn at its edge."""
        x, y = np.clip(self._pixels(point), _BORDER / 2, self._size - _BORDER / 2).round(1).tolist()
        return x, y

    def line(self, points: ArrayLike) -> str:
        """The SVG path data of a polyline."""
        return "M" + " ".join(f"{x:g} {y:g}" for x, y in self._pixels(points).round(1).tolist())

    def area(self, shapes: BaseGeometry | Iterable[BaseGeometry]) -> str:
        """The SVG path data that fills the polygons of one shape or of several."""
        shape = shapes if isinstance(shapes, BaseGeometry) else shapely.GeometryCollection(list(shapes))
        return "".join(f"{self.line(ring)}Z" for ring in rings_of(shape))

    def ticks(self, axis: int) -> list[tuple[str, float]]:
        """Round coordinates along an axis (0 for x), each with its pixel."""
        low, high = self._corners[:, axis]
        count = max(int((high - low) * self._scale[0] / 80), 1)
        values = np.asarray(MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low, high))
        values = values[(values >= low) & (values <= high)]
        pixels = self._pixels(np.column_stack([values, values]))[:, axis].round(1).tolist()
        return [(f"{value + 0.0:.9g}", pixel) for value, pixel in zip(values, pixels, strict=True)]

    def labels(self, tiers: Sequence[Sequence[Caption]], font_size: float) -> list[Label]:
        """Place each caption beside its position, in turn. Those for which there is no room are left out.

        A label covers no other label, nor the symbol of anything in its own tier or in an earlier one.
        """
        wanted = [caption for tier in tiers for caption in tier]
        sizes = list(map(len, tiers))
        kept_clear = np.repeat(np.cumsum(sizes), sizes)
        centres = np.reshape([self.pixel(caption.position) for caption in wanted], (-1, 2))
        margin = _SYMBOL * font_size
        symbols = np.hstack([centres - margin, centres + margin])
        taken = np.empty((0, 4))
        labels: list[Label] = []
        for (text, _, style), centre, count in zip(wanted[:_MAX_TRIED], centres, kept_clear, strict=False):
            half = np.array([display_width(text) * _LETTER_WIDTH, 1.2]) * font_size / 2
            boxes = np.vstack([taken, symbols[:count]])
            for side in _LABEL_SIDES:
                middle = np.clip(centre + side * (half + margin + 1), half, self._size - half)
                low, high = middle - half, middle + half
                if not ((low < boxes[:, 2:]) & (high > boxes[:, :2])).all(axis=1).any():
                    taken = np.vstack([taken, [*low, *high]])
                    x, y = middle.round(1).tolist()
                    labels.append(Label(text, x, y, style))
                    break
        return labels[:_MAX_LABELS]

    def _pixels(self, points: ArrayLike) -> Floats:
        return np.asarray((np.asarray(points) - self._corners.mean(axis=0)) * self._scale + self._size / 2)
