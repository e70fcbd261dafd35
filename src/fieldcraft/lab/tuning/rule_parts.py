"""The conditions and steps from which a search builds rules, derived from any game's vocabulary.

A vocabulary does not say whether a distance of 10 is near or far. So the bot first plays a few matches that
test many thresholds, and the search gets those that the bot's readings fell on both sides of.
"""

import math
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from fieldcraft.brains.vocabulary import Action, Sense, layout_of
from fieldcraft.games.protocol import HasAddedSteps, HasModes
from fieldcraft.lab.tuning.evaluation import Training
from fieldcraft.lab.tuning.source_editor import SourceEditor, format_number

_THRESHOLDS = [digits * 10.0**power for power in range(-2, 4) for digits in (1, 1.5, 2, 3, 4, 5, 7)]
_LARGEST = format_number(_THRESHOLDS[-1])  # a test against it only asks whether a place is missing
_DIVISIONS = 10  # a finite range also gets thresholds at this many equal steps
_MIN_SHARE = 0.02  # a threshold must have this share of the readings on each side
_PROBE_LINES = 400  # in one bot, which keeps it within the limit on words
_PROBE_PAIRS = 8
_PROBING_SHARE = 0.1  # of the budget, at most

ConditionFamily = tuple[str, ...]  # two or more conditions on one sense, with thresholds in order


@dataclass(frozen=True)
class RuleParts:
    """The conditions and steps that a search may write."""

    conditions: tuple[ConditionFamily, ...]
    steps: tuple[tuple[str, ...], ...]  # for each action, its step with each target that suits it


def find_rule_parts(editor: SourceEditor, training: Training, *, blind: bool) -> RuleParts:
    """Collect the parts, spending a little of the budget on thresholds. `blind` leaves out terrain words."""
    senses, actions = usable_words(editor, training, frozenset() if blind else None)
    conditions = find_conditions(editor, training, senses)
    game = training.arenas[0].game
    added = game.added_steps if isinstance(game, HasAddedSteps) else frozenset()
    steps = (
        tuple(step for step in suitable_steps(name, action, senses) if step not in added)
        for name, action in actions.items()
    )
    return RuleParts(conditions, tuple(filter(None, steps)))


def usable_words(
    editor: SourceEditor, training: Training, terrain_words: Container[str] | None
) -> tuple[dict[str, Sense], dict[str, Action]]:
    """The senses and actions that exist in the training's matches, and that the bot's own names do not hide.

    Of terrain senses and arguments, only `terrain_words` are kept. None stands for all of them.
    """
    game, settings = training.arenas[0].game, training.arenas[0].settings
    unused = game.unused_words(settings) if isinstance(game, HasModes) else frozenset()
    layout, hidden = layout_of(editor.vocabulary), editor.own_names

    def is_usable(name: str, is_terrain: bool) -> bool:
        is_allowed = not is_terrain or terrain_words is None or name in terrain_words
        return is_allowed and unused.isdisjoint((name, name.partition(".")[0]))

    senses = {}
    for name, sense in layout.senses.items():
        if name.casefold() not in hidden and is_usable(name, sense.terrain):
            groups = (tuple(label for label in group if label not in unused) for group in sense.labels)
            senses[name] = sense.model_copy(update={"labels": tuple(filter(None, groups))})
    actions = {}
    for name, action in layout.actions.items():
        if name not in unused:
            arguments = {key: each for key, each in action.arguments.items() if is_usable(key, each.terrain)}
            actions[name] = action.model_copy(update={"arguments": arguments})
    return senses, actions


def find_conditions(
    editor: SourceEditor, training: Training, senses: Mapping[str, Sense]
) -> tuple[ConditionFamily, ...]:
    """The conditions on `senses`, with the thresholds that the bot's readings fall on both sides of."""
    ranges = {f"distance({name})": (0.0, math.inf) for name, sense in senses.items() if sense.is_place}
    ranges |= {name: sense.range for name, sense in senses.items() if sense.type == "number"}
    thresholds = {what: _thresholds(low, high) for what, (low, high) in ranges.items()}
    probes = [f"{what} < {t}" for what in thresholds for t in thresholds[what]]
    shares = measure_conditions(probes, editor, training)

    conditions = [family for name, sense in senses.items() for family in _label_conditions(name, sense)]
    for what, values in thresholds.items():
        distinct = {shares[f"{what} < {t}"]: t for t in values}  # of equivalent thresholds, the highest
        useful = [t for p, t in distinct.items() if _MIN_SHARE <= p <= 1 - _MIN_SHARE and t != _LARGEST]
        conditions.append(tuple(f"{what} {sign} {t}" for sign in ("<", ">=") for t in useful))
    return tuple(filter(None, conditions))


def _label_conditions(name: str, sense: Sense) -> Iterator[ConditionFamily]:
    for group in sense.labels:
        verbs = ("is",) if len(group) == 2 else ("is", "is not")
        yield tuple(f"{name} {verb} {label}" for verb in verbs for label in group)
    if sense.type == "fact":
        yield name, f"NOT {name}"
    if sense.is_place and sense.optional and not sense.known_when and not sense.terrain:
        yield f"{name} is known", f"{name} is not known"


def suitable_steps(name: str, action: Action, senses: Mapping[str, Sense]) -> Iterator[str]:
    """The action `name` with each of `senses` that suits it as a target."""
    if not action.target:
        yield name
    for place, sense in senses.items():
        if sense.is_place and {sense.type, sense.kind, "point"} & {*action.target}:
            yield f"{name} {place}"


def _thresholds(low: float, high: float) -> list[str]:
    values = [0.0, *_THRESHOLDS, *(-threshold for threshold in _THRESHOLDS)]
    if math.isfinite(high - low):
        values += [low + (high - low) * part / _DIVISIONS for part in range(_DIVISIONS + 1)]
    return list(dict.fromkeys(format_number(t) for t in sorted(values) if low < t <= high))


def measure_conditions(conditions: list[str], editor: SourceEditor, training: Training) -> dict[str, float]:
    """The share of the bot's decisions at which each condition holds, from how often a probe line fires."""
    batches = [
        ["true", *conditions[start : start + _PROBE_LINES]]
        for start in range(0, len(conditions), _PROBE_LINES)
    ]
    if not batches:
        return {}
    sources = [
        "\n".join([*editor.lines, "ALWAYS", *(f"  IF {c} THEN CHECK true" for c in batch)])
        for batch in batches
    ]
    probes = [editor.compile(source, lint=False) for source in sources]
    pairs = min(max(int(_PROBING_SHARE * training.pairs_left / len(probes)), 1), _PROBE_PAIRS)
    shares: dict[str, float] = {}
    for batch, probe, evaluation in zip(batches, probes, training.evaluate(probes, pairs), strict=True):
        fired = zip(probe.lines, evaluation.fired, strict=True)
        counts = [count for line, count in fired if line.file == editor.file][-len(batch) :]
        decisions = max(counts[0], 1)  # the first probe is `true`
        shares |= {condition: count / decisions for condition, count in zip(batch, counts, strict=True)}
    return shares
