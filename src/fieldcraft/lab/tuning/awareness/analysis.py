"""The statistics of the awareness experiment: from the test's scores to the answer."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from fieldcraft.brains.bot import Bot
from fieldcraft.core.tables import Floats
from fieldcraft.lab.stats.intervals import ALPHA, CONFIDENCE, EVEN_SCORE, holm_adjust, t_p_value, t_quantile
from fieldcraft.lab.tuning.awareness.design import Arm, AwarenessDesign
from fieldcraft.lab.tuning.result import format_points


@dataclass(frozen=True)
class Champion:
    """The bot that one search found, and its mean score in the test."""

    name: str
    score: float
    terrain_words: tuple[str, ...]
    source: str


@dataclass(frozen=True)
class ArmScore:
    """The mean score of one arm in the test, its breakdowns, and its bots."""

    score: float
    interval: tuple[float, float]
    by_opponent: Mapping[str, float]
    by_kind_of_map: Mapping[str, float]
    champions: tuple[Champion, ...]

    @property
    def using_terrain(self) -> int:
        """How many of the arm's bots use a terrain word."""
        return sum(bool(champion.terrain_words) for champion in self.champions)


@dataclass(frozen=True)
class ArmContrast:
    """The difference between the scores of two groups of bots."""

    difference: float
    interval: tuple[float, float]
    p: float  # corrected by Holm's method for the other contrasts of its kind

    @property
    def sign(self) -> int:
        """The sign of the difference if it is significant, and otherwise zero."""
        return int(np.sign(self.difference)) if self.p < ALPHA else 0

    def __str__(self) -> str:
        low, high = map(format_points, self.interval)
        return f"{format_points(self.difference)} points ({CONFIDENCE:.0%} interval {low} to {high})"


@dataclass(frozen=True)
class AwarenessResult:
    """What the awareness experiment found. `str()` gives the answer and its figures."""

    design: AwarenessDesign
    seed: int
    arms: Mapping[Arm, ArmScore]
    contrasts: Mapping[Arm, ArmContrast]  # the aware arm minus each other arm
    start_score: float  # of the bot that every search began with
    matches: int
    digest: str  # of every score in the test
    study: str  # the experiment's name
    morris_gain: ArmContrast | None  # the arm `morris` minus the blind arm; corrected with `contrasts`
    late_gains: Mapping[Arm, ArmContrast]  # each arm of a league, minus its bots after half of the budget
    on_given_maps: "AwarenessResult | None" = None  # the same analysis of the maps that were given

    @property
    def verdict(self) -> Literal["helps", "hurts", "undecided"]:
        """Knowledge helps, or hurts, only if the aware arm differs that way from both blind and placebo."""
        signs = {self.contrasts["blind"].sign, self.contrasts["placebo"].sign}
        return "helps" if signs == {1} else "hurts" if signs == {-1} else "undecided"

    @property
    def answer(self) -> str:
        """The verdict and its figures, in one sentence."""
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
        notes = (
            [f"Morris's measures, less blind: {self.morris_gain}, p = {self.morris_gain.p:.2g}."]
            if self.morris_gain
            else []
        )
        notes += (f"Second half of the search, {arm}: {gain}." for arm, gain in self.late_gains.items())
        notes.append(
            f"Every search began at {self.start_score:.1%}. The misled bots are the aware ones, with the "
            f"placebo's senses.\nOnly the p-values allow for there being several comparisons. "
            f"{self.matches:,} matches; digest {self.digest}."
        )
        given = ["", "On the given maps:", str(self.on_given_maps)] if self.on_given_maps else []
        return "\n".join([self.answer, "", *map(str.rstrip, rows), "", *notes, *given])

    def as_json(self) -> dict[str, Any]:
        """What result.json holds and `--json` prints."""
        given = self.on_given_maps and self.on_given_maps.as_json()
        return {
            "verdict": self.verdict,
            **asdict(self),
            "design": self.design.model_dump(),
            "on_given_maps": given,
        }


@dataclass(frozen=True)
class ScoresOnMap:
    """The mean scores on one test map."""

    map: str
    start: list[float]  # of the starting bot, for each opponent
    arms: dict[Arm, list[list[float]]]  # indexed [search][opponent]
    halfway: dict[Arm, list[list[float]]] = field(default_factory=dict)  # the same, after half of a league


