"""Moved."""

from fieldcraft.maps.load_save import BUNDLED_MAPS as BUNDLED_MAPS
from fieldcraft.maps.load_save import as_level as as_level
from fieldcraft.maps.load_save import load_map as load_map
from fieldcraft.maps.load_save import save_map as save_map
