"""Where matches are played. This is the default: on threads of this process."""

from collections.abc import Callable, Generator, Iterable
from functools import cache, lru_cache, partial
from typing import Protocol

from fieldcraft.brains.bot import Bot
from fieldcraft.games.protocol import Arena
from fieldcraft.lab.matches import Contest, Fixture, count_workers, on_threads
from fieldcraft.lab.planning.experiment import Experiment
from fieldcraft.lab.planning.schedule import Slot
from fieldcraft.lab.runs.records import Outcome, referee
from fieldcraft.maps.level import Level

Atlas = Callable[[int], Level | None]  # the level of each map's number


class Stage(Protocol):
    def play(self, slots: Iterable[Slot], atlas: Atlas) -> Generator[Outcome, None, None]:
        """The outcomes in the order of the slots. Closing the generator abandons the rest."""


class Threads:
    def __init__(self, experiment: Experiment, workers: int | None) -> None:
        self._experiment, self._workers = experiment, count_workers(workers)

    def play(self, slots: Iterable[Slot], atlas: Atlas) -> Generator[Outcome, None, None]:
        plan, game = self._experiment.plan, self._experiment.game

        @lru_cache(maxsize=plan.map_count if plan.takes_maps_in_turn else 1)
        def arena(case: int, place: int) -> Arena:
            return Contest(game, (), game.settings.parse(plan.cases[case].settings)).arena(atlas(place))

        @cache
        def bot(case: int, entrant: int) -> Bot:
            return self._experiment.bots[entrant].with_parameters(plan.cases[case].params.get(entrant, {}))

        fixtures = (
            Fixture(arena(slot.case, slot.map), [bot(slot.case, entrant) for entrant in slot.bots], slot.seed)
            for slot in slots
        )
        return on_threads(partial(referee, forfeit=plan.forfeit), fixtures, self._workers)
