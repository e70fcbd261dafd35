"""Moved."""

from fieldcraft.lab.report.chart_style import inline_svg as inline_svg
from fieldcraft.lab.report.chart_style import new_figure as new_figure
