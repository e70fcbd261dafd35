"""Moved."""

from fieldcraft.cli.result_tables import print_run_result as present
