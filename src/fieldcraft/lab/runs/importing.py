"""Moved."""

from fieldcraft.lab.run.results_csv import read_results_csv as read_matches
