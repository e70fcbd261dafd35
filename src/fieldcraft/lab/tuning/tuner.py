"""Tuning a bot: a search on some maps and seeds, and then one test on others."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.core.chance import derive_key
from fieldcraft.core.errors import InputError, whole_number
from fieldcraft.core.tables import Floats
from fieldcraft.games.registry import BotLike, GameLike, as_bot, game_of
from fieldcraft.lab.inference.estimates import estimate_on_such_maps, estimate_on_these_maps
from fieldcraft.lab.matches import Fixture, arrange, play_all
from fieldcraft.lab.planning.drafting import MAX_PAIRS, PAIRS_ON_GENERATED_MAP, PAIRS_ON_LISTED_MAP, Maps
from fieldcraft.lab.tuning.evolution import search_rules
from fieldcraft.lab.tuning.grounds import choose_grounds
from fieldcraft.lab.tuning.manuscript import Manuscript
from fieldcraft.lab.tuning.outcome import Showing, Tuning
from fieldcraft.lab.tuning.parameters import search_parameters, tunable
from fieldcraft.lab.tuning.phrases import gather_phrases
from fieldcraft.lab.tuning.rules import RuleSheet
from fieldcraft.lab.tuning.trials import LEAST_BUDGET, SIDES, Practice, Referee

BUDGET_FOR_PARAMETERS, BUDGET_FOR_RULES = 10_000, 30_000  # matches

_LONG_MATCH = 10_000  # bot-ticks; a match of n times this makes the usual budget an nth


def tune(
    bot: BotLike,
    *,
    against: Iterable[BotLike] | BotLike = (),
    rules: int | None = None,
    blind: bool = False,
    budget: int | None = None,
    maps: Maps = (),
    generate: int | None = None,
    test_maps: Maps = (),
    pairs: int | None = None,
    seed: int = 0,
    game: GameLike | None = None,
    settings: Mapping[str, object] | None = None,
    workers: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Tuning:
    """Search the PARAMs of `bot`, or else lists of at most `rules` rules, in at most `budget` matches.

    The aim is a high score `against` some bots: by default the original and the game's baseline. A `blind`
    search adds no terrain words. The result then plays `pairs` pairs with each opponent on each test map, as
    does the original. Those are `test_maps`; or else other generated maps; or else `maps`, with new seeds.
    """
    manuscript, seed = Manuscript(as_bot(bot, game)), whole_number("seed", seed, least=0)
    original, opponents = manuscript.bot, _opponents(manuscript.bot, against)
    contest, *_ = [arrange([original, opponent], game, settings) for opponent in opponents]
    if rules is not None:
        rules = whole_number("rules", rules, least=1)
    elif blind:
        raise InputError("Only a search of rules can be blind. Give its size limit with --rules N.")
    else:
        tunable(manuscript)
    budget = None if budget is None else whole_number("budget", budget, least=LEAST_BUDGET)
    grounds = choose_grounds(contest, maps, test_maps, generate, seed)
    usual_pairs = PAIRS_ON_GENERATED_MAP if grounds.unseen == "generated maps" else PAIRS_ON_LISTED_MAP
    pairs = usual_pairs if pairs is None else whole_number("pairs", pairs, least=1)
    test_pairs = 2 * len(grounds.test) * len(opponents) * pairs  # for both the original and the result
    if test_pairs + (budget or 0) // SIDES > MAX_PAIRS:
        raise InputError(f"That is over the limit of {MAX_PAIRS:,} pairs. Lower the budget or the pairs.")

    if grounds.unseen == "listed maps":  # one that cannot be played is refused now, and not after the search
        for level in grounds.test:
            contest.arena(level)
    arenas = [contest.arena(level) for level in grounds.tuning]
    budget = budget or _usual_budget(Fixture(arenas[0], contest.bots, seed=0), rules)
    referee = Referee(budget + SIDES * test_pairs, workers, progress)
    practice = Practice(referee, arenas, opponents, budget, derive_key("tuning matches", seed))
    tuned = _search(manuscript, practice, rules, blind, derive_key("search", seed))
    result = Tuning(
        bot=original,
        original=original,
        verdict="unchanged",
        gain=0.0,
        interval=None,
        showings=(),
        changes={},
        unseen=grounds.unseen,
        tuning_maps=tuple(level.name for level in grounds.tuning if level),
        test_maps=tuple(level.name for level in grounds.test if level),
        search_matches=referee.done,
        test_matches=0,
    )
    if tuned.source != original.source:
        referee.reach(budget)
        scores = [
            referee.examine(
                [original, tuned], contest.arena(level), opponents, pairs, derive_key("test", seed, n)
            )
            for n, level in enumerate(grounds.test)
        ]
        result = _judged(result, tuned, opponents, np.array(scores))
    referee.reach(referee.total)
    return result


def _opponents(original: Bot, against: Iterable[BotLike] | BotLike) -> list[Bot]:
    """The original alone would teach a search one opponent's faults, and is soon beaten every time."""
    sources = against if isinstance(against, Iterable) and not isinstance(against, str) else [against]
    rules = game_of(original)
    if named := [as_bot(source, rules) for source in sources]:
        return named
    baseline = as_bot(rules.bundled_bots[rules.baseline], rules)
    return [original] if baseline.source == original.source else [original, baseline]


def _usual_budget(sample: Fixture, rules: int | None) -> int:
    """Less where matches are long. That is measured in bot-ticks, so a machine's speed has no say."""
    (result,) = play_all([sample], workers=1)
    matches = BUDGET_FOR_RULES if rules else BUDGET_FOR_PARAMETERS
    return max(matches // max(result.bot_ticks // _LONG_MATCH, 1), LEAST_BUDGET)


def _search(manuscript: Manuscript, practice: Practice, rules: int | None, blind: bool, key: int) -> Bot:
    if rules is None:
        return search_parameters(manuscript, practice, key)
    phrases = gather_phrases(manuscript, practice, blind=blind)
    return search_rules(RuleSheet(manuscript), phrases, practice, rules, key)


def _judged(untested: Tuning, tuned: Bot, opponents: Sequence[Bot], scores: Floats) -> Tuning:
    """`scores` is [map, original or tuned, opponent, pair]."""
    gains = (scores[:, 1] - scores[:, 0]).mean(axis=1)
    estimator = estimate_on_such_maps if untested.unseen == "generated maps" else estimate_on_these_maps
    estimate = estimator(list((1 + gains) / 2))  # as a score, for which no gain is a half
    low, high = (2 * end - 1 for end in estimate.interval)
    before, after = scores.mean(axis=(0, 3)).tolist()
    was, now = untested.original.parameters, tuned.parameters
    return replace(
        untested,
        bot=replace(tuned, name=f"{tuned.name}-tuned"),
        verdict="better" if low > 0 else "worse" if high < 0 else "undecided",
        gain=float(gains.mean()),
        interval=(low, high),
        showings=tuple(map(Showing, (bot.name for bot in opponents), before, after)),
        changes={name: (was[name].value, now[name].value) for name in was if was[name] != now[name]},
        test_matches=SIDES * scores.size,
    )
