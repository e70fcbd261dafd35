"""Moved."""

from fieldcraft.maps.file_formats.geojson import make_feature as feature
from fieldcraft.maps.file_formats.geojson import write_geojson as write_geojson
