"""Moved."""

from fieldcraft.lab.netbench.workload import BenchmarkSettings as BenchmarkSettings
