"""Playing the matches of a plan, on threads or a cluster, and resuming a run. Start at `runner`."""
