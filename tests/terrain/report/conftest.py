from dataclasses import replace

import pytest
import shapely

import fieldcraft as fc
from fieldcraft.terrain.analysis import report_on
from fieldcraft.terrain.report.level_report import report_as_json
from fieldcraft.terrain.report.request import ReportRequest


@pytest.fixture
def marked():
    """Make a level of a shape or of another level, with a marker for each (name, x, y)."""

    def marked(floor, *points, **changes):
        level = floor if isinstance(floor, fc.Level) else fc.Level.from_shape(floor)
        markers = tuple(fc.Marker(shapely.Point(x, y), name) for name, x, y in points)
        return replace(level, markers=markers, **changes)

    return marked


@pytest.fixture
def report():
    """A level's report, as --json gives it."""

    def report(level, *, radius=0.0, spawns=(), objectives=(), since=None):
        request = ReportRequest(spawns, objectives, since)
        return report_as_json(report_on(fc.analyze(level, radius=radius), request))

    return report
