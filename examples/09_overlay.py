"""An overlay in Python: peers send updates to their neighbours, and find new neighbours by gossip."""

import math
from typing import ClassVar

import fieldcraft as fc

STATE_BYTES = 40
TIMEOUT = 2000  # milliseconds without an update, after which a player is forgotten


class Rumour(fc.Peer):
    settings: ClassVar = {"contacts": 24}  # a peer keeps only this many of the nearest players

    def on_round(self):
        me = self.state
        fresh = [other for other in self.known.values() if self.now - other.sent_at < TIMEOUT]
        distances = {other.player: math.dist(me.position, self.predict(other).position) for other in fresh}
        nearest = sorted(fresh, key=lambda other: distances[other.player])[: self.settings["contacts"]]
        self.known = {other.player: other for other in nearest}
        self.measure("known", len(nearest))

        for other in nearest:
            if self.update_due() and distances[other.player] < 1.2 * self.radius:
                self.send(other.player, [me], STATE_BYTES)
        # Gossip: send every known state to one contact or, one time in five, to a random peer.
        use_directory = not nearest or self.random.random() < 0.2
        for receiver in self.bootstrap(1) if use_directory else [self.random.choice(nearest).player]:
            self.send(receiver, [me, *nearest], STATE_BYTES * (1 + len(nearest)))

    def on_message(self, sender, states):
        for state in states:
            if state.player != self.id and state.sent_at >= self.known.get(state.player, state).sent_at:
                self.known[state.player] = state


if __name__ == "__main__":
    settings = {"neighbours": 8, "duration": 10, "network_warm_up": 5}
    for run in fc.compare_overlays(Rumour, "psense", peers=50, settings=settings).runs:
        print(f"{run.overlay}: recall {run.metrics['recall']:.3f}, {run.metrics['bytes_up']:,.0f} bytes/s")
