"""Finding the rules that can never fire, and saying why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fieldcraft.brains.expressions import Expression, all_of, any_of, has_label, is_known, negated
from fieldcraft.brains.logic import Reasoner
from fieldcraft.brains.program import Branch
from fieldcraft.brains.vocabulary import Action, Target, Vocabulary


@dataclass(frozen=True)
class Rule:
    line: int
    tests: tuple[Expression, ...]
    action: Action
    target: Target | None


def find_dead_rules(
    rules: Sequence[Rule], assignments: Sequence[Branch], vocabulary: Vocabulary
) -> Iterator[tuple[Rule, str]]:
    reasoner = Reasoner(vocabulary, {step.slot: step.expression for step in assignments if step.expression})
    givens = [_when_known(target, vocabulary) for target in vocabulary.targets]
    missed: dict[int, Expression] = {}  # for each live rule so far, that it does not fire

    for rule in rules:
        exists = [is_known(vocabulary.slot(rule.target.name))] if rule.target else []
        fires = all_of(*rule.tests, *exists)
        if not reasoner.is_possible(all_of(fires, *givens)):
            in_theory = rule.target and reasoner.is_possible(all_of(*rule.tests, *givens))
            cause = (
                f"whenever it holds, there is no {rule.target.name}"
                if rule.target and in_theory
                else "it can never hold"
            )
            yield rule, f"This rule never fires: {cause}."
        elif not reasoner.is_possible(all_of(fires, *missed.values(), *givens)):
            culprits = dict(missed)
            for line in reversed(missed):  # drop each rule that the shadow does not need
                rest = {other: miss for other, miss in culprits.items() if other != line}
                if not reasoner.is_possible(all_of(fires, *rest.values(), *givens)):
                    culprits = rest
            lines = f"line{'s' * (len(culprits) > 1)} {', '.join(map(str, culprits))}"
            yield rule, f"This rule never fires: it is shadowed by {lines}. Move it up, or remove it."
        else:
            missed[rule.line] = negated(fires)


def _when_known(target: Target, vocabulary: Vocabulary) -> Expression:
    """What the vocabulary promises about the target's existence."""
    exists = is_known(vocabulary.slot(target.name))
    if not target.optional:
        return exists
    if not target.known_when:
        return all_of()
    sense, *labels = target.known_when
    told = any_of(
        *(has_label(vocabulary.slot(sense, label), vocabulary.label_index(sense, label)) for label in labels)
    )
    return any_of(all_of(told, exists), all_of(negated(told), negated(exists)))
