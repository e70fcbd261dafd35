"""A comparison of overlays in words and tables, for the command line and the report."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fieldcraft.core.report.summary import Block, SummaryTable, format_count
from fieldcraft.lab.netbench.averages import UPLOAD, Condition, Sample, average
from fieldcraft.lab.netbench.plan import OverlayPlan, Values
from fieldcraft.lab.plan.study_file import point_label
from fieldcraft.lab.stats.intervals import Average
from fieldcraft.net.metric_formats import TOTAL_UPLOAD, MetricFormat, metric_format, metric_formats

_ABSENT = "-"
_PLUS_MINUS = "\N{PLUS-MINUS SIGN}"
_DIGITS_OF_ONE_SEED = 2
_NEAR_ONE = ("recall", "precision")  # what matters in these is how far they fall short of 1
_SHORT_LABELS = {
    "steady_hit_rate": "Hits (%)",
    "hit_rate": "Hits (%)",
    "recall": "Recall",
    "position_error": "Error (% of V)",
    "hit_disagreement": "Disputed (%)",
    UPLOAD: "Player up (kB/s)",
    "server_bytes_up": "Server up (kB/s)",
}
_BUDGET_TITLES = {
    UPLOAD: "At equal upload by each player: the best settings that fit",
    TOTAL_UPLOAD: "At equal upload per player, with the server's shared out: the best settings that fit",
}


class TextTable(NamedTuple):
    title: str
    rows: list[list[str]]  # the first is the header
    labels: int  # how many columns hold names, before those that hold figures


def format_average(value: Average | None, metric: MetricFormat, seeds: int, *, signed: bool = False) -> str:
    """A mean and the half-width of its interval, both rounded at the first digit of that half-width.

    If that digit is 1, the next is kept too, since 1.4 rounded to 1 would understate it by a third. One seed
    gives no interval, so its figure gets two digits. No figure gets more than the metric's decimals, and
    a half-width too small to show in those is left out.
    """
    if value is None:
        return _ABSENT
    mean, places, margin = value.mean * metric.scale, metric.decimals, 0.0
    if value.interval:
        margin = (value.interval[1] - value.interval[0]) / 2 * metric.scale
        leading = f"{margin:.1e}"
        places = min(places, _first_place(float(leading)) + leading.startswith("1"))
    elif seeds == 1 and metric.key in _NEAR_ONE and 0 < mean < 1:
        places = min(places, max(_first_place(1 - mean), _DIGITS_OF_ONE_SEED))
    elif seeds == 1 and mean and metric.key != "components":
        places = min(places, _first_place(mean) + _DIGITS_OF_ONE_SEED - 1)
    digits = f",.{max(places, 0)}f"
    mean, margin = round(mean, places) + 0.0, round(margin, places)  # adding 0.0 turns -0.0 into 0.0
    text = format(mean, "+" * (signed and mean != 0) + digits)
    return f"{text} {_PLUS_MINUS} {margin:{digits}}" if margin else text


def headline(conditions: Sequence[Condition]) -> str:
    """Each overlay's quality and its cost at its best settings, under the last condition."""
    condition = conditions[-1]
    clauses: list[str] = []
    for overlay in condition.overlays:
        best = condition.best(overlay)
        assert best  # there is no budget
        quality = _cell(best, condition.quality)
        clause = f"{quality if condition.quality == 'recall' else f'{quality}%'} over {overlay}"
        if UPLOAD in best.metrics:
            clause += f", for {_cell(best, UPLOAD)} kB/s" + " from each player" * (not clauses)
            if best.mean("server_bytes_up"):
                clause += f" and {_cell(best, 'server_bytes_up')} kB/s from the server"
        clauses.append(clause)
    quality = "recall is" if condition.quality == "recall" else "the share of shots that hit is"
    at_best = " at best" * condition.has_curves
    return f"With {describe_condition(condition)}, {quality}{at_best} {'; '.join(clauses)}"


def describe_condition(condition: Condition) -> str:
    settings = describe_settings(condition.settings)
    return f"{condition.peers:,} peer{'s' * (condition.peers != 1)}{f' ({settings})' * bool(settings)}"


