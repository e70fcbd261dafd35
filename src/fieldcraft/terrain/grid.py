"""Moved."""

from fieldcraft.terrain.nav_grid import NavGrid as Grid
from fieldcraft.terrain.nav_grid import WallDistances as Room
from fieldcraft.terrain.nav_grid import cell_centres as centres_of
from fieldcraft.terrain.nav_grid import choose_cell_size as cell_size_near
from fieldcraft.terrain.nav_grid import wall_distances as measure_room
from fieldcraft.terrain.visibility import grid_line_of_sight as is_clear
