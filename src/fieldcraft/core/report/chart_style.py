"""The colours and the Matplotlib style of every report's charts, and their conversion to inline SVG.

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

# Colour-blind readers can tell these apart. They are from Okabe and Ito's Color Universal Design.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
INK, MUTED, RULE = "#1c2430", "#5d6877", "#dfe3e9"  # text, secondary text and grid lines, as in base.css
CHART_WIDTH = 4.6  # inches; two such charts fit side by side on a desktop, and one stays legible on a phone

_SERIES_COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)
_LINE_STYLES = ("-", "--", ":", "-.")
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name may hold dollar signs
    "svg.fonttype": "none",  # text stays text, in the page's font
    "font.size": 10,
    "text.color": INK,
    "axes.prop_cycle": f"cycler(color={list(_SERIES_COLOURS)})".replace("#", ""),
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


def series_colour(index: int) -> str:
    """The colour of a chart's series number `index`. Colours repeat, so give lines a `line_style` too."""
    return _SERIES_COLOURS[index % len(_SERIES_COLOURS)]


def line_style(index: int) -> str:
    """The Matplotlib line style of series number `index`. It changes each time that the colours repeat."""
    return _LINE_STYLES[index // len(_SERIES_COLOURS) % len(_LINE_STYLES)]


@contextmanager
def new_figure(*, height: float, width: float = CHART_WIDTH) -> Iterator[Figure]:
    """Create a figure in the reports' style, sized in inches. Draw on it inside the `with` block."""
    with _styled():
        yield Figure((width, height), layout="constrained")


def inline_svg(figure: Figure, description: str) -> Markup:
    """Convert a figure to an <svg> element for a template. `description` is its label for screen readers."""
    document = io.StringIO()
    # With a salt, the same figure gives the same bytes. With its own, a chart's ids are not another chart's.
    with _styled(), matplotlib.rc_context({"svg.hashsalt": description}):
        figure.savefig(document, format="svg", transparent=True, metadata=_NO_METADATA)
    element = document.getvalue().partition("<svg ")[2]  # in which Matplotlib has escaped all text
    return Markup('<svg class="chart" role="img" aria-label="{}" ').format(description) + Markup(element)


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has more fonts than Matplotlib
        yield
