"""Moved."""

from fieldcraft.lab.run.results_csv import write_results_csv as write_table
