"""Pathfinding: exact any-angle paths, Field D*, flow fields, route tables and doors."""
