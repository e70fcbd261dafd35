"""An overlay in Python: peers send updates to their neighbours, and find new neighbours by gossip."""

import math

import fieldcraft as fc

STATE_BYTES = 40
MAX_CONTACTS = 24  # a peer keeps only the nearest players
TIMEOUT = 2000  # milliseconds without an update, after which a player is forgotten


class Rumour(fc.Peer):
    def on_round(self):
        me = self.state
        fresh = [other for other in self.known.values() if self.now - other.sent_at < TIMEOUT]
        nearest = sorted(fresh, key=lambda other: math.dist(me.position, other.position))[:MAX_CONTACTS]
        self.known = {other.player: other for other in nearest}

        for other in nearest:
            if math.dist(me.position, other.position) < 1.2 * self.radius:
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
