"""Improving one bot against a mixture of opponents, by racing children of a champion against it."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, count, islice

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.problems import BotError
from fieldcraft.core.random_numbers import derive_key
from fieldcraft.lab.tuning.evaluation import Training, Trial
from fieldcraft.lab.tuning.league.genome import Genome, GenomeWriter, Step, merged
from fieldcraft.lab.tuning.league.mutation import Breeder, Child
from fieldcraft.lab.tuning.league.race import STAGES, Player, Race, new_player
from fieldcraft.lab.tuning.source_editor import Rule

Mixture = Sequence[tuple[Bot, float]]  # opponents, with weights that add up to 1

_CHILDREN = 16  # in a generation
_PAIRS_PER_CHILD = 8  # that must be left of the budget, on average
_SUCCESS_PAIRS = 12  # a child that keeps pace for so long counts as a success for the breeder
_PROMISING_PAIRS = 24  # and one that is ahead after so many is worth building on
_SPARE_PARENT_CHANCE = 0.2
_SPARE_PARENTS = 6
_ATTEMPTS_PER_CHILD = 30  # a small vocabulary may allow few distinct children
_TRIALS_TO_SIMPLIFY = (4, 16, 48)  # stages in which a simpler bot must repeat all the champion's matches
_TRIAL_NUMBERS = 2**32  # each champion's trials are numbered from a random one of these
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2  # its multiples spread evenly over a mixture


class LocalSearch:
    """Holds a champion, at first `start`, and spends the budget of `training` on replacing it."""

    def __init__(self, writer: GenomeWriter, breeder: Breeder, training: Training, start: Genome) -> None:
        self._writer = writer
        self._breeder = breeder
        self._training = training
        self._race = Race(self._player(Child(start)), training, iter(()))
        self._mixture: Mixture = ()
        self._firings: dict[Rule, int] = {}
        self._spare_parents = deque[Genome](maxlen=_SPARE_PARENTS)  # each is about as good as the champion
        self._waiting: list[Genome] = []  # for the next generation
        self._tried: set[Genome] = set()
        self._written: dict[str, Player] = {}  # earlier champions, by the text that `pruned` gave them

    @property
    def genome(self) -> Genome:
        return self._champion.child.genome

    @property
    def _champion(self) -> Player:
        return self._race.champion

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
                if not self._race.play([player], range(trials)):
                    return
                if player.differing:
                    break
            else:
                self._race.replace_champion(player)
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
        entered = list(islice(self._breed(), min(self._training.pairs_left // _PAIRS_PER_CHILD, _CHILDREN)))
        if not entered:
            return False
        winner = self._race.run(entered)
        self._count_firings()
        for player in entered:
            self._breeder.learn(player.child, is_success=player.pairs >= _SUCCESS_PAIRS)
        ahead = [p for p in entered if p is not winner and p.gain > 0]
        ahead.sort(key=lambda player: -player.gain)
        if winner:
            base, best = self.genome, winner.child.genome
            self._spare_parents.clear()
            self._tried = {base}
            self._crown(winner)
            changes = (merged(base, best, p.child.genome) for p in ahead if p.keeps_pace)
            self._waiting = [self._breeder.fitted(genome, self._firings) for genome in changes]
        else:
            size = len(self.genome.rules)
            neutral = [p for p in entered if not p.differing and len(p.child.genome.rules) >= size]
            promising = [p for p in ahead if p.pairs >= _PROMISING_PAIRS]
            self._spare_parents += (player.child.genome for player in (*neutral[:1], *promising))
        return True

    def _crown(self, player: Player) -> None:
        self._race = Race(player, self._training, self._trials())
        self._count_firings()

    def _count_firings(self) -> None:
        champion = self._champion
        if champion.fired.any():
            counts = self._writer.firings(self.genome, champion.bot, champion.fired)
            self._firings = dict(zip(self.genome.rules, counts, strict=True))

    def _trials(self) -> Iterator[Trial]:
        """Each trial has its own map, since a change that wins on one map often loses on the next."""
        training, mixture = self._training, self._mixture
        bounds = list(accumulate(weight for _, weight in mixture[:-1]))
        for number in count(derive_key(training.key, training.pairs_left) % _TRIAL_NUMBERS):
            opponent, _ = mixture[sum(bound <= number * _GOLDEN_RATIO % 1 for bound in bounds)]
            for pair in range(STAGES[0]):
                key = derive_key(training.key, "trial", number, pair)
                yield Trial(training.arenas[derive_key(key, "map") % len(training.arenas)], opponent, key)

    def _breed(self) -> Iterator[Player]:
        breeder, waiting, self._waiting = self._breeder, self._waiting, []
        self._tried.add(self.genome)
        for attempt in range(_ATTEMPTS_PER_CHILD * _CHILDREN):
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

    def _player(self, child: Child) -> Player:
        return new_player(child, self._writer.compile(child.genome))
