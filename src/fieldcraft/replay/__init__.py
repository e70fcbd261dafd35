"""The replay file, and the page that shows it."""
