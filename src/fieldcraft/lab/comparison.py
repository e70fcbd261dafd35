"""The main job: which of two bots is better, by how much, and how surely."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle
from operator import add
from typing import Literal

import numpy as np

from fieldcraft.core.chance import derive_key
from fieldcraft.core.errors import InputError
from fieldcraft.core.files import FileName
from fieldcraft.games.registry import BotLike
from fieldcraft.lab.matches import Contest, Fixture, arrange, play_all, whole_number
from fieldcraft.lab.statistics import CONFIDENCE, Verdict, estimate_on_such_maps, estimate_on_these_maps
from fieldcraft.maps.generator import KINDS, generate_map
from fieldcraft.maps.level import Level

PAIRS_ON_LISTED_MAP = 200
PAIRS_ON_GENERATED_MAP = 20  # there the map is the unit, so more maps tell more than more pairs
MAX_PAIRS = 50_000_000  # in all

_MAP_SEEDS = 10**6  # keeps the names of generated maps short enough to type


@dataclass(frozen=True)
class MapScore:
    name: str
    score: float


@dataclass(frozen=True)
class Comparison:
    """What `compare` found. Scores are bot A's: 1 for a win, 0.5 for a draw. `str()` gives the verdict."""

    bots: tuple[str, str]
    verdict: Verdict
    score: float
    interval: tuple[float, float]  # at 95% confidence
    scope: Literal["listed", "generated"]  # the claim is about the listed maps, or about maps of that kind
    more_needed: int | None  # about how many more pairs, or generated maps, would settle "undecided"
    maps: tuple[MapScore, ...]
    matches: int
    wins: tuple[int, int]  # of A and of B
    side_wins: tuple[int, int]  # of the first and of the second team
    draws: int
    endings: Mapping[str, int]
    fired: tuple[tuple[int, ...], ...]  # for A and for B, how often each of its `Bot.lines` did
    bot_ticks: int
    sim_seconds: float  # CPU time in matches
    digest: str

    def __str__(self) -> str:
        a, b = self.bots
        if self.scope == "generated":
            where = "on generated maps"
        else:
            where = f"on {self.maps[0].name}" if len(self.maps) == 1 else f"on these {len(self.maps)} maps"
        leader, trailer, score, (low, high) = a, b, self.score, self.interval
        if self.verdict == "b":
            leader, trailer, score, low, high = b, a, 1 - score, 1 - high, 1 - low
        figures = f"scores {score:.1%} ({CONFIDENCE:.0%} interval {low:.1%} to {high:.1%})"
        if self.verdict != "undecided":
            return f"{leader} is better than {trailer} {where}: it {figures}."
        return f"Undecided {where}: {a} {figures} against {b}. {self._advice()}"

    def _advice(self) -> str:
        if self.draws == self.matches:
            return "Every match was drawn; try a longer duration, or bots that go for the win."
        if self.more_needed is None:
            return "They are dead level so far; more play would narrow the interval."
        unit = "map" if self.scope == "generated" else "pair"
        count = int(float(f"{self.more_needed:.2g}"))
        return f"About {count:,} more {unit}{'s' * (count > 1)} would settle a difference of this size."


def compare(
    a: BotLike,
    b: BotLike,
    *,
    maps: Iterable[Level | FileName] | Level | FileName = (),
    generate: int = 0,
    pairs: int | None = None,
    seed: int = 0,
    game: str | None = None,
    settings: Mapping[str, object] | None = None,
    workers: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Comparison:
    """Play `pairs` pairs of matches, sides swapped, on each of `maps` or of `generate` generated maps.

    `progress` is called with the matches played and their total. The result does not depend on `workers`.
    """
    contest, seed = arrange([a, b], game, settings), whole_number("seed", seed, least=0)
    listed = [
        contest.level(source) for source in ([maps] if isinstance(maps, Level | str | os.PathLike) else maps)
    ]
    generate = whole_number("generate", generate, least=0)
    if listed and generate:
        raise InputError("Give maps or generate them, not both: the two support different claims.")
    levels = map(contest.level, _generated(generate, seed)) if generate else listed or [contest.level(None)]
    default_pairs = PAIRS_ON_GENERATED_MAP if generate else PAIRS_ON_LISTED_MAP
    pairs = default_pairs if pairs is None else whole_number("pairs", pairs, least=1)
    map_count = generate or len(listed) or 1
    if map_count * pairs > MAX_PAIRS:
        raise InputError(f"That makes {map_count * pairs:,} pairs, over the limit of {MAX_PAIRS:,}.")

    names: list[str] = []
    points = np.empty((map_count, pairs, 2), np.int8)  # A's half points, as first and as second team
    endings: Counter[str] = Counter()
    fired = [[0] * len(bot.lines) for bot in contest.bots]
    digest, bot_ticks, sim_seconds = hashlib.blake2b(digest_size=8), 0, 0.0
    with closing(play_all(_fixtures(contest, levels, pairs, seed, names), workers)) as results:
        for index, result in enumerate(results):
            points.flat[index] = 1 if result.winner is None else 2 * (result.winner == index % 2)
            endings[result.ending] += 1
            for side, counts in enumerate(result.fired):
                fired[side ^ index % 2][:] = map(add, fired[side ^ index % 2], counts)
            digest.update(result.digest.encode())
            bot_ticks, sim_seconds = bot_ticks + result.bot_ticks, sim_seconds + result.sim_seconds
            if progress:
                progress(index + 1, points.size)

    scores = list(points.mean(axis=2) / 2)
    estimate = estimate_on_such_maps(scores) if generate > 1 else estimate_on_these_maps(scores)
    won, lost = ((points == half_points).sum(axis=(0, 1)).tolist() for half_points in (2, 0))
    first, second = (bot.name for bot in contest.bots)
    return Comparison(
        bots=(first, second) if first != second else (f"{first} (A)", f"{second} (B)"),
        verdict=estimate.verdict,
        score=estimate.score,
        interval=estimate.interval,
        scope="generated" if generate > 1 else "listed",
        more_needed=estimate.more_needed,
        maps=tuple(MapScore(name, float(row.mean())) for name, row in zip(names, scores, strict=True)),
        matches=points.size,
        wins=(sum(won), sum(lost)),
        side_wins=(won[0] + lost[1], lost[0] + won[1]),
        draws=points.size - sum(won) - sum(lost),
        endings=dict(endings.most_common()),
        fired=tuple(map(tuple, fired)),
        bot_ticks=bot_ticks,
        sim_seconds=sim_seconds,
        digest=digest.hexdigest(),
    )


def _generated(count: int, seed: int) -> Iterator[Level]:
    """Maps of each kind in turn."""
    first = derive_key("maps", seed) % _MAP_SEEDS
    return (generate_map(kind, seed=first + index) for index, kind in zip(range(count), cycle(KINDS)))


def _fixtures(
    contest: Contest, levels: Iterable[Level | None], pairs: int, seed: int, names: list[str]
) -> Iterator[Fixture]:
    """Levels are prepared as their turn comes, so that few are in memory at once. Adds each to `names`."""
    for index, level in enumerate(levels):
        names.append(level.name if level else "random worlds")
        arena = contest.arena(level)
        for pair in range(pairs):
            match_seed = derive_key("pair", seed, index, pair)
            yield Fixture(arena, contest.bots, match_seed)
            yield Fixture(arena, contest.bots[::-1], match_seed)
