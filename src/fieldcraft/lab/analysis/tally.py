"""Counting a run's matches as they come, whether they are played or read."""

import hashlib
from dataclasses import dataclass
from statistics import fmean

from fieldcraft.games.protocol import MatchResult
from fieldcraft.lab.analysis.columns import Columns
from fieldcraft.lab.analysis.morris import ScoreSheet
from fieldcraft.lab.analysis.scenes import Scenes
from fieldcraft.lab.analysis.scoreboard import Scoreboard
from fieldcraft.lab.inference.stopping import Gamblers
from fieldcraft.lab.planning.plan import Plan
from fieldcraft.lab.planning.schedule import rotations
from fieldcraft.lab.runs.records import Record


@dataclass(frozen=True)
class CaseTally:
    scoreboard: Scoreboard
    columns: Columns
    scenes: Scenes
    sheet: ScoreSheet


class Tally:
    def __init__(self, plan: Plan, *, in_detail: bool = True) -> None:
        """Without `in_detail`, it counts only what the verdicts need."""
        self.plan, self._in_detail = plan, in_detail
        self.cases = [
            CaseTally(
                Scoreboard(case.lineups), Columns(), Scenes(len(set().union(*case.lineups))), ScoreSheet()
            )
            for case in plan.cases
        ]
        self.matches = self.bot_ticks = 0
        self.sim_seconds = 0.0
        self.failures: dict[int, str] = {}  # of each Python bot that forfeited a match, the first
        self.only: MatchResult | None = None  # of a run that is a single match
        self.is_settled = False  # whether the run has earned its early stop
        self._digest = hashlib.blake2b(digest_size=8)
        self._pair_sizes = [[len(rotations(lineup)) for lineup in case.lineups] for case in plan.cases]
        self._pair: list[Record] = []
        self._gamblers, self._round = Gamblers(), list[float]()

    @property
    def digest(self) -> str:
        return self._digest.hexdigest()

    def add(self, record: Record) -> None:
        slot, outcome = record
        case = self.cases[slot.case]
        self.matches += 1
        self.bot_ticks += outcome.result.bot_ticks
        self.sim_seconds += outcome.sim_seconds
        self._digest.update(outcome.result.digest.encode())
        if self.plan.kind == "match":
            self.only = outcome.result
        for team in outcome.offenders:
            self.failures.setdefault(slot.bots[team], outcome.reason)
        case.scoreboard.add_match(record)
        if self._in_detail:
            case.scenes.add_match(record)
            case.sheet.add_match(record)

        if self._pair and self._pair[0].slot[:4] != slot[:4]:  # a CSV file may lack the rest of a pair
            self._pair = []
        self._pair.append(record)
        if len(self._pair) == self._pair_sizes[slot.case][slot.lineup]:
            self.add_pair(self._pair)
            self._pair = []

    def add_pair(self, records: list[Record]) -> None:
        """What the verdicts rest on. `add` calls it whenever a pair is complete."""
        case = self.cases[records[0].slot.case]
        plan, score = self.plan, case.scoreboard.add_pair(records)
        if self._in_detail:
            case.columns.add_pair(records)
        if plan.stop_early:
            self._round.append(score)
            if len(self._round) == (plan.pairs if plan.generated else plan.map_count):
                self.is_settled = self._gamblers.settle(
                    [fmean(self._round)] if plan.generated else self._round
                )
                self._round = []
