"""Brains in the user's own game loop: one agent at a time, or arrays of them."""
