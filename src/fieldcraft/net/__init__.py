"""Simulated links, and the overlays by which players learn of each other."""
