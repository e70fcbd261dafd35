"""Moved."""

from fieldcraft.maps.load_save import level_to_grid as as_grid
from fieldcraft.maps.load_save import is_grid_aligned as is_mostly_cells
