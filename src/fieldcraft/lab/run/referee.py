"""What happens to a Python bot that raises an error or does not answer: it forfeits, or it ends the run."""

import threading
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from numbers import Real
from operator import attrgetter

from fieldcraft.core.errors import BotCrashError, InputError, InputWarning
from fieldcraft.lab.match import MatchSpec, play_together
from fieldcraft.lab.outcome import MatchOutcome, forfeited
from fieldcraft.lab.run.stuck_code import UserCall

DEFAULT_BOT_TIMEOUT_SECONDS = 10.0  # with `forfeit`; long enough for a bot to load a model

_TIMEOUTS_TO_DISQUALIFY = 3  # in a row; otherwise a bot that always loops would cost the limit in each match


def timeout_seconds(bot_timeout: float | None, *, forfeit: bool) -> float | None:
    """The limit on one call of a Python bot that follows from these arguments, or None for no limit."""
    if bot_timeout is None:
        return DEFAULT_BOT_TIMEOUT_SECONDS if forfeit else None
    if not (isinstance(bot_timeout, Real) and bot_timeout > 0):
        raise InputError(f"--bot-timeout must be a number of seconds above 0, not {bot_timeout!r}.")
    return float(bot_timeout)


class Referee:
    """Judges the Python bots of one run. The arguments are those of `tournament`."""

    def __init__(self, *, forfeit: bool = False, bot_timeout: float | None = None) -> None:
        self.timeout_seconds = timeout_seconds(bot_timeout, forfeit=forfeit)
        self._forfeit = forfeit
        self._too_slow = f"took longer than {self.timeout_seconds or 0:g} s, the limit of --bot-timeout."
        self._timeouts = Counter[str]()  # in a row, by the bot's name
        self._disqualified: dict[str, str] = {}  # the reason, by the bot's name

    def play(self, specs: Sequence[MatchSpec], stop: threading.Event) -> Iterator[MatchOutcome]:
        """Play matches on any thread. A Python bot's match starts only when its outcome is asked for."""
        for _, sharing_arena in groupby(specs, attrgetter("arena")):
            group = list(sharing_arena)
            if results := play_together(group, stop):
                yield from map(MatchOutcome, results)
            else:
                yield from (self._play_one(spec, stop) for spec in group)

    def _play_one(self, spec: MatchSpec, stop: threading.Event) -> MatchOutcome:
        try:
            return self._walkover(spec) or MatchOutcome(spec.play(stop))
        except BotCrashError as crash:
            if not self._forfeit:
                raise
            return forfeited(spec, crash.team, str(crash))

    def timed_out(self, spec: MatchSpec, call: UserCall) -> MatchOutcome:
        """The outcome of a match in which the bot's `call` has run for too long."""
        assert call.team is not None
        if not self._forfeit:
            raise call.error(f"{self._too_slow} Raise the limit, or let the bot forfeit.")
        return forfeited(spec, call.team, str(call.error(self._too_slow)))

    def confirm(self, spec: MatchSpec, outcome: MatchOutcome) -> MatchOutcome:
        """The outcome that counts. Call this for each match in order, so that workers change no result."""
        outcome = self._walkover(spec) or outcome
        self.count_timeouts([bot.name for bot in spec.bots], outcome)
        return outcome

    def count_timeouts(self, names: Sequence[str], outcome: MatchOutcome) -> None:
        """Take note of the next match, which may be a stored one. `names` has the bot of each team."""
        if not outcome.reason.endswith(self._too_slow):
            for team in outcome.offenders or range(len(names)):
                self._timeouts.pop(names[team], None)
            return
        name = names[outcome.offenders[0]]
        self._timeouts[name] += 1
        if self._timeouts[name] == _TIMEOUTS_TO_DISQUALIFY:
            self._disqualified[name] = outcome.reason
            cause = f"{name} ran out of time in {_TIMEOUTS_TO_DISQUALIFY} matches in a row"
            warnings.warn(f"{cause}, so it forfeits all its remaining matches.", InputWarning, stacklevel=2)

    def _walkover(self, spec: MatchSpec) -> MatchOutcome | None:
        """The outcome of a match that is not played, because one of its bots is disqualified."""
        for team, bot in enumerate(spec.bots):
            if reason := self._disqualified.get(bot.name):
                return forfeited(spec, team, reason)
        return None
