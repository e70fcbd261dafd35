"""Matplotlib figures as inline SVG.

with new_figure(height=3) as figure:
    figure.subplots().plot(peers, recall, label=name)
    chart = inline_svg(figure, "Recall against the number of peers")
"""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from markupsafe import Markup
from matplotlib.figure import Figure

from fieldcraft.lab.pages.palette import INK, MUTED, RULE, SERIES

PAGE_WIDTH = 10.0  # inches; a figure this wide fills the page, with letters the size of a table's

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name may hold dollar signs
    "svg.fonttype": "none",  # text stays text, in the page's font
    "svg.hashsalt": "fieldcraft",  # the same figure gives the same bytes
    "font.size": 10,
    "text.color": INK,
    "axes.prop_cycle": f"cycler(color={list(SERIES)})".replace("#", ""),
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": RULE,
    "ytick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


@contextmanager
def new_figure(*, height: float, width: float = PAGE_WIDTH) -> Iterator[Figure]:
    """A figure in the pages' style, sized in inches. Draw on it inside the block."""
    with _styled():
        yield Figure((width, height), layout="constrained")


def inline_svg(figure: Figure, description: str) -> Markup:
    """The figure as an element for a template. A screen reader says the `description`."""
    document = io.StringIO()
    with _styled():
        figure.savefig(document, format="svg", transparent=True, metadata=_NO_METADATA)
    element = document.getvalue().partition("<svg ")[2]  # in which Matplotlib has escaped all text
    return Markup('<svg class="chart" role="img" aria-label="{}" ').format(description) + Markup(element)


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has more fonts than Matplotlib
        yield
