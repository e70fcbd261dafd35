"""Games that users write in plain Python. docs/new-game.md is the manual."""
