"""From a study file to its plan."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from fieldcraft.brains.bot import split_name
from fieldcraft.core.errors import InputError
from fieldcraft.core.files import beside, is_file
from fieldcraft.games.protocol import Game
from fieldcraft.games.registry import as_game, python_class
from fieldcraft.lab.matches import check_teams
from fieldcraft.lab.planning.drafting import Maps, draft, draft_case
from fieldcraft.lab.planning.entrants import Field, admit, distinct_names, expand
from fieldcraft.lab.planning.experiment import Experiment
from fieldcraft.lab.planning.groups import Patterns, resolve_groups
from fieldcraft.lab.planning.lineups import round_robin
from fieldcraft.lab.planning.plan import Case, Lineup
from fieldcraft.lab.planning.schedule import rotations
from fieldcraft.lab.planning.study_file import CaseTable, MapTable, StudyFile
from fieldcraft.lab.planning.sweeps import check_case_count, label, points_of, read_axes
from fieldcraft.maps.formats import load_map
from fieldcraft.maps.level import Level

_Keys = tuple[str | int, ...]

_DISTRUST = "{} is Python, which can do anything that you can. Give --allow-python if you trust it."


def draft_study(
    study: StudyFile,
    *,
    maps: Maps,
    generate: int,
    pairs: int | None,
    seed: int | None,
    settings: Mapping[str, object],
    groups: Patterns,
    allow_python: bool,
    hide_source: bool,
) -> Experiment:
    """What is given here overrides the file."""
    table, field = study.table, _field(study, allow_python)
    with study.at("challenger"):
        challenger = None if table.challenger is None else field.number(table.challenger)
    owners: list[tuple[CaseTable, _Keys]] = [
        (case, ("case", number)) for number, case in enumerate(table.case)
    ]
    cases: list[Case] = []
    for case, keys in owners or [(CaseTable(), ())]:
        cases += _cases(study, field, case, keys, _lineups(study, field, case, keys, challenger), settings)
        with study.at(*keys):
            check_case_count(len(cases))
    for drafted in cases:
        if drafted.python_overlay and not allow_python and "overlay" not in settings:
            with study.at():
                raise InputError(_DISTRUST.format(f"The overlay {drafted.python_overlay}"))
    names = distinct_names([case.name or "case" * (len(cases) > 1) for case in cases])

    bots = [bot.name for bot in field.bots]
    with study.at("groups"):
        members = resolve_groups(table.groups, bots)
    members = resolve_groups(groups, bots) or members
    if not (maps or generate):
        with study.at("maps"):
            maps, generate = [_level(study.path, entry) for entry in table.maps], table.generate
    with study.at():
        return draft(
            field,
            [case.model_copy(update={"name": name}) for case, name in zip(cases, names, strict=True)],
            maps=maps,
            generate=generate,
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


def _field(study: StudyFile, allow_python: bool) -> Field:
    table = study.table
    with study.at("game"):
        game = _game(study, allow_python)
    sources, params = [], []
    with study.at("bots"):
        for entry in table.bots:
            name, file = (entry.name, entry.file) if entry.name else split_name(entry.file)
            if re.search(r"[*?]", file):
                found = expand([str(beside(Path(glob.escape(str(study.path))), file))])
            else:
                found = [_locate(study.path, file)]
            sources += [f"{name}={source}" if name else source for source in found]
            params += [entry.params] * len(found)
        field = admit(sources, game, forfeit=table.forfeit, allow_python=allow_python, params=params)
        if not field.bots:
            raise InputError(f"No bot could be loaded. The first: {field.withdrawals[0].reason}")
    return field


def _game(study: StudyFile, allow_python: bool) -> Game | None:
    if (name := study.table.game) is None or not python_class(name):
        return None if name is None else as_game(name)
    if not allow_python:
        raise InputError(_DISTRUST.format(f"The game {name}"))
    return as_game(beside(study.path, name))


def _locate(study: Path, reference: str) -> str:
    """A file beside the study, or else a word such as `rusher` or `caves:7`, which is a bundled name."""
    path = beside(study, reference)
    return reference if re.fullmatch(r"\w+(:\d+)?", reference) and not is_file(path) else str(path)


def _level(study: Path, entry: MapTable) -> Level:
    return load_map(_locate(study, entry.file), **entry.model_dump(exclude={"file"}))


def _lineups(
    study: StudyFile, field: Field, case: CaseTable, keys: _Keys, challenger: int | None
) -> list[Lineup]:
    """A case's own `lineups` or `teams` take the place of both of the study's."""
    owner, keys = (case, keys) if case.lineups or case.teams else (study.table, ())
    if owner.lineups is None:
        with study.at(*keys, "teams" if owner.teams else "bots"):
            check_teams(field.game, owner.teams or 2)
            return round_robin(field, owner.teams or 2, challenger, self_play=study.table.self_play)
    with study.at(*keys, "lineups"):
        if owner.teams or study.table.self_play:
            raise InputError("Give lineups, or else teams and self_play, which make line-ups for you.")
        lineups = [tuple(map(field.number, names)) for names in owner.lineups]
        for lineup in lineups:
            check_teams(field.game, len(lineup))
        if len({min(rotations(lineup)) for lineup in lineups}) < len(lineups):
            raise InputError(
                "A line-up is there twice. Each is played in all its rotations, so give it once."
            )
        return lineups


def _cases(
    study: StudyFile,
    field: Field,
    case: CaseTable,
    keys: _Keys,
    lineups: list[Lineup],
    overrides: Mapping[str, object],
) -> Iterator[Case]:
    """One for each point of the sweep. A case overrides the study, and a sweep overrides both."""
    table, params = study.table, defaultdict[int, dict[str, float]](dict)
    for owner, place in ((table, ()), (case, keys)):
        for name, values in owner.params.items():
            with study.at(*place, "params"):
                field.bots[field.number(name)].with_parameters(values)
                params[field.number(name)] |= values
    with study.at("sweep"):
        axes = read_axes(table.sweep)
    with study.at(*keys, "sweep"):
        axes |= read_axes(case.sweep)
        points = points_of(
            {axis: values for axis, values in axes.items() if axis[0] or axis[1] not in overrides}
        )

    for point in points:
        swept = defaultdict[int, dict[str, float]](dict, {bot: dict(own) for bot, own in params.items()})
        settings = table.settings | case.settings
        with study.at(*keys):
            for (bot, name), value in point.items():
                if bot is None:
                    settings[name] = value
                else:
                    swept[field.number(bot)][name] = value
            title = ", ".join(filter(None, [case.name, label(point)]))
            drafted = draft_case(field, lineups, settings | dict(overrides), params=swept, name=title)
        yield drafted
