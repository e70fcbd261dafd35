"""The outcome of one match of a run, which may be a forfeit."""

import threading
from typing import NamedTuple

from fieldcraft.core.errors import BotCrashError
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.games.protocol import MatchResult
from fieldcraft.lab.match import MatchSpec
from fieldcraft.lab.plan.schedule import MatchSlot

FORFEIT = "forfeit"  # the ending of a match in which a Python bot crashed


class MatchOutcome(NamedTuple):
    """The result of a match, and who forfeited it."""

    result: MatchResult
    offenders: tuple[int, ...] = ()  # the teams that forfeited
    reason: str = ""  # the error message, if a team forfeited

    @property
    def sim_seconds(self) -> float:
        """The CPU time that the match took."""
        return self.result.sim_seconds

    @property
    def points(self) -> list[float]:
        """Each team's points: 1 for a win. In a draw, the teams that did not forfeit share the point."""
        teams = range(len(self.result.teams))
        if self.result.winner is not None:
            return [float(team == self.result.winner) for team in teams]
        sharing = [team for team in teams if team not in self.offenders] or teams
        return [(team in sharing) / len(sharing) for team in teams]


class MatchRecord(NamedTuple):
    """A match of a plan, and how it turned out."""

    slot: MatchSlot
    outcome: MatchOutcome


def play_match(spec: MatchSpec, stop: threading.Event, *, forfeit: bool) -> MatchOutcome:
    """Play a match. With `forfeit`, a Python bot that crashes loses with every team that it controls."""
    try:
        return MatchOutcome(spec.play(stop))
    except BotCrashError as crash:
        if not forfeit:
            raise
        teams = range(len(spec.bots))
        offenders = tuple(team for team in teams if spec.bots[team].name == spec.bots[crash.team].name)
        others = [team for team in teams if team not in offenders]
        result = MatchResult(
            winner=others[0] if len(others) == 1 else None,
            ending=FORFEIT,
            ticks=0,
            game_seconds=0.0,
            teams=tuple({} for _ in teams),
            fired=tuple((0,) * len(bot.lines) for bot in spec.bots),
            bot_ticks=0,
            sim_seconds=0.0,
            digest=f"{derive_key(FORFEIT, *offenders):016x}",
        )
        return MatchOutcome(result, offenders, str(crash))