def analyse_scores(
    design: AwarenessDesign,
    seed: int,
    bots: Mapping[Arm, Sequence[Bot]],
    opponents: Sequence[str],
    map_scores: Sequence[ScoresOnMap],
    matches: int,
    study: str = "awareness",
) -> AwarenessResult:
    """Compare the arms. `map_scores` has an entry for each test map."""
    scores = {arm: np.array([on_map.arms[arm] for on_map in map_scores]) for arm in bots}
    halfway = {arm: np.array([on_map.halfway[arm] for on_map in map_scores]) for arm in map_scores[0].halfway}
    kinds = np.array([on_map.map.partition(":")[0] for on_map in map_scores])
    controls = [arm for arm in bots if arm != "aware"]
    differences = [scores["aware"] - scores[control] for control in controls]
    if "morris" in scores:
        differences.append(scores["morris"] - scores["blind"])
    contrasts = _contrasts(differences)
    late_gains = _contrasts([scores[arm] - earlier for arm, earlier in halfway.items()])
    return AwarenessResult(
        design,
        seed,
        arms={arm: _arm_score(scores[arm], bots[arm], opponents, kinds) for arm in bots},
        contrasts=dict(zip(controls, contrasts, strict=False)),
        study=study,
        morris_gain=contrasts[-1] if "morris" in scores else None,
        late_gains=dict(zip(halfway, late_gains, strict=True)),
        start_score=float(np.mean([on_map.start for on_map in map_scores])),
        matches=matches,
        digest=hashlib.blake2b(np.array(list(scores.values())).tobytes(), digest_size=8).hexdigest(),
    )


def _contrasts(differences: Sequence[Floats]) -> list[ArmContrast]:
    """Each table of `differences` is indexed [map, search, opponent]."""
    gains = [crossed_mean(table.mean(axis=2)) for table in differences]
    corrected = holm_adjust([gain.p for gain in gains])
    return [
        ArmContrast(gain.mean, _clipped(gain.interval, -1, 1), p)
        for gain, p in zip(gains, corrected, strict=True)
    ]


def _arm_score(
    scores: Floats, bots: Sequence[Bot], opponents: Sequence[str], kinds: NDArray[np.str_]
) -> ArmScore:
    """`scores` is indexed [map, search, opponent]."""
    overall = crossed_mean(scores.mean(axis=2))
    return ArmScore(
        overall.mean,
        _clipped(overall.interval, 0, 1),
        by_opponent=dict(zip(opponents, scores.mean(axis=(0, 1)).tolist(), strict=True)),
        by_kind_of_map={kind: float(scores[kinds == kind].mean()) for kind in dict.fromkeys(kinds.tolist())},
        champions=tuple(
            Champion(bot.name, score, tuple(sorted(bot.terrain_words)), bot.source)
            for bot, score in zip(bots, scores.mean(axis=(0, 2)).tolist(), strict=True)
        ),
    )


def _clipped(interval: tuple[float, float], least: float, most: float) -> tuple[float, float]:
    return max(interval[0], float(least)), min(interval[1], float(most))


@dataclass(frozen=True)
class CrossedMean:
    """The mean of a table whose rows and columns are both random samples: here, maps and searches."""

    mean: float
    interval: tuple[float, float]
    p: float  # two-sided, against a mean of zero


def crossed_mean(table: Floats) -> CrossedMean:
    """Estimate the mean of a table with at least two rows and two columns.

    Another search would have found another bot, and another map would have suited that bot differently. An
    interval that ignored either would be too narrow. This is the two-way random-effects analysis of variance,
    with Satterthwaite's (1946) degrees of freedom.
    """
    rows, columns = table.shape
    mean = float(table.mean())
    by_row, by_column = table.mean(axis=1, keepdims=True), table.mean(axis=0, keepdims=True)
    residual_freedom = (rows - 1) * (columns - 1)
    residual = float(((table - by_row - by_column + mean) ** 2).sum()) / residual_freedom
    row_square, column_square = columns * float(by_row.var(ddof=1)), rows * float(by_column.var(ddof=1))

    # No variance component may be negative, and cells that all agree by luck must not give a zero variance.
    residual = max(residual, EVEN_SCORE**2 / table.size)
    row_square, column_square = max(row_square, residual), max(column_square, residual)
    total = row_square + column_square - residual
    freedom = total**2 / (
        row_square**2 / (rows - 1) + column_square**2 / (columns - 1) + residual**2 / residual_freedom
    )
    freedom = max(freedom, min(rows, columns) - 1)
    error = math.sqrt(total / table.size)
    margin = t_quantile(freedom) * error
    return CrossedMean(mean, (mean - margin, mean + margin), t_p_value(mean / error, freedom))
