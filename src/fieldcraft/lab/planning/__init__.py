"""From what the user asks for to a plan: who plays whom, where, and with which seeds."""
