import numpy as np
import pytest

from fieldcraft.core.tables import columns
from fieldcraft.lab.netbench.workload import BenchmarkSettings, RandomWaypoint, feed_frame, new_network


class Testbed:
    """Players on random waypoints, over a network. Once `place` has been called, they stand still."""

    def __init__(self, overlay, peers, *, seed=0, factory=None, **values):
        self.settings = BenchmarkSettings.parse(
            {"overlay": overlay, "link": "lan", "network_warm_up": 0} | values
        )
        workload = RandomWaypoint(self.settings, peers, seed)
        self.network = new_network(workload, self.settings, seed, factory)
        self.net, self.interface, self.radius = (
            self.network.net,
            self.network.interface,
            workload.population.radius,
        )
        self.players = columns(self.interface.players)
        self._frames = workload.frames(10**6)

    def run(self, seconds):
        """Returns the metrics of just these seconds."""
        self.network.sample()
        for _ in range(round(seconds * 10)):
            if self._frames:
                feed_frame(self.network, next(self._frames))
            self.network.advance(100)
        return self.network.sample()

    def place(self, positions):
        """Stop the players at these positions, in units of the radius of vision."""
        self._frames = None
        self.players["x"], self.players["y"] = self.radius * np.array(positions, float).T
        self.players["vx"] = self.players["vy"] = 0
        self.players["present"] = True
        return self

    def positions(self):
        return np.stack([self.players[name] for name in "xyz"], axis=1)

    def known(self, peer):
        return set(
            columns(self.interface.known)["player"][peer, : self.interface.known_counts[peer]].tolist()
        )

    def near(self, peer):
        distances = np.linalg.norm(self.positions() - self.positions()[peer], axis=1)
        return set(np.flatnonzero(distances <= self.radius).tolist()) - {peer}

    def say(self, sender, audience, addressee=0, letter=7):
        columns(self.interface.said)[self.interface.chat_counts[0].said] = (
            sender,
            audience,
            addressee,
            letter,
            30,
        )
        self.interface.chat_counts[0].said += 1

    def heard(self):
        return sorted(columns(self.interface.heard)[: self.interface.chat_counts[0].heard].tolist())


@pytest.fixture
def testbed():
    return Testbed
