"""`fieldcraft run`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fieldcraft.cli import options
from fieldcraft.cli.options import MapReaderFlags, RunFlags, ScheduleFlags, SettingsFlags, expand_flag_groups
from fieldcraft.cli.result_tables import print_architectures, print_run_result
from fieldcraft.cli.run_status import print_report_path, showing_progress
from fieldcraft.cli.terminal import print_json, print_text
from fieldcraft.core.errors import InputError

# The bundled studies that are searches, and so have no TOML file.
AWARENESS_STUDIES = {
    "awareness": "Does knowing the terrain make searched bots better? Short searches, without queries",
    "awareness-classic": "The same question, with league tuning and every terrain word",
    "awareness-two-flags": "The same as awareness-classic, with mode=two_flags",
}

_FLAGS = {"groups": "group"}  # the arguments whose flags have another name


@expand_flag_groups
def run_study(
    study: Annotated[str, Argument(metavar="STUDY", help="A TOML file, or a name from `list studies`.")],
    *,
    schedule: ScheduleFlags,
    groups: options.Groups = None,
    bot_timeout: options.BotTimeout = None,
    allow_python: options.AllowPython = False,
    seed: Annotated[int | None, Option(metavar="N", help="The seed, in place of the study's own.")] = None,
    settings: SettingsFlags,
    map_reader: MapReaderFlags,
    run: RunFlags,
    json: options.Json = False,
) -> None:
    """Run a study: bots, maps, and settings to sweep. Flags override what its file says."""
    is_search = study in AWARENESS_STUDIES and not Path(study).is_file()
    game = None
    if schedule.maps and not is_search:  # an external game reads its maps itself
        from fieldcraft.lab.plan.study_file import StudyFile

        game = StudyFile(study).table.game
    arguments = dict[str, Any](
        settings=settings.merged_settings(), **schedule.arguments(map_reader, game), **run.arguments()
    )
    if is_search:
        _run_awareness(
            study, arguments | {"seed": seed, "groups": groups, "bot_timeout": bot_timeout}, json=json
        )
        return
    # Imported only now, so that bad input is refused without loading Numba.
    from fieldcraft.lab.architectures import STUDY as ARCHITECTURES_STUDY
    from fieldcraft.lab.study import run_study as play_study

    with showing_progress(run.out) as progress:
        findings = play_study(
            study,
            groups=options.parse_groups(groups),
            bot_timeout=bot_timeout,
            allow_python=allow_python,
            seed=seed,
            progress=progress,
            **arguments,
        )
    if study == ARCHITECTURES_STUDY and not Path(study).is_file() and findings.finished:
        print_architectures(findings, run.out, as_json=json)
    else:
        print_run_result(findings, run.out, as_json=json)


def _run_awareness(study: str, arguments: Mapping[str, Any], *, json: bool) -> None:
    """`arguments` are what any other study would get. Here the settings are the sizes of the design."""
    given = {name: value for name, value in arguments.items() if value is not None}
    design = given.pop("settings")
    if "pairs" in given:
        design = design | {"pairs": given.pop("pairs")}
    if maps := given.pop("generate"):
        design = design | {"test_maps": maps}
    passed_on = {
        name: given.pop(name) for name in ("maps", "seed", "out", "resume", "workers") if name in given
    }
    if unwanted := [name for name, value in given.items() if value]:
        flag = _FLAGS.get(unwanted[0], unwanted[0].replace("_", "-"))
        cure = "Leave it out; --set changes its sizes, as in searches=8."
        raise InputError(f"The study {study} takes no --{flag}. {cure}")
    from fieldcraft.lab.tuning.awareness.experiment import study_awareness

    with showing_progress(passed_on.get("out")) as progress:
        result = study_awareness(study, design=design, progress=progress, **passed_on)
    if json:
        print_json(result.as_json())
    else:
        print_text(str(result))
        print_report_path(passed_on.get("out"))
