"""Terrain analysis of a level: skeleton, width, chokepoints, regions, visibility and paths."""
