"""From the test's scores to the experiment's answer."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot
from fieldcraft.core.tables import Floats
from fieldcraft.lab.inference.estimates import CONFIDENCE, RISK, holm
from fieldcraft.lab.tuning.awareness.crossed import crossed_mean
from fieldcraft.lab.tuning.awareness.design import CONTROLS, TESTED, Arm, Design
from fieldcraft.lab.tuning.outcome import points


@dataclass(frozen=True)
class Champion:
    """The bot that one search found, and its mean score in the test."""

    name: str
    score: float
    terrain_words: tuple[str, ...]
    source: str


@dataclass(frozen=True)
class ArmScore:
    score: float
    interval: tuple[float, float]
    by_opponent: Mapping[str, float]
    by_kind_of_map: Mapping[str, float]
    champions: tuple[Champion, ...]

    @property
    def using_terrain(self) -> int:
        return sum(bool(champion.terrain_words) for champion in self.champions)


@dataclass(frozen=True)
class Contrast:
    """The aware arm's score less that of a control."""

    difference: float
    interval: tuple[float, float]
    p: float  # corrected for there being three, by Holm's method

    @property
    def sign(self) -> int:
        """Zero unless the difference is shown."""
        return int(np.sign(self.difference)) if self.p < RISK else 0

    def __str__(self) -> str:
        low, high = map(points, self.interval)
        return f"{points(self.difference)} points ({CONFIDENCE:.0%} interval {low} to {high})"


@dataclass(frozen=True)
class Awareness:
    """What the awareness experiment found. `str()` gives the answer and its figures."""

    design: Design
    seed: int
    arms: Mapping[Arm, ArmScore]
    contrasts: Mapping[Arm, Contrast]
    start_score: float  # of the bot that every search began with
    matches: int
    digest: str  # of every score in the test

    @property
    def verdict(self) -> Literal["helps", "hurts", "undecided"]:
        """Knowledge is credited, or blamed, only if the aware arm differs from both blind and placebo."""
        signs = {self.contrasts["blind"].sign, self.contrasts["placebo"].sign}
        return "helps" if signs == {1} else "hurts" if signs == {-1} else "undecided"

    @property
    def answer(self) -> str:
        finding = {
            "helps": "Knowing the terrain made searched bots better",
            "hurts": "Knowing the terrain made searched bots worse",
            "undecided": "Knowing the terrain was not shown to help",
        }[self.verdict]
        blind, placebo = self.contrasts["blind"], self.contrasts["placebo"]
        return f"{finding}: aware bots differ from blind ones by {blind}, and from the placebo by {placebo}."

    def __str__(self) -> str:
        rows = [f"  {'Arm':8}{'Score':>7}  {'95% interval':16}{'Use terrain':>11}  Aware, less this arm"]
        for name, arm in self.arms.items():
            (low, high), users = arm.interval, f"{arm.using_terrain} of {len(arm.champions)}"
            contrast = self.contrasts.get(name)
            versus = f"{contrast}, p = {contrast.p:.2g}" if contrast else ""
            rows.append(f"  {name:8}{arm.score:7.1%}  {f'{low:.1%} to {high:.1%}':16}{users:>11}  {versus}")
        closing = (
            f"Every search began at {self.start_score:.1%}. The misled bots are the aware ones, with the "
            f"placebo's senses.\nOnly the p-values allow for there being three comparisons. "
            f"{self.matches:,} matches; digest {self.digest}."
        )
        return "\n".join([self.answer, "", *map(str.rstrip, rows), "", closing])

    def as_json(self) -> dict[str, Any]:
        return {"verdict": self.verdict, **asdict(self), "design": self.design.model_dump()}


@dataclass(frozen=True)
class Sitting:
    """The mean scores on one test map."""

    map: str
    start: list[float]  # [opponent]
    arms: dict[Arm, list[list[float]]]  # [search, opponent]


def conclude(
    design: Design,
    seed: int,
    bots: Mapping[Arm, Sequence[Bot]],
    opponents: Sequence[str],
    sittings: Sequence[Sitting],
    matches: int,
) -> Awareness:
    scores = {arm: np.array([sitting.arms[arm] for sitting in sittings]) for arm in TESTED}
    kinds = np.array([sitting.map.partition(":")[0] for sitting in sittings])
    gains = [crossed_mean((scores["aware"] - scores[control]).mean(axis=2)) for control in CONTROLS]
    corrected = holm([gain.p for gain in gains])
    return Awareness(
        design,
        seed,
        arms={arm: _arm_score(scores[arm], bots[arm], opponents, kinds) for arm in TESTED},
        contrasts={
            control: Contrast(gain.mean, _within(gain.interval, -1, 1), p)
            for control, gain, p in zip(CONTROLS, gains, corrected, strict=True)
        },
        start_score=float(np.mean([sitting.start for sitting in sittings])),
        matches=matches,
        digest=hashlib.blake2b(np.array(list(scores.values())).tobytes(), digest_size=8).hexdigest(),
    )


def _arm_score(
    scores: Floats, bots: Sequence[Bot], opponents: Sequence[str], kinds: NDArray[np.str_]
) -> ArmScore:
    """`scores` is [map, search, opponent]."""
    overall = crossed_mean(scores.mean(axis=2))
    return ArmScore(
        overall.mean,
        _within(overall.interval, 0, 1),
        by_opponent=dict(zip(opponents, scores.mean(axis=(0, 1)).tolist(), strict=True)),
        by_kind_of_map={kind: float(scores[kinds == kind].mean()) for kind in dict.fromkeys(kinds.tolist())},
        champions=tuple(
            Champion(bot.name, score, tuple(sorted(bot.terrain_words)), bot.source)
            for bot, score in zip(bots, scores.mean(axis=(0, 2)).tolist(), strict=True)
        ),
    )


def _within(interval: tuple[float, float], least: float, most: float) -> tuple[float, float]:
    return max(interval[0], float(least)), min(interval[1], float(most))
