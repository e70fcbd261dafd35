"""The compiled simulation of the space game. Start at engine.py; the tables are in state.py."""
