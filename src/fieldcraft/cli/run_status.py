"""What every command that plays a run prints while it plays, and afterwards."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fieldcraft.cli.progress import progress_bar
from fieldcraft.cli.terminal import print_text


@contextmanager
def showing_progress(out: Path | None) -> Iterator[Callable[[int, int], None]]:
    """Show a progress bar and yield its callback. After Ctrl-C, say how the run can be resumed."""
    try:
        with progress_bar("Preparing") as progress:
            yield progress
    except KeyboardInterrupt:
        kept = f"The matches so far are in {out}. Add --resume to the command to go on."
        print_text(f"Stopped. {kept if out else 'With --out FOLDER, a run can be resumed.'}", file=sys.stderr)
        raise


def print_report_path(out: Path | None) -> None:
    """Say where the report is, if the run was stored."""
    if out is not None:
        from fieldcraft.lab.store.run_folder import REPORT_FILE

        print_text(f"\nThe report is {out / REPORT_FILE}")
