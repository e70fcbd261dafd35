"""Capture the flag, after Morris 2009, chapters 3 to 5."""
