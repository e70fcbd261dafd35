"""Drawings from Dia, in which Morris (2009) drew her levels."""
