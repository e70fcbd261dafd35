"""Setting up one match, playing it, and tracing one bot's decisions in it."""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import cast

from fieldcraft.brains.bot import Bot, program_of, python_class_of
from fieldcraft.brains.debug.explain import Reason
from fieldcraft.brains.debug.plans import notes_among, planner_lines
from fieldcraft.core.errors import InputError, errors_in_file, whole_number
from fieldcraft.core.files import FileName
from fieldcraft.core.report.rows import Rows, flat_rows
from fieldcraft.core.report.summary import SourceText, as_html
from fieldcraft.core.settings import Settings
from fieldcraft.games.protocol import Arena, BatchArena, Game, Match, WholeMatchArena, as_external
from fieldcraft.games.registry import BotLike, GameLike, as_bot, as_game, game_of
from fieldcraft.games.results import MatchResult
from fieldcraft.maps.level import Level
from fieldcraft.maps.load_save import as_level

_TICKS_BETWEEN_STOP_CHECKS = 200


class ArenaSpec:
    """The game, level and settings from which an `Arena` is prepared."""

    def __init__(self, game: Game, level: Level | None, settings: Settings) -> None:
        self.game = game
        self.level = level  # None in a game where each seed generates its own world
        self.settings = settings
        self._arena: Arena | None = None
        self._lock = threading.Lock()

    @property
    def is_prepared(self) -> bool:
        return self._arena is not None

    @property
    def prepared(self) -> Arena:
        """The arena. Preparing it is slow, so it is done once, on first use, where the matches are played."""
        if self._arena is None:
            with self._lock, errors_in_file(self.level.name) if self.level else nullcontext():
                self._arena = self._arena or _prepare(self.game, self.level, self.settings)
        return self._arena


@dataclass(frozen=True)
class MatchSpec:
    """Everything that determines one match."""

    arena: ArenaSpec
    bots: Sequence[Bot]  # one for each team
    seed: int

    def start(self) -> Match:
        """The match, before its first tick."""
        return self.arena.prepared.start(self.bots, self.seed)

    def play(self, stop: threading.Event | None = None) -> MatchResult:
        """Play the match to its end. Raises CancelledError soon after `stop` is set."""
        if as_external(self.arena.game):
            return cast(WholeMatchArena, self.arena.prepared).play(self.bots, self.seed, stop)
        match = self.start()
        while not (stop and stop.is_set()):
            if not match.advance(_TICKS_BETWEEN_STOP_CHECKS):
                return match.result()
        raise CancelledError


def play_together(
    specs: Sequence[MatchSpec], stop: threading.Event | None = None
) -> list[MatchResult] | None:
    """Play matches that share an arena in batches, one for each line-up. None if that is impossible."""
    places = defaultdict[tuple[Bot, ...], list[int]](list)
    for place, spec in enumerate(specs):
        places[tuple(spec.bots)].append(place)
    arena = specs[0].arena.prepared
    if any(python_class_of(bot) for bots in places for bot in bots) or not isinstance(arena, BatchArena):
        return None
    results: dict[int, MatchResult] = {}
    for bots, group in places.items():
        results |= zip(
            group, arena.play_batch(bots, [specs[place].seed for place in group], stop), strict=True
        )
    return [results[place] for place in range(len(specs))]


@dataclass(frozen=True)
class Matchup:
    """Loaded bots, with the game and the settings under which they play."""

    game: Game
    bots: tuple[Bot, ...]
    settings: Settings

    def level(self, source: Level | FileName | None) -> Level | None:
        """Load the level `source`, or the game's default map. None if the game takes no map."""
        if external := as_external(self.game):
            return external.load_map(source)
        if self.game.default_map is not None:
            return as_level(self.game.default_map if source is None else source)
        if source is not None:
            name = self.game.vocabulary.game
            raise InputError(f"The game '{name}' takes no map: each seed draws its own world.")
        return None

    def arena(self, level: Level | None) -> Arena:
        """Prepare `level` for matches under these settings."""
        return ArenaSpec(self.game, level, self.settings).prepared


