"""Moved."""

from fieldcraft.maps.wall_selection import split_words as words_of
