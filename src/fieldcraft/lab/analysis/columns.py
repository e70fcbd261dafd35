"""The game's own figures, such as kills and points held: by bot, and how well each foretells the winner."""

from collections import defaultdict
from collections.abc import Sequence

from fieldcraft.lab.inference.estimates import Sample
from fieldcraft.lab.runs.records import Record

STEP_COST, MEMORY_COST = "microseconds_per_step", "bytes_per_bot"


class Columns:
    """Each sample has one value for each pair, since the matches of a pair are not independent."""

    def __init__(self) -> None:
        self.of_bots = defaultdict[tuple[int, str], Sample](Sample)
        self.leaders = defaultdict[str, Sample](Sample)  # the points of the team that had most
        self.network = defaultdict[str, Sample](Sample)

    def add_pair(self, records: Sequence[Record]) -> None:
        of_bots = defaultdict[tuple[int, str], list[float]](list)
        leaders, network = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
        for slot, outcome in records:
            result, points = outcome.result, outcome.points
            for name in result.teams[0]:
                values = [team[name] for team in result.teams]
                for bot, value in zip(slot.bots, values, strict=True):
                    of_bots[bot, name].append(value)
                if values.count(most := max(values)) == 1:
                    leaders[name].append(points[values.index(most)])
            for bot, cost in zip(slot.bots, result.costs, strict=False):
                of_bots[bot, STEP_COST].append(cost.seconds_per_step * 1e6)
                of_bots[bot, MEMORY_COST].append(cost.bytes_per_bot)
            for name, value in result.network.items():
                network[name].append(value)

        place = records[0].slot.map
        for key, values in of_bots.items():
            self.of_bots[key].add(place, sum(values) / len(values))
        for samples, gathered in ((self.leaders, leaders), (self.network, network)):
            for name, values in gathered.items():
                samples[name].add(place, sum(values) / len(values))