def describe_settings(settings: Values) -> str:
    return point_label({(None, name): value for name, value in settings.items()})


def describe_link(plan: OverlayPlan) -> str:
    """The names of the link presets in use, and of any latency matrices."""
    links, matrices = (
        ", ".join(dict.fromkeys(filter(None, (each.settings.get(name) for each in plan.configurations))))
        for name in ("link", "latency_matrix")
    )
    return f"{links} with the round trips of {matrices}" if matrices else links


def describe_span(conditions: Sequence[Condition]) -> str:
    """Say how long the runs lasted and which part was measured. Lengths differ if bots can win early."""
    samples = [sample for condition in conditions for sample in condition.samples]
    spans = {
        (run.game_seconds, each.configuration.settings["network_warm_up"])
        for each in samples
        for run in each.runs
    }
    length, warm_up = (_describe_range(values) for values in zip(*spans, strict=True))
    cold = [seconds <= unmeasured for seconds, unmeasured in spans]
    if all(cold):
        return f"{length}, all within the warm-up and so measured from a cold start"
    return f"{length}, measured after {warm_up}" + " or, if shorter, from a cold start" * any(cold)


def describe_intervals(conditions: Sequence[Condition]) -> str:
    """Say what the figures' uncertainty is, or that it is unknown."""
    counts = {condition.seeds for condition in conditions}
    one = "One seed gives no intervals, and another may give quite different figures: add --seeds 10."
    if counts == {1}:
        return one
    text = f"{_PLUS_MINUS} gives the 95% interval of a mean over the seeds. Differences are paired by seed."
    if any(condition.has_curves for condition in conditions):
        text += "\nThe best settings are chosen on these same seeds, which flatters them a little."
    return f"{text}\n{one}" if 1 in counts else text


def describe_overrides(plan: OverlayPlan) -> list[str]:
    """The settings that were fixed for one overlay alone."""
    own = {each.overlay: each.own for each in plan.configurations}
    return [
        f"{overlay}.{describe_settings({name: values[name]})}"
        for overlay, values in own.items()
        for name in values
    ]


def metric_table(condition: Condition) -> TextTable:
    """Every metric in a row, with a column for each sample, and one for each paired difference."""
    samples, seeds = condition.samples, condition.seeds
    paired = seeds > 1 and not condition.has_curves
    others = samples[1:] if paired else []
    differences = [sample.minus(samples[0]) for sample in others]
    header = [f"{condition.peers:,} peer{'s' * (condition.peers != 1)}", *map(_name, samples)]
    rows = [header + [f"{_name(sample)} - {_name(samples[0])}" for sample in others]]
    for metric in metric_formats(key for sample in samples for key in sample.metrics):
        if metric.needs is None or condition.has(metric.needs):
            cells = [format_average(sample.metrics.get(metric.key), metric, seeds) for sample in samples]
            cells += [
                format_average(each.get(metric.key), metric, seeds, signed=True) for each in differences
            ]
            rows.append([metric.label, *cells])
    blanks = [""] * len(others)
    for fault in dict.fromkeys(fault for sample in samples for run in sample.runs for fault in run.recovery):
        rows.append(
            [f"Recovery from the {fault} (s)", *(_recovery(sample, fault) for sample in samples), *blanks]
        )
    rows.append(["Times real time", *map(_speed, samples), *blanks])
    return TextTable("", rows, labels=1)


