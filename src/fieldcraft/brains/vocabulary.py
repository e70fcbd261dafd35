"""The words that a game gives its bots. Each is declared once, with one line of help.

A game and a brain meet in one row of numbers, the *readings*. Each number, fact, label group and target
has a slot there; the game fills the slots in, and the brain answers with an action and a target.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Sense:
    """Something that a bot can know: a number, a fact, any number of label groups, or a mix.

    A fact reads 1 or 0. Each label group reads as the index of its one label that holds.
    """

    name: str
    help: str
    number: tuple[float, float] | None = None  # its least and greatest value
    labels: tuple[tuple[str, ...], ...] = ()
    is_fact: bool = False
    terrain: bool = False  # whether using it makes a bot terrain-aware


@dataclass(frozen=True)
class Target:
    """Something to aim an action at. It reads as its distance, which is infinite while it does not exist."""

    name: str
    help: str
    kind: str
    optional: bool = False
    known_when: tuple[
        str, ...
    ] = ()  # a sense, and the labels that it has just when an optional target exists
    terrain: bool = False


@dataclass(frozen=True)
class Action:
    name: str
    help: str
    suits: tuple[str, ...] = ()  # kinds of target; with none, it takes no target


NOT_NEGATIVE = (0.0, math.inf)


@dataclass(frozen=True)
class Vocabulary:
    game: str
    senses: tuple[Sense, ...]
    targets: tuple[Target, ...]
    actions: tuple[Action, ...]

    def slot(self, name: str, label: str | None = None) -> int:
        """Where a number, fact or target is read, or else the group of a sense's `label`."""
        return self._slots[name, label]

    @property
    def slot_count(self) -> int:
        return max(self._slots.values(), default=-1) + 1

    def target_index(self, name: str) -> int:
        return [target.name for target in self.targets].index(name)

    def action_index(self, name: str) -> int:
        return [action.name for action in self.actions].index(name)

    def label_index(self, name: str, label: str) -> int:
        sense = next(sense for sense in self.senses if sense.name == name)
        return next(group.index(label) for group in sense.labels if label in group)

    @cached_property
    def _slots(self) -> Mapping[tuple[str, str | None], int]:
        """Targets come first, so that a target's index is its slot."""
        groups: list[list[tuple[str, str | None]]] = [[(target.name, None)] for target in self.targets]
        for sense in self.senses:
            if sense.number or sense.is_fact:
                groups.append([(sense.name, None)])
            groups += [[(sense.name, label) for label in labels] for labels in sense.labels]
        return {key: slot for slot, keys in enumerate(groups) for key in keys}
