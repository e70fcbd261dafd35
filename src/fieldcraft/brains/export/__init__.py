"""Writing brains as files that other runtimes load."""
