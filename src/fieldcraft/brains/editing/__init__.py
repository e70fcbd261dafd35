"""What an editor asks about a bot's text, for any editor. Start at `Document` in document.py."""
