"""`run_study`: turning a study file into a plan, and running it."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from fieldcraft.brains.bot import split_name
from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName, is_file, resolve_reference
from fieldcraft.games.protocol import Game, as_external
from fieldcraft.games.registry import as_game, names_external_game, split_python_source
from fieldcraft.lab.match import check_team_count
from fieldcraft.lab.plan.builder import LoadedPlan, MapsLike, build_case, build_plan, round_robin
from fieldcraft.lab.plan.entrants import EntryList, distinct_names, expand_patterns, load_entrants
from fieldcraft.lab.plan.groups import GroupPatterns, resolve_groups
from fieldcraft.lab.plan.model import Case, Lineup
from fieldcraft.lab.plan.schedule import rotations
from fieldcraft.lab.plan.study_file import (
    CaseTable,
    MapTable,
    StudyFile,
    check_case_count,
    point_label,
    sweep_axes,
    sweep_points,
)
from fieldcraft.lab.run.executor import ProgressCallback, RunOptions
from fieldcraft.lab.run.referee import timeout_seconds
from fieldcraft.lab.run.runner import run_plan
from fieldcraft.lab.run.stuck_code import limiting_load_time
from fieldcraft.lab.stats.findings import Findings
from fieldcraft.maps.level import Level
from fieldcraft.maps.load_save import load_map

_Keys = tuple[str | int, ...]  # the path to a value in the TOML file

_UNTRUSTED_PYTHON = "{} is Python, which can do anything that you can. Give --allow-python if you trust it."
_UNTRUSTED_COMMAND = (
    "The game {} starts a command, which can do anything that you can. Give --allow-python if you trust it."
)


def run_study(
    study: FileName,
    *,
    maps: MapsLike = (),
    generate: int = 0,
    family: str | None = None,
    pairs: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, object] | None = None,
    groups: GroupPatterns | None = None,
    bot_timeout: float | None = None,
    allow_python: bool = False,
    hide_source: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    out: FileName | None = None,
    resume: bool = False,
    progress: ProgressCallback | None = None,
) -> Findings:
    """Run a study: a TOML file or a bundled name. The arguments, as for `tournament`, override the file."""
    options = RunOptions(workers, cluster, out, resume, progress, bot_timeout)
    file = StudyFile(study)
    with limiting_load_time(timeout_seconds(bot_timeout, forfeit=file.table.forfeit)):
        loaded = plan_study(
            file,
            maps=maps,
            generate=generate,
            family=family,
            pairs=pairs,
            seed=seed,
            settings=settings or {},
            groups=groups or {},
            allow_python=allow_python,
            hide_source=hide_source,
        )
    return run_plan(loaded, options)[0]


def plan_study(
    study: StudyFile,
    *,
    maps: MapsLike,
    generate: int,
    family: str | None = None,
    pairs: int | None,
    seed: int | None,
    settings: Mapping[str, object],
    groups: GroupPatterns,
    allow_python: bool,
    hide_source: bool,
) -> LoadedPlan:
    """Make the plan that `study` describes. The arguments override what the file says."""
    table = study.table
    entries = _load_entries(study, allow_python)
    with study.located_at("challenger"):
        challenger = None if table.challenger is None else entries.number(table.challenger)
    cases: list[Case] = []
    for number, case in enumerate(table.case or [CaseTable()]):
        keys: _Keys = ("case", number) if table.case else ()
        lineups = _lineups_of(study, entries, case, keys, challenger)
        cases += _cases_of(study, entries, case, keys, lineups, settings)
        with study.located_at(*keys):
            check_case_count(len(cases))
    for built in cases:
        if built.python_overlay and not allow_python and "overlay" not in settings:
            with study.located_at():
                raise InputError(_UNTRUSTED_PYTHON.format(f"The overlay {built.python_overlay}"))
    names = distinct_names([case.name or "case" * (len(cases) > 1) for case in cases])

    bots = [bot.name for bot in entries.bots]
    with study.located_at("groups"):
        members = resolve_groups(table.groups, bots)
    members = resolve_groups(groups, bots) or members
    if not (maps or generate):
        with study.located_at("maps"):
            maps = [_load_level(study.path, entry, entries.game) for entry in table.maps]
            generate = table.generate
    if family is None and not maps:
        family = table.family
    with study.located_at():
        return build_plan(
            entries,
            [case.model_copy(update={"name": name}) for case, name in zip(cases, names, strict=True)],
            maps=maps,
            generate=generate,
            family=family,
            pairs=table.pairs if pairs is None else pairs,
            seed=table.seed if seed is None else seed,
            kind="study",
            title=table.title or study.path.stem,
            about=table.about.strip(),
            forfeit=table.forfeit,
            challenger=challenger,
            groups=members,
            hide_source=hide_source or table.hide_source,
        )


def _load_entries(study: StudyFile, allow_python: bool) -> EntryList:
    table = study.table
    with study.located_at("game"):
        game = _load_game(study, allow_python)
    sources, params = [], []
    with study.located_at("bots"):
        for entry in table.bots:
            name, file = (entry.name, entry.file) if entry.name else split_name(entry.file)
            if re.search(r"[*?]", file):
                found = expand_patterns([str(resolve_reference(Path(glob.escape(str(study.path))), file))])
            else:
                found = [_locate(study.path, file)]
            sources += [f"{name}={source}" if name else source for source in found]
            params += [entry.params] * len(found)
        entries = load_entrants(
            sources, game, forfeit=table.forfeit, allow_python=allow_python, params=params
        )
        if not entries.bots:
            raise InputError(f"No bot could be loaded. The first: {entries.withdrawals[0].reason}")
    return entries


def _load_game(study: StudyFile, allow_python: bool) -> Game | None:
    if (name := study.table.game) is None or not (split_python_source(name) or names_external_game(name)):
        return None if name is None else as_game(name)
    if not allow_python and names_external_game(name):
        raise InputError(_UNTRUSTED_COMMAND.format(name))
    if not allow_python:
        raise InputError(_UNTRUSTED_PYTHON.format(f"The game {name}"))
    return as_game(resolve_reference(study.path, name))


def _locate(study: Path, reference: str) -> str:
    """Resolve a path from the study's folder. A word such as `rusher` or `caves:7` may be a bundled name."""
    path = resolve_reference(study, reference)
    return reference if re.fullmatch(r"\w+(:\d+)?", reference) and not is_file(path) else str(path)


