"""`tournament`: a round robin of many bots."""

from collections.abc import Mapping

from fieldcraft.core.errors import whole_number
from fieldcraft.core.files import FileName
from fieldcraft.games.registry import BotLike, GameLike
from fieldcraft.lab.plan.builder import MapsLike, build_case, build_plan, round_robin
from fieldcraft.lab.plan.entrants import expand_patterns, load_entrants, same_file
from fieldcraft.lab.plan.groups import GroupPatterns, resolve_groups
from fieldcraft.lab.run.executor import ProgressCallback, RunOptions
from fieldcraft.lab.run.referee import timeout_seconds
from fieldcraft.lab.run.runner import run_plan
from fieldcraft.lab.run.stuck_code import limiting_load_time
from fieldcraft.lab.stats.findings import Findings


def tournament(
    *bots: BotLike,
    maps: MapsLike = (),
    generate: int = 0,
    family: str | None = None,
    pairs: int | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
    teams: int = 2,
    challenger: BotLike | None = None,
    groups: GroupPatterns | None = None,
    forfeit: bool = False,
    bot_timeout: float | None = None,
    allow_python: bool = False,
    hide_source: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    out: FileName | None = None,
    resume: bool = False,
    progress: ProgressCallback | None = None,
) -> Findings:
    """Play a round robin, in which every choice of `teams` bots plays `pairs` pairs a map, and rate the bots.

    A bot may be a pattern such as "class/*/team.bot". With a `challenger`, only that bot's matches are
    played. `groups`, such as {"aware": "*w"}, sorts bots into groups by patterns on their names, and adds a
    comparison of the groups. With `forfeit`, a broken bot loses instead of ending the run. A Python bot
    counts as broken if one call of it takes longer than `bot_timeout` seconds: by default 10 with `forfeit`,
    and otherwise no limit. A .py file needs `allow_python`. See `compare` for the rest.
    """
    options = RunOptions(workers, cluster, out, resume, progress, bot_timeout)
    sources = expand_patterns(bots)
    with limiting_load_time(timeout_seconds(bot_timeout, forfeit=forfeit)):
        if challenger is not None:
            sources = [challenger, *(source for source in sources if not same_file(source, challenger))]
            game = load_entrants([challenger], game, forfeit=False, allow_python=allow_python).game
        entries = load_entrants(sources, game, forfeit=forfeit, allow_python=allow_python)
    number = None if challenger is None else 0
    lineups = round_robin(entries, whole_number("teams", teams, least=2), number)
    names = [bot.name for bot in entries.bots]
    loaded = build_plan(
        entries,
        [build_case(entries, lineups, settings)],
        maps=maps,
        generate=generate,
        family=family,
        pairs=pairs,
        seed=seed,
        kind="tournament",
        title=f"Tournament of {len(names)} bots" if challenger is None else f"{names[0]} against the field",
        forfeit=forfeit,
        challenger=number,
        groups=resolve_groups(groups or {}, names),
        hide_source=hide_source,
    )
    return run_plan(loaded, options)[0]
