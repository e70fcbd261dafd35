"""The state of a match, and the Numba kernels that play it. Start at engine.py."""
