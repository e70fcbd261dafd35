"""Moved."""

from fieldcraft.lab.report.typical_matches import record_typical_matches as exhibit
