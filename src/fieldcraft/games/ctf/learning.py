"""Moved."""

from fieldcraft.games.ctf.env import CtfEnv as CtfLearning
