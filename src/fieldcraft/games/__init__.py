"""The `Game` protocol, the kit that games share, the two bundled games, and users' custom games."""
