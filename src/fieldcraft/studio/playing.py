"""A match with a person in it, as the first bot of the first team."""

from dataclasses import asdict
from typing import Any

from fieldcraft.core.errors import InputError
from fieldcraft.games.seat import Hands, Seatable
from fieldcraft.lab.analysis.sentences import of_match
from fieldcraft.replay.live import Broadcast
from fieldcraft.studio.messages import Input, Setup
from fieldcraft.studio.workshop import Workshop

_SEAT = 0


class Keyboard:
    """Gathers input between ticks, so that a tap which is shorter than one still counts."""

    def __init__(self) -> None:
        self._latest, self._pressed = Input(), frozenset[str]()

    def note(self, latest: Input) -> None:
        self._pressed |= latest.held - self._latest.held
        self._latest = latest

    def take(self) -> Hands:
        pressed, self._pressed = self._pressed, frozenset()
        return Hands(self._latest.held | pressed, pressed, self._latest.aim)


class Bout:
    def __init__(self, workshop: Workshop, setup: Setup) -> None:
        contest, level = workshop.contest(setup), workshop.level(setup)
        self._match = match = contest.arena(level).start(contest.bots, setup.seed)
        if not isinstance(match, Seatable):
            raise InputError(f"The game '{setup.game}' has no seat for a person.")
        self._seat = match.seat(_SEAT, y_up=level is not None and level.y_up)
        self._broadcast = Broadcast(contest.game, self._match, contest.bots, level)
        self._names = [bot.name for bot in contest.bots]
        self.opening = self._broadcast.opening
        self.goes_on = True

    def briefing(self) -> dict[str, Any]:
        return {
            "index": _SEAT,
            "aiming": self._seat.aiming,
            "controls": list(map(asdict, self._seat.controls)),
            "dashboard": asdict(self._seat.dashboard()),
        }

    def tick(self, hands: Hands) -> tuple[dict[str, Any], float]:
        """What to show after one more tick, and the seconds that it lasts."""
        began = self._match.game_seconds
        self._seat.obey(hands)
        self.goes_on = self._match.advance(1)
        news = {"frame": self._broadcast.frame(), "dashboard": asdict(self._seat.dashboard())}
        if not self.goes_on:
            result = self._match.result()
            news["ending"] = {"winner": result.winner, "summary": of_match(self._names, result)}
        return news, self._match.game_seconds - began
