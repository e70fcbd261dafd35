"""Finding the rules, transitions and goals that can never fire, and saying why."""

from collections.abc import Iterator
from contextlib import suppress

from fieldcraft.brains.language.expressions import (
    OUT_OF_THE_RUNNING,
    TRUE,
    Expression,
    all_of,
    any_of,
    has_label,
    is_known,
    negated,
    reading,
)
from fieldcraft.brains.language.logic import Reasoner
from fieldcraft.brains.problems import LineError
from fieldcraft.brains.program import Branch
from fieldcraft.brains.runtime.model import Kind
from fieldcraft.brains.vocabulary import Layout


class DeadRules:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._reasoner = layout, Reasoner(layout)

    def among(self, parent: Branch) -> list[tuple[Branch, str]]:
        """Among its children. A list too big to reason about gets the warnings found until then."""
        found: list[tuple[Branch, str]] = []
        with suppress(LineError):
            if parent.kind in (Kind.RULES, Kind.GUARDS):
                found += self._first_match(parent.children)
            elif parent.kind == Kind.STATE:
                found += self._first_match(tuple(child for child in parent.children[1:] if not child.status))
            elif parent.kind in (Kind.STATES, Kind.GOALS):  # none of these shadows another
                for child in parent.children:
                    test = child.expression
                    if child.kind == Kind.GOAL:
                        test = (
                            test.operands[0] if test and test.operands[2:] == (OUT_OF_THE_RUNNING,) else None
                        )
                    if test and not self._is_possible(test):
                        found.append((child, "This never fires: its condition can never hold."))
        return found

    def _first_match(self, rules: tuple[Branch, ...]) -> Iterator[tuple[Branch, str]]:
        missed: dict[int, Expression] = {}  # for each live rule so far, that it does not fire
        for rule in rules:
            step = rule.children[0] if rule.children else rule
            test = rule.expression or TRUE
            fires = all_of(test, is_known(step.target)) if step.target else test
            if not self._is_possible(fires):
                cause = "it can never hold"
                if step.target and self._is_possible(test):
                    cause = f"whenever it holds, there is no {step.target.name}"
                yield rule, f"This rule never fires: {cause}."
            elif not self._is_possible(fires, *missed.values()):
                culprits = dict(missed)
                for line in reversed(missed):  # drop each rule that the shadow does not need
                    rest = {other: miss for other, miss in culprits.items() if other != line}
                    if not self._is_possible(fires, *rest.values()):
                        culprits = rest
                lines = f"line{'s' * (len(culprits) > 1)} {', '.join(map(str, culprits))}"
                yield rule, f"This rule never fires: it is shadowed by {lines}. Move it up, or remove it."
            elif step.kind in (Kind.ACTION, Kind.GOTO, Kind.LOOP):  # anything else may fail, and pass it on
                missed[rule.line.number] = negated(fires)

    def _is_possible(self, *conditions: Expression) -> bool:
        if self._reasoner.is_exhausted:
            return True
        senses = all_of(*conditions).senses
        givens = [self._when_known(place) for place in self._layout.places if place in senses]
        return self._reasoner.is_possible(all_of(*conditions, *givens))

    def _when_known(self, place: str) -> Expression:
        """What the vocabulary promises about the place's existence."""
        layout, sense = self._layout, self._layout.senses[place]
        exists = is_known(reading(layout.slot(place), "point"))
        if not sense.optional:
            return exists
        if not sense.known_when:
            return TRUE
        teller, *labels = sense.known_when
        told = any_of(
            *(has_label(layout.slot(teller, label), layout.label_index(teller, label)) for label in labels)
        )
        return any_of(all_of(told, exists), all_of(negated(told), negated(exists)))
