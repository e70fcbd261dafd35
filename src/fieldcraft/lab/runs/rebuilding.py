"""Setting up a stored match again, from nothing but its run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from fieldcraft.brains.bot import Bot, follow_recipe, parts_of
from fieldcraft.core.errors import InputError, blaming
from fieldcraft.core.files import FileName
from fieldcraft.core.settings import Settings
from fieldcraft.games.protocol import Game, MatchResult
from fieldcraft.games.registry import BotLike, GameLike, as_bot, as_game, python_class
from fieldcraft.lab.matches import Contest, Fixture
from fieldcraft.lab.planning.entrants import describe_class, describe_overlay, renamed
from fieldcraft.lab.planning.plan import Case, Entrant
from fieldcraft.lab.runs.store import StoredRun
from fieldcraft.maps.level import Level


@dataclass(frozen=True)
class StoredMatch:
    fixture: Fixture
    contest: Contest
    level: Level | None
    result: MatchResult  # as it was stored; playing the fixture must give its digest
    hide_source: bool


@dataclass(frozen=True)
class Trusted:
    """The Python that the user has named. A run holds none, and none that it names is run."""

    bots: Iterable[BotLike] = ()
    game: Game | None = None
    overlays: Iterable[str] = ()


def rebuild_match(
    run: FileName,
    number: int,
    *,
    python_bots: Iterable[BotLike] = (),
    game: GameLike | None = None,
    overlay: str | None = None,
) -> StoredMatch:
    """The match of that `number`, counted from 0. It is refused if the game's rules have changed since.

    Any of its bots, its game or its overlay that is in Python must be given again, unchanged.
    """
    trusted = Trusted(python_bots, None if game is None else as_game(game), [overlay] if overlay else [])
    with StoredRun(run) as stored:
        return rebuild(stored, number, trusted, stored.level)


def rebuild(
    stored: StoredRun, number: int, trusted: Trusted, atlas: Callable[[int], Level | None]
) -> StoredMatch:
    """The same from an open run. `atlas` gives its maps, and may keep them, so that each is prepared once."""
    with blaming(stored.path):
        rules, plan = stored.game_to_play("play a match of this run again", trusted.game), stored.plan
        (slot, outcome), named = stored.record(number), [as_bot(bot, rules) for bot in trusted.bots]
        if outcome.offenders:
            raise InputError(f"Match {number} was forfeited, so there is nothing to play.")
        case, level = plan.cases[slot.case], atlas(slot.map)
        bots = {
            bot: _revive(plan.entrants[bot], rules, named).with_parameters(case.params.get(bot, {}))
            for bot in set(slot.bots)
        }
        contest = Contest(rules, tuple(bots[bot] for bot in slot.bots), _settings(case, rules, trusted))
    fixture = Fixture(contest.arena(level), contest.bots, slot.seed)
    return StoredMatch(fixture, contest, level, outcome.result, plan.hide_source)


def _settings(case: Case, game: Game, trusted: Trusted) -> Settings:
    """An overlay's file is taken from the user, and never from the run."""
    settings = game.settings.parse(case.settings)
    if not python_class(stored := str(getattr(settings, "overlay", ""))):
        return settings
    offered = {overlay: found for overlay in trusted.overlays if (found := describe_overlay(overlay))}
    for overlay, found in offered.items():
        if found.is_same(case.python_overlay):
            return game.settings.parse(case.settings | {"overlay": overlay})
    if offered:
        raise InputError(f"The overlay {min(offered)} has changed since the run. Name the file as it was.")
    cure = f"Name it again if you trust it: --overlay {stored}."
    raise InputError(f"Its overlay is Python, whose code a run does not hold. {cure}")


def _revive(entrant: Entrant, game: Game, named: list[Bot]) -> Bot:
    if entrant.recipe:
        return follow_recipe(entrant.recipe, game.vocabulary, entrant.name)
    if (stored := entrant.python) is None:
        raise InputError(f"The run does not say what {entrant.name} was.")
    offered = {describe_class(make): bot for bot in named if (make := parts_of(bot)[1])}
    namesakes = {found.sha256: bot for found, bot in offered.items() if found.name == stored.name}
    if stored.sha256 in namesakes:
        return renamed(namesakes[stored.sha256], entrant.name)
    if namesakes:
        raise InputError(f"The Python bot {entrant.name} has changed since the run. Name the file as it was.")
    cure = f"Name it again if you trust it: {stored.file}:{stored.name}."
    raise InputError(f"{entrant.name} is a Python bot, whose code a run does not hold. {cure}")
