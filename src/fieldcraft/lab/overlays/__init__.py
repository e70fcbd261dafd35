"""The overlay benchmark: workloads, traces, runs and their report."""
