"""The bot language: parser, checker, compiler and runtime. It knows no game."""
