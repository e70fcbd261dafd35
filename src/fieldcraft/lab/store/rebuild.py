"""Setting up a stored match again from its run, so that it can be replayed."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from fieldcraft.brains.bot import Bot, compile_source, python_class_of
from fieldcraft.core.errors import InputError, errors_in_file
from fieldcraft.core.files import FileName, is_file
from fieldcraft.core.settings import Settings
from fieldcraft.core.user_code import hash_of
from fieldcraft.games.protocol import External, Game, PassedFile, as_external, passed_file_of
from fieldcraft.games.registry import BotLike, GameLike, as_bot, as_game, split_python_source
from fieldcraft.games.results import MatchResult
from fieldcraft.lab.match import ArenaSpec, MatchSpec
from fieldcraft.lab.plan.entrants import describe_class, describe_overlay, renamed
from fieldcraft.lab.plan.model import Case, Entrant, FileRef
from fieldcraft.lab.store.run_folder import StoredRun, describe_rule_change
from fieldcraft.maps.level import Level


@dataclass(frozen=True)
class RebuiltMatch:
    """A stored match that is ready to be played again."""

    spec: MatchSpec
    result: MatchResult  # as it was stored; playing the match must give the same digest
    hide_source: bool  # whether the run hides its bots' text
    rule_change: str  # a sentence, if the game's rules have changed since the run


@dataclass(frozen=True)
class TrustedCode:
    """The Python that the user has named. Python files that only the run names are never executed."""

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
) -> RebuiltMatch:
    """Set up match `number` of a run, counted from 0.

    The match's Python bots, and its game or overlay if that is in Python, must be given again, unchanged.
    """
    trusted = TrustedCode(python_bots, None if game is None else as_game(game), [overlay] if overlay else [])
    with StoredRun(run) as stored:
        return rebuild_from(stored, number, trusted, stored.level)


def rebuild_from(
    stored: StoredRun, number: int, trusted: TrustedCode, level_of: Callable[[int], Level | None]
) -> RebuiltMatch:
    """`rebuild_match` for an open run. `level_of` gives its maps, and may cache them to save preparing."""
    with errors_in_file(stored.path):
        plan = stored.plan
        game = stored.game_to_play("play a match of this run again", trusted.game)
        slot, outcome = stored.record(number)
        named = [as_bot(bot, game) for bot in trusted.bots]
        if outcome.offenders:
            raise InputError(f"Match {number} was forfeited, so there is nothing to play.")
        case, level = plan.cases[slot.case], level_of(slot.map)
        if external := as_external(game):
            entrants = [plan.entrants[bot] for bot in set(slot.bots)]
            named += _entrants_in_folder(entrants, external, stored.path.parent)
            if level and (file := plan.map_files.get(slot.map)):
                level = _restore_map(level, file, external)
        bots = {
            bot: _rebuild_bot(plan.entrants[bot], game, named).with_parameters(case.params.get(bot, {}))
            for bot in set(slot.bots)
        }
        arena = ArenaSpec(game, level, _settings(case, game, trusted))
    spec = MatchSpec(arena, [bots[bot] for bot in slot.bots], slot.seed)
    return RebuiltMatch(
        spec, outcome.result, plan.hide_source, describe_rule_change(plan.rules_version, game)
    )


def _settings(case: Case, game: Game, trusted: TrustedCode) -> Settings:
    """The case's settings. The path of a Python overlay comes from the user, never from the run."""
    settings = game.settings.parse(case.settings)
    if not split_python_source(stored := str(getattr(settings, "overlay", ""))):
        return settings
    offered = {overlay: found for overlay in trusted.overlays if (found := describe_overlay(overlay))}
    for overlay, found in offered.items():
        if found.is_same(case.python_overlay):
            return game.settings.parse(case.settings | {"overlay": overlay})
    if offered:
        raise InputError(f"The overlay {min(offered)} has changed since the run. Name the file as it was.")
    cure = f"Name it again if you trust it: --overlay {stored}."
    raise InputError(f"Its overlay is Python, whose code a run does not hold. {cure}")


def _entrants_in_folder(entrants: Iterable[Entrant], game: External, run_folder: Path) -> list[Bot]:
    """The passed files that need no naming again. A game may execute one, so none may come with the run."""
    paths = (game.folder / entrant.passed_file.file for entrant in entrants if entrant.passed_file)
    return [
        game.load_entrant(path)
        for path in paths
        if is_file(path)
        and path.resolve().is_relative_to(game.folder.resolve())
        and not path.resolve().is_relative_to(run_folder.resolve())
    ]


def _restore_map(level: Level, stored: FileRef, game: External) -> Level:
    if hash_of(path := game.folder / stored.file) != stored.sha256:
        raise InputError(f"The map {path} is gone, or has changed since the run. Put it back as it was.")
    return game.restore_map(level, PassedFile(path, stored.sha256))


def _rebuild_bot(entrant: Entrant, game: Game, named: list[Bot]) -> Bot:
    if entrant.recipe:
        return compile_source(entrant.recipe, game.vocabulary, entrant.name)
    if passed := entrant.passed_file:
        for bot in named:
            if (file := passed_file_of(bot)) and file.sha256 == passed.sha256:
                return renamed(bot, entrant.name)
        cure = f"Name it as it was then, if you trust it: --bot {passed.file}."
        raise InputError(f"A run does not hold the file of {entrant.name}, only its hash. {cure}")
    if (stored := entrant.python) is None:
        raise InputError(f"The run does not say what {entrant.name} was.")
    offered = {describe_class(cls): bot for bot in named if (cls := python_class_of(bot))}
    by_hash = {found.sha256: bot for found, bot in offered.items() if found.name == stored.name}
    if stored.sha256 in by_hash:
        return renamed(by_hash[stored.sha256], entrant.name)
    if by_hash:
        raise InputError(f"The Python bot {entrant.name} has changed since the run. Name the file as it was.")
    cure = f"Name it again if you trust it: {stored.file}:{stored.name}."
    raise InputError(f"{entrant.name} is a Python bot, whose code a run does not hold. {cure}")
