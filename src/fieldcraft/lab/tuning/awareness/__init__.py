"""Does knowing the terrain make a bot better? Start at `design.py`."""
