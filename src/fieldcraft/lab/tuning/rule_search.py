"""Searching lists of rules with a (mu + lambda) evolution strategy, in which each generation is a race.

Parents play again with new seeds in every generation, so one lucky result cannot keep a list alive.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fieldcraft.brains.bot import Bot
from fieldcraft.brains.problems import BotError
from fieldcraft.lab.tuning.evaluation import Candidate, Training, race
from fieldcraft.lab.tuning.rule_parts import RuleParts
from fieldcraft.lab.tuning.source_editor import Rule, RuleEditor, RuleList

MAX_CONDITIONS = 3  # that a search gives to one rule

_PARENTS = 3
_CHILDREN = 21
_FIRST_PAIRS, _LAST_PAIRS = 290, 580  # for a generation; later gains are smaller and need more
_FINAL_RACE_SHARE = 0.08  # of the budget
_ATTEMPTS_PER_CHILD = 20  # a small vocabulary may allow few distinct children
_SECOND_MUTATION_CHANCE = 0.25
_REUSE_CHANCE = 0.3  # that a new condition or step is taken from a parent
_NUDGE_CHANCE = 0.75  # that a threshold moves only a little
_MAX_NUDGE = 2  # places in its list of thresholds

_Item = TypeVar("_Item")


class Mutator:
    """Makes small random changes to lists of rules, of the kinds that an author would try."""

    def __init__(self, parts: RuleParts, key: int) -> None:
        self._parts = parts
        self._random = np.random.RandomState(key % 2**32)
        self._all_steps = [step for steps in parts.steps for step in steps]
        self._parent_rules: list[Rule] = []
        self._mutations: list[Callable[[Rule], list[Rule]]] = [  # each returns the rules that replace one
            *[self._insert] * 3,
            *[self._specialise] * 2,
            *[self._change_step] * 3,
            self._copy_from_parent,
            self._add_condition,
            self._drop_condition,
            *[self._change_condition] * 2,
            self._remove,
        ]

    def child(self, parents: Sequence[RuleList], limit: int) -> RuleList:
        """A mutated copy of a parent, with at most `limit` rules. Earlier `parents` are chosen more often."""
        self._parent_rules = [rule for rules in parents for rule in rules]
        parent = parents[min(self._random.randint(len(parents), size=2))]
        rules = list(parent) or [Rule((), self._random_step())]
        for _ in range(1 + self._chance(_SECOND_MUTATION_CHANCE)):
            index = self._random.randint(len(rules))
            mutation = self._random.randint(len(self._mutations) + 1)
            if mutation < len(self._mutations):
                rules[index : index + 1] = self._mutations[mutation](rules[index])
            else:
                moved = rules.pop(index)
                rules.insert(self._random.randint(len(rules) + 1), moved)
            rules = rules or [Rule((), self._random_step())]
        rules.sort(key=lambda rule: not rule.conditions)
        rules = [rule for rule in rules[:-1] if rule.conditions] + rules[-1:]  # one ELSE, and that last
        while len(rules) > limit:
            del rules[self._random.randint(len(rules) - 1)]
        return tuple(rules)

    def _insert(self, rule: Rule) -> list[Rule]:
        return [*self._add_condition(Rule((), self._random_step())), rule]

    def _specialise(self, rule: Rule) -> list[Rule]:
        """Put an exception above the rule: one more condition, and another step."""
        return [*self._change_step(*self._add_condition(rule)), rule]

    def _copy_from_parent(self, rule: Rule) -> list[Rule]:
        return [self._pick(self._parent_rules or [rule]), rule]

    def _change_step(self, rule: Rule) -> list[Rule]:
        """Another action for the same target, or another target for the same action."""
        part = self._pick([slice(0, 1), slice(1, 2)])
        kept = rule.step.split()[part]
        near = [step for step in self._all_steps if step != rule.step and step.split()[part] == kept]
        return [replace(rule, step=self._pick(near) if near else self._random_step())]

    def _add_condition(self, rule: Rule) -> list[Rule]:
        if not self._parts.conditions or len(rule.conditions) >= MAX_CONDITIONS:
            return [rule]
        used = [condition for known in self._parent_rules for condition in known.conditions]
        family = used if used and self._chance(_REUSE_CHANCE) else self._pick(self._parts.conditions)
        return [replace(rule, conditions=tuple(dict.fromkeys([*rule.conditions, self._pick(family)])))]

    def _drop_condition(self, rule: Rule) -> list[Rule]:
        dropped = self._pick(rule.conditions or [""])
        return [replace(rule, conditions=tuple(c for c in rule.conditions if c != dropped))]

    def _change_condition(self, rule: Rule) -> list[Rule]:
        """Another threshold or label in one condition."""
        old = self._pick(rule.conditions or [""])
        family = next((family for family in self._parts.conditions if old in family), None)
        if family is None:
            return self._add_condition(*self._drop_condition(rule))
        index = family.index(old)
        nearby = family[max(index - _MAX_NUDGE, 0) : index] + family[index + 1 : index + 1 + _MAX_NUDGE]
        new = self._pick(nearby if self._chance(_NUDGE_CHANCE) else family)
        conditions = (new if c == old else c for c in rule.conditions)
        return [replace(rule, conditions=tuple(dict.fromkeys(conditions)))]

    def _remove(self, rule: Rule) -> list[Rule]:
        return []

    def _random_step(self) -> str:
        if self._parent_rules and self._chance(_REUSE_CHANCE):
            return self._pick(self._parent_rules).step
        return self._pick(self._pick(self._parts.steps))

    def _pick(self, items: Sequence[_Item]) -> _Item:
        return items[self._random.randint(len(items))]

    def _chance(self, probability: float) -> bool:
        return self._random.rand() < probability


def search_rules(plan: RuleEditor, parts: RuleParts, training: Training, limit: int, key: int) -> Bot:
    """The bot with the best list of at most `limit` rules that was found, which may be the original."""
    mutator = Mutator(parts, key)
    budget = training.pairs_left
    reserve = int(_FINAL_RACE_SHARE * budget)
    start = plan.rules if len(plan.rules) <= limit else (*plan.rules[: limit - 1], plan.rules[-1])
    population = {start: plan.editor.compile(plan.text(start))}
    while (spare := training.pairs_left - reserve) >= 2 * (_PARENTS + _CHILDREN):
        parents = len(population)
        population |= _breed(plan, mutator, list(population), limit)
        pairs = int(_LAST_PAIRS - (_LAST_PAIRS - _FIRST_PAIRS) * spare / budget)
        lists, bots = list(population), list(population.values())
        pairs = pairs if spare >= 2 * pairs else spare
        winners = race(training, bots, pairs, places=_PARENTS, seeded=parents)
        population = dict(_pruned(plan, lists[w.index], bots[w.index], w) for w in winners)

    finalists = list(population)
    best = finalists[race(training, list(population.values()), training.pairs_left)[0].index]
    return plan.editor.bot if best == plan.rules else population[best]


def _breed(plan: RuleEditor, mutator: Mutator, parents: list[RuleList], limit: int) -> dict[RuleList, Bot]:
    """Children without new warnings from the checker, shortest first so that the shorter wins a tie."""
    allowed = {warning.message for warning in plan.editor.bot.warnings}
    children: dict[RuleList, Bot] = {}
    tried = set(parents)
    for _ in range(_ATTEMPTS_PER_CHILD * _CHILDREN):
        child = mutator.child(parents, limit)
        blocks = [rule.step for rule in child if "\n" in rule.step]
        if child in tried or len(set(blocks)) < len(blocks):  # a copied block would cheat the size limit
            continue
        tried.add(child)
        try:
            bot = plan.editor.compile(plan.text(child))
        except BotError:  # the bot was already at one of the language's limits
            continue
        first = plan.line_numbers(child)[0]
        if all(w.message in allowed or (w.line or 0) < first for w in bot.warnings):
            children[child] = bot
        if len(children) == _CHILDREN:
            break
    return dict(sorted(children.items(), key=lambda item: len(item[1].source)))


def _pruned(plan: RuleEditor, rules: RuleList, bot: Bot, candidate: Candidate) -> tuple[RuleList, Bot]:
    """Drop the search's rules that never fired. The author's rules stay: they may be for a rare case."""
    counts = zip(bot.lines, candidate.fired, strict=True)
    fired = {line.number for line, count in counts if count and line.file == plan.editor.file}
    numbered = zip(rules, plan.line_numbers(rules), strict=True)
    kept = tuple(rule for rule, number in numbered if number in fired or rule in plan.rules) or rules
    return (rules, bot) if kept == rules else (kept, plan.editor.compile(plan.text(kept)))
