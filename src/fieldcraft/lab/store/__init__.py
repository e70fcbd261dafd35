"""Stored runs: the folder of a run, its database and CSV file, and rebuilding its matches."""
