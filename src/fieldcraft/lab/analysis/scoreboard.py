"""Who won: the counts and the scores of one case."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import add

import numpy as np

from fieldcraft.core.tables import Floats
from fieldcraft.lab.inference.ratings import Meetings
from fieldcraft.lab.planning.plan import Lineup
from fieldcraft.lab.planning.schedule import rotations
from fieldcraft.lab.runs.records import Record


class Scoreboard:
    """It keeps a few bytes for each pair, and nothing for each match."""

    def __init__(self, lineups: Sequence[Lineup]) -> None:
        self.lineups = lineups
        self.matches = self.draws = 0
        self.side_wins = [0] * max(map(len, lineups))
        self.endings = Counter[str]()
        self.played, self.won, self.drawn = Counter[int](), Counter[int](), Counter[int]()  # by bot
        self.points = defaultdict[tuple[int, int], list[float]](lambda: [0, 0.0])  # [map, bot]: teams, sum
        self.fired: dict[int, list[int]] = {}
        self._maps = defaultdict[int, "array[int]"](lambda: array("I"))  # by line-up, for each pair
        self._scores = defaultdict[int, "array[float]"](lambda: array("d"))

    def add_match(self, record: Record) -> None:
        slot, result = record.slot, record.outcome.result
        self.matches += 1
        self.endings[result.ending] += 1
        if result.winner is None:
            self.draws += 1
        else:
            self.side_wins[result.winner] += 1
            self.won[slot.bots[result.winner]] += 1
        for bot, points, fired in zip(slot.bots, record.outcome.points, result.fired, strict=True):
            self.played[bot] += 1
            self.drawn[bot] += 0 < points < 1
            sums = self.points[slot.map, bot]
            sums[0] += 1
            sums[1] += points
            self.fired[bot] = list(map(add, self.fired[bot], fired) if bot in self.fired else fired)

    def add_pair(self, records: Sequence[Record]) -> float:
        """Returns the score of the line-up's first bot."""
        first = records[0].slot
        points = dict.fromkeys(self.lineups[first.lineup], 0.0)
        for slot, outcome in records:
            for bot, earned in zip(slot.bots, outcome.points, strict=True):
                points[bot] += earned
        scores = [earned / len(records) for earned in points.values()]
        self._maps[first.lineup].append(first.map)
        self._scores[first.lineup].extend(scores)
        return scores[0]

    def score(self, bot: int) -> float:
        sums = [sums for (_, owner), sums in self.points.items() if owner == bot]
        return sum(points for _, points in sums) / sum(teams for teams, _ in sums)

    def meetings(self) -> dict[Lineup, Meetings]:
        """For each line-up in which different bots have played a whole pair."""
        found = {}
        for number, maps in sorted(self._maps.items()):
            lineup = self.lineups[number]
            if len(seats := Counter(lineup)) > 1:
                scores = np.reshape(self._scores[number], (len(maps), len(seats))).copy()
                bots, counts = np.array(list(seats.items())).T
                found[lineup] = Meetings(
                    bots, counts, len(rotations(lineup)), np.array(maps, np.int64), scores
                )
        return found


def by_map(maps: Sequence[int] | np.ndarray, values: Floats) -> list[Floats]:
    """The values of each map that has any."""
    order = np.argsort(maps, kind="stable")
    return np.split(values[order], np.flatnonzero(np.diff(np.take(maps, order))) + 1)
