"""Ways across a level: exact shortest paths, Field D*, route tables, and doors."""
