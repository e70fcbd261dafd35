"""Running totals of a run's matches. They keep a few bytes for each pair, and no match itself."""

import hashlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from operator import add
from statistics import fmean

import numpy as np

from fieldcraft.core.tables import Floats
from fieldcraft.games.results import MatchResult
from fieldcraft.lab.outcome import MatchRecord
from fieldcraft.lab.plan.model import Lineup, RunPlan
from fieldcraft.lab.plan.schedule import rotations
from fieldcraft.lab.stats.early_stopping import SequentialTest
from fieldcraft.lab.stats.intervals import RunningSums, StratifiedSample
from fieldcraft.lab.stats.morris_anova import MorrisTotals
from fieldcraft.lab.stats.ratings import LineupScores

MAPS_DRAWN = 4  # a report shows where bots died on the first few maps only
_DEATHS_KEPT = 20_000  # on each of those maps, shared among the bots; more would not change the picture


class RunTotals:
    """The totals of a whole run. With `in_detail` false, it keeps only what the verdicts need."""

    def __init__(self, plan: RunPlan, *, in_detail: bool = True) -> None:
        self.plan = plan
        self.cases = [CaseTotals(case.lineups) for case in plan.cases]
        self.matches = self.bot_ticks = 0
        self.sim_seconds = 0.0
        self.failures: dict[int, str] = {}  # the first error of each Python bot that forfeited a match
        self.single_match: MatchResult | None = None  # the result, if the run is just one match
        self.is_settled = False  # whether the sequential test says to stop early
        self.hash = hashlib.blake2b(digest_size=8)  # of the matches' digests, in order
        self._in_detail = in_detail
        self._pair_sizes = [[len(rotations(lineup)) for lineup in case.lineups] for case in plan.cases]
        self._pair: list[MatchRecord] = []  # the matches of the pair that is not yet complete
        self._round: list[float] = []  # the scores that the sequential test has not yet seen
        self._sequential_test = SequentialTest(plan.margin)

    def add(self, record: MatchRecord) -> None:
        """Count the next match. Matches must arrive in the order of the schedule."""
        self._add_match(record)
        self._pair.append(record)
        if len(self._pair) == self._pair_sizes[record.slot.case][record.slot.lineup]:
            self.add_pair(self._pair)
            self._pair = []

    def add_group(self, by_rotation: Sequence[Sequence[MatchRecord]]) -> None:
        """Count matches of one line-up on one map, from a CSV file, given for each rotation of the line-up.

        One match in each rotation is a pair. If there are more, nothing says which belong together, so they
        count as independent matches. If a rotation has none, the matches count towards no verdict.
        """
        records = list(chain.from_iterable(by_rotation))
        for record in records:
            self._add_match(record)
        if not all(by_rotation):
            return
        if len(records) == len(by_rotation):
            self.add_pair(records)
            return
        case = self.cases[records[0].slot.case]
        case.scoreboard.add_unpaired(by_rotation)
        for record in records if self._in_detail else ():
            case.columns.add_pair([record])

    def _add_match(self, record: MatchRecord) -> None:
        slot, outcome = record
        case = self.cases[slot.case]
        self.matches += 1
        self.bot_ticks += outcome.result.bot_ticks
        self.sim_seconds += outcome.sim_seconds
        self.hash.update(outcome.result.digest.encode())
        if self.plan.kind == "match":
            self.single_match = outcome.result
        for team in outcome.offenders:
            self.failures.setdefault(slot.bots[team], outcome.reason)
        case.scoreboard.add_match(record)
        if self._in_detail:
            case.chart_data.add_match(record)
            case.morris.add_match(record)

    def add_pair(self, records: list[MatchRecord]) -> None:
        """Count a complete pair, which is the unit of every interval. `add` calls this itself."""
        plan, case = self.plan, self.cases[records[0].slot.case]
        score = case.scoreboard.add_pair(records)
        if self._in_detail:
            case.columns.add_pair(records)
        if plan.stop_early:
            self._round.append(score)
            if len(self._round) == (plan.pairs if plan.generated else plan.map_count):
                scores = [fmean(self._round)] if plan.generated else self._round
                self.is_settled = self._sequential_test.update(scores)
                self._round = []


