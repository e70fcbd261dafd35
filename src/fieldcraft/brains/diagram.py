"""Moved."""

from fieldcraft.brains.debug.diagram import draw_diagram as draw_diagram
