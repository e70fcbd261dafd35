"""Moved."""

from fieldcraft.lab.report.run_report import write_report as write_report
