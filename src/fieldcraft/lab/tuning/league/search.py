"""A league search, and the fresh search that measures how far its bot can still be exploited.

This is a double oracle (McMahan, Gordon and Blum, 2003) whose best responses are local searches. Each starts
from the best bot so far, much as in the Local Learner of Moraes and Lelis (2023). Each round but the first
begins with a search against the leader alone, whose result is an opponent that the leader must then answer.
"""

from collections.abc import Container
from dataclasses import dataclass, replace

from fieldcraft.brains.bot import Bot
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.lab.tuning.evaluation import Training
from fieldcraft.lab.tuning.league.genome import GenomeWriter
from fieldcraft.lab.tuning.league.local_search import LocalSearch
from fieldcraft.lab.tuning.league.mutation import Breeder
from fieldcraft.lab.tuning.league.population import Population
from fieldcraft.lab.tuning.league.search_space import find_search_space
from fieldcraft.lab.tuning.source_editor import SourceEditor

_ROUND_PAIRS = 1500  # in a round, unless that would make too few or too many rounds
_MIN_ROUNDS, _MAX_ROUNDS = 2, 12
_EXPLOITER_SHARE = 0.25  # of each round but the first, for finding a bot that beats the leader
_POPULATION_SHARE = 0.04  # of a round, for the scores of each new bot against the population
_SIMPLIFYING_SHARE, _MAX_SIMPLIFYING_PAIRS = 0.03, 400  # of the budget


@dataclass(frozen=True)
class LeagueRound:
    """The state of a league at the end of a round."""

    bot: Bot  # the league's leader
    matches: int  # that the search had played by then


def search_league(
    editor: SourceEditor, training: Training, limit: int, key: int, *, terrain_words: Container[str] | None
) -> list[LeagueRound]:
    """Search for a bot of at most `limit` rules. The last round has the result, which may be the original.

    The population starts as the training's opponents and the original. The search adds only those terrain
    words that are in `terrain_words`, which are named as in `Bot.terrain_words`: an empty set makes it blind,
    and None allows all. The number of rounds depends only on the budget.
    """
    budget, done = training.pairs_left, training.evaluator.done
    writer, breeder = _writer_and_breeder(editor, training, limit, key, terrain_words)
    search = LocalSearch(writer, breeder, training, writer.within(limit))
    population = Population(training)
    count = min(max(budget // _ROUND_PAIRS, _MIN_ROUNDS), _MAX_ROUNDS)
    scoring = int(_POPULATION_SHARE * budget / count)
    reserve = min(int(_SIMPLIFYING_SHARE * budget), _MAX_SIMPLIFYING_PAIRS)
    training.pairs_left -= reserve
    bot = population.add(search.pruned(), scoring)
    rounds: list[LeagueRound] = []
    for rounds_left in range(count, 0, -1):
        if rounds:
            exploiter = LocalSearch(writer, breeder, training, search.genome)
            exploiter.improve([(bot, 1.0)], int(_EXPLOITER_SHARE * training.pairs_left / rounds_left))
            population.add(exploiter.pruned(), scoring, may_lead=False)
        training.pairs_left -= (kept := min(scoring, training.pairs_left))
        search.improve(population.mixture(), training.pairs_left // rounds_left)
        training.pairs_left += kept
        search.go_back_to(bot := population.add(search.pruned(), scoring))
        if rounds_left == 1:
            training.pairs_left += reserve
            search.simplify()
            bot = search.pruned()
        rounds.append(LeagueRound(bot, training.evaluator.done - done))
    return rounds


def search_exploiter(
    target: Bot, training: Training, limit: int, key: int, *, terrain_words: Container[str] | None
) -> Bot:
    """The best answer to `target` that a search finds, starting from `target` and playing no other bot."""
    training = replace(training, opponents=[target])
    writer, breeder = _writer_and_breeder(SourceEditor(target), training, limit, key, terrain_words)
    search = LocalSearch(writer, breeder, training, writer.within(limit))
    search.improve([(target, 1.0)], training.pairs_left)
    return search.pruned()


def _writer_and_breeder(
    editor: SourceEditor, training: Training, limit: int, key: int, terrain_words: Container[str] | None
) -> tuple[GenomeWriter, Breeder]:
    writer = GenomeWriter(editor)
    space = find_search_space(writer, training, terrain_words)
    return writer, Breeder(writer, space, limit, derive_key(key, "breeding"))
