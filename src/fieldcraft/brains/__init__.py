"""The bot language: its compiler, lint, virtual machine and debugging tools. It knows no game."""
