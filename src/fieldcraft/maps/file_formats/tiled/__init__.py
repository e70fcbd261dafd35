"""Maps from the Tiled editor, in its XML and JSON forms. `reader.py` is the entry point."""
