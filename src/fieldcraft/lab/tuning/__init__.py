"""Searching for better bots, and judging them where the search never looked. Start at `tuner.py`."""