@dataclass(frozen=True)
class Decision:
    """A change in what one bot is doing. `str()` is what `fieldcraft match --explain` prints of it."""

    game_seconds: float  # when the bot changed its plan
    reasons: tuple[Reason, ...]  # the lines behind the new plan; empty if the bot has nothing to do

    def rows(self) -> Rows:
        """Flat rows for `pandas.DataFrame`: each of `reasons`, with the time. `values` is JSON text."""
        return flat_rows(
            {
                "game_seconds": self.game_seconds,
                "file": reason.line.file,
                "line": reason.line.number,
                "code": reason.line.code,
                "values": dict(reason.values),
            }
            for reason in self.reasons
        )

    def __str__(self) -> str:
        first, *rest = self.reasons or ["no order"]
        time = f"{self.game_seconds:.1f} s"
        return "\n".join([f"{time:>8}  {first}", *(f"{'':8}  {reason}" for reason in rest)])

    def __repr__(self) -> str:
        lines = " > ".join(reason.line.code for reason in self.reasons) or "no order"
        return f"<Decision at {self.game_seconds:.1f} s: {lines}>"

    def _repr_html_(self) -> str:
        return as_html([SourceText(str(self))])


def trace_decisions(spec: MatchSpec, index: int) -> list[Decision]:
    """Play a match for as long as bot `index` is in it, and list each change of that bot's plan."""
    match = spec.start()
    index = whole_number("index", index, least=0)
    decisions: list[Decision] = []
    planners = {line for bot in spec.bots for line in planner_lines(program_of(bot))}
    goes_on, last_lines = True, None
    while goes_on:
        now = match.game_seconds
        goes_on = match.advance(1)
        if (reasons := match.explain(index)) is None:
            break
        lines = [
            (reason.line, notes_among(reason.values) if reason.line in planners else {}) for reason in reasons
        ]
        if lines != last_lines:
            decisions.append(Decision(now, reasons))
            last_lines = lines
    return decisions


def set_up_match(
    bots: Sequence[BotLike],
    map: Level | FileName | None,
    seed: int,
    game: GameLike | None,
    settings: Mapping[str, object] | None,
) -> MatchSpec:
    """Load and check the arguments of `play`. Everything that plays a single match starts here."""
    matchup = load_matchup(bots, game, settings)
    seed = whole_number("seed", seed, least=0)
    return MatchSpec(ArenaSpec(matchup.game, matchup.level(map), matchup.settings), matchup.bots, seed)


def load_matchup(
    bots: Sequence[BotLike], game: GameLike | None, settings: Mapping[str, object] | None
) -> Matchup:
    """Load one bot for each team, parse the settings, and check that all of them suit the game."""
    loaded = tuple(as_bot(bot, game) for bot in bots)
    if not loaded:
        raise InputError("A match needs bots: one for each team.")
    chosen = game_of(loaded[0]) if game is None else as_game(game)
    for bot in loaded:
        check_game(chosen, bot)
    check_team_count(chosen, len(loaded))
    return Matchup(chosen, loaded, chosen.settings.parse(settings or {}))


def check_game(game: Game, bot: Bot) -> None:
    """Refuse a bot that was written for another game."""
    if bot.game != (name := game.vocabulary.game):
        raise InputError(f"{bot.name} is a bot for '{bot.game}', but the game is '{name}'.")


def check_team_count(game: Game, count: int) -> None:
    """Refuse a number of teams that the game cannot be played with."""
    if count not in (counts := game.team_counts):
        name, wanted = game.vocabulary.game, " to ".join(map(str, sorted({counts[0], counts[-1]})))
        raise InputError(f"The game '{name}' takes {wanted} bots, one for each team, not {count}.")


@lru_cache(maxsize=1)  # so that a loop over seeds on one Level prepares it once
def _prepare(game: Game, level: Level | None, settings: Settings) -> Arena:
    return game.prepare(level, settings)
