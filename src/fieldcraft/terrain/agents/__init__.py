"""Perception and steering for arrays of agents in the user's own game."""
