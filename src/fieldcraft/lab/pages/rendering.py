"""Moved."""

from fieldcraft.lab.report.render import render as render
