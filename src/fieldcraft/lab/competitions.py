"""Runs of many bots or many cases: tournaments and studies."""

from collections.abc import Mapping

from fieldcraft.core.errors import whole_number
from fieldcraft.core.files import FileName
from fieldcraft.games.registry import BotLike, GameLike
from fieldcraft.lab.analysis.findings import Findings
from fieldcraft.lab.planning.drafting import Maps, draft, draft_case
from fieldcraft.lab.planning.entrants import admit, expand, same_file
from fieldcraft.lab.planning.groups import Patterns, resolve_groups
from fieldcraft.lab.planning.lineups import round_robin
from fieldcraft.lab.planning.study import draft_study
from fieldcraft.lab.planning.study_file import StudyFile
from fieldcraft.lab.runs.conducting import Logistics, Progress, conduct


def tournament(
    *bots: BotLike,
    maps: Maps = (),
    generate: int = 0,
    pairs: int | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
    teams: int = 2,
    challenger: BotLike | None = None,
    groups: Patterns | None = None,
    forfeit: bool = False,
    allow_python: bool = False,
    hide_source: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    out: FileName | None = None,
    resume: bool = False,
    progress: Progress | None = None,
) -> Findings:
    """A round robin: every choice of `teams` bots plays `pairs` pairs on each map, and all are rated.

    A bot may be a pattern such as "class/*/team.bot". With a `challenger`, only its own matches are played.
    `groups`, such as {"aware": "*w"}, adds Morris's analysis. With `forfeit`, a broken bot does not end the
    run. A .py file is admitted only with `allow_python`. The other arguments are those of `compare`.
    """
    logistics, sources = Logistics(workers, cluster, out, resume, progress), expand(bots)
    if challenger is not None:
        sources = [challenger, *(source for source in sources if not same_file(source, challenger))]
        game = admit([challenger], game, forfeit=False, allow_python=allow_python).game
    field = admit(sources, game, forfeit=forfeit, allow_python=allow_python)
    number = None if challenger is None else 0
    lineups = round_robin(field, whole_number("teams", teams, least=2), number)
    names = [bot.name for bot in field.bots]
    experiment = draft(
        field,
        [draft_case(field, lineups, settings)],
        maps=maps,
        generate=generate,
        pairs=pairs,
        seed=seed,
        kind="tournament",
        title=f"Tournament of {len(names)} bots" if challenger is None else f"{names[0]} against the field",
        forfeit=forfeit,
        challenger=number,
        groups=resolve_groups(groups or {}, names),
        hide_source=hide_source,
    )
    return conduct(experiment, logistics)[0]


def run_study(
    study: FileName,
    *,
    maps: Maps = (),
    generate: int = 0,
    pairs: int | None = None,
    seed: int | None = None,
    settings: Mapping[str, object] | None = None,
    groups: Patterns | None = None,
    allow_python: bool = False,
    hide_source: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    out: FileName | None = None,
    resume: bool = False,
    progress: Progress | None = None,
) -> Findings:
    """Run a study from a TOML file or a bundled name. The arguments are `tournament`'s, and override it."""
    logistics = Logistics(workers, cluster, out, resume, progress)
    experiment = draft_study(
        StudyFile(study),
        maps=maps,
        generate=generate,
        pairs=pairs,
        seed=seed,
        settings=settings or {},
        groups=groups or {},
        allow_python=allow_python,
        hide_source=hide_source,
    )
    return conduct(experiment, logistics)[0]
