"""External games: those that run in another process. docs/external-games.md specifies the protocol."""
