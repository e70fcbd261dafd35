"""Moved."""

from fieldcraft.maps.serialization import pack_level as pack_level
from fieldcraft.maps.serialization import unpack_level as unpack_level