def sweep_tables(condition: Condition) -> list[TextTable]:
    """The main metrics of every sample, and then the overlays' best samples at equal cost."""
    keys = [condition.quality, "recall", "position_error", "hit_disagreement", UPLOAD, "server_bytes_up"]
    keys = [key for key in dict.fromkeys(keys) if key == condition.quality or condition.has(key)]
    tuned = list(dict.fromkeys(name for sample in condition.samples for name in sample.configuration.tuning))
    first = next(iter(condition.overlays))

    def table(
        title: str, lead: list[str], entries: list[tuple[list[str], Sample, Sample | None]], shown: list[str]
    ) -> TextTable:
        is_paired = any(baseline for _, _, baseline in entries)
        labels = [_SHORT_LABELS[key] for key in shown]
        rows = [[*lead, "Overlay", *tuned, labels[0], *[f"Minus {first}"] * is_paired, *labels[1:]]]
        for cells, sample, baseline in entries:
            tuning = sample.configuration.tuning
            values = [describe_settings({"": tuning[name]})[1:] if name in tuning else "" for name in tuned]
            quality, *rest = (_cell(sample, key) for key in shown)
            difference = [_difference(sample, baseline, condition.quality)] * is_paired
            rows.append([*cells, sample.configuration.overlay, *values, quality, *difference, *rest])
        return TextTable(title, rows, labels=len(lead) + 1)

    tables = [
        table(
            "At equal settings",
            [],
            [([], each, condition.baseline(each)) for each in condition.samples],
            keys,
        )
    ]
    if condition.has_curves and len(condition.overlays) > 1:
        for cost in condition.costs:
            entries = []
            for budget, best in condition.at_equal_cost(cost):
                for place, sample in enumerate(filter(None, best.values())):
                    baseline = None if sample is best[first] else best[first]
                    entries.append(([f"{budget / 1000:,g}" * (place == 0)], sample, baseline))
            shown = [keys[0], *(key for key in keys if key.endswith(UPLOAD))]
            tables.append(table(_BUDGET_TITLES[cost], ["Up to (kB/s)"], entries, shown))
    return tables


def summarise(plan: OverlayPlan, conditions: Sequence[Condition]) -> Iterator[Block]:
    """What the command line prints. A sweep of an overlay's settings shows only the main metrics."""
    yield f"{plan.workload} on {describe_link(plan)}: {describe_span(conditions)}"
    if overrides := describe_overrides(plan):
        yield f"For one overlay alone: {', '.join(overrides)}"
    for condition in conditions:
        if condition.has_curves or condition.settings or condition.seeds > 1:
            yield f"\n{describe_condition(condition)}, {format_count(condition.seeds, 'seed')}"
        for table in sweep_tables(condition) if condition.has_curves else [metric_table(condition)]:
            yield f"\n  {table.title}" if table.title else ""
            yield SummaryTable(table.rows, right_from=table.labels)
    yield from ("", f"{headline(conditions)}.", describe_intervals(conditions))


def _first_place(value: float) -> int:
    """The decimal place of a number's first significant digit: 2 for 0.03, and -1 for 30."""
    return -math.floor(math.log10(abs(value)))


def _cell(sample: Sample, key: str) -> str:
    return format_average(sample.metrics.get(key), metric_format(key), len(sample.runs))


def _difference(sample: Sample, baseline: Sample | None, key: str) -> str:
    if baseline is None:
        return ""
    metric, seeds = metric_format(key), len(sample.runs)
    if seeds == 1:  # a difference has no more decimals than the figures that it is taken from
        decimals = min(len(_cell(each, key).partition(".")[2]) for each in (sample, baseline))
        metric = metric._replace(key="", decimals=decimals)
    return format_average(sample.minus(baseline).get(key), metric, seeds, signed=True)


def _name(sample: Sample) -> str:
    return f"{sample.configuration.overlay} {describe_settings(sample.configuration.tuning)}".rstrip()


def _recovery(sample: Sample, fault: str) -> str:
    """The mean of the recoveries alone would flatter an overlay that sometimes fails to recover."""
    times = [run.recovery[fault] for run in sample.runs if fault in run.recovery]
    recovered = [time for time in times if time is not None]
    if len(recovered) < len(times):
        return f"not yet in {len(times) - len(recovered)} of {len(times)}" if times[1:] else "not yet"
    return format_average(average(recovered) if times else None, MetricFormat(fault, fault), len(times))


def _speed(sample: Sample) -> str:
    speed = sum(run.game_seconds for run in sample.runs) / max(
        sum(run.sim_seconds for run in sample.runs), 1e-9
    )
    return format_average(Average(speed, None), MetricFormat("speed", "speed", 2), seeds=1)


def _describe_range(seconds: Sequence[float]) -> str:
    low, high = min(seconds), max(seconds)
    return f"{low:g} to {high:g} s" if low < high else f"{low:g} s"
