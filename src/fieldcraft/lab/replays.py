"""Recording a match as a replay: a new match, a match of a stored run, or what a runtime recorded."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from fieldcraft.brains.bot import program_of
from fieldcraft.brains.vocabulary import Vocabulary
from fieldcraft.core.errors import InputError, errors_in_file, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.core.settings import shown_settings
from fieldcraft.games.kit.recording import RecordOptions
from fieldcraft.games.protocol import Game, as_external
from fieldcraft.games.registry import BotLike, GameLike, as_bot
from fieldcraft.lab.match import MatchSpec, set_up_match
from fieldcraft.lab.match_api import described
from fieldcraft.lab.store.rebuild import RebuiltMatch, rebuild_match
from fieldcraft.maps.level import Level
from fieldcraft.maps.load_save import load_map
from fieldcraft.replay.file import Replay
from fieldcraft.replay.recording import MatchInfo
from fieldcraft.replay.recording import record_match as record_replay

if TYPE_CHECKING:
    from fieldcraft.terrain.tactical.tactical_map import TacticalMap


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


def replay_recording(
    recording: FileName,
    bot: BotLike,
    *,
    tactical_map: "TacticalMap | None" = None,
    map: Level | FileName | None = None,
    focus: int = 0,
) -> Replay:
    """Make a replay from the inputs that the JavaScript or C# runtime recorded in your game.

    `bot` is the one that played, or its `.brain` file, and `tactical_map` is the one that it had.
    `map` is only drawn. A warning says where the bot first decides otherwise than it did in the game.
    """
    from fieldcraft.games.external.recorded_inputs import InputsMatch

    played = as_bot(bot, None)
    match = InputsMatch(Path(recording), played, copy(tactical_map))  # the recording closes its doors
    others = [replace(played, name="others")] * match.has_others
    game = cast(Game, _RecordedGame(program_of(played).vocabulary))
    level = map if isinstance(map, Level | None) else load_map(map)
    options = RecordOptions(level, whole_number("focus", focus, least=0), False)
    return Replay(*record_replay(match, MatchInfo(game, [played, *others]), options))


@dataclass(frozen=True)
class _RecordedGame:
    """All that a replay asks of a game that it does not play."""

    vocabulary: Vocabulary
    rules_version: int = 0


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
    settings = shown_settings(spec.arena.settings.model_dump(mode="json", exclude_defaults=True))
    match_info = MatchInfo(game, spec.bots, spec.seed, settings)
    level = spec.arena.level
    if level and level.floor.is_empty:  # a map that only an external game can read
        level = None
    options = RecordOptions(level, focus, hide_source)
    data, result = record_replay(spec.start(), match_info, options)
    return Replay(data, described(result, spec), game)
