"""Turning what the user asks for into a plan: who plays whom, where, and with which seeds."""
