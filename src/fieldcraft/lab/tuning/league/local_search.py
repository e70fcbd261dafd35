"""Improving one bot against a mixture of opponents.

In each generation, children of the champion race on the champion's own trials. The champion plays each only
once, however many children it is compared with. A match with the champion's digest is the same match, so the
share of other digests says how much a child can differ, and a child that has none leaves the race at once.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, count, islice
from statistics import NormalDist

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.problems import BotError
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.core.tables import Ints
from fieldcraft.lab.tuning.evaluation import SIDES, Evaluation, Training, Trial
from fieldcraft.lab.tuning.league.genome import Genome, GenomeWriter, Step, merged
from fieldcraft.lab.tuning.league.mutation import Breeder, Child
from fieldcraft.lab.tuning.source_editor import Rule

Mixture = Sequence[tuple[Bot, float]]  # opponents, with weights that add up to 1

# The stages of a race: how many trials a child has played by the end of each, and how many children play it.
# Each trial has its own map and opponent, since a change that wins on one map often loses on the next.
_STAGES = ((2, 48), (4, 22), (8, 11), (16, 6), (32, 3), (64, 2))
_TRIALS = _STAGES[-1][0]
_EARLY_TRIALS = 16  # which every champion plays
_SUCCESS_STAGE = 2  # a child that reaches it counts as a success for the breeder
_DECIDING_STAGE = 3  # the first after which a child can become the champion

_MARGIN_WEIGHT = 0.2  # of the margin of kills, which is less noisy than the score, in a child's fitness
_PRIOR_MEAN, _PRIOR_DEVIATION = -0.08, 0.15  # of the gain of a child that changes every match
_PAIR_VARIANCE = 0.12  # of such a child's gain in one pair
_CHAOS = 0.6  # the share of the champion's luck in a match that is lost when the match goes differently
_MIN_GAIN = 0.01  # that a child which changes every match must be expected to bring
_MIN_IMPROVEMENT = 0.001  # a child that is expected to improve on the champion by less leaves the race
_SURE = 2.5  # standard deviations above zero, at which a gain ends the race
_SPARE_PARENT_CHANCE = 0.25
_SPARE_PARENTS = 12
_ATTEMPTS_PER_CHILD = 10  # a small vocabulary may allow few distinct children
_TRIALS_TO_SIMPLIFY = (4, 16, 48)  # stages in which a simpler bot must repeat all the champion's matches
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2  # its multiples spread evenly over a mixture

_NORMAL = NormalDist()


@dataclass(eq=False)
class _Player:
    """A bot, and its results on the champion's trials."""

    child: Child
    bot: Bot
    fired: Ints
    fitness: dict[int, float] = field(default_factory=dict)  # by the trial's index
    digests: dict[int, tuple[str, ...]] = field(default_factory=dict)  # of each trial's matches
    differing: float = 0.0  # the share of its matches that are not the champion's
    gain: float = 0.0  # the mean of the posterior of its gain over the champion
    deviation: float = 1.0  # and the standard deviation

    @property
    def expected_improvement(self) -> float:
        z = self.gain / self.deviation
        return round(self.gain * _NORMAL.cdf(z) + self.deviation * _NORMAL.pdf(z), 12)


