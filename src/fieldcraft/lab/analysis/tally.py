"""Moved."""

from fieldcraft.lab.stats.totals import RunTotals as Tally
