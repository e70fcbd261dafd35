"""The estimates that one case supports, before any is corrected for how many there are."""

from collections.abc import Container
from functools import cached_property
from itertools import combinations

import numpy as np

from fieldcraft.lab.analysis.scoreboard import by_map
from fieldcraft.lab.analysis.tally import CaseTally, Tally
from fieldcraft.lab.inference.estimates import EVEN, Estimate, Sample
from fieldcraft.lab.inference.ratings import Meetings, Ratings, rate
from fieldcraft.lab.inference.stopping import estimate_after_peeking
from fieldcraft.lab.planning.plan import Lineup


class Evidence:
    def __init__(self, tally: Tally, number: int, *, generated: bool) -> None:
        self.name, self.generated = tally.plan.cases[number].name, generated
        self.tally: CaseTally = tally.cases[number]
        self.lineups = self.tally.scoreboard.meetings()
        self.bots = sorted(set[int]().union(*self.lineups))  # those that have met another
        self._peeked, self._stopped = tally.plan.stop_early, tally.is_settled

    @cached_property
    def shares(self) -> dict[tuple[Lineup, int], Estimate]:
        """Of each bot in each line-up. Where there are just two, the first's says it all."""
        return {
            (lineup, bot): self._share(played, column)
            for lineup, played in self.lineups.items()
            for column, bot in enumerate(played.bots.tolist()[: 1 if len(played.bots) == 2 else None])
        }

    @cached_property
    def ratings(self) -> Ratings:
        """In the order of `bots`."""
        renumbered = [
            Meetings(np.searchsorted(self.bots, it.bots), it.seats, it.rotations, it.maps, it.scores)
            for it in self.lineups.values()
        ]
        return rate(renumbered, len(self.bots), generated=self.generated)

    @cached_property
    def gaps(self) -> dict[tuple[int, int], float]:
        """For each two bots, the stronger first, the p-value of the gap between their ratings."""
        if len(self.shares) < 2:
            return {}
        order = np.argsort(-self.ratings.strengths, kind="stable").tolist()
        return {(self.bots[a], self.bots[b]): self.ratings.p(a, b) for a, b in combinations(order, 2)}

    def against_the_rest(self, members: Container[int]) -> Estimate | None:
        """Their share of the points in all the line-ups where they met other bots."""
        sample, evens = Sample(), []
        for lineup, played in self.lineups.items():
            theirs = [bot in members for bot in played.bots.tolist()]
            if any(theirs) and not all(theirs):
                scores = played.scores[:, theirs].sum(axis=1).tolist()
                for place, score in zip(played.maps.tolist(), scores, strict=True):
                    sample.add(place if self.generated else (place, lineup), score)
                evens += [played.seats[theirs].sum() / len(lineup)] * len(scores)
        return sample.share(generated=self.generated, even=float(np.mean(evens))) if evens else None

    def gain_over(self, baseline: "Evidence") -> Estimate | None:
        """For two cases of one and the same line-up: half of the first bot's gain, plus a half.

        They share their seeds, so each pair is set against its twin. The scale makes it a share like others.
        """
        if len(self.lineups) != 1 or list(self.lineups) != list(baseline.lineups):
            return None
        (now,), (before,) = self.lineups.values(), baseline.lineups.values()
        twins = [
            EVEN + (ours[: len(theirs)] - theirs[: len(ours)]) / 2  # an unfinished run has fewer of one
            for ours, theirs in zip(*(by_map(it.maps, it.scores[:, 0]) for it in (now, before)), strict=False)
        ]
        return Sample.of(twins).share(generated=self.generated)

    def _share(self, played: Meetings, column: int) -> Estimate:
        scores = by_map(played.maps, played.scores[:, column])
        if self._peeked:
            return estimate_after_peeking(scores, generated=self.generated, stopped=self._stopped)
        even = float(played.seats[column] / played.seats.sum())
        return Sample.of(scores).share(generated=self.generated, even=even)
