"""Moved."""

from fieldcraft.lab.netbench.results import OverlayRun as OverlayRun
from fieldcraft.lab.netbench.workload import new_network as connect
from fieldcraft.lab.netbench.workload import feed_frame as feed
