"""Moved."""

from fieldcraft.lab.netbench.workload import RandomWaypoint as Waypoints
