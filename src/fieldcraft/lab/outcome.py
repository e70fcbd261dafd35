"""The outcome of one match of a run, which may be a forfeit."""

from typing import NamedTuple

from fieldcraft.core.random_numbers import derive_key
from fieldcraft.games.results import MatchResult
from fieldcraft.lab.match import MatchSpec
from fieldcraft.lab.plan.schedule import MatchSlot

FORFEIT = "forfeit"  # the ending of a match in which a Python bot crashed or ran out of time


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


def forfeited(spec: MatchSpec, offender: int, reason: str) -> MatchOutcome:
    """The outcome in which the bot of team `offender` loses, with every team that it controls."""
    teams = range(len(spec.bots))
    offenders = tuple(team for team in teams if spec.bots[team].name == spec.bots[offender].name)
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
    return MatchOutcome(result, offenders, reason)