class LocalSearch:
    """Holds a champion, at first `start`, and spends the budget of `training` on replacing it."""

    def __init__(self, writer: GenomeWriter, breeder: Breeder, training: Training, start: Genome) -> None:
        self._writer = writer
        self._breeder = breeder
        self._training = training
        self._champion = self._player(Child(start))
        self._mixture: Mixture = ()
        self._trials: list[Trial] = []
        self._trial_numbers = count()
        self._firings: dict[Rule, int] = {}
        self._spare_parents = deque[Genome](maxlen=_SPARE_PARENTS)  # each is about as good as the champion
        self._waiting: list[Genome] = []  # for the next generation
        self._tried: set[Genome] = set()
        self._written: dict[str, _Player] = {}  # earlier champions, by the text that `pruned` gave them

    @property
    def genome(self) -> Genome:
        return self._champion.child.genome

    def improve(self, mixture: Mixture, pairs: int) -> None:
        """Search for about `pairs` pairs. The last generation may overrun them, but never the budget."""
        self._mixture = mixture
        self._tried.clear()
        self._crown(self._champion)
        end = self._training.pairs_left - pairs
        while self._training.pairs_left > end and self._run_generation():
            pass

    def pruned(self) -> Bot:
        """The champion without the rules that never fired. The author's stay, unless they cannot fire."""
        writer, genome = self._writer, self.genome
        bot = writer.compile(genome, lint=True)
        warned = {warning.line for warning in bot.warnings}
        rules = tuple(
            rule
            for rule, line in zip(genome.rules, writer.line_numbers(genome, bot), strict=True)
            if self._firings.get(rule, 1) or (rule in writer.start.rules and line not in warned)
        )
        genome = replace(genome, rules=rules or genome.rules)
        bot = writer.editor.bot if genome == writer.start else writer.compile(genome, lint=True)
        self._written[bot.source] = self._champion
        return bot

    def go_back_to(self, bot: Bot) -> None:
        """Make a bot that `pruned` has returned the champion again."""
        if (player := self._written[bot.source]) is not self._champion:
            self._spare_parents.clear()
            self._waiting = []
            self._crown(player)

    def simplify(self) -> None:
        """Remove the search's rules, conditions and arguments that change no match, while pairs are left."""
        tried = {self.genome}
        while simpler := next((each for each in self._simpler_genomes() if each not in tried), None):
            tried.add(simpler)
            player = self._player(Child(simpler))
            for trials in _TRIALS_TO_SIMPLIFY:
                if not self._play([player], range(trials)):
                    return
                if player.differing:
                    break
            else:
                self._champion = player
                self._count_firings()

    def _simpler_genomes(self) -> Iterator[Genome]:
        genome = self.genome
        for index, rule in enumerate(genome.rules):
            if rule in self._writer.start.rules or not self._firings.get(rule, 1):
                continue
            if len(rule.conditions) == 1:
                yield replace(genome, rules=(*genome.rules[:index], replace(rule, conditions=())))
            variants: list[list[Rule]] = [[]] if len(genome.rules) > 1 else []
            for dropped in rule.conditions if len(rule.conditions) > 1 else ():
                variants.append([replace(rule, conditions=tuple(c for c in rule.conditions if c != dropped))])
            for argument in step.arguments if (step := Step.parse(rule.step)) else ():
                variants.append([replace(rule, step=rule.step.replace(f" {argument}", ""))])
            for variant in variants:
                yield replace(genome, rules=(*genome.rules[:index], *variant, *genome.rules[index + 1 :]))

    def _run_generation(self) -> bool:
        """Race new children against the champion. Returns whether the search can go on."""
        scale = min(self._training.pairs_left / _full_race_pairs(), 1)
        entered = list(islice(self._breed(), int(scale * _STAGES[0][1])))
        order, racing, ranked = self._trial_order(), entered, []
        reached = dict.fromkeys(entered, 0)
        for stage, (trials, places) in enumerate(_STAGES):
            racing = racing[: math.ceil(scale * places)]
            if not (racing and self._play(racing, order[:trials])):
                if stage == 0:
                    return False
                break
            reached |= dict.fromkeys(racing, stage)
            if stage == 0:
                neutral = [player.child.genome for player in racing if not player.differing]
                self._spare_parents += (each for each in neutral if len(each.rules) >= len(self.genome.rules))
            racing = [p for p in racing if p.differing and p.expected_improvement > _MIN_IMPROVEMENT]
            racing.sort(key=lambda player: -player.expected_improvement)
            if stage >= _DECIDING_STAGE:
                ranked = sorted(racing, key=lambda player: -player.gain)
                if ranked and ranked[0].gain > _SURE * ranked[0].deviation:
                    break
        for player in entered:
            self._breeder.learn(player.child, is_success=reached[player] >= _SUCCESS_STAGE)
        promising = [p for p in entered if reached[p] >= _DECIDING_STAGE and p.gain > 0]
        others = [p.child.genome for p in sorted(promising, key=lambda player: -player.gain)]
        if ranked and ranked[0].gain > _MIN_GAIN * ranked[0].differing:
            base, winner = self.genome, ranked[0].child.genome
            self._spare_parents.clear()
            self._tried = {base}
            self._crown(ranked[0])
            self._waiting = [self._breeder.fitted(merged(base, winner, g), self._firings) for g in others]
        else:
            self._spare_parents += others
        return True

    def _crown(self, player: _Player) -> None:
        """Make `player` the champion, on new trials: it won the old ones partly by luck."""
        self._champion = player
        self._count_firings()
        player.fitness, player.digests = {}, {}
        self._trials = [self._new_trial() for _ in range(_TRIALS)]

    def _count_firings(self) -> None:
        champion = self._champion
        if champion.fired.any():
            counts = self._writer.firings(self.genome, champion.bot, champion.fired)
            self._firings = dict(zip(self.genome.rules, counts, strict=True))

    def _new_trial(self) -> Trial:
        number, training = next(self._trial_numbers), self._training
        bounds = accumulate(weight for _, weight in self._mixture[:-1])
        opponent, _ = self._mixture[sum(bound < number * _GOLDEN_RATIO % 1 for bound in bounds)]
        arena = training.arenas[derive_key(training.key, "map", number) % len(training.arenas)]
        return Trial(arena, opponent, derive_key(training.key, "trial", number))

    def _trial_order(self) -> list[int]:
        """The early trials come first, from a random one on, so that no map decides every first stage."""
        first = self._breeder.pick(range(_EARLY_TRIALS))
        return [*range(first, _EARLY_TRIALS), *range(first), *range(_EARLY_TRIALS, _TRIALS)]

    def _breed(self) -> Iterator[_Player]:
        breeder, waiting, self._waiting = self._breeder, self._waiting, []
        self._tried.add(self.genome)
        for attempt in range(_ATTEMPTS_PER_CHILD * _STAGES[0][1]):
            if attempt < len(waiting):
                child = Child(waiting[attempt])
            elif self._spare_parents and breeder.chance(_SPARE_PARENT_CHANCE):
                child = breeder.child(breeder.pick(self._spare_parents), self._firings)
            else:
                child = breeder.child(self.genome, self._firings)
            blocks = [rule.step for rule in child.genome.rules if "\n" in rule.step]
            if child.genome in self._tried or len(set(blocks)) < len(blocks):  # a copy would cheat the limit
                continue
            self._tried.add(child.genome)
            try:
                yield self._player(child)
            except BotError:  # a place of the wrong type, or a bot that is at one of the language's limits
                continue

    def _player(self, child: Child) -> _Player:
        bot = self._writer.compile(child.genome)
        return _Player(child, bot, np.zeros(len(bot.lines), np.int64))

    def _play(self, players: Sequence[_Player], trials: Sequence[int]) -> bool:
        """Have `players` and the champion finish `trials`, and compare them. False if the budget is short."""
        champion = self._champion
        needed = dict.fromkeys([*range(_EARLY_TRIALS), *trials])
        groups = [
            ([champion], [trial for trial in needed if trial not in champion.digests]),
            (players, [trial for trial in trials if trial not in players[0].digests]),
        ]
        if sum(len(group) * len(new) for group, new in groups) > self._training.pairs_left:
            return False
        for group, new in groups:
            if new:
                evaluations = self._training.play([p.bot for p in group], [self._trials[n] for n in new])
                for player, evaluation in zip(group, evaluations, strict=True):
                    _record(player, new, evaluation)
        self._count_firings()
        for player in players:
            _compare(player, champion)
        return True


