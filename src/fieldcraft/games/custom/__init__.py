"""Custom games: those that users write as one Python class. docs/new-game.md is the manual."""
