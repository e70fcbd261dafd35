"""Moved."""

from fieldcraft.games.ctf.match import CtfArena as CtfArena
