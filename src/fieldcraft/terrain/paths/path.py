"""Moved."""

from fieldcraft.terrain.paths.navigator import Path as Path
