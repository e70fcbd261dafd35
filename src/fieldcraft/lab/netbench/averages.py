"""Statistics over the seeds of a comparison: means, paired differences, and each overlay's best settings.

The unit of observation is a seed. A seed gives every overlay the same workload, hosts and faults, so the
difference between two overlays is taken seed by seed.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from statistics import fmean, stdev
from typing import NamedTuple

from fieldcraft.core.report.rows import Row, with_interval
from fieldcraft.core.report.summary import as_html, format_count
from fieldcraft.lab.netbench.plan import Configuration, OverlayPlan, Values
from fieldcraft.lab.netbench.results import (
    OverlayRun,
    describe_overlay,
    metric_value,
    setting_columns,
)
from fieldcraft.lab.stats.intervals import Average, t_quantile
from fieldcraft.net.metric_formats import TOTAL_UPLOAD
from fieldcraft.net.metric_table import metric_table

UPLOAD = "bytes_up"

_LOWER_IS_BETTER = ("position_error", "hit_disagreement")
_QUALITIES = ("steady_hit_rate", "hit_rate", "recall")  # the first that the runs have is their quality
_BUDGETS = tuple(step * 10**power for power in range(2, 10) for step in (1, 3))  # bytes a second
_ROUNDING = 1e-12  # values that differ by a smaller share of their size are equal


@dataclass(frozen=True)
class OverlayAverage:
    """The means over the seeds, for one overlay with one number of peers and one choice of settings."""

    overlay: str  # its name
    peers: int  # the number of peers
    settings: Mapping[str, object]  # those that were swept, or given for this overlay alone
    seeds: int  # how many it ran with
    metrics: Mapping[
        str, Average
    ]  # by key, each with a `mean` and a 95% `interval` (None if all seeds agree)
    differences: Mapping[str, Average]  # seed by seed, from the first overlay at the same swept settings

    def __repr__(self) -> str:
        return f"<OverlayAverage of {self._title}>"

    def _repr_html_(self) -> str:
        return as_html([self._title, metric_table({key: each.mean for key, each in self.metrics.items()})])

    @property
    def _title(self) -> str:
        overlay = describe_overlay(self.overlay, self.peers, self.settings)
        return f"{overlay}, the mean of {format_count(self.seeds, 'seed')}"


def average_row(means: OverlayAverage) -> Row:
    """A flat row with three columns for each metric: its mean, and the ends of its interval."""
    row = {
        "overlay": means.overlay,
        "peers": means.peers,
        "seeds": means.seeds,
        **setting_columns(means.settings),
    }
    for key, metric in means.metrics.items():
        row |= with_interval(key, metric.mean, metric.interval)
    return row


@dataclass(frozen=True)
class Sample:
    """The runs of one configuration, in the order of their seeds."""

    configuration: Configuration
    runs: Sequence[OverlayRun]

    @cached_property
    def metrics(self) -> dict[str, Average]:
        """The mean of each metric, over the seeds in which there was something to measure."""
        keys = dict.fromkeys(key for run in self.runs for key in (*run.metrics, TOTAL_UPLOAD))
        return _averages({key: [metric_value(run, key) for run in self.runs] for key in keys})

    def mean(self, key: str) -> float:
        return self.metrics[key].mean

    def minus(self, other: "Sample") -> dict[str, Average]:
        """The paired difference in each metric that both have."""

        def difference(ours: OverlayRun, theirs: OverlayRun, key: str) -> float | None:
            one, another = metric_value(ours, key), metric_value(theirs, key)
            return None if one is None or another is None else one - another

        pairs = list(zip(self.runs, other.runs, strict=True))
        return _averages({key: [difference(*pair, key) for pair in pairs] for key in self.metrics})


class BudgetRow(NamedTuple):
    budget: int  # bytes a second
    best: Mapping[str, Sample | None]  # by overlay; None if none of its settings fits the budget


@dataclass(frozen=True)
class Condition:
    """The samples that can be compared: they share their peers, their seeds and their swept conditions."""

    peers: int
    settings: Values
    samples: Sequence[Sample]

    @property
    def seeds(self) -> int:
        return len(self.samples[0].runs)

    @cached_property
    def overlays(self) -> dict[str, list[Sample]]:
        by_overlay = groupby(self.samples, lambda sample: sample.configuration.overlay)
        return {name: list(samples) for name, samples in by_overlay}

    @property
    def has_curves(self) -> bool:
        """Whether any overlay ran with several settings."""
        return len(self.samples) > len(self.overlays)

    @cached_property
    def quality(self) -> str:
        """The metric by which settings are chosen: the share of hits with live bots, and otherwise recall."""
        return next(key for key in _QUALITIES if all(key in sample.metrics for sample in self.samples))

    @property
    def costs(self) -> tuple[str, ...]:
        """The players' upload and, if there is a server, the upload of everyone for each player."""
        return (UPLOAD, TOTAL_UPLOAD) if self.has("server_bytes_up") else (UPLOAD,)

    def has(self, key: str) -> bool:
        """Whether a metric is above 0 in any sample."""
        return any(key in sample.metrics and sample.mean(key) for sample in self.samples)

    def baseline(self, sample: Sample) -> Sample | None:
        """The sample of the first overlay whose swept settings `sample` shares, unless that is itself."""
        first = next(iter(self.overlays))
        if sample.configuration.overlay == first:
            return None
        settings = sample.configuration.settings
        candidates = (
            candidate
            for candidate in self.overlays[first]
            if all(
                settings.get(name) == candidate.configuration.settings[name]
                for name in candidate.configuration.tuning
            )
        )
        return next(candidates, None)

    def best(self, overlay: str, cost: str = UPLOAD, budget: float = math.inf) -> Sample | None:
        """The overlay's sample of the highest mean quality, among those whose mean cost fits the budget."""
        fitting = [sample for sample in self.overlays[overlay] if _cost(sample, cost) <= budget]
        return max(
            fitting, key=lambda sample: (sample.mean(self.quality), -_cost(sample, cost)), default=None
        )

    def at_equal_cost(self, cost: str) -> list[BudgetRow]:
        """The best of each overlay within 0.1, 0.3, 1, 3, 10... kB/s, for each budget that changes any."""
        rows: list[BudgetRow] = []
        for budget in _BUDGETS:
            best = {overlay: self.best(overlay, cost, budget) for overlay in self.overlays}
            if any(best.values()) and not (rows and best == rows[-1].best):
                rows.append(BudgetRow(budget, best))
        return rows

    def averages(self) -> list[OverlayAverage]:
        return [
            OverlayAverage(
                overlay=sample.configuration.overlay,
                peers=self.peers,
                settings=sample.configuration.varied,
                seeds=self.seeds,
                metrics=sample.metrics,
                differences=sample.minus(baseline) if (baseline := self.baseline(sample)) else {},
            )
            for sample in self.samples
        ]


