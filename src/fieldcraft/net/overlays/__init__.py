"""Overlays: the protocols by which peers find their neighbours. `protocol.py` defines their interface."""
