"""The charts in a run's report: time series, maps of where bots died, and Morris's regression."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.patches import PathPatch
from scipy import ndimage

from fieldcraft.core.report import chart_style as style
from fieldcraft.core.tables import Floats
from fieldcraft.lab.stats.morris_anova import GroupAnalysis, regression_points
from fieldcraft.lab.stats.totals import ChartData
from fieldcraft.maps.drawing import FLOOR, WALL, filled_path, rings_of
from fieldcraft.maps.level import Level

_MAX_LINES = 12
_LEGEND_WIDTH, _LEGEND_SAMPLE = 48, 7  # letters: of a whole row, and of the sample before each name
_LEGEND_ROW = 0.22  # inches
_MAX_NAME = 36  # letters of a name in a chart
_MAX_PANELS_PER_MAP = 4  # with more bots, the deaths of all of them share one panel
_MAX_DOTS = 150  # if any panel has more deaths, all panels are heat maps, so that they can be compared
_HEAT_CELLS = 128  # along a map's longer side
_HEAT = LinearSegmentedColormap.from_list(
    "heat", [f"{style.ORANGE}00", f"{style.ORANGE}c0", style.VERMILION, "#5c1300"]
)
_MINUTES_FROM = 600  # seconds
_MARKERS = "osD^vP"


def draw_series(data: ChartData, names: Sequence[str], order: Sequence[int]) -> list[Markup]:
    """Draw a chart for each of the game's time series, with a line for the first few bots in `order`."""
    series = list(dict.fromkeys(name for name, _ in data.series))
    if not series:
        return []
    present = {owner for _, owner in data.series}
    outcomes = sorted(owner for owner in present if isinstance(owner, str))[::-1]  # in self-play
    owners: list[int | str] = [*outcomes, *(bot for bot in order if bot in present)]
    del owners[_MAX_LINES:]
    longest = max(curve.mean()[0, -1] for curve in data.series.values())
    unit, seconds = ("minutes", 60) if longest >= _MINUTES_FROM else ("seconds", 1)
    labels = [owner if isinstance(owner, str) else _shortened(names[owner]) for owner in owners]
    charts = []
    for name in series:
        title = name.replace("_", " ").capitalize()
        with style.new_figure(height=2.4 + _legend_height(labels)) as figure:
            axes = figure.subplots()
            for index, owner in enumerate(owners):
                times, values = data.series[name, owner].mean()
                axes.plot(
                    times / seconds,
                    values,
                    color=style.series_colour(index),
                    linestyle=style.line_style(index),
                )
            axes.set(title=title, xlabel=f"game {unit}", xlim=(0, None))
            figure.legend(axes.lines, labels, loc="outside lower center", ncols=_legend_columns(labels))
            charts.append(style.inline_svg(figure, f"{title} over the time of a match"))
    return charts


def draw_deaths(
    data: ChartData, names: Sequence[str], levels: Mapping[int, Level]
) -> list[tuple[str, Markup]]:
    """Draw where bots died: a caption and a chart for each map and bot. `levels` are the maps, by number."""
    panels: list[tuple[str, Level, Floats]] = []
    for number, level in levels.items():
        spots = {
            names[bot]: np.reshape(kept, (-1, 2))
            for (map_number, bot), kept in sorted(data.deaths.items())
            if map_number == number
        }
        if len(spots) > _MAX_PANELS_PER_MAP:
            spots = {"All bots": np.concatenate(list(spots.values()))}
        panels += [(f"{who} on {level.name}", level, points) for who, points in spots.items()]
    as_dots = all(len(points) <= _MAX_DOTS for *_, points in panels)
    charts = []
    for title, level, points in panels:
        left, top, right, bottom = level.bounds
        with style.new_figure(height=style.CHART_WIDTH * min((bottom - top) / (right - left), 1.0)) as figure:
            figure.set_layout_engine("none")
            _draw_death_map(figure.add_axes((0, 0, 1, 1)), level, points, as_dots=as_dots)
            charts.append((title, style.inline_svg(figure, f"Where bots died: {title}")))
    return charts


def draw_regression(analysis: GroupAnalysis) -> Markup | None:
    """Plot each bot's mean score against its conditions per rule, with each group's regression line."""
    if not analysis.regressions:
        return None
    labels = list(map(_shortened, analysis.groups))
    with style.new_figure(height=3 + _legend_height(labels)) as figure:
        axes = figure.subplots()
        handles = {}
        for index, group in enumerate(analysis.groups):
            x, y = np.reshape(regression_points(group, analysis.bots.values()), (-1, 2)).T
            colour = style.series_colour(index)
            (handles[group],) = axes.plot(x, y, _MARKERS[index % len(_MARKERS)], color=colour)
            if group in analysis.regressions:
                ends = np.array([x.min(), x.max()])
                axes.plot(ends, np.polyval(analysis.regressions[group], ends), color=colour)
        axes.set(xlabel="conditions per rule", ylabel="mean score as first team")
        figure.legend(
            list(handles.values()), labels, loc="outside lower center", ncols=_legend_columns(labels)
        )
        return style.inline_svg(figure, "Mean score against conditions per rule, with a line for each group")


def _shortened(name: str) -> str:
    """A name that fits a legend. Its middle goes, since versions of a bot often differ only at the end."""
    half = _MAX_NAME // 2
    return name if len(name) <= _MAX_NAME else f"{name[:half]}\N{HORIZONTAL ELLIPSIS}{name[1 - half :]}"


def _legend_columns(labels: Sequence[str]) -> int:
    return max(_LEGEND_WIDTH // (max(map(len, labels)) + _LEGEND_SAMPLE), 1)


def _legend_height(labels: Sequence[str]) -> float:
    """In inches."""
    return _LEGEND_ROW * math.ceil(len(labels) / _legend_columns(labels))


def _draw_death_map(axes: Axes, level: Level, deaths: Floats, *, as_dots: bool) -> None:
    left, top, right, bottom = level.bounds
    axes.fill([left, right, right, left], [top, top, bottom, bottom], color=WALL, linewidth=0)
    floor = axes.add_patch(PathPatch(filled_path(rings_of(level.floor)), color=FLOOR, linewidth=0))
    if as_dots:
        axes.plot(*deaths.T, "o", color=style.VERMILION, markersize=4)
    else:
        cell = max(right - left, bottom - top) / _HEAT_CELLS
        cells = math.ceil((bottom - top) / cell), math.ceil((right - left) / cell)
        counts, _, _ = np.histogram2d(deaths[:, 1], deaths[:, 0], cells, [(top, bottom), (left, right)])
        heat = ndimage.gaussian_filter(counts, 1)
        image = axes.imshow(heat, _HEAT, PowerNorm(0.6), origin="lower", extent=(left, right, top, bottom))
        image.set(interpolation="bilinear", zorder=2, clip_path=floor)
    axes.set(
        xlim=(left, right), ylim=(top, bottom) if level.y_up else (bottom, top), aspect="equal", anchor="NW"
    )
    axes.set_axis_off()