def _full_race_pairs() -> int:
    """The most that one generation costs, with the champion's own matches."""
    starts = [0, *(trials for trials, _ in _STAGES[:-1])]
    return _TRIALS + sum(places * (end - start) for start, (end, places) in zip(starts, _STAGES, strict=True))


def _record(player: _Player, trials: Sequence[int], evaluation: Evaluation) -> None:
    fitness = (1 - _MARGIN_WEIGHT) * evaluation.scores + _MARGIN_WEIGHT * evaluation.margins
    player.fired += evaluation.fired
    for index, trial in enumerate(trials):
        player.fitness[trial] = float(fitness[index])
        player.digests[trial] = evaluation.digests[SIDES * index : SIDES * (index + 1)]


def _compare(player: _Player, champion: _Player) -> None:
    """Update a normal posterior of the player's gain. Prior and noise shrink with the matches that differ."""
    pairs = len(player.digests)
    different = sum(
        ours != theirs
        for trial, digests in player.digests.items()
        for ours, theirs in zip(digests, champion.digests[trial], strict=True)
    )
    player.differing = different / (SIDES * pairs)
    share = (different + 1) / (SIDES * pairs + 1)
    here = sum(champion.fitness[trial] for trial in player.fitness) / pairs
    overall = sum(champion.fitness.values()) / len(champion.fitness)
    observed = sum(player.fitness.values()) / pairs - here + _CHAOS * player.differing * (here - overall)
    prior, noise = (_PRIOR_DEVIATION * share) ** 2, _PAIR_VARIANCE * share / pairs
    player.gain = (observed * prior + _PRIOR_MEAN * share * noise) / (prior + noise)
    player.deviation = math.sqrt(prior * noise / (prior + noise))
