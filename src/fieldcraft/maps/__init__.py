"""Levels: one reader per format, and the generator."""
