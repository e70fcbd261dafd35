"""The ways in which peers learn of each other. `protocol.py` says what they have in common."""
