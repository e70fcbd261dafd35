"""The HTML report of the awareness experiment."""

from pathlib import Path

import numpy as np
from markupsafe import Markup

from fieldcraft.core.report.chart_style import INK, MUTED, inline_svg, new_figure, series_colour
from fieldcraft.core.report.render import render
from fieldcraft.lab.tuning.awareness.analysis import AwarenessResult
from fieldcraft.lab.tuning.awareness.design import EXPERIMENTS
from fieldcraft.lab.tuning.result import format_points

_SCATTER = (0.14, 0.36)  # of a row: how far below its interval the dots of single searches lie


def render_awareness_report(result: AwarenessResult) -> str:
    """The text of report.html."""
    experiment = EXPERIMENTS[result.study]
    return render(
        Path(__file__).with_suffix(".html"),
        result=result,
        charts=_charts(result),
        searched=experiment.searched_arms,
        mode=experiment.mode,
        sparring=[Path(opponent).stem for opponent in experiment.tuning_opponents],
        points=format_points,
    )


def _charts(result: AwarenessResult) -> list[Markup]:
    """Each arm's score, and its difference from the aware arm, with intervals."""
    aware = np.array([champion.score for champion in result.arms["aware"].champions])
    with new_figure(height=3.4) as left, new_figure(height=3.4) as right:
        scores, gains = left.subplots(), right.subplots()
        for row, (name, arm) in enumerate(result.arms.items()):
            each = np.array([champion.score for champion in arm.champions])
            marks = [(scores, each, arm.score, arm.interval)]
            if contrast := result.contrasts.get(name):
                marks.append((gains, aware - each, contrast.difference, contrast.interval))
            for axes, singles, mean, interval in marks:
                heights = row + np.linspace(*_SCATTER, len(singles))
                axes.plot(100 * singles, heights, ".", color=series_colour(row), alpha=0.55)
                axes.plot(100 * np.array(interval), [row, row], color=series_colour(row), linewidth=3)
                axes.plot(100 * mean, row, "o", color=INK)
        scores.axvline(100 * result.start_score, color=MUTED, linestyle="--", linewidth=1)
        gains.axvline(0, color=INK, linewidth=1)
        scores.set(title="Score in the test", xlabel="% (dashed: where every search began)")
        gains.set(title="The aware arm, less this one", xlabel="Points of score")
        for axes in (scores, gains):
            axes.set_yticks(range(len(result.arms)), list(result.arms))
            axes.set_ylim(len(result.arms) - 0.4, -0.5)
        return [
            inline_svg(left, "Each arm's score, with its interval"),
            inline_svg(right, "Each arm's difference from the aware arm, with its interval"),
        ]
