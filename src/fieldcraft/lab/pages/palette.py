"""Moved."""

from fieldcraft.lab.report.chart_style import INK as INK
from fieldcraft.lab.report.chart_style import MUTED as MUTED
from fieldcraft.lab.report.chart_style import RULE as RULE
from fieldcraft.lab.report.chart_style import series_colour as colour
