"""`fieldcraft studio`: start the local web server of the studio, and open it in a browser."""

import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli.terminal import print_text


def studio(
    folder: Annotated[
        Path, Argument(metavar="[FOLDER]", help="The folder of your bots and maps. It may be empty.")
    ] = Path(),
    game: Annotated[
        str | None,
        Option("--game", metavar="NAME", help="Offer only this game. Your own is file.py or file.py:Class."),
    ] = None,
    port: Annotated[
        int | None,
        Option(
            "--port",
            metavar="N",
            min=0,
            max=65535,
            help="The port to listen on. Default: 8750, or any free one.",
        ),
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """Edit bots and maps in the browser, watch them play, and play against them."""
    import webbrowser

    from fieldcraft.studio.server import Studio

    server = Studio(folder, port, game)
    print_text(f"The studio for {server.folder} is at\n\n  {server.address}\n")
    print_text("Whoever has that address can change the bots and maps there. Press Ctrl+C to stop.")
    sys.stdout.flush()
    if sys.stdout.isatty() and not no_browser:
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.serve()
