"""Moved."""

from fieldcraft.lab.run.results_csv import pair_csv_matches as as_run
