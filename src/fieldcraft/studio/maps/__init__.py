"""The server's side of the map editor."""
