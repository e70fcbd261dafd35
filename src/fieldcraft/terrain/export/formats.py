"""Moved."""

from fieldcraft.terrain.analysis import prepare_export as prepare