def group_runs(plan: OverlayPlan, runs: Sequence[OverlayRun]) -> list[Condition]:
    """Sort runs into conditions. They must be in the order of the plan's configurations, and then by seed."""
    starts = [index for index, run in enumerate(runs) if run.seed == plan.seed]
    spans = zip(plan.configurations, starts, [*starts[1:], len(runs)], strict=True)
    samples = [Sample(configuration, runs[start:end]) for configuration, start, end in spans]
    groups = groupby(samples, lambda sample: (sample.configuration.peers, sample.configuration.condition))
    return [Condition(peers, settings, list(group)) for (peers, settings), group in groups]


def pareto_front(samples: Iterable[Sample], cost: str, quality: str) -> list[Sample]:
    """The samples, cheapest first, that no other sample beats in quality at the same or a lower cost."""
    sign = -1 if quality in _LOWER_IS_BETTER else 1
    front: list[Sample] = []
    for sample in sorted(samples, key=lambda sample: (sample.mean(cost), -sign * sample.mean(quality))):
        if not front or sign * sample.mean(quality) > sign * front[-1].mean(quality):
            front.append(sample)
    return front


def average(values: Sequence[float]) -> Average:
    """The mean with its 95% t-interval. There is no interval for one value, or for values that are equal."""
    mean = fmean(values)
    if max(values) - min(values) <= _ROUNDING * abs(mean):
        return Average(mean, None)
    margin = t_quantile(len(values) - 1) * stdev(values) / math.sqrt(len(values))
    return Average(mean, (mean - margin, mean + margin))


def _averages(values: Mapping[str, Sequence[float | None]]) -> dict[str, Average]:
    measured = {key: [value for value in values[key] if value is not None] for key in values}
    return {key: average(numbers) for key, numbers in measured.items() if numbers}


def _cost(sample: Sample, key: str) -> float:
    """A match with no network uploads nothing."""
    return sample.mean(key) if key in sample.metrics else 0.0
