"""Recording a match: a new one, or one of a stored run."""

from collections.abc import Iterable, Mapping

from fieldcraft.core.errors import InputError, blaming, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.games.filming import Brief
from fieldcraft.games.registry import BotLike, GameLike
from fieldcraft.lab.matches import Contest, arrange
from fieldcraft.lab.runs.rebuilding import StoredMatch, rebuild_match
from fieldcraft.maps.level import Level
from fieldcraft.replay.file import Replay
from fieldcraft.replay.recording import Billing, film


def record(
    *bots: BotLike,
    map: Level | FileName | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
    focus: int | None = None,
    hide_source: bool = False,
) -> Replay:
    """The match that `play` gives, as a replay. It opens on the bot `focus`, counted first team first."""
    contest, seed = arrange(bots, game, settings), whole_number("seed", seed, least=0)
    return _record(contest, contest.level(map), seed, focus, hide_source)


def record_stored(
    run: FileName,
    number: int,
    *,
    python_bots: Iterable[BotLike] = (),
    game: GameLike | None = None,
    overlay: str | None = None,
    focus: int | None = None,
    hide_source: bool = False,
) -> Replay:
    """Play a match of a stored run again, counted from 0, and check that it comes out as it did.

    A run holds no Python code, so any bot, game or overlay of the match that is in Python must be given
    again, unchanged. A run that hides its bots' source hides it here.
    """
    number = whole_number("The match's number", number, least=0)
    with blaming(run):
        match = rebuild_match(run, number, python_bots=python_bots, game=game, overlay=overlay)
        return record_again(match, focus=focus, hide_source=hide_source)


def record_again(match: StoredMatch, *, focus: int | None = None, hide_source: bool = False) -> Replay:
    replay = _record(match.contest, match.level, match.fixture.seed, focus, hide_source or match.hide_source)
    if replay.result.digest != match.result.digest:
        raise InputError(
            f"The match did not come out as it was stored: its digest is {replay.result.digest}, not "
            f"{match.result.digest}. A Python bot may use a clock, or Python's own random numbers."
        )
    return replay


def _record(contest: Contest, level: Level | None, seed: int, focus: int | None, hide_source: bool) -> Replay:
    focus = None if focus is None else whole_number("focus", focus, least=0)
    settings = contest.settings.model_dump(mode="json", exclude_defaults=True)
    match = contest.arena(level).start(contest.bots, seed)
    billing = Billing(contest.game, contest.bots, seed, settings)
    return Replay(*film(match, billing, Brief(level, focus, hide_source)), contest.game)
