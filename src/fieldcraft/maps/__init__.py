"""Maps: the `Level` type, loading and saving it in each file format, and the map generator."""
