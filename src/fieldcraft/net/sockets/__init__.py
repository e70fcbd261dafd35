"""Real UDP: bots as the clients of a user's server, and an overlay in Python between processes."""
