"""League tuning: a search of rules in rounds, against a growing population of its own bots."""
