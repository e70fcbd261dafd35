"""Small changes to a list of rules, of the kinds that an author would try."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from fieldcraft.lab.tuning.phrases import Phrasebook
from fieldcraft.lab.tuning.rules import Rule, Rules

MOST_CONDITIONS = 3  # that a search gives to one rule

_SECOND_CHANGE = 0.25  # the chance of one
_BORROWING = 0.3  # the chance that a new condition or step is one that a parent has already
_NUDGING, _NUDGE = 0.75, 2  # the chance that a threshold moves only a little, and by how many rungs

Item = TypeVar("Item")


class Mutator:
    def __init__(self, phrases: Phrasebook, key: int) -> None:
        self._phrases, self._random = phrases, np.random.RandomState(key % 2**32)
        self._every_step = [step for steps in phrases.steps for step in steps]
        self._known: list[Rule] = []
        self._changes: list[Callable[[Rule], list[Rule]]] = [  # each gives what stands in a rule's place
            *[self._insert] * 3,
            *[self._specialise] * 2,
            *[self._redirect] * 3,
            self._borrow,
            self._narrow,
            self._widen,
            *[self._reword] * 2,
            self._remove,
        ]

    def child(self, parents: Sequence[Rules], limit: int) -> Rules:
        """Of at most `limit` rules. `parents` come best first, and the better have more children."""
        self._known = [rule for rules in parents for rule in rules]
        rules = list(parents[min(self._random.randint(len(parents), size=2))]) or [Rule((), self._step())]
        for _ in range(1 + self._chance(_SECOND_CHANGE)):
            place, change = self._random.randint(len(rules)), self._random.randint(len(self._changes) + 1)
            if change < len(self._changes):
                rules[place : place + 1] = self._changes[change](rules[place])
            else:
                moved = rules.pop(place)
                rules.insert(self._random.randint(len(rules) + 1), moved)
            rules = rules or [Rule((), self._step())]
        rules.sort(key=lambda rule: not rule.conditions)
        rules = [rule for rule in rules[:-1] if rule.conditions] + rules[-1:]  # one ELSE, and that last
        while len(rules) > limit:
            del rules[self._random.randint(len(rules) - 1)]
        return tuple(rules)

    def _insert(self, rule: Rule) -> list[Rule]:
        return [*self._narrow(Rule((), self._step())), rule]

    def _specialise(self, rule: Rule) -> list[Rule]:
        """An exception to the rule."""
        return [*self._redirect(*self._narrow(rule)), rule]

    def _borrow(self, rule: Rule) -> list[Rule]:
        return [self._pick(self._known or [rule]), rule]

    def _redirect(self, rule: Rule) -> list[Rule]:
        """Another action for the same target, or another target for the same action."""
        part = self._pick([slice(0, 1), slice(1, 2)])
        kept = rule.step.split()[part]
        near = [step for step in self._every_step if step != rule.step and step.split()[part] == kept]
        return [replace(rule, step=self._pick(near) if near else self._step())]

    def _narrow(self, rule: Rule) -> list[Rule]:
        if not self._phrases.topics or len(rule.conditions) >= MOST_CONDITIONS:
            return [rule]
        used = [condition for known in self._known for condition in known.conditions]
        topic = used if used and self._chance(_BORROWING) else self._pick(self._phrases.topics)
        return [replace(rule, conditions=tuple(dict.fromkeys([*rule.conditions, self._pick(topic)])))]

    def _widen(self, rule: Rule) -> list[Rule]:
        dropped = self._pick(rule.conditions or [""])
        return [replace(rule, conditions=tuple(c for c in rule.conditions if c != dropped))]

    def _reword(self, rule: Rule) -> list[Rule]:
        """Another threshold or label in one condition."""
        old = self._pick(rule.conditions or [""])
        topic = next((topic for topic in self._phrases.topics if old in topic), None)
        if topic is None:
            return self._narrow(*self._widen(rule))
        place = topic.index(old)
        nearby = topic[max(place - _NUDGE, 0) : place] + topic[place + 1 : place + 1 + _NUDGE]
        new = self._pick(nearby if self._chance(_NUDGING) else topic)
        conditions = (new if c == old else c for c in rule.conditions)
        return [replace(rule, conditions=tuple(dict.fromkeys(conditions)))]

    def _remove(self, rule: Rule) -> list[Rule]:
        return []

    def _step(self) -> str:
        if self._known and self._chance(_BORROWING):
            return self._pick(self._known).step
        return self._pick(self._pick(self._phrases.steps))

    def _pick(self, items: Sequence[Item]) -> Item:
        return items[self._random.randint(len(items))]

    def _chance(self, probability: float) -> bool:
        return self._random.rand() < probability
