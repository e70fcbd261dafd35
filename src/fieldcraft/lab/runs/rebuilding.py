"""Setting up a stored match again, from nothing but its run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from fieldcraft.brains.bot import Bot, follow_recipe, parts_of
from fieldcraft.core.errors import InputError, blaming
from fieldcraft.core.files import FileName
from fieldcraft.games.protocol import Game, MatchResult
from fieldcraft.games.registry import BotLike, as_bot, python_class
from fieldcraft.lab.matches import Contest, Fixture
from fieldcraft.lab.planning.entrants import describe_class, renamed
from fieldcraft.lab.planning.plan import Entrant
from fieldcraft.lab.runs.store import StoredRun
from fieldcraft.maps.level import Level


@dataclass(frozen=True)
class StoredMatch:
    fixture: Fixture
    contest: Contest
    level: Level | None
    result: MatchResult  # as it was stored; playing the fixture must give its digest
    hide_source: bool


def rebuild_match(
    run: FileName, number: int, *, python_bots: Iterable[BotLike] = (), allow_python: bool = False
) -> StoredMatch:
    """The match of that `number`, counted from 0. It is refused if the game's rules have changed since.

    A run holds no Python code. Any Python bot in the match must be among `python_bots`, unchanged, and a
    Python file that its settings name is run only with `allow_python`.
    """
    with StoredRun(run) as stored:
        return rebuild(stored, number, python_bots=python_bots, allow_python=allow_python, atlas=stored.level)


def rebuild(
    stored: StoredRun,
    number: int,
    *,
    python_bots: Iterable[BotLike],
    allow_python: bool,
    atlas: Callable[[int], Level | None],
) -> StoredMatch:
    """The same from an open run. `atlas` gives its maps, and may keep them, so that each is prepared once."""
    with blaming(stored.path):
        game, plan = stored.game_to_play("play a match of this run again"), stored.plan
        (slot, outcome), named = stored.record(number), [as_bot(bot, plan.game) for bot in python_bots]
        if outcome.offenders:
            raise InputError(f"Match {number} was forfeited, so there is nothing to play.")
        case, level = plan.cases[slot.case], atlas(slot.map)
        for name, value in case.settings.items():
            if isinstance(value, str) and python_class(value) and not allow_python:
                raise InputError(
                    f"Its {name} is the Python file {value}. Add --allow-python if you trust it."
                )
        bots = {
            bot: _revive(plan.entrants[bot], game, named).with_parameters(case.params.get(bot, {}))
            for bot in set(slot.bots)
        }
        contest = Contest(game, tuple(bots[bot] for bot in slot.bots), game.settings.parse(case.settings))
    fixture = Fixture(contest.arena(level), contest.bots, slot.seed)
    return StoredMatch(fixture, contest, level, outcome.result, plan.hide_source)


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
