"""Moved."""

from fieldcraft.lab.netbench.comparison import OverlayComparison as OverlayComparison
from fieldcraft.lab.netbench.comparison import compare_overlays as compare_overlays
