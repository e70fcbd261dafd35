"""Moved."""

from fieldcraft.cli.run import AWARENESS_STUDY as LISTED
