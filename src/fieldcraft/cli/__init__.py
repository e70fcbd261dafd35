"""The command line. Each command's module parses, calls the library and prints. Heavy imports are lazy."""
