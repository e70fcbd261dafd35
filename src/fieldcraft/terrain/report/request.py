"""What the user asks of a report. This module is quick to import: the report's code is loaded on use."""

from typing import TYPE_CHECKING

from fieldcraft.core.files import FileName
from fieldcraft.maps.level import Level
from fieldcraft.terrain.pipeline import Pipeline

if TYPE_CHECKING:
    from fieldcraft.terrain.report.level_report import LevelReport
    from fieldcraft.terrain.report.places import PlaceSelectors

REPORT_ENDING = ".html"


class ReportRequest:
    """A report's options. The report is kept, so that a page and the terminal share one."""

    def __init__(self, spawns: "PlaceSelectors", objectives: "PlaceSelectors", since: Level | None) -> None:
        self._spawns = spawns
        self._objectives = objectives
        self._since = since
        self._reports: dict[Pipeline, LevelReport] = {}

    @property
    def has_options(self) -> bool:
        """Whether anything was given that only a report can use."""
        chosen = (self._spawns, self._objectives)
        return self._since is not None or not all(isinstance(given, tuple) and not given for given in chosen)

    def report_on(self, pipeline: Pipeline) -> "LevelReport":
        from fieldcraft.terrain.report.level_report import build_report

        if pipeline not in self._reports:
            self._reports[pipeline] = build_report(pipeline, self._spawns, self._objectives, self._since)
        return self._reports[pipeline]


def is_report_file(path: FileName) -> bool:
    """Whether a file's name asks for a report."""
    return str(path).lower().endswith(REPORT_ENDING)
