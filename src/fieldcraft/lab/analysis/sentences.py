"""Moved."""

from fieldcraft.lab.stats.summary_text import describe_match as of_match
