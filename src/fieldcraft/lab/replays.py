"""Recording a match as a replay: a new match, or a match of a stored run."""

from collections.abc import Iterable, Mapping

from fieldcraft.core.errors import InputError, errors_in_file, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.games.kit.recording import RecordOptions
from fieldcraft.games.protocol import as_external
from fieldcraft.games.registry import BotLike, GameLike
from fieldcraft.lab.match import MatchSpec, set_up_match
from fieldcraft.lab.store.rebuild import RebuiltMatch, rebuild_match
from fieldcraft.maps.level import Level
from fieldcraft.replay import recording
from fieldcraft.replay.file import Replay
from fieldcraft.replay.recording import MatchInfo


def record(
    *bots: BotLike,
    map: Level | FileName | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
    focus: int | None = None,
    hide_source: bool = False,
) -> Replay:
    """Record the match that `play` gives as a replay.

    The replay opens on bot `focus`, counted from 0, team by team. `hide_source` leaves out the bots' text.
    """
    return record_match(set_up_match(bots, map, seed, game, settings), focus, hide_source)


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
    """Play match `number` of the stored `run` again, counted from 0, and record it as a replay.

    A run holds no Python code, so give the match's `python_bots`, and its `game` or `overlay` if that is in
    Python, again and unchanged. The same goes for a `game` in another process, and for the files outside its
    folder that were its entrants. If the run hides its bots' source, so does the replay.
    """
    number = whole_number("The match's number", number, least=0)
    with errors_in_file(run):
        match = rebuild_match(run, number, python_bots=python_bots, game=game, overlay=overlay)
        return record_rebuilt(match, focus=focus, hide_source=hide_source)


def record_rebuilt(match: RebuiltMatch, *, focus: int | None = None, hide_source: bool = False) -> Replay:
    """Record a stored match, and refuse it if it does not end with the stored digest."""
    replay = record_match(match.spec, focus, hide_source or match.hide_source)
    if replay.result.digest != match.result.digest:
        cause = "A Python bot may use a clock, or Python's own random numbers."
        if as_external(match.spec.arena.game):
            cause = (
                "The game is not deterministic, or has changed, or plays differently when it sends frames."
            )
        raise InputError(
            f"The match did not come out as it was stored: its digest is {replay.result.digest}, not "
            f"{match.result.digest}. {match.rule_change or cause}"
        )
    return replay


def record_match(spec: MatchSpec, focus: int | None, hide_source: bool) -> Replay:
    """Play a match and record it. The arguments are those of `record`."""
    focus = None if focus is None else whole_number("focus", focus, least=0)
    game = spec.arena.game
    settings = spec.arena.settings.model_dump(mode="json", exclude_defaults=True)
    match_info = MatchInfo(game, spec.bots, spec.seed, settings)
    level = spec.arena.level
    if level and level.floor.is_empty:  # a map that only an external game can read
        level = None
    options = RecordOptions(level, focus, hide_source)
    return Replay(*recording.record_match(spec.start(), match_info, options), game)
