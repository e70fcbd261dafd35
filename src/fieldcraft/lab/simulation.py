"""Moved."""

from fieldcraft.lab.match import simulate as simulate
