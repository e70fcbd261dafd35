"""Searching for better bots, and testing them on unseen maps and seeds. Start at `tuner`."""
