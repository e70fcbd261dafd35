"""The overlay benchmark's HTML report, with its charts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter

from fieldcraft.core.report.chart_style import MUTED, RULE, inline_svg, new_figure, series_colour
from fieldcraft.core.report.render import render
from fieldcraft.core.report.summary import Picture
from fieldcraft.lab.netbench import summary
from fieldcraft.lab.netbench.averages import UPLOAD, Condition, Sample, pareto_front
from fieldcraft.lab.netbench.plan import OverlayPlan, settings_of
from fieldcraft.lab.netbench.results import RECOVERY_TOLERANCE, fault_times
from fieldcraft.net.metric_formats import TOTAL_UPLOAD, metric_format

_COST_LABELS = {
    UPLOAD: "Upload of each player (kB/s)",
    TOTAL_UPLOAD: "Upload in all, with the server's, per player (kB/s)",
}
_AGAINST_PEERS = (
    "recall",
    "update_age",
    "neighbours",
    UPLOAD,
    "bytes_up_max",
    "bytes_down",
    "server_bytes_up",
)
_OVER_TIME = {
    "recall": "Recall",
    "precision": "Precision",
    "components": "Components",
    "neighbours": "Neighbours",
}
_MARKERS = "os^Dv"
_HOLLOW: dict[str, Any] = {"linestyle": "", "fillstyle": "none", "alpha": 0.55}
_CHART_WIDTH = 4.6  # inches: two fit side by side on a desktop, and one stays legible on a phone
_SMALL_WIDTH = 3.2
_MAX_CHARTED = 24  # conditions; a chart takes a tenth of a second, and nobody reads hundreds
_LOG_MARGIN = 1.5  # the factor by which a logarithmic axis extends beyond its data


def render_report(plan: OverlayPlan, conditions: Sequence[Condition]) -> str:
    """The report as HTML: quality against bandwidth, then growth with the peers, then the tables."""
    links = {settings_of(each).link_model for each in plan.configurations}
    given = {
        name: value for name, value in plan.settings.items() if name not in ("overlay", "link", "duration")
    }
    charted = conditions[-_MAX_CHARTED:]
    return render(
        Path(__file__).with_name("report.html"),
        headline=summary.headline(conditions),
        plan=plan,
        link_name=summary.describe_link(plan),
        has_matrix=any(each.files for each in plan.configurations),
        link=links.pop() if len(links) == 1 else None,
        seeds=list({condition.peers: condition.seeds for condition in conditions}.values()),
        span=summary.describe_span(conditions),
        intervals=summary.describe_intervals(conditions),
        changed=[summary.describe_settings({name: given[name]}) for name in given]
        + summary.describe_overrides(plan),
        has_curves=conditions[0].has_curves,
        uncharted=len(conditions) - len(charted),
        curves=[(summary.describe_condition(each), _curves(each)) for each in reversed(charted)],
        growth=_growth(charted),
        details=[
            {
                "title": summary.describe_condition(condition),
                "sweeps": summary.sweep_tables(condition) if condition.has_curves else [],
                "metrics": summary.metric_table(condition),
                "charts": _over_time(condition) if index >= len(conditions) - _MAX_CHARTED else [],
            }
            for index, condition in enumerate(conditions)
        ],
        tolerance=RECOVERY_TOLERANCE
        if any(each.samples[0].runs[0].recovery for each in conditions)
        else None,
    )


def main_charts(condition: Condition) -> list[Picture]:
    """The report's first charts, of quality against bandwidth, as images that can leave its page."""
    description = f"Quality against bandwidth, with {summary.describe_condition(condition)}"
    charts = (_curve(condition, condition.quality, cost) for cost in condition.costs)
    return [Picture(chart.encode(errors="replace"), "image/svg+xml", description) for chart in charts]


def _curves(condition: Condition) -> list[Markup]:
    """Charts of quality against bandwidth. Recall is often near 1 for all, so the error is shown too."""
    qualities = [condition.quality, *["position_error"] * (condition.quality == "recall")]
    qualities += ["hit_disagreement"] * condition.has("hit_disagreement")
    return [_curve(condition, quality, cost) for quality in qualities for cost in condition.costs]


