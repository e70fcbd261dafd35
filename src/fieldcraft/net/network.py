"""A simulated network, as a game or a benchmark sees it."""

import numpy as np

from fieldcraft.core.jit import specialised
from fieldcraft.core.tables import Ints
from fieldcraft.net.building import Population, build
from fieldcraft.net.membership import begin_step
from fieldcraft.net.metrics import Reading, accounts, bandwidth, count_components, quality, read
from fieldcraft.net.mishaps import Mishaps
from fieldcraft.net.overlays.protocol import OverlayMaker
from fieldcraft.net.overlays.registry import find_overlay
from fieldcraft.net.settings import NetworkSettings
from fieldcraft.net.state import MILLISECOND
from fieldcraft.net.survey import new_survey, take_survey


class Network:
    """Peers, their links and one overlay. It is used by one thread, and the seed fixes all that it does.

    Making one compiles all that it needs. `overlay`, if given, stands in for the one that the settings name.
    """

    def __init__(
        self,
        settings: NetworkSettings,
        *,
        teams: Ints,
        squads: Ints,
        radius: float,
        top_speed: float,
        is_flat: bool,
        seed: int,
        overlay: OverlayMaker | None = None,
    ) -> None:
        population = Population(np.asarray(teams), np.asarray(squads), float(radius), top_speed, is_flat)
        self.net, self.port = build(settings, population, seed)
        self.overlay = (overlay or find_overlay(settings.overlay))(self.net, settings, population)
        self.milliseconds = 0
        self._radius = population.radius
        self._mishaps = Mishaps(settings, self.net.hosts, self.port.online, seed)
        self._survey = new_survey(len(population), settings.network_observers, seed)
        self._warm_up = round(settings.network_warm_up * 1000)
        self._baseline = self._last_sample = read(self.net, self._survey)
        self._begin_step = specialised(begin_step, self.net, self.port.online, self.port.said, 0)
        self._take_survey = specialised(take_survey, self._survey, self.port, 0.0, 0)

    def advance(self, milliseconds: int) -> None:
        """Catch up with a game that has moved on by this long, and has written its players and chat."""
        if self._baseline.seconds * 1000 < self._warm_up <= self.milliseconds:
            self._baseline, self._warm_up = read(self.net, self._survey), 0
        if self._mishaps.next_at * 1000 <= self.milliseconds:
            self._mishaps.strike(self.milliseconds / 1000)
        self._begin_step(self.net, self.port.online, self.port.said, milliseconds * MILLISECOND)
        self.overlay.run()
        self.milliseconds += milliseconds
        self._take_survey(self._survey, self.port, self._radius, self.milliseconds)

    def metrics(self) -> dict[str, float]:
        """The figures since the warm-up, or since the start if it is not over. docs/networks.md has them."""
        return self._figures(self._baseline) | accounts(self.net) | self.overlay.metrics()

    def sample(self) -> dict[str, float]:
        """The figures since the last sample, for a series."""
        start, self._last_sample = self._last_sample, read(self.net, self._survey)
        return self._figures(start)

    def _figures(self, start: Reading) -> dict[str, float]:
        end = read(self.net, self._survey)
        components = count_components(self.net, *self.overlay.edges())
        return quality(start, end, self._radius) | bandwidth(start, end) | {"components": components}
