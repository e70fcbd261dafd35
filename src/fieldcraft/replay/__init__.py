"""Replays: recording a match, the file format, and the page that plays it. The player is in `web/`."""
