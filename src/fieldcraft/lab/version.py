"""Moved."""

from fieldcraft.lab import VERSION as VERSION
