"""The report's charts."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from scipy import ndimage

from fieldcraft.core.tables import Floats
from fieldcraft.lab.analysis.morris import GroupAnalysis
from fieldcraft.lab.analysis.scenes import Scenes
from fieldcraft.lab.pages import palette
from fieldcraft.lab.pages.charts import PAGE_WIDTH, inline_svg, new_figure
from fieldcraft.maps.level import Level
from fieldcraft.terrain.export.drawing import FLOOR, WALL, filled, rings_of

MOST_CURVES = 12

_PANELS_ACROSS = 2
_MOST_BOTS_APART = 4  # with more, the deaths of all share one picture
_FEW_DEATHS = 150  # in the fullest picture, up to which each is a dot
_HEAT_CELLS = 128  # along a map's longer side
_HEAT = LinearSegmentedColormap.from_list(
    "heat", [f"{palette.ORANGE}00", f"{palette.ORANGE}c0", palette.VERMILION, "#5c1300"]
)
_MINUTES_FROM = 600  # seconds
_MARKERS = "osD^vP"


def draw_series(scenes: Scenes, names: Sequence[str], order: Sequence[int]) -> Markup | None:
    """A panel for each series, with a line for the first few bots of `order`."""
    series = list(dict.fromkeys(name for name, _ in scenes.curves))
    if not series:
        return None
    present = {owner for _, owner in scenes.curves}
    parts = sorted(owner for owner in present if isinstance(owner, str))[::-1]
    owners: list[int | str] = [*parts, *(bot for bot in order if bot in present)]
    del owners[MOST_CURVES:]
    longest = max(curve.mean()[0, -1] for curve in scenes.curves.values())
    unit, seconds = ("minutes", 60) if longest >= _MINUTES_FROM else ("seconds", 1)
    with new_figure(height=0.4 + 2.4 * math.ceil(len(series) / _PANELS_ACROSS)) as figure:
        for name, axes in zip(series, _panels(figure, len(series)), strict=True):
            for place, owner in enumerate(owners):
                times, values = scenes.curves[name, owner].mean()
                axes.plot(
                    times / seconds, values, color=palette.colour(place), linestyle=palette.dashes(place)
                )
            axes.set(title=name.replace("_", " ").capitalize(), xlabel=f"game {unit}", xlim=(0, None))
        labels = [owner if isinstance(owner, str) else names[owner] for owner in owners]
        figure.legend(axes.lines, labels, loc="outside upper left", ncols=min(len(labels), 6))
        return inline_svg(figure, "Each team's figures over the time of a match")


def draw_deaths(scenes: Scenes, names: Sequence[str], levels: Mapping[int, Level]) -> Markup | None:
    panels: list[tuple[str, Level, Floats]] = []
    for number, level in levels.items():
        spots = {
            names[bot]: np.reshape(kept, (-1, 2))
            for (place, bot), kept in sorted(scenes.deaths.items())
            if place == number
        }
        if len(spots) > _MOST_BOTS_APART:
            spots = {"All bots": np.concatenate(list(spots.values()))}
        panels += [(f"{who} on {level.name}", level, points) for who, points in spots.items()]
    if not panels:
        return None
    tallest = max(
        (level.bounds[3] - level.bounds[1]) / (level.bounds[2] - level.bounds[0]) for _, level, _ in panels
    )
    as_dots = max(len(points) for *_, points in panels) <= _FEW_DEATHS  # all alike, so that they compare
    row = 0.35 + PAGE_WIDTH / _PANELS_ACROSS * min(tallest, 1.0)
    with new_figure(height=row * math.ceil(len(panels) / _PANELS_ACROSS)) as figure:
        for (title, level, points), axes in zip(panels, _panels(figure, len(panels)), strict=True):
            _draw_level(axes, level, points, as_dots=as_dots)
            axes.set_title(title)
        return inline_svg(figure, "Where on each map the bots died")


def draw_regression(analysis: GroupAnalysis) -> Markup | None:
    if not analysis.regressions:
        return None
    with new_figure(height=3.4, width=7) as figure:
        axes, handles = figure.subplots(), {}
        for place, group in enumerate(analysis.groups):
            points = [
                (bot.conditions_per_rule, bot.as_first_team.mean)
                for bot in analysis.bots.values()
                if bot.group == group and bot.conditions_per_rule is not None and bot.as_first_team
            ]
            (x, y), colour = np.reshape(points, (-1, 2)).T, palette.colour(place)
            (handles[group],) = axes.plot(x, y, _MARKERS[place % len(_MARKERS)], color=colour)
            if group in analysis.regressions:
                ends = np.array([x.min(), x.max()])
                axes.plot(ends, np.polyval(analysis.regressions[group], ends), color=colour)
        axes.set(xlabel="conditions per rule", ylabel="mean score as first team")
        figure.legend(list(handles.values()), list(handles), loc="outside right upper")
        return inline_svg(figure, "Mean score against conditions per rule, with a line for each group")


def _panels(figure: Figure, count: int) -> list[Axes]:
    rows = math.ceil(count / _PANELS_ACROSS)
    return [figure.add_subplot(rows, _PANELS_ACROSS, place + 1) for place in range(count)]


def _draw_level(axes: Axes, level: Level, deaths: Floats, *, as_dots: bool) -> None:
    left, top, right, bottom = level.bounds
    axes.fill([left, right, right, left], [top, top, bottom, bottom], color=WALL, linewidth=0)
    floor = axes.add_patch(PathPatch(filled(rings_of(level.floor)), color=FLOOR, linewidth=0))
    if as_dots:
        axes.plot(*deaths.T, "o", color=palette.VERMILION, markersize=4)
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
