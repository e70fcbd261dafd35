"""Godot 4 scenes. `reader.read_godot` is the entry; the other modules are its stages."""
