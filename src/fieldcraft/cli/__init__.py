"""The command line. Each command parses, calls the library and prints; heavy imports are lazy."""