class CaseTotals:
    """The totals of one case, which is one combination of settings."""

    def __init__(self, lineups: Sequence[Lineup]) -> None:
        self.scoreboard = Scoreboard(lineups)
        self.columns = ColumnSamples()
        self.chart_data = ChartData(len(set().union(*lineups)))
        self.morris = MorrisTotals()


class Scoreboard:
    """The wins, draws and scores of one case. Bots and maps are numbered as in the plan."""

    def __init__(self, lineups: Sequence[Lineup]) -> None:
        self.lineups = lineups
        self.matches = self.draws = 0
        self.side_wins = [0] * max(map(len, lineups))
        self.endings = Counter[str]()
        self.played, self.won, self.drawn = Counter[int](), Counter[int](), Counter[int]()  # by bot
        self.points = defaultdict[tuple[int, int], RunningSums](RunningSums)  # [map, bot]
        self.first_side = defaultdict[int, RunningSums](
            RunningSums
        )  # [map]: team 0's score in two-team pairs
        self.fired: dict[int, list[int]] = {}  # [bot]: how often each of its lines fired
        self._maps = defaultdict[int, "array[int]"](lambda: array("I"))  # [line-up]: the map of each pair
        self._scores = defaultdict[int, "array[float]"](lambda: array("d"))  # [line-up]: by pair, then by bot
        self._scatter: dict[int, Floats] = {}  # [line-up]: its `LineupScores.scatter`

    def add_match(self, record: MatchRecord) -> None:
        """Count a match's winner, ending, points and fired lines."""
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
            self.points[slot.map, bot].add(points)
            self.fired[bot] = list(map(add, self.fired[bot], fired) if bot in self.fired else fired)

    def add_pair(self, records: Sequence[MatchRecord]) -> float:
        """Store each bot's score in a pair, and return the score of the line-up's first bot."""
        first = records[0].slot
        scores = self._mean_points(records)
        self._maps[first.lineup].append(first.map)
        self._scores[first.lineup].extend(scores)
        if len(first.bots) == 2:
            self.first_side[first.map].add(sum(outcome.points[0] for _, outcome in records) / len(records))
        return scores[0]

    def add_unpaired(self, by_rotation: Sequence[Sequence[MatchRecord]]) -> None:
        """Store independent matches as the average over all the ways in which they could be paired.

        They make as many pairs as the rarest rotation has matches. Each pair gets the mean score, with equal
        weight on every rotation, and the variance between pairs is kept apart, in `LineupScores.scatter`.
        """
        first, pairs = by_rotation[0][0].slot, min(map(len, by_rotation))
        points = [np.array([self._mean_points([record]) for record in records]) for records in by_rotation]
        scores = np.mean([rows.mean(axis=0) for rows in points], axis=0)
        self._maps[first.lineup].extend([first.map] * pairs)
        self._scores[first.lineup].extend(scores.tolist() * pairs)
        if pairs > 1:
            covariance = np.sum([np.cov(rows.T) for rows in points], axis=0) / len(points) ** 2
            self._scatter[first.lineup] = self._scatter.get(first.lineup, 0) + (pairs - 1) * covariance
        if len(first.bots) == 2:
            # Matches may share seeds although the file does not say so, and a mirror pair is then one match
            # twice. So a pair's side score gets the variance of a single match.
            sides = [np.array([outcome.points[0] for _, outcome in records]) for records in by_rotation]
            mean = fmean(side.mean() for side in sides)
            scatter = (pairs - 1) * fmean(side.var(ddof=1) for side in sides) if pairs > 1 else 0.0
            self.first_side[first.map] += RunningSums(pairs, pairs * mean, pairs * mean**2 + scatter)

    def _mean_points(self, records: Sequence[MatchRecord]) -> list[float]:
        """The mean points of each bot of a line-up, in some of its matches."""
        points = dict.fromkeys(self.lineups[records[0].slot.lineup], 0.0)
        for slot, outcome in records:
            for bot, earned in zip(slot.bots, outcome.points, strict=True):
                points[bot] += earned
        return [earned / len(records) for earned in points.values()]

    def score(self, bot: int) -> float:
        """A bot's mean points per match, on all maps."""
        return sum(sums.total for (_, owner), sums in self.points.items() if owner == bot) / self.played[bot]

    def lineup_scores(self) -> dict[Lineup, LineupScores]:
        """The scores of each line-up in which different bots have played a complete pair."""
        found = {}
        for number, maps in sorted(self._maps.items()):
            lineup = self.lineups[number]
            if len(teams := Counter(lineup)) > 1:
                scores = np.reshape(self._scores[number], (len(maps), len(teams))).copy()
                bots, counts = np.array(list(teams.items())).T
                pair_size = len(rotations(lineup))
                found[lineup] = LineupScores(
                    bots, counts, pair_size, np.array(maps, np.int64), scores, self._scatter.get(number)
                )
        return found


