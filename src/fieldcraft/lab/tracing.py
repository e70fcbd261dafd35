"""Following one bot through a match."""

from collections.abc import Mapping
from dataclasses import dataclass

from fieldcraft.brains.explaining import Reason
from fieldcraft.core.errors import whole_number
from fieldcraft.core.files import FileName
from fieldcraft.games.registry import BotLike, GameLike
from fieldcraft.lab.matches import arrange
from fieldcraft.maps.level import Level


@dataclass(frozen=True)
class Decision:
    """A change of plan. It has no reasons if the bot is left with nothing to do."""

    game_seconds: float
    reasons: tuple[Reason, ...]


def explain(
    *bots: BotLike,
    index: int = 0,
    map: Level | FileName | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
) -> list[Decision]:
    """Each change of plan of one bot in the match that `play` gives. Bots count from 0, first team first."""
    contest, seed = arrange(bots, game, settings), whole_number("seed", seed, least=0)
    match = contest.arena(contest.level(map)).start(contest.bots, seed)
    index, goes_on = whole_number("index", index, least=0), True
    decisions: list[Decision] = []
    while goes_on:
        now, goes_on = match.game_seconds, match.advance(1)
        if (reasons := match.explain(index)) is None:
            break
        if not decisions or [reason.line for reason in reasons] != [
            reason.line for reason in decisions[-1].reasons
        ]:
            decisions.append(Decision(now, reasons))
    return decisions
