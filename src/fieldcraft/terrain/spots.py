"""Moved."""

from fieldcraft.terrain.cover_and_ambush import Spot as Spot
