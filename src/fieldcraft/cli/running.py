"""Moved."""

from fieldcraft.cli.run_status import say_stored as say_stored
