"""Checking a game's answer, and turning it into a `MatchResult`."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from fieldcraft.brains.bot import Bot
from fieldcraft.games.external.process import shortened
from fieldcraft.games.results import MatchResult

MAX_COLUMNS = 100

_LARGEST = 2**53  # JavaScript counts exactly up to here, and a sum of squares cannot overflow
_COLUMN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")
_WORDS = re.compile(r"[^\W\d_][\w -]{0,39}")
_OWN_COLUMNS = ("score", "bot")  # results.csv has these for each team already
_COUNTED_COLUMNS = ("kills", "deaths")  # tuning divides by their sum, plus 1
_QUOTED_LENGTH = 80


class WrongAnswerError(ValueError):
    """An answer that breaks the protocol."""

    def __init__(self, what: str, wanted: str, found: object) -> None:
        given = "it is missing" if found is None else f"it is {shortened(json.dumps(found), _QUOTED_LENGTH)}"
        super().__init__(f"{what} must be {wanted}, but {given}")


def read_result(answer: Mapping[str, Any], bots: Sequence[Bot], seed: int, seconds: float) -> MatchResult:
    """The result of the match of `bots` with `seed`, which took `seconds` by the clock."""
    scores = team_numbers(answer.get("scores"), len(bots), '"scores"')
    columns = {"score": scores} | _columns(answer.get("columns"), len(bots))
    ticks = count(optional(answer, "ticks", 0), '"ticks"')
    if not is_number(game_seconds := optional(answer, "seconds", 0)) or game_seconds < 0:
        raise WrongAnswerError('"seconds"', "a number, 0 or more", game_seconds)
    if (ending := words(optional(answer, "ending", "score"), '"ending"')) == "forfeit":
        raise WrongAnswerError('"ending"', "a word that Fieldcraft does not use itself", ending)
    if not isinstance(digest := optional(answer, "digest", ""), str | int):
        raise WrongAnswerError('"digest"', "a string or a whole number", digest)

    figures = sorted((name, [value + 0.0 for value in values]) for name, values in columns.items())
    happened = json.dumps([seed, figures, ticks, float(game_seconds), ending, digest])
    return MatchResult(
        winner=scores.index(max(scores)) if scores.count(max(scores)) == 1 else None,
        ending=ending,
        ticks=ticks,
        game_seconds=float(game_seconds),
        teams=tuple({name: values[team] for name, values in columns.items()} for team in range(len(bots))),
        fired=_fired(answer.get("fired"), bots),
        bot_ticks=0,
        sim_seconds=seconds,
        digest=hashlib.blake2b(happened.encode(), digest_size=8).hexdigest(),
    )


def optional(fields: Mapping[str, Any], key: str, default: object) -> Any:
    """The value of a key. Null counts as left out, since many serialisers write every field."""
    return default if (value := fields.get(key)) is None else value


def is_number(value: Any) -> bool:
    """Whether a value from JSON is a number of a size that statistics can use. NaN is not."""
    return type(value) in (int, float) and -_LARGEST <= value <= _LARGEST


def count(value: Any, what: str) -> int:
    """`value` as a whole number, 0 or more. It may be written 3.0."""
    if not (is_number(value) and value >= 0 and value % 1 == 0):
        raise WrongAnswerError(what, "a whole number, 0 or more", value)
    return int(value)


def words(value: object, what: str) -> str:
    """`value` as a short label."""
    if not (isinstance(value, str) and _WORDS.fullmatch(value)):
        raise WrongAnswerError(what, "a word or a few, of at most 40 characters", value)
    return value


def team_numbers(values: object, teams: int, what: str) -> list[float]:
    """`values` as a number for each team."""
    if not (isinstance(values, list) and len(values) == teams and all(map(is_number, values))):
        raise WrongAnswerError(what, f"a list of {teams} finite numbers, one for each team", values)
    return values


def check_column_name(name: str) -> None:
    """Refuse a name that could not head a column in a table or a CSV file."""
    if not _COLUMN_NAME.fullmatch(name):
        raise WrongAnswerError("a column's name", "a letter and at most 39 letters, digits or _", name)


def _columns(given: object, teams: int) -> dict[str, list[float]]:
    if given is None:
        return {}
    if not isinstance(given, dict) or len(given) > MAX_COLUMNS:
        raise WrongAnswerError('"columns"', f"an object with at most {MAX_COLUMNS} keys", given)
    for name in given:
        check_column_name(name)
        if name in _OWN_COLUMNS:
            raise WrongAnswerError("a column's name", "one that Fieldcraft does not use itself", name)
    columns = {name: team_numbers(values, teams, f'the column "{name}"') for name, values in given.items()}
    for name in _COUNTED_COLUMNS:
        if min(columns.get(name, [0])) < 0:
            raise WrongAnswerError(f'the column "{name}"', "a list of numbers, 0 or more", columns[name])
    return columns


def _fired(given: object, bots: Sequence[Bot]) -> tuple[tuple[int, ...], ...]:
    """Zeros where the game gives no counts. Counts for a file that was passed as it is are not used."""
    given = [None] * len(bots) if given is None else given
    if not (isinstance(given, list) and len(given) == len(bots)):
        raise WrongAnswerError('"fired"', f"a list with an entry for each of the {len(bots)} teams", given)
    fired = []
    for team, (bot, counts) in enumerate(zip(bots, given, strict=True)):
        if counts is None or not bot.lines:
            fired.append((0,) * len(bot.lines))
        elif isinstance(counts, list) and len(counts) == len(bot.lines):
            fired.append(tuple(count(each, 'each count in "fired"') for each in counts))
        else:
            wanted = f"a list of {len(bot.lines)} counts, one for each line of its brain"
            raise WrongAnswerError(f'"fired" of team {team}', wanted, counts)
    return tuple(fired)
