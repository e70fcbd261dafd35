"""What is known of a match that has been played."""

import threading
from typing import NamedTuple

from fieldcraft.brains.bot import parts_of
from fieldcraft.core.chance import derive_key
from fieldcraft.core.errors import InputError
from fieldcraft.games.protocol import MatchResult
from fieldcraft.lab.matches import Fixture, play_out
from fieldcraft.lab.planning.schedule import Slot

FORFEIT = "forfeit"  # the ending of a match in which a Python bot failed


class Outcome(NamedTuple):
    result: MatchResult
    offenders: tuple[int, ...] = ()  # the teams that forfeited
    reason: str = ""

    @property
    def sim_seconds(self) -> float:
        return self.result.sim_seconds

    @property
    def points(self) -> list[float]:
        """For each team: 1 for the win. In a draw, those that have not forfeited share it."""
        teams = range(len(self.result.teams))
        if self.result.winner is not None:
            return [float(team == self.result.winner) for team in teams]
        sharing = [team for team in teams if team not in self.offenders] or teams
        return [(team in sharing) / len(sharing) for team in teams]


class Record(NamedTuple):
    slot: Slot
    outcome: Outcome


def referee(fixture: Fixture, stop: threading.Event, *, forfeit: bool) -> Outcome:
    """Play a match. With `forfeit`, a Python bot that fails loses it; otherwise its error is raised."""
    try:
        return Outcome(play_out(fixture, stop))
    except InputError as error:
        teams = range(len(fixture.bots))
        offenders = tuple(
            team
            for team, bot in enumerate(fixture.bots)
            if parts_of(bot)[1] and error.cause.startswith(f"{bot.name}, as bot ")
        )
        if not (forfeit and offenders):
            raise
        others = [team for team in teams if team not in offenders]
        result = MatchResult(
            winner=others[0] if len(others) == 1 else None,
            ending=FORFEIT,
            ticks=0,
            game_seconds=0.0,
            teams=tuple({} for _ in teams),
            fired=tuple((0,) * len(bot.lines) for bot in fixture.bots),
            bot_ticks=0,
            sim_seconds=0.0,
            digest=f"{derive_key(FORFEIT, *offenders):016x}",
        )
        return Outcome(result, offenders, str(error))
