"""What every command that plays a run says while it does, and afterwards."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fieldcraft.cli.terminal import say, working


@contextmanager
def running(out: Path | None) -> Iterator[Callable[[int, int], None]]:
    try:
        with working("Preparing") as progress:
            yield progress
    except KeyboardInterrupt:
        kept = f"The matches so far are in {out}. Add --resume to the command to go on."
        say(f"Stopped. {kept if out else 'With --out FOLDER, a run can be resumed.'}", file=sys.stderr)
        raise


def say_stored(out: Path | None) -> None:
    if out is not None:
        from fieldcraft.lab.runs.store import REPORT

        say(f"\nThe report is {out / REPORT}")
