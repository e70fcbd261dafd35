"""Moved."""

from fieldcraft.terrain.junctions_and_dead_ends import DeadEnd as DeadEnd
from fieldcraft.terrain.junctions_and_dead_ends import Junction as Junction
