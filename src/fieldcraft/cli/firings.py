"""Moved."""

from fieldcraft.cli.result_tables import line_counts_as_json as firings_as_json
from fieldcraft.cli.result_tables import print_line_counts as say_firings
