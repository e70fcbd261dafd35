"""The overlay benchmark behind `fieldcraft net`: workloads, traces, results and their report."""
