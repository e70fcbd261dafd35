"""Finding the files beside a report that still hold the source that the report itself hides."""

import warnings
from contextlib import suppress
from pathlib import Path

from markupsafe import Markup

from fieldcraft.core.errors import InputError, InputWarning
from fieldcraft.core.files import read_text
from fieldcraft.lab.store.run_folder import StoredRun
from fieldcraft.replay.file import Replay, is_page

_LISTING = Markup('<summary>{}</summary>\n<table class="listing">')  # how case.html begins a bot's lines
_MAX_NAMED = 8  # files; any more are only counted


def warn_of_source_beside(page: Path, run: StoredRun) -> None:
    """Warn of the replays, other reports and database in the folder of `page` that hold a run's bots.

    A run's own folder is searched throughout. Any other may be large, so there only replays' folders are.
    """
    folder, names = page.parent, set(run.plan.names)
    is_run_folder = folder.samefile(run.path.parent)
    files = folder.rglob("*") if is_run_folder else [*folder.glob("*"), *folder.glob("*replays/*")]
    exposed = [str(file) for file in sorted(files) if is_page(file) and _shows_source(file, names)]
    if len(exposed) > _MAX_NAMED:
        exposed[_MAX_NAMED:] = [f"{len(exposed) - _MAX_NAMED:,} more pages"]
    if is_run_folder:
        exposed.append(str(run.path))
    if exposed:
        cause = f"The report hides the bots' source, but it is still in {', '.join(exposed)}."
        cure = "For a folder that is safe to hand out, give --out a new one."
        warnings.warn(f"{cause} {cure}", InputWarning, stacklevel=3)


def _shows_source(page: Path, names: set[str]) -> bool:
    """Whether a page is a replay or a report with the source of a bot that has one of these names."""
    with suppress(InputError):
        replay = Replay.load(page)
        return not replay.hides_source and not names.isdisjoint(replay.bots)
    with suppress(InputError):
        text = read_text(page, errors="replace")
        return any(_LISTING.format(name) in text for name in names)
    return False
