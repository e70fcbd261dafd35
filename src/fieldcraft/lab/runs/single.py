"""One match as a run, so that it is stored and reported like any other."""

from collections.abc import Mapping, Sequence

from fieldcraft.core.files import FileName
from fieldcraft.games.protocol import MatchResult
from fieldcraft.games.registry import BotLike, GameLike
from fieldcraft.lab.matches import arrange
from fieldcraft.lab.planning.drafting import draft, draft_case
from fieldcraft.lab.planning.entrants import Field, distinct_names, renamed
from fieldcraft.lab.runs.conducting import Logistics, conduct
from fieldcraft.maps.level import Level


def store_match(
    bots: Sequence[BotLike],
    out: FileName,
    *,
    map: Level | FileName | None,
    seed: int,
    game: GameLike | None,
    settings: Mapping[str, object] | None,
    hide_source: bool = False,
) -> MatchResult:
    """Play the match that `play` would, into the folder `out`."""
    loaded = arrange(bots, game, settings).bots
    names = distinct_names([bot.name for bot in loaded])
    field = Field(tuple(renamed(bot, name) for bot, name in zip(loaded, names, strict=True)))
    experiment = draft(
        field,
        [draft_case(field, [tuple(range(len(names)))], settings)],
        maps=() if map is None else map,
        generate=0,
        pairs=1,
        seed=seed,
        kind="match",
        hide_source=hide_source,
        title=" against ".join(names) if len(names) == 2 else f"A match of {len(names)} teams",
    )
    result = conduct(experiment, Logistics(workers=1, out=out))[1].only
    assert result
    return result
