"""A packet-level network simulator, and the overlays by which players find each other. See `network.py`."""
