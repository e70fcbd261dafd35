"""The language server: it gives editors the answers of `brains.editing`."""
