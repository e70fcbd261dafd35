"""Moved."""

from fieldcraft.replay.format import ReplayReader as Container
