"""The Game protocol and the bundled games."""
