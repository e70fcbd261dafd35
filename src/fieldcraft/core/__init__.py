"""What every layer builds on: kernels, tables, random numbers, settings, files and errors."""