def _load_level(study: Path, entry: MapTable, game: Game) -> Level:
    load = external.load_map if (external := as_external(game)) else load_map
    level = load(_locate(study, entry.file), **entry.model_dump(exclude={"file"}))
    assert level
    return level


def _lineups_of(
    study: StudyFile, entries: EntryList, case: CaseTable, keys: _Keys, challenger: int | None
) -> list[Lineup]:
    """The line-ups of a case. If it has `lineups` or `teams`, the study's values for both are ignored."""
    owner, keys = (case, keys) if case.lineups or case.teams else (study.table, ())
    if owner.lineups is None:
        with study.located_at(*keys, "teams" if owner.teams else "bots"):
            check_team_count(entries.game, owner.teams or 2)
            return round_robin(entries, owner.teams or 2, challenger, self_play=study.table.self_play)
    with study.located_at(*keys, "lineups"):
        if owner.teams or study.table.self_play:
            raise InputError("Give lineups, or else teams and self_play, which make line-ups for you.")
        lineups = [tuple(map(entries.number, names)) for names in owner.lineups]
        for lineup in lineups:
            check_team_count(entries.game, len(lineup))
        if len({min(rotations(lineup)) for lineup in lineups}) < len(lineups):
            cure = "Each is played in all its rotations, so give it once."
            raise InputError(f"A line-up is there twice. {cure}")
        return lineups


def _cases_of(
    study: StudyFile,
    entries: EntryList,
    case: CaseTable,
    keys: _Keys,
    lineups: list[Lineup],
    overrides: Mapping[str, object],
) -> Iterator[Case]:
    """One case for each point of the sweep. A [[case]] overrides the study, and a sweep overrides both."""
    table = study.table
    params = defaultdict[int, dict[str, float]](dict)
    for owner, place in ((table, ()), (case, keys)):
        for name, values in owner.params.items():
            with study.located_at(*place, "params"):
                entries.bots[entries.number(name)].with_parameters(values)
                params[entries.number(name)] |= values
    with study.located_at("sweep"):
        axes = sweep_axes(table.sweep)
    with study.located_at(*keys, "sweep"):
        axes |= sweep_axes(case.sweep)
        points = sweep_points(
            {axis: values for axis, values in axes.items() if axis[0] or axis[1] not in overrides}
        )

    for point in points:
        swept = defaultdict[int, dict[str, float]](dict, {bot: dict(own) for bot, own in params.items()})
        settings = table.settings | case.settings
        with study.located_at(*keys):
            for (bot, name), value in point.items():
                if bot is None:
                    settings[name] = value
                else:
                    swept[entries.number(bot)][name] = value
            title = ", ".join(filter(None, [case.name, point_label(point)]))
            built = build_case(entries, lineups, settings | dict(overrides), params=swept, name=title)
        yield built
