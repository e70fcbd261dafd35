"""Playing the matches of a plan, on threads or a cluster, and storing them. Start at `runner`."""
