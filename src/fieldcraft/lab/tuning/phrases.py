"""The conditions and steps that a search writes rules with, drawn from any game's vocabulary.

A vocabulary does not say whether 10 is near or far. So the bot first plays a few matches with a ladder of
thresholds attached, and those are kept that it was on both sides of.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fieldcraft.brains.vocabulary import Action, Sense, layout_of
from fieldcraft.lab.tuning.manuscript import Manuscript, spell
from fieldcraft.lab.tuning.trials import Practice

_LADDER = [rung * 10.0**power for power in range(-2, 4) for rung in (1, 1.5, 2, 3, 4, 5, 7)]
_BEYOND = spell(_LADDER[-1])  # this only asks whether a place is missing
_DIVISIONS = 10  # of a range that has both ends, besides the ladder
_RARE = 0.02  # a threshold must have this share of the readings on each side
_PROBE_LINES = 400  # in one bot, which keeps it within the limit on words
_PROBE_PAIRS = 8
_PROBING = 0.1  # of the budget, at most

Topic = tuple[str, ...]  # two or more conditions about one thing, with thresholds in order


@dataclass(frozen=True)
class Phrasebook:
    topics: tuple[Topic, ...]
    steps: tuple[tuple[str, ...], ...]  # for each action, with each target that suits it


def gather_phrases(manuscript: Manuscript, practice: Practice, *, blind: bool) -> Phrasebook:
    layout, hidden = layout_of(manuscript.vocabulary), manuscript.own_names
    senses = {
        name: sense
        for name, sense in layout.senses.items()
        if name.casefold() not in hidden and not (blind and sense.terrain)
    }
    ladders = {f"distance({name})": _ladder(0, math.inf) for name, sense in senses.items() if sense.is_place}
    ladders |= {name: _ladder(*sense.range) for name, sense in senses.items() if sense.type == "number"}
    shares = _shares([f"{what} < {rung}" for what in ladders for rung in ladders[what]], manuscript, practice)

    topics = [topic for name, sense in senses.items() for topic in _plain_topics(name, sense)]
    for what, rungs in ladders.items():
        distinct = {shares[f"{what} < {rung}"]: rung for rung in rungs}  # the highest of those that agree
        telling = [r for share, r in distinct.items() if _RARE <= share <= 1 - _RARE and r != _BEYOND]
        topics.append(tuple(f"{what} {sign} {rung}" for sign in ("<", ">=") for rung in telling))
    steps = (tuple(_steps(name, action, senses)) for name, action in layout.actions.items())
    return Phrasebook(tuple(filter(None, topics)), tuple(filter(None, steps)))


def _plain_topics(name: str, sense: Sense) -> Iterator[Topic]:
    for group in sense.labels:
        verbs = ("is",) if len(group) == 2 else ("is", "is not")
        yield tuple(f"{name} {verb} {label}" for verb in verbs for label in group)
    if sense.type == "fact":
        yield name, f"NOT {name}"
    if sense.is_place and sense.optional and not sense.known_when and not sense.terrain:
        yield f"{name} is known", f"{name} is not known"


def _steps(name: str, action: Action, senses: Mapping[str, Sense]) -> Iterator[str]:
    if not action.target:
        yield name
    for place, sense in senses.items():
        if sense.is_place and {sense.type, sense.kind, "point"} & {*action.target}:
            yield f"{name} {place}"


def _ladder(low: float, high: float) -> list[str]:
    rungs = [0.0, *_LADDER, *(-rung for rung in _LADDER)]
    if math.isfinite(high - low):
        rungs += [low + (high - low) * part / _DIVISIONS for part in range(_DIVISIONS + 1)]
    return list(dict.fromkeys(spell(rung) for rung in sorted(rungs) if low < rung <= high))


def _shares(conditions: Sequence[str], manuscript: Manuscript, practice: Practice) -> dict[str, float]:
    """How often each condition holds when the bot thinks, read from how often a line that tests it fires."""
    batches = [
        ["true", *conditions[start : start + _PROBE_LINES]]
        for start in range(0, len(conditions), _PROBE_LINES)
    ]
    if not batches:
        return {}
    probes = [
        manuscript.compile(
            "\n".join([*manuscript.lines, "ALWAYS", *(f"  IF {c} THEN CHECK true" for c in batch)])
        )
        for batch in batches
    ]
    pairs = min(max(int(_PROBING * practice.pairs_left / len(probes)), 1), _PROBE_PAIRS)
    shares: dict[str, float] = {}
    for batch, probe, record in zip(batches, probes, practice.play(probes, pairs), strict=True):
        counts = [
            n for line, n in zip(probe.lines, record.fired, strict=True) if line.file == manuscript.file
        ]
        tested = counts[-len(batch) :]
        shares |= {
            condition: count / max(tested[0], 1) for condition, count in zip(batch, tested, strict=True)
        }
    return shares
