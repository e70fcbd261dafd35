"""`fieldcraft loadtest`: live bots against a real game server."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Exit, Option

from fieldcraft.cli import options
from fieldcraft.cli.options import RealTimeSettingsFlags, expand_flag_groups
from fieldcraft.cli.progress import progress_bar
from fieldcraft.cli.terminal import print_json, print_text

_PROBLEMS = 1  # the exit status if anything went wrong in the test

_PATIENCE_HELP = "Stop after this long without a reply that can be decoded."
_BOT_HELP = "A team's bot; dragon by default. Repeatable."


@expand_flag_groups
def loadtest(
    client: Annotated[str, Argument(metavar="CLIENT", help="Your GameClient, as file.py or file.py:Class.")],
    server: Annotated[str, Argument(metavar="HOST:PORT", help="The UDP address of your own server.")],
    players: Annotated[int, Option(metavar="N", help="Bots in all, each with its own socket.")] = 100,
    bot: Annotated[list[str] | None, Option("--bot", metavar="BOT", help=_BOT_HELP)] = None,
    rate: Annotated[float, Option(metavar="N", help="The updates that each bot sends in a second.")] = 5,
    patience: Annotated[float, Option(metavar="SECONDS", help=_PATIENCE_HELP)] = 5,
    *,
    seed: Annotated[int, Option(metavar="N", help="The random seed of the match.")] = 0,
    settings: RealTimeSettingsFlags,
    json: options.Json = False,
) -> None:
    """Load your own game server with live bots over UDP, and report what they saw."""
    from fieldcraft.lab.sockets.load_test import run_load_test

    with progress_bar("Connecting", "Second") as progress:
        test = run_load_test(
            client,
            server,
            players=players,
            bots=options.load_bots(bot or (), None),
            rate=rate,
            patience=patience,
            seed=seed,
            settings=settings.merged_settings(),
            progress=progress,
        )
    if json:
        print_json(asdict(test))
    else:
        print_text(str(test))
    if test.problems:
        raise Exit(_PROBLEMS)
