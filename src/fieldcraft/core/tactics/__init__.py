"""The tactical map as plain tables, and the kernels that read them. `terrain/tactical/` bakes the tables."""
