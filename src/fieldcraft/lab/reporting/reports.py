"""Moved."""

from fieldcraft.lab.report.run_report import report as report
