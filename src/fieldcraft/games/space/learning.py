"""Moved."""

from fieldcraft.games.space.env import SpaceEnv as SpaceLearning
