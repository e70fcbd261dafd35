"""`fieldcraft lsp`: the language server, which an editor starts and talks to."""

import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from fieldcraft.cli.terminal import print_text
from fieldcraft.core.errors import InputError


def lsp(
    games: Annotated[
        list[str] | None,
        Option("--game", metavar="NAME", help="A game's name, file.py:Class or file.toml. Repeatable."),
    ] = None,
    vocabularies: Annotated[
        list[Path] | None,
        Option("--vocabulary", metavar="FILE", help="Your own game's vocabulary, in TOML. Repeatable."),
    ] = None,
) -> None:
    """Give an editor errors, completion and help for bot files, by the Language Server Protocol.

    A bot is for the game in its GAME line. Without one, it is for the first --game, or else the first
    --vocabulary, or else ctf.
    """
    if find_spec("pygls") is None:
        raise InputError("The language server needs pygls: pip install 'fieldcraft[lsp]'.")
    from fieldcraft.games.registry import as_game
    from fieldcraft.lsp.server import serve
    from fieldcraft.lsp.workspace import Workspace

    if sys.stdin.isatty():
        print_text("This waits for an editor, which should start it itself.", file=sys.stderr)
    # The protocol keeps standard output to itself. What a user's game prints goes to standard error.
    with suppress(BrokenPipeError), os.fdopen(os.dup(sys.stdout.fileno()), "wb") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        bots = Workspace([as_game(game).vocabulary for game in games or ()], vocabularies or ())
        serve(bots, sys.stdin.buffer, answers)
