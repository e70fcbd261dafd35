"""The frames that a game sends for a replay, as the columns that a `Tick` has.

A game lists the bots that exist in each frame. A replay has the same rows in every frame, so a bot that is
missing from a frame stays where it was last seen, and is not alive.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldcraft.games.external.answers import (
    MAX_COLUMNS,
    WrongAnswerError,
    check_column_name,
    count,
    is_number,
    optional,
    team_numbers,
    words,
)
from fieldcraft.games.results import Event, MatchResult

_MAX_VALUES = 50_000_000  # frames times bots times columns
_FRAMES_PER_SECOND = 30  # if the game does not say how long the match lasted
_NOT_COLUMNS = ("id", "team", "line")

_Id = int | float | str
_Bots = dict[_Id, dict[str, Any]]  # those of one frame


@dataclass(frozen=True)
class Frames:
    """All the frames of one match. Bots are numbered team by team, in the order of their appearance."""

    seconds_each: float
    states: dict[str, NDArray[Any]]  # as in `Tick.states`, but each is [frame, bot]
    lines: NDArray[np.int64]  # [frame, bot]: the number of the line that gave the bot's order, or 0
    scores: NDArray[np.float64]  # [frame, team]
    events: Sequence[tuple[Event, ...]]  # by frame


def read_frames(given: object, result: MatchResult) -> Frames:
    """Check the value of "frames" in the answer that gave `result`."""
    if not (isinstance(given, list) and given and all(isinstance(frame, dict) for frame in given)):
        raise WrongAnswerError('"frames"', "a list of one or more objects", given)
    teams = len(result.teams)
    listed = [_bots_of(frame, number, teams) for number, frame in enumerate(given)]
    team_of = _teams_of(listed)
    rows = {key: row for row, key in enumerate(sorted(team_of, key=team_of.__getitem__))}
    seconds_each = result.game_seconds / len(given) or 1 / _FRAMES_PER_SECOND
    states, lines = _states(listed, rows, seconds_each)
    states["team"] = np.broadcast_to(np.array([team_of[key] for key in rows]), lines.shape)

    scores = np.zeros((len(given), teams))
    for number, frame in enumerate(given):
        if frame.get("scores") is not None:
            scores[number] = team_numbers(frame["scores"], teams, f'"scores" of frame {number}')
        elif number:
            scores[number] = scores[number - 1]
    scores[-1] = [team["score"] for team in result.teams]
    events = [_events(frame, number, rows, states["alive"]) for number, frame in enumerate(given)]
    return Frames(seconds_each, states, lines, scores, events)


def _bots_of(frame: dict[str, Any], number: int, teams: int) -> _Bots:
    if not (isinstance(bots := frame.get("bots"), list) and all(isinstance(bot, dict) for bot in bots)):
        raise WrongAnswerError(f'"bots" of frame {number}', "a list of objects", bots)
    found: _Bots = {}
    for place, bot in enumerate(bots):
        if not _is_id(key := optional(bot, "id", place)) or key in found:
            raise WrongAnswerError(f'each "id" in frame {number}', "a number or a string of its own", key)
        if not is_number(team := bot.get("team")) or team not in range(teams):
            raise WrongAnswerError(f'each "team" in frame {number}', f"from 0 to {teams - 1}", team)
        found[key] = {name: value for name, value in bot.items() if value is not None}
        for name in {"x", "y", *found[key]} - {"id"}:
            if not (is_number(value := bot.get(name)) or isinstance(value, bool)):
                raise WrongAnswerError(f'each "{name}" in frame {number}', "a finite number", value)
    return found


def _is_id(value: object) -> bool:
    return isinstance(value, str) or is_number(value)


def _teams_of(listed: Sequence[_Bots]) -> dict[_Id, int]:
    team_of: dict[_Id, int] = {}
    for number, bots in enumerate(listed):
        for key, bot in bots.items():
            if team_of.setdefault(key, int(bot["team"])) != bot["team"]:
                wanted = f'{team_of[key]}, as it was before (give each bot an "id" if bots come and go)'
                raise WrongAnswerError(f'"team" of bot {key} in frame {number}', wanted, bot["team"])
    if not team_of:
        raise WrongAnswerError('"bots"', "a list with a bot in it, in at least one frame", [])
    return team_of


def _states(
    listed: Sequence[_Bots], rows: dict[_Id, int], seconds_each: float
) -> tuple[dict[str, NDArray[Any]], NDArray[np.int64]]:
    """The columns of the bots, and their lines."""
    given = (name for bots in listed for bot in bots.values() for name in bot if name not in _NOT_COLUMNS)
    names = list(dict.fromkeys(["x", "y", "alive", "health", *given]))
    for name in names:
        check_column_name(name)
    shape = len(listed), len(rows)
    if len(names) > MAX_COLUMNS or shape[0] * shape[1] * len(names) > _MAX_VALUES:
        wanted = f"at most {_MAX_VALUES:,} values, in at most {MAX_COLUMNS} columns"
        raise WrongAnswerError("frames times bots times columns", wanted, [*shape, len(names)])

    values, lines = np.zeros((len(names), *shape)), np.zeros(shape, np.int64)
    states: dict[str, NDArray[Any]] = dict(zip(names, values, strict=True))
    has_appeared: set[_Id] = set()
    for number, bots in enumerate(listed):
        for axis in "xy" if number else ():
            states[axis][number] = states[axis][number - 1]
        for key, bot in bots.items():
            row, filled = rows[key], {"alive": 1, "health": bool(bot.get("alive", 1))} | bot
            values[:, number, row] = [filled.get(name, 0) for name in names]
            lines[number, row] = count(bot.get("line", 0), f'each "line" in frame {number}')
            if key not in has_appeared:
                has_appeared.add(key)
                states["x"][:number, row], states["y"][:number, row] = bot["x"], bot["y"]
    states["alive"] = states["alive"] != 0
    for axis in "xy":
        steps = np.diff(states[axis], axis=0, prepend=states[axis][:1])
        states.setdefault(f"v{axis}", steps / seconds_each)
    return states, lines


def _events(
    frame: dict[str, Any], number: int, rows: dict[_Id, int], alive: NDArray[Any]
) -> tuple[Event, ...]:
    """The frame's own events, and a death for each bot that has stopped being alive without one."""
    given = optional(frame, "events", [])
    if not (isinstance(given, list) and all(isinstance(event, dict) for event in given)):
        raise WrongAnswerError(f'"events" of frame {number}', "a list of objects", given)

    def row_of(event: dict[str, Any], key: str) -> int:
        if not (_is_id(bot := event.get(key)) and bot in rows):
            raise WrongAnswerError(f'"{key}" of an event in frame {number}', "the id of a bot", bot)
        return rows[event[key]]

    events = [
        Event(
            words(event.get("kind"), f'"kind" of an event in frame {number}'),
            row_of(event, "bot"),
            None if event.get("other") is None else row_of(event, "other"),
        )
        for event in given
    ]
    told = {event.bot for event in events if event.kind == "death"}
    died = np.flatnonzero(alive[max(number - 1, 0)] & ~alive[number]).tolist()
    return (*events, *(Event("death", bot) for bot in died if bot not in told))