class ColumnSamples:
    """Samples of the game's result columns, such as kills, with one value per pair."""

    def __init__(self) -> None:
        self.by_bot = defaultdict[tuple[int, str], StratifiedSample](StratifiedSample)  # [bot, column]
        self.leaders = defaultdict[str, StratifiedSample](StratifiedSample)  # the leading team's points
        self.network = defaultdict[str, StratifiedSample](StratifiedSample)  # [the overlay's metric]

    def add_pair(self, records: Sequence[MatchRecord]) -> None:
        """Add the means over a pair's matches, since those matches are not independent observations."""
        values: defaultdict[StratifiedSample, list[float]] = defaultdict(list)
        for slot, outcome in records:
            result, points = outcome.result, outcome.points
            for name in result.teams[0]:
                column = [team[name] for team in result.teams]
                for bot, value in zip(slot.bots, column, strict=True):
                    values[self.by_bot[bot, name]].append(value)
                if column.count(most := max(column)) == 1:
                    values[self.leaders[name]].append(points[column.index(most)])
            for bot, cost in zip(slot.bots, result.costs, strict=False):
                values[self.by_bot[bot, "microseconds_per_step"]].append(cost.seconds_per_step * 1e6)
                values[self.by_bot[bot, "bytes_per_bot"]].append(cost.bytes_per_bot)
            for name, value in result.network.items():
                values[self.network[name]].append(value)
        for sample, in_pair in values.items():
            sample.strata[records[0].slot.map].add(sum(in_pair) / len(in_pair))


class MeanSeries:
    """The mean of a time series over matches. Each sample averages the matches that lasted that long."""

    def __init__(self) -> None:
        self._sums = np.zeros((3, 0))  # rows: counts, times and values

    def add(self, seconds: Sequence[float], values: Sequence[float]) -> None:
        """Add one match's `values`, which were sampled at the times `seconds`."""
        if (growth := len(values) - self._sums.shape[1]) > 0:
            self._sums = np.pad(self._sums, ((0, 0), (0, growth)))
        self._sums[:, : len(values)] += np.array([[1.0] * len(values), seconds, values])

    def mean(self) -> Floats:
        """Two rows: the mean times in seconds, and the mean values."""
        return np.asarray(self._sums[1:] / self._sums[0])


class ChartData:
    """The data of a report's charts: where bots died, and the game's time series."""

    def __init__(self, bot_count: int) -> None:
        self.deaths = defaultdict[tuple[int, int], "array[float]"](lambda: array("d"))  # [map, bot]: x, y...
        self.series = defaultdict[tuple[str, int | str], MeanSeries](MeanSeries)  # [name, bot or label]
        self._is_self_play = bot_count == 1
        self._max_coordinates = 2 * _DEATHS_KEPT // bot_count

    def add_match(self, record: MatchRecord) -> None:
        """Add a match's deaths and series. In self-play, the series are split into winner and others."""
        slot, result = record.slot, record.outcome.result
        if slot.map < MAPS_DRAWN:
            for team, x, y in result.deaths_at:
                if len(kept := self.deaths[slot.map, slot.bots[team]]) < self._max_coordinates:
                    kept.extend((x, y))
        for name, teams in result.series.items():
            for team, values in enumerate(teams):
                label = "the winner" if team == result.winner else "the others"
                owner = label if self._is_self_play else slot.bots[team]
                self.series[name, owner].add(result.series_seconds, values)
