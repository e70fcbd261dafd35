"""From the text of a bot to a checked tree. docs/language.md is the reference."""
