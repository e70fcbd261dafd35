"""Moved."""

from fieldcraft.brains.ir import PLACE_TYPES as PLACES
