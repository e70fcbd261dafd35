"""Small random changes to a genome, of the kinds that an author would try."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

from fieldcraft.brains.vocabulary import Argument
from fieldcraft.lab.tuning.league.genome import Genome, GenomeWriter, Step
from fieldcraft.lab.tuning.league.queries import LibraryQuery
from fieldcraft.lab.tuning.league.search_space import SearchSpace
from fieldcraft.lab.tuning.rule_search import MAX_CONDITIONS
from fieldcraft.lab.tuning.source_editor import Rule, RuleList, format_number

_PROPOSALS = 3  # for each child; the one whose words have done best so far is taken
_ATTEMPTS = 60  # at drawing a change of a wanted kind
_TERRAIN_SHARE = 0.4  # of the children, at least, bring in a terrain word, if the search has any
_PRIOR_CHILDREN = 6  # how many children's worth of evidence says that a word is an average one
_LABEL_CHANCE = 0.3  # that a new condition is one without a threshold, besides its chance as any other
_DIVISION_CHANCE = 0.2  # that a new condition divides the team
_REUSE_CHANCE = 0.2  # that a new condition or step is one that the bot has already
_QUERY_CHANCE = 0.25  # that a new target is a query
_SECOND_CHANGE_CHANCE = 0.2  # that a new rule gets a second condition, or its step an argument
_FACTORS = (0.5, 0.7, 0.85, 1.2, 1.4, 2)  # by which a number changes
_WEIGHT_FACTORS = (0.25, 0.5, 2, 4)
_PARAMETER_STEP = 0.3  # the largest change of a PARAM, as a share of its range
_LARGEST_COUNT = 10  # a sense whose thresholds are all whole and no larger than this is taken for a count

_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?![\w.])")

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Child:
    """A changed genome, and the features of the change: its kind, and the words that it brought in."""

    genome: Genome
    features: tuple[str, ...] = ()


class Breeder:
    """Makes children of at most `limit` rules, and learns which kinds of change and which words do well."""

    def __init__(self, writer: GenomeWriter, space: SearchSpace, limit: int, key: int) -> None:
        self._writer = writer
        self._space = space
        self._limit = limit
        self._random = Random(key)  # only its `random` is used, which is the same in every version of Python
        self._tries, self._successes = Counter[str](), Counter[str]()  # by feature; "" counts all children
        self._made = self._with_terrain = 0  # children
        self._rules: RuleList = ()  # of the parent
        self._counts = {
            family[0].partition(" < ")[0]
            for family in space.conditions
            if all(re.search(r" -?\d+$", c) and abs(int(c.split()[-1])) <= _LARGEST_COUNT for c in family)
        }
        self._labels = [family for family in space.conditions if not _NUMBER.search(family[0])]
        self._edits: dict[Callable[[Rule], list[Rule]], float] = {  # each returns the rules that replace one
            self._insert: 3,
            self._react: 4,
            self._borrow: 1.5 * bool(space.borrowed),
            self._specialise: 3,
            self._change_action: 2,
            self._change_target: 2,
            self._change_argument: 1.5,
            self._add_condition: 1,
            self._drop_condition: 1,
            self._change_condition: 1.5,
            self._change_number: 2,
            self._remove: 1,
        }

    def child(self, parent: Genome, firings: dict[Rule, int]) -> Child:
        """A changed copy of `parent`. Rules that fired often are changed more, and dropped for room less."""
        is_due = self._space.terrain_words and self._with_terrain < int(_TERRAIN_SHARE * self._made)
        propose = self._propose_terrain if is_due else self._propose
        child = max((propose(parent, firings) for _ in range(_PROPOSALS)), key=self._promise)
        self._made += 1
        self._with_terrain += self._brings_terrain(child)
        return child

    def learn(self, child: Child, *, is_success: bool) -> None:
        """Take note of how a child did."""
        self._tries.update(("", *child.features))
        self._successes.update(("", *child.features) * is_success)

    def fitted(self, genome: Genome, firings: dict[Rule, int]) -> Genome:
        """The genome without repeated rules, with at most one ELSE, which is last, and within the limit."""
        rules = list(dict.fromkeys(genome.rules))
        rules = [rule for rule in rules if rule.conditions] + [r for r in rules if not r.conditions][:1]
        while len(rules) > self._limit:
            use = [firings.get(rule, math.inf) for rule in rules]
            rules.remove(self.pick(rules, [1 / (count + 1) + 1e-9 for count in use]))
        called = self._writer.queries_in(tuple(rules)) if genome.weights else ()
        weights = tuple(each for each in genome.weights if each[0][0] in called)
        return Genome(tuple(rules), genome.values, weights)

    def pick(self, items: Sequence[_Item], weights: Sequence[float] | None = None) -> _Item:
        """One of `items`, at random."""
        if weights is None:
            return items[int(self._random.random() * len(items))]
        left = self._random.random() * sum(weights)
        for item, weight in zip(items, weights, strict=True):
            if (left := left - weight) < 0:
                return item
        return items[-1]

    def chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _promise(self, child: Child) -> float:
        """The child's odds of success beside an average child's, if its features act independently."""
        average = (self._successes[""] + 1) / (self._tries[""] + 4)
        return math.prod(
            (self._successes[feature] / average + _PRIOR_CHILDREN) / (self._tries[feature] + _PRIOR_CHILDREN)
            for feature in child.features
        ) * (0.5 + self._random.random())

    def _propose_terrain(self, parent: Genome, firings: dict[Rule, int]) -> Child:
        """Without this, a search that may use only a few terrain words would hardly ever try one."""
        for _ in range(_ATTEMPTS):
            child = self._propose(parent, firings)
            if self._brings_terrain(child):
                break
        return child

    def _brings_terrain(self, child: Child) -> bool:
        return not self._space.terrain_words.isdisjoint(re.findall(r"\w+", " ".join(child.features)))

    def _propose(self, parent: Genome, firings: dict[Rule, int]) -> Child:
        self._rules = parent.rules or (Rule((), self._new_step()),)
        rules, text = list(self._rules), "\n".join(map(str, parent.rules))
        queries = [query for query in self._space.queries if f"{query.name}(" in text]
        parameters = self._tunable_parameters(parent)
        kind = self.pick(
            ["edit", "move", "weight", "parameter"],
            [sum(self._edits.values()), 1.5, 1.5 * bool(queries), min(2 * len(parameters), 8)],
        )
        if kind == "weight":
            return Child(self._reweighted(parent, self.pick(queries)), (kind,))
        if kind == "parameter":
            return Child(self._with_new_value(parent, self.pick(parameters)), (kind,))
        words: list[str] = []
        if kind == "move":
            moved = rules.pop(self.pick(range(len(rules))))
            rules.insert(self.pick(range(len(rules) + 1)), moved)
        else:
            total = sum(firings.values()) + 1
            shares = [firings.get(rule, total) / total for rule in rules]  # a new rule needs work most
            index = self.pick(range(len(rules)), [0.1 + math.sqrt(share) for share in shares])
            edit = self.pick(list(self._edits), list(self._edits.values()))
            old, new = rules[index], edit(rules[index])
            rules[index : index + 1] = new
            kind = edit.__name__
            words = sorted({word for rule in new for word in _features(rule)} - _features(old))
        return Child(self.fitted(replace(parent, rules=tuple(rules) or self._rules), firings), (kind, *words))

    def _tunable_parameters(self, parent: Genome) -> list[str]:
        """The PARAMs that have a range, and that the bot still reads."""
        editor = self._writer.editor
        ranged = [name for name in editor.parameter_lines if editor.bot.parameters[name].limits]
        code = re.sub("#.*", "", self._writer.text(parent)).casefold() if ranged else ""
        words = Counter(re.findall(r"\w+", code))
        return [name for name in ranged if words[name.casefold()] > 1]

    def _with_new_value(self, parent: Genome, name: str) -> Genome:
        parameter, values = self._writer.editor.bot.parameters[name], dict(parent.values)
        assert parameter.limits
        low, high = parameter.limits
        step = (2 * self._random.random() - 1) * _PARAMETER_STEP * (high - low)
        values[name] = min(max(float(f"{values.get(name, parameter.value) + step:.3g}"), low), high)
        return replace(parent, values=tuple(sorted(values.items())))

    def _reweighted(self, parent: Genome, query: LibraryQuery) -> Genome:
        """Only the ratios of a query's SCOREs matter, so the first keeps the weight 1."""
        weights = dict(parent.weights)
        if others := query.score_lines[1:]:
            key = query.name, self.pick(others)
            weights[key] = weights.get(key, 1) * self.pick(_WEIGHT_FACTORS)
        return replace(parent, weights=tuple(sorted(each for each in weights.items() if each[1] != 1)))

    def _insert(self, rule: Rule) -> list[Rule]:
        [new] = self._add_condition(Rule((), self._new_step()))
        return [*(self._add_condition(new) if self.chance(_SECOND_CHANGE_CHANCE) else [new]), rule]

    def _react(self, rule: Rule) -> list[Rule]:
        """A rule that acts on a place whenever there is one, or whenever it is near."""
        space = self._space
        steps = (self._new_step() for _ in range(_ATTEMPTS if space.optional else 0))
        found = (
            (step, word) for step in steps for word in re.findall(r"\w+", step) if word in space.optional
        )
        step, place = next(found, ("", ""))
        if not step:
            return self._insert(rule)
        near = [c for family in space.conditions for c in family if c.startswith(f"distance({place}) <")]
        new = Rule((self.pick(near) if near and self.chance(0.6) else f"{place} is known",), step)
        return [*(self._add_condition(new) if self.chance(_SECOND_CHANGE_CHANCE) else [new]), rule]

    def _borrow(self, rule: Rule) -> list[Rule]:
        """An opponent's rule, or its conditions with another step. What an author wrote is a good guess."""
        new = self.pick(self._space.borrowed)
        if not new.conditions:
            return [replace(rule, step=new.step)]
        return [*(self._change_step(new) if self.chance(0.5) else [new]), rule]

    def _specialise(self, rule: Rule) -> list[Rule]:
        """Put an exception above the rule: one more condition, and another step."""
        change = self.pick([self._change_action, self._change_target, self._change_step])
        tries = (change(*self._add_condition(rule))[0] for _ in range(_ATTEMPTS))
        return [next((new for new in tries if new.step != rule.step), rule), rule]

    def _change_step(self, rule: Rule) -> list[Rule]:
        return [replace(rule, step=self._new_step())]

    def _change_action(self, rule: Rule) -> list[Rule]:
        if not (step := self._parse(rule.step)):
            return self._change_step(rule)
        suited = [
            name
            for name, targets in self._space.targets.items()
            if name != step.action and (step.target in targets or ("(" in step.target and targets[0]))
        ]
        if not suited:
            return self._change_step(rule)
        action = self.pick(suited)
        accepted = self._space.actions[action].arguments
        arguments = tuple(each for each in step.arguments if each.partition("=")[0] in accepted)
        return [replace(rule, step=str(Step(action, step.target, arguments)))]

    def _change_target(self, rule: Rule) -> list[Rule]:
        if not ((step := self._parse(rule.step)) and step.target):
            return self._change_step(rule)
        inner = [word for word in re.findall(r"[(,] ?(\w+)", step.target) if word in self._space.places]
        if inner and self.chance(0.5):
            target = re.sub(rf"\b{self.pick(inner)}\b", self.pick(self._space.places), step.target, count=1)
        else:
            target = self._new_target(step.action)
        return [replace(rule, step=str(replace(step, target=target)))]

    def _change_argument(self, rule: Rule) -> list[Rule]:
        """Give an argument a new value, or leave it out."""
        if not ((step := self._parse(rule.step)) and self._space.actions[step.action].arguments):
            return self._change_action(rule)
        name, argument = self.pick(list(self._space.actions[step.action].arguments.items()))
        arguments = [each for each in step.arguments if not each.startswith(f"{name}=")]
        is_given = len(arguments) < len(step.arguments)
        if (values := self._values(argument)) and not (is_given and self.chance(0.3)):
            arguments.append(f"{name}={self.pick(values)}")
        return [replace(rule, step=str(replace(step, arguments=tuple(sorted(arguments)))))]

    def _add_condition(self, rule: Rule) -> list[Rule]:
        space = self._space
        if not space.conditions or len(rule.conditions) >= MAX_CONDITIONS:
            return [rule]
        used = [condition for known in self._rules for condition in known.conditions]
        if used and self.chance(_REUSE_CHANCE):
            family: Sequence[str] = used
        elif self._labels and self.chance(_LABEL_CHANCE):
            family = self.pick(self._labels)
        elif space.divisions and self.chance(_DIVISION_CHANCE):
            family = space.divisions[0] if self.chance(0.3) else self.pick(space.divisions)
        else:
            family = self.pick(space.conditions)
        return [replace(rule, conditions=tuple(dict.fromkeys([*rule.conditions, self.pick(family)])))]

    def _drop_condition(self, rule: Rule) -> list[Rule]:
        dropped = self.pick(rule.conditions or [""])
        return [replace(rule, conditions=tuple(c for c in rule.conditions if c != dropped))]

    def _change_condition(self, rule: Rule) -> list[Rule]:
        return self._add_condition(*self._drop_condition(rule))

    def _change_number(self, rule: Rule) -> list[Rule]:
        """Move a threshold, or a number in the step."""
        texts = [*rule.conditions, rule.step]
        numbers = [(index, found) for index, text in enumerate(texts) for found in _NUMBER.finditer(text)]
        if not numbers:
            return self._change_condition(rule) if rule.conditions else self._change_target(rule)
        index, found = self.pick(numbers)
        text, old = texts[index], float(found[0])
        if text.startswith(("rank(", "count(")) or text.split()[0] in self._counts or not old:
            new = old + (self.pick([-1, 1]) if old > 1 else 1)  # `index >= 0` would test nothing
        else:
            new = float(f"{old * self.pick(_FACTORS):.2g}")
        texts[index] = text[: found.start()] + format_number(new) + text[found.end() :]
        return [Rule(tuple(dict.fromkeys(texts[:-1])), texts[-1])]

    def _remove(self, rule: Rule) -> list[Rule]:
        return []

    def _parse(self, text: str) -> Step | None:
        step = Step.parse(text)
        return step if step and step.action in self._space.actions else None

    def _new_step(self) -> str:
        single = [rule.step for rule in self._rules if "\n" not in rule.step]  # a block would cheat the limit
        if single and self.chance(_REUSE_CHANCE):
            return self.pick(single)
        action = self.pick(list(self._space.targets))
        rule = Rule((), str(Step(action, self._new_target(action))))
        if self._space.actions[action].arguments and self.chance(_SECOND_CHANGE_CHANCE):
            [rule] = self._change_argument(rule)
        return rule.step

    def _new_target(self, action: str) -> str:
        space = self._space
        takes_point = space.actions[action].target not in ((), ("entity",))
        if not (space.queries and takes_point and self.chance(_QUERY_CHANCE)):
            return self.pick(space.targets[action])
        query, lengths = self.pick(space.queries), space.lengths
        short = lengths[: len(lengths) // 10 + 1]
        middling = lengths[len(lengths) // 8 : len(lengths) // 2 + 1]  # a query's time grows with its reach
        arguments = [
            format_number(self.pick(short if query.is_claim_radius(name) else middling))
            if kind == "number"
            else self.pick(space.places)
            for name, kind in query.parameters
        ]
        return f"{query.name}({', '.join(arguments)})"

    def _values(self, argument: Argument) -> Sequence[str]:
        if argument.is_place:
            return [*self._space.places, *sorted(self._space.optional & {*self._space.places})]
        numbers = (0, argument.default / 2, argument.default * 2) if argument.default else (-1, 0.5, 1)
        return argument.labels or tuple(map(format_number, numbers))


def _features(rule: Rule) -> set[str]:
    """The words of a rule, each with the part that it plays there."""
    tested = {f"IF {word}" for word in re.findall(r"[^\W\d]\w{3,}", " ".join(rule.conditions))}
    if not (step := Step.parse(rule.step)):
        return tested
    return tested | {step.action, f"at {step.target.partition('(')[0]}", *step.arguments}
