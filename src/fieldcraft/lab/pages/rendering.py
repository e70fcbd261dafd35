"""Filling in a page's template. Every value is escaped, except the Markup that `inline_svg` gives."""

import math
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fieldcraft.lab.version import VERSION

MISSING = "\N{EN DASH}"

_WHOLE_FROM = 100  # from here on, a figure is shown without decimals


def render(template: Path, /, **facts: object) -> str:
    """The page of a template that extends "base.html" and fills its blocks `title` and `content`.

    It may include the templates in its own folder, and use the filters `number` and `percent`.
    """
    environment = Environment(
        loader=FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, percent=percent)
    return environment.get_template(template.name).render(facts, version=VERSION)


def number(value: float | None) -> str:
    """Three significant figures, or all the whole ones."""
    if value is None or math.isnan(value):
        return MISSING
    return f"{value:,.0f}" if abs(value) >= _WHOLE_FROM else f"{value:.3g}"


def percent(share: float | None, decimals: int = 1) -> str:
    return MISSING if share is None or math.isnan(share) else f"{share:.{decimals}%}"
