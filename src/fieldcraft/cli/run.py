"""`fieldcraft run`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fieldcraft.cli import awareness, options
from fieldcraft.cli.findings import present
from fieldcraft.cli.flags import ReadingFlags, RunFlags, ScheduleFlags, SettingsFlags, expanding
from fieldcraft.cli.running import running


@expanding
def run_study(
    study: Annotated[str, Argument(metavar="STUDY", help="A TOML file, or a name from `list studies`.")],
    *,
    schedule: ScheduleFlags,
    groups: options.Groups = None,
    allow_python: options.AllowPython = False,
    seed: Annotated[int | None, Option(metavar="N", help="In place of the study's own.")] = None,
    settings: SettingsFlags,
    reading: ReadingFlags,
    run: RunFlags,
    json: options.Json = False,
) -> None:
    """Run a study: bots, maps, and settings to sweep. Flags override what its file says."""
    terms: dict[str, Any] = {"settings": settings.gather()} | schedule.arguments(reading) | run.arguments()
    if study == awareness.NAME and not Path(study).is_file():
        awareness.run_awareness(terms | {"seed": seed, "groups": groups}, json=json)
        return
    from fieldcraft.lab import competitions  # only now, so that bad input is refused without loading Numba

    with running(run.out) as progress:
        findings = competitions.run_study(
            study,
            groups=options.parse_groups(groups),
            allow_python=allow_python,
            seed=seed,
            progress=progress,
            **terms,
        )
    present(findings, run.out, as_json=json)
