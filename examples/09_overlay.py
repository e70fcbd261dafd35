"""A fourth overlay: peers update their neighbours, and find new ones by swapping rumours."""

import math

import fieldcraft as fc

STATE_BYTES = 40
KEPT = 24  # the nearest players
TIMEOUT = 2000  # milliseconds


class Rumour(fc.Peer):
    def on_round(self):
        me = self.state
        fresh = [other for other in self.known.values() if self.now - other.sent_at < TIMEOUT]
        nearest = sorted(fresh, key=lambda other: math.dist(me.position, other.position))[:KEPT]
        self.known = {other.player: other for other in nearest}

        for other in nearest:
            if math.dist(me.position, other.position) < 1.2 * self.radius:
                self.send(other.player, [me], STATE_BYTES)
        # Tell all to one player that it knows, or now and then to a stranger.
        is_curious = not nearest or self.random.random() < 0.2
        for listener in self.bootstrap(1) if is_curious else [self.random.choice(nearest).player]:
            self.send(listener, [me, *nearest], STATE_BYTES * (1 + len(nearest)))

    def on_message(self, sender, states):
        for state in states:
            if state.player != self.id and state.sent_at >= self.known.get(state.player, state).sent_at:
                self.known[state.player] = state


if __name__ == "__main__":
    settings = {"neighbours": 8, "duration": 10, "network_warm_up": 5}
    for run in fc.compare_overlays(Rumour, "psense", peers=50, settings=settings).runs:
        print(f"{run.overlay}: recall {run.metrics['recall']:.3f}, {run.metrics['bytes_up']:,.0f} bytes/s")
