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
from fieldcraft.studio.bots import normalise_name, texts_of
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


class VersionComparison:
    """Compares a bot's new version with the old, and each with the opponent, as `fieldcraft compare` does."""

    def __init__(self, workspace: Workspace, request: CompareRequest) -> None:
        setup = request.setup
        game = workspace.game(setup.game)
        self._request = request
        self._level = workspace.level(setup)
        self._settings = workspace.settings(setup).model_dump(exclude_unset=True)

        def version(label: str, drafts: dict[str, str]) -> Bot:
            try:
                bot = workspace.bots.compile(request.name, game, drafts)
            except InputError as error:
                cause = f"The {label.lower()} version cannot be played. {error.cause}"
                raise InputError(cause, file=error.file, line=error.line) from None
            return replace(bot, name=f"{label} {bot.name}")

        self._new = version("New", setup.drafts)
        self._old = version("Old", request.used_before | {request.name: request.before})
        is_own_opponent = request.opponent == request.name  # which would be the new version once more
        self._opponent = workspace.bots.entrant(
            request.opponent, game, {} if is_own_opponent else setup.drafts
        )

    def changes(self) -> list[dict[str, str]]:
        """Each file that differs between the versions. A file that a version does not use counts as empty."""
        old, new = texts_of(self._old), texts_of(self._new)
        return [
            {"name": name, "before": old.get(name, ""), "after": new.get(name, "")}
            for name in new | old
            if old.get(name) != new.get(name)
        ]

    def run(self, progress: Callable[[float], None]) -> list[dict[str, Any]]:
        """Play the three comparisons. `progress` is told the share that is done."""
        pairings = [(self._new, self._old), (self._new, self._opponent), (self._old, self._opponent)]

        def play(turn: int) -> dict[str, Any]:
            found = compare(
                *pairings[turn],
                maps=[self._level] if self._level else [],
                pairs=self._request.pairs,
                seed=self._request.setup.seed,
                settings=self._settings,
                progress=lambda done, total: progress((turn + done / total) / len(pairings)),
            )
            facts = ("bots", "summary", "verdict", "score", "interval", "matches", "wins", "draws")
            return {name: getattr(found, name) for name in facts}

        return [play(turn) for turn in range(len(pairings))]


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
