"""Moved."""

from fieldcraft.lab.netbench.mobility import RandomWaypoint as Waypoints
