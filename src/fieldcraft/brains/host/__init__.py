"""Running bots in the user's own game loop: one agent at a time, or a crowd from arrays."""