def _curve(condition: Condition, quality: str, cost: str) -> Markup:
    label, costs = metric_format(quality).label, []
    with new_figure(height=3.2, width=_CHART_WIDTH) as figure:
        axes = figure.subplots()
        for index, overlay in enumerate(condition.overlays):
            measured = [sample for sample in condition.overlays[overlay] if quality in sample.metrics]
            sending = [sample for sample in measured if cost in sample.metrics and sample.mean(cost)]
            front = pareto_front(sending, cost, quality)
            beaten = [sample for sample in sending if sample not in front]
            for samples, style in ((front, _style(index)), (beaten, _style(index) | _HOLLOW)):
                xs, x_margins = _scaled(samples, cost)
                ys, y_margins = _scaled(samples, quality)
                axes.errorbar(xs, ys, y_margins, x_margins, elinewidth=1, **style)
                costs += xs
            if free := [sample for sample in measured if sample not in sending]:  # a log axis has no 0
                axes.axhline(_scaled(free, quality)[0][0], color=series_colour(index), linestyle="--")
        axes.set(title=label, xlabel=_COST_LABELS[cost], xscale="log")
        low, high = min(costs, default=1) / _LOG_MARGIN, max(costs, default=10) * _LOG_MARGIN
        axes.set_xlim(low, high)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if high > 30 * low else (1, 2, 3, 5)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axes.xaxis.set_minor_locator(NullLocator())
        _finish(axes, quality, condition)
        return inline_svg(figure, f"{label} against bandwidth, with {summary.describe_condition(condition)}")


def _growth(conditions: Sequence[Condition]) -> list[Markup]:
    """Charts against the number of peers, if nothing else varies."""
    first = conditions[0]
    if (
        len(conditions) == 1
        or first.has_curves
        or any(each.settings != first.settings for each in conditions)
    ):
        return []
    charts, populations = [], [condition.peers for condition in conditions]
    for key in filter(first.has, dict.fromkeys((first.quality, *_AGAINST_PEERS))):
        with new_figure(height=2.6, width=_SMALL_WIDTH) as figure:
            axes, label = figure.subplots(), metric_format(key).label
            for index in range(len(first.samples)):
                samples = [each.samples[index] for each in conditions if key in each.samples[index].metrics]
                peers = [sample.configuration.peers for sample in samples]
                axes.errorbar(peers, *_scaled(samples, key), elinewidth=1, fillstyle="none", **_style(index))
            axes.set(title=label.removesuffix(" after the warm-up (%)"), xlabel="Peers", xscale="log")
            axes.set_xticks(
                populations, [f"{size:,}" for size in populations], rotation=45 * (len(populations) > 3)
            )
            axes.minorticks_off()
            _finish(axes, key, first)
            charts.append(inline_svg(figure, f"{label} against the number of peers"))
    return charts


def _over_time(condition: Condition) -> list[Markup]:
    """Charts of the first seed's runs, with each overlay's best settings."""
    samples = [
        sample for sample in map(condition.best, condition.overlays) if sample and sample.runs[0].series
    ]
    charts = []
    for key, title in _OVER_TIME.items() if samples else ():
        with new_figure(height=2.3, width=_CHART_WIDTH) as figure:
            axes = figure.subplots()
            for index, sample in enumerate(samples):
                series = sample.runs[0].series
                axes.plot(series["seconds"], series[key], color=series_colour(index), linewidth=1.3)
            for start, end in fault_times(settings_of(samples[0].configuration)).values():
                axes.axvspan(start, end, facecolor=RULE, edgecolor=MUTED, linestyle=":", alpha=0.7)
            axes.set(title=title, xlabel="Seconds", xlim=(0, samples[0].runs[0].game_seconds))
            _finish(axes, key, condition)
            charts.append(
                inline_svg(figure, f"{title} over time, with {summary.describe_condition(condition)}")
            )
    return charts


def _scaled(samples: Sequence[Sample], key: str) -> tuple[list[float], list[float]]:
    """The means of a metric and the half-widths of their intervals, in the unit of its label."""
    scale, values = metric_format(key).scale, [sample.metrics[key] for sample in samples]
    margins = [value.interval[1] - value.mean if value.interval else 0 for value in values]
    return [value.mean * scale for value in values], [margin * scale for margin in margins]


def _style(index: int) -> dict[str, Any]:
    return {"color": series_colour(index), "marker": _MARKERS[index % len(_MARKERS)], "markersize": 5}


def _finish(axes: Axes, key: str, condition: Condition) -> None:
    """Add the legend, and scale the y axis: down from 1 for recall and precision, and otherwise up from 0."""
    low, high = axes.get_ylim()
    if key in ("recall", "precision"):
        low = min(max(low, -0.02), 0.95)
        axes.set_ylim(low, 1.0 + (1.0 - low) / 25)
    else:
        axes.set_ylim(0, max(1.05 * high, 1))
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=(1, 2, 5, 10), integer=key == "components"))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    names = list(condition.overlays)
    handles = [Line2D([], [], **_style(index)) for index in range(len(names))]
    columns = 3 if max(map(len, names)) <= len("bubblestorm") else 1
    axes.figure.legend(
        handles,
        names,
        loc="outside lower center",
        ncols=columns,
        fontsize=9,
        columnspacing=0.8,
        handlelength=1.2,
    )
