"""HTML reports. Each is a single file that loads nothing from the network. Begin at `run_report`."""
