"""`fieldcraft loopback`: an overlay in Python over real UDP, beside its simulation."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Exit, Option

from fieldcraft.cli import options
from fieldcraft.cli.options import RealTimeSettingsFlags, expand_flag_groups
from fieldcraft.cli.progress import progress_bar
from fieldcraft.cli.terminal import print_json, print_text

_DISAGREEMENT = 1  # the exit status if the two runs do not agree


@expand_flag_groups
def loopback(
    overlay: Annotated[str, Argument(metavar="OVERLAY", help="Your overlay, as file.py or file.py:Class.")],
    peers: Annotated[int, Option(metavar="N", help="Peers, each with its own socket.")] = 50,
    processes: Annotated[int, Option(metavar="N", help="The processes that share the peers.")] = 2,
    workload: Annotated[str, Option(metavar="NAME", help="waypoint, poi or crowd.")] = "waypoint",
    *,
    seed: Annotated[int, Option(metavar="N", help="The random seed of the movement.")] = 0,
    settings: RealTimeSettingsFlags,
    json: options.Json = False,
) -> None:
    """Run a Python overlay over real UDP on this machine, and compare that with its simulation."""
    from fieldcraft.lab.sockets.loopback import run_loopback

    with progress_bar("Starting", "Second") as progress:
        check = run_loopback(
            overlay,
            peers=peers,
            processes=processes,
            workload=workload,
            seed=seed,
            settings=settings.merged_settings(),
            progress=progress,
        )
    if json:
        print_json(asdict(check))
    else:
        print_text(str(check))
    if check.disagreements:
        raise Exit(_DISAGREEMENT)
