"""What a report draws: where bots died, and how matches went over time."""

from array import array
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from fieldcraft.core.tables import Floats
from fieldcraft.lab.runs.records import Record

MAPS_DRAWN = 4
DEATHS_KEPT = 20_000  # on each of those maps, shared among the bots; more would not change the picture

WINNER, OTHERS = "the winner", "the others"


class Curve:
    """The mean of a series over the matches that lasted so long."""

    def __init__(self) -> None:
        self._sums = np.zeros((3, 0))  # of ones, of times and of values

    def add(self, seconds: Sequence[float], values: Sequence[float]) -> None:
        if (growth := len(values) - self._sums.shape[1]) > 0:
            self._sums = np.pad(self._sums, ((0, 0), (0, growth)))
        self._sums[:, : len(values)] += np.array([[1.0] * len(values), seconds, values])

    def mean(self) -> Floats:
        """The times, and the values."""
        mean: Floats = self._sums[1:] / self._sums[0]
        return mean


class Scenes:
    def __init__(self, bots: int) -> None:
        """`bots` is how many different ones play."""
        self._alone, self._room = bots == 1, 2 * DEATHS_KEPT // bots
        self.deaths = defaultdict[tuple[int, int], "array[float]"](lambda: array("d"))  # [map, bot]: x, y...
        self.curves = defaultdict[tuple[str, int | str], Curve](Curve)  # [series, bot]

    def add_match(self, record: Record) -> None:
        slot, result = record.slot, record.outcome.result
        if slot.map < MAPS_DRAWN:
            for team, x, y in result.deaths_at:
                if len(kept := self.deaths[slot.map, slot.bots[team]]) < self._room:
                    kept.extend((x, y))
        for name, teams in result.series.items():
            for team, values in enumerate(teams):
                # Where one bot plays itself, it tells more to part its teams by how they ended.
                part = WINNER if team == result.winner else OTHERS
                self.curves[name, part if self._alone else slot.bots[team]].add(result.series_seconds, values)
