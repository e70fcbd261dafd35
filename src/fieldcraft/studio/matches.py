"""Playing matches for the Watch, Compare and Play tabs."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from fieldcraft.brains.bot import Bot
from fieldcraft.core.errors import InputError
from fieldcraft.games.kit.human import HumanInput, Playable
from fieldcraft.lab.comparison import compare
from fieldcraft.lab.replays import record
from fieldcraft.lab.stats.summary_text import describe_match
from fieldcraft.replay.recording import LiveStream
from fieldcraft.studio.bots import normalise_name
from fieldcraft.studio.messages import CompareRequest, MatchSetup, PlayerInput
from fieldcraft.studio.workspace import Workspace

_PLAYER_BOT = 0  # a person controls the first bot of the first team


def watch(workspace: Workspace, setup: MatchSetup) -> dict[str, Any]:
    """Play one match. Returns its replay, its result, and how often each line of each team's bot fired."""
    matchup = workspace.matchup(setup)
    settings = matchup.settings.model_dump(exclude_unset=True)
    replay = record(*matchup.bots, map=workspace.level(setup), seed=setup.seed, settings=settings)
    return {
        "replay": b64encode(replay.data).decode(),
        "summary": describe_match([bot.name for bot in matchup.bots], replay.result),
        "digest": replay.result.digest,
        "fired": [
            [
                (normalise_name(line.file), line.number, count)
                for line, count in zip(bot.lines, counts, strict=True)
            ]
            for bot, counts in zip(matchup.bots, replay.result.fired, strict=True)
        ],
    }


def compare_versions(
    workspace: Workspace, request: CompareRequest, progress: Callable[[float], None]
) -> list[dict[str, Any]]:
    """Compare the new version with the old, and each with the opponent, as `fieldcraft compare` would."""
    setup = request.setup
    game = workspace.game(setup.game)
    level = workspace.level(setup)
    settings = workspace.settings(setup).model_dump(exclude_unset=True)

    def version(label: str, drafts: dict[str, str]) -> Bot:
        bot = workspace.bots.compile(request.name, game, drafts)
        return replace(bot, name=f"{label} {bot.name}")

    new = version("New", setup.drafts)
    old = version("Old", {request.name: request.before})  # with the saved text of any file that it uses
    opponent = workspace.bots.compile(request.opponent, game, setup.drafts)
    pairings = [(new, old), (new, opponent), (old, opponent)]

    def run(turn: int) -> dict[str, Any]:
        found = compare(
            *pairings[turn],
            maps=[level] if level else [],
            pairs=request.pairs,
            seed=setup.seed,
            settings=settings,
            progress=lambda done, total: progress((turn + done / total) / len(pairings)),
        )
        facts = ("bots", "summary", "verdict", "score", "interval", "matches", "wins", "draws")
        return {name: getattr(found, name) for name in facts}

    return [run(turn) for turn in range(len(pairings))]


class InputBuffer:
    """Gathers input between ticks, so that a key press shorter than a tick still counts."""

    def __init__(self) -> None:
        self._latest = PlayerInput()
        self._pressed = frozenset[str]()

    def add(self, latest: PlayerInput) -> None:
        self._pressed |= latest.held - self._latest.held
        self._latest = latest

    def take(self) -> HumanInput:
        pressed, self._pressed = self._pressed, frozenset()
        return HumanInput(self._latest.held | pressed, pressed, self._latest.aim)


class LiveMatch:
    """A match in which a person controls one bot, played one tick at a time."""

    def __init__(self, workspace: Workspace, setup: MatchSetup) -> None:
        matchup = workspace.matchup(setup)
        level = workspace.level(setup)
        self._match = match = matchup.arena(level).start(matchup.bots, setup.seed)
        if not isinstance(match, Playable):
            raise InputError(f"The game '{setup.game}' has no seat for a person.")
        self._human = match.human_controller(_PLAYER_BOT, y_up=level is not None and level.y_up)
        self._stream = LiveStream(matchup.game, self._match, matchup.bots, level)
        self._names = [bot.name for bot in matchup.bots]
        self.opening = self._stream.opening  # a replay of the first frame
        self.is_running = True

    def seat_info(self) -> dict[str, Any]:
        return {
            "index": _PLAYER_BOT,
            "aiming": self._human.aiming,
            "controls": list(map(asdict, self._human.controls)),
            "dashboard": asdict(self._human.hud()),
        }

    def tick(self, human_input: HumanInput) -> tuple[dict[str, Any], float]:
        """Play one tick. Returns the update for the page, and how many seconds the tick lasts."""
        began = self._match.game_seconds
        self._human.apply_input(human_input)
        self.is_running = self._match.advance(1)
        update = {"frame": self._stream.frame(), "dashboard": asdict(self._human.hud())}
        if not self.is_running:
            result = self._match.result()
            update["ending"] = {"winner": result.winner, "summary": describe_match(self._names, result)}
        return update, self._match.game_seconds - began
