"""The overlay benchmark's HTML report, with its charts."""

from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from fieldcraft.core.report.chart_style import MUTED, RULE, inline_svg, new_figure, series_colour
from fieldcraft.core.report.render import render
from fieldcraft.lab.netbench import results
from fieldcraft.lab.netbench.results import OverlayRun
from fieldcraft.lab.netbench.workload import BenchmarkSettings

_QUALITY = ("recall", "precision", "update_age", "neighbours")
_BANDWIDTH = ("bytes_up", "bytes_up_max", "bytes_down", "server_bytes_up")
_PLAY = ("kill_rate", "hit_rate")
_OVER_TIME = {
    "recall": "Recall",
    "precision": "Precision",
    "components": "Components",
    "neighbours": "Neighbours",
}
_MARKERS = "os^Dv"
_FORMATS = {figure.key: figure for figure in results.METRIC_FORMATS}


def render_report(runs: Sequence[OverlayRun], workload: str, seed: int, settings: BenchmarkSettings) -> str:
    """The report as HTML: charts against the number of peers, then a section for each number."""
    groups = results.by_population(runs)
    charts = {"Quality": _QUALITY, "Bandwidth": _BANDWIDTH, "The effect on play": _PLAY}
    return render(
        Path(__file__).with_name("report.html"),
        headline=_headline(groups[max(groups)]),
        workload=workload,
        seed=seed,
        link_name=settings.link,
        link=settings.link_model,
        span=results.describe_span(runs, settings.network_warm_up),
        changed=settings.model_dump(exclude_defaults=True, exclude={"overlay", "link", "duration"}),
        charts={
            title: _against_population(runs, keys, title)
            for title, keys in charts.items()
            if any(keys[0] in run.metrics for run in runs)
        },
        populations=[
            (peers, [run.overlay for run in group], results.metric_rows(group), _over_time(group, settings))
            for peers, group in groups.items()
        ],
        tolerance=results.RECOVERY_TOLERANCE if runs[0].recovery else None,
    )


def _headline(runs: Sequence[OverlayRun]) -> str:
    measured = [run for run in runs if "recall" in run.metrics]
    if not measured:
        return f"{runs[0].peers:,} players, with no network in the way"
    recalls = ", ".join(f"{run.metrics['recall']:.1%} over {run.overlay}" for run in measured)
    neighbours = sum(run.metrics["neighbours"] for run in measured) / len(measured)
    return f"With {runs[0].peers:,} peers of {neighbours:.0f} neighbours each, recall is {recalls}"


def _against_population(runs: Sequence[OverlayRun], keys: Sequence[str], title: str) -> Markup:
    """Chart metrics against the number of peers. With only one number, show the overlays side by side."""
    names = list(dict.fromkeys(run.overlay for run in runs))
    populations = list(results.by_population(runs))
    with new_figure(height=2.9) as figure:
        for axes, key in zip(figure.subplots(1, len(keys)), keys, strict=True):
            for index, name in enumerate(names):
                points = {
                    run.peers if populations[1:] else index: value * _FORMATS[key].scale
                    for run in runs
                    if run.overlay == name and (value := results.metric_value(run, key)) is not None
                }
                axes.plot(
                    list(points),
                    list(points.values()),
                    marker=_MARKERS[index % len(_MARKERS)],
                    color=series_colour(index),
                    clip_on=False,
                    fillstyle="none" if populations[1:] else "full",
                    in_layout=False,  # an empty line that is not clipped has no bounds
                )
            axes.set_title(_FORMATS[key].label)
            if populations[1:]:
                axes.set(xlabel="Peers", xscale="log")
                labels = [f"{peers:,}" for peers in populations]
                axes.set_xticks(populations, labels, rotation=45 * (len(populations) > 3))
                axes.minorticks_off()
            else:
                axes.set(xlabel=f"{populations[0]:,} peers", xlim=(-1, len(names)), xticks=[])
            _set_y_axis(axes, key)
        _add_legend(figure, names)
        return inline_svg(figure, f"{title} against the number of peers")


def _over_time(runs: Sequence[OverlayRun], settings: BenchmarkSettings) -> Markup | None:
    if not runs[0].series:
        return None
    with new_figure(height=2.7) as figure:
        for axes, (key, title) in zip(figure.subplots(1, len(_OVER_TIME)), _OVER_TIME.items(), strict=True):
            for index, run in enumerate(runs):
                axes.plot(run.series["seconds"], run.series[key], color=series_colour(index), linewidth=1.3)
            for start, end in results.fault_times(settings).values():
                axes.axvspan(start, end, facecolor=RULE, edgecolor=MUTED, linestyle=":", alpha=0.7)
            axes.set(title=title, xlabel="Seconds", xlim=(0, runs[0].game_seconds))
            _set_y_axis(axes, key)
        _add_legend(figure, [run.overlay for run in runs])
        return inline_svg(
            figure, f"Recall, precision, components and neighbours over time, with {runs[0].peers} peers"
        )


def _set_y_axis(axes: Axes, key: str) -> None:
    """Scale the y axis: down from 1 for recall and precision, and up from 0 for the other metrics."""
    low, high = axes.get_ylim()
    if key in ("recall", "precision"):
        axes.set_ylim(min(low, 0.95), 1.0 + (1.0 - min(low, 0.95)) / 50)
    else:
        axes.set_ylim(0, max(1.1 * high, 1))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=(1, 2, 5, 10), integer=key == "components"))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))


def _add_legend(figure: Figure, names: Sequence[str]) -> None:
    figure.legend(figure.axes[0].lines, names, loc="outside upper left", ncols=min(len(names), 6))
