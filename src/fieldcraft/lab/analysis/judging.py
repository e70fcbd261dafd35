"""Moved."""

from fieldcraft.lab.stats.verdicts import compute_findings as judge
