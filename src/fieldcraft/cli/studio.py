"""`fieldcraft studio`."""

import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fieldcraft.cli.terminal import say


def studio(
    folder: Annotated[
        Path, Argument(metavar="[FOLDER]", help="Where your bots and maps are. It may be empty.")
    ] = Path(),
    port: Annotated[
        int | None,
        Option("--port", metavar="N", min=0, max=65535, help="By default 8750, or else any that is free."),
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Edit bots and maps in the browser, watch them play, and play against them."""
    import webbrowser

    from fieldcraft.studio.server import Studio

    server = Studio(folder, port)
    say(f"The studio for {server.folder} is at\n\n  {server.address}\n")
    say("Whoever has that address can change the bots and maps there. Press Ctrl+C to stop.")
    sys.stdout.flush()
    if sys.stdout.isatty() and not no_browser:
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.serve()
