"""Choosing fair places for the bases and the flag, by trial matches.

Equal walks to the flag do not make a level fair. A team that starts in a corridor arrives in single file,
one that starts in a room arrives abreast, and whether it pays to arrive first depends on the ground round
the flag. So candidate places are tried in turn, until bots that play themselves win as often on each side.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from fieldcraft.brains.bot import Bot, read_bot
from fieldcraft.core.errors import InputError, warn_or_hold
from fieldcraft.core.tables import Floats
from fieldcraft.games.ctf.arena import CtfArena
from fieldcraft.games.ctf.baked_level import BakedLevel
from fieldcraft.games.ctf.baking import LevelBaker
from fieldcraft.games.ctf.place_finder import PlaceFinder
from fieldcraft.games.ctf.placement import are_mirrored
from fieldcraft.games.ctf.settings import CtfSettings
from fieldcraft.games.ctf.vocabulary import VOCABULARY
from fieldcraft.maps.level import Level


class _TrialBot(NamedTuple):
    name: str  # of a bundled bot that senses no terrain
    matches: int  # that it plays against itself in a trial
    unfair_share: float  # if no candidate passes: the share of wins for one side that earns a warning


# One bot runs for the flag and one fights for it, because places that are fair for one style are often unfair
# for the other. They play in this order, so if no places suit both, those that suit the first are chosen.
_TRIAL_BOTS = (_TrialBot("rusher", 200, 0.6), _TrialBot("sentry", 100, 0.65))
_TRIAL_MATCHES = sum(bot.matches for bot in _TRIAL_BOTS)
# A trial fails as soon as one side leads by more wins than this. A side that wins 65% of its matches keeps
# within that lead for 200 matches about once in 1,000 trials.
_MOST_LEAD = 20

_BATCH_SIZE = 10  # matches that are played at once, of which a failed trial wastes a few
_MATCH_BUDGET = 10_000  # no further trial starts once this many matches have been played
_CHECK_MATCHES = 300  # for each bot, to measure the best candidate when none has passed its trial

# Players' seeds are never negative, so no match that anyone reports has helped to choose its places.
_TRIAL_SEED, _CHECK_SEED = -1_000_000, -2_000_000


def needs_trials(baker: LevelBaker) -> bool:
    """Whether any place is the game's to choose, and is not fair by symmetry."""
    return not ((baker.given.bases and baker.given.flag) or are_mirrored(baker.area, baker.landmarks))


def find_fair_places(baker: LevelBaker, level: Level, settings: CtfSettings) -> Floats:
    """The two bases and the flag, in grid coordinates, with fair places for whichever are not given.

    If no fair places are found, the fairest are used and an `InputWarning` says so.
    """
    area, given, first = baker.area, baker.given, baker.landmarks
    if not needs_trials(baker):
        return first

    trial_settings, trial_level = _set_up_trials(baker, settings)

    def arena_with(landmarks: Floats) -> CtfArena:
        if landmarks is first:
            return CtfArena(trial_level, trial_settings)
        return CtfArena(baker.move_landmarks(trial_level, landmarks, trial_settings), trial_settings)

    finder = PlaceFinder(area.grid, area.standable, area.diameter, baker.solver)
    others = finder.alternatives(first, keep_bases=bool(given.bases), keep_flag=bool(given.flag))
    fairest, has_passed = _find_fairest(chain([first], others), arena_with)
    if not has_passed:
        _warn_if_unfair(level, arena_with(fairest))
    return fairest


def placement_settings(settings: CtfSettings) -> CtfSettings:
    """The settings under which places are tried: the defaults, apart from those that say where bots fit.

    So a study that varies a setting does not move the places too, and large teams or long matches do not make
    the trials slow.
    """
    return CtfSettings(bot_size=settings.bot_size, bases=settings.bases, flag=settings.flag)


def _set_up_trials(baker: LevelBaker, settings: CtfSettings) -> tuple[CtfSettings, BakedLevel]:
    """The settings of the trials, and the level as baked for them."""
    defaults = placement_settings(settings)
    try:
        return defaults, baker.bake(baker.landmarks, defaults)
    except InputError:  # the level has room only for teams smaller than the default
        smaller = defaults.model_copy(update={"team_size": settings.team_size})
        return smaller, baker.bake(baker.landmarks, smaller)


def _find_fairest(
    candidates: Iterable[Floats], arena_with: Callable[[Floats], CtfArena]
) -> tuple[Floats, bool]:
    """The first candidate to pass its trial, or else the one that lasted longest; and whether it passed."""
    tried: list[tuple[int, Floats]] = []
    for landmarks in candidates:
        if (lasted := _even_matches(arena_with(landmarks))) == _TRIAL_MATCHES:
            return landmarks, True
        tried.append((lasted, landmarks))
        if sum(matches for matches, _ in tried) >= _MATCH_BUDGET:
            break
    return max(tried, key=lambda trial: trial[0])[1], False


def _even_matches(arena: CtfArena) -> int:
    """How many matches of a trial are played before one side leads by too much."""
    played = 0
    for name, count, _ in _TRIAL_BOTS:
        lead = 0
        for winner in _winners(arena, name, _TRIAL_SEED, count):
            lead += (winner == 0) - (winner == 1)
            if abs(lead) > _MOST_LEAD:
                return played
            played += 1
    return played


def _warn_if_unfair(level: Level, arena: CtfArena) -> None:
    for name, _, unfair_share in _TRIAL_BOTS:
        winners = list(_winners(arena, name, _CHECK_SEED, _CHECK_MATCHES))
        wins, side = max((winners.count(0), "first"), (winners.count(1), "second"))
        if (share := wins / _CHECK_MATCHES) > unfair_share:
            cause = f"{level.name}: no fair places were found for the bases and the flag."
            figure = (
                f"At the fairest, the {side} side wins {share:.0%} of the matches of {name} against itself."
            )
            cure = "Choose the places with --base X,Y (twice) and --flag X,Y, or try another bot_size."
            warn_or_hold(f"{cause} {figure} {cure}")
            return


def _winners(arena: CtfArena, name: str, first_seed: int, count: int) -> Iterator[int | None]:
    """The winning side, or None, of each of `count` matches of a bundled bot against itself."""
    bot = _bundled_bot(name)
    seeds = range(first_seed, first_seed + count)
    for first in range(0, count, _BATCH_SIZE):
        for result in arena.play_batch([bot, bot], seeds[first : first + _BATCH_SIZE]):
            yield result.winner


@cache
def _bundled_bot(name: str) -> Bot:
    return read_bot(Path(__file__).with_name("bots") / f"{name}.bot", VOCABULARY)
