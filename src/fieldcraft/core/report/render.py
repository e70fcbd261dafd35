"""Render the Jinja template of any report. Every value is escaped, except the Markup from `inline_svg`."""

import math
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

_TEMPLATES = Path(__file__).with_name("templates")
_MISSING = "\N{EN DASH}"
_NO_DECIMALS_FROM = 100


def render(template: Path, /, **context: object) -> str:
    """Render a template that extends "base.html" and fills its blocks `title` and `content`.

    The template may include others from its own folder, and use the filters `number`, `percent` and
    `wrappable`.
    """
    environment = Environment(
        loader=FileSystemLoader([template.parent, _TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, percent=percent, wrappable=wrappable)
    return environment.get_template(template.name).render(context, version=version("fieldcraft"))


def number(value: float | None) -> str:
    """Format a number to three significant figures, or as a whole number if it is large."""
    if value is None or math.isnan(value):
        return _MISSING
    return f"{value:,.0f}" if abs(value) >= _NO_DECIMALS_FROM else f"{value:.3g}"


def percent(share: float | None, decimals: int = 1) -> str:
    """Format a share from 0 to 1 as a percentage."""
    return _MISSING if share is None or math.isnan(share) else f"{share:.{decimals}%}"


def wrappable(name: str) -> Markup:
    """Escape a name, and let a line break after each of its underscores."""
    return escape(name).replace("_", Markup("_<wbr>"))
