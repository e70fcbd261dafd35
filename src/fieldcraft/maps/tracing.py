"""Moved."""

from fieldcraft.maps.geometry.grids import cells_to_polygons as trace_cells
