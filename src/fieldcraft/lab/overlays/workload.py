"""Moved."""

from fieldcraft.lab.netbench.workload import TICK_MS as STEP
