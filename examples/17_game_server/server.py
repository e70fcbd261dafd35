"""A small game server over UDP, on 127.0.0.1. It needs NumPy, and nothing of Fieldcraft.

    python server.py --port 7777

Each client reports its player's state. Five times a second, the server sends each client the states of the
players near it. A datagram is a byte for its kind, and then any number of states of 40 bytes each.
"""

import argparse
import select
import signal
import socket
import time
from contextlib import suppress

import numpy as np

UPDATE, GOODBYE = b"U", b"G"  # from a client, with its own state
SNAPSHOT = b"S"  # from the server, with the states of other players
STATE = np.dtype(
    [("player", "<i4"), ("life", "<i4"), ("sent_at", "<i4"), ("position", "<f4", 3), ("rest", "V16")]
)

MAX_PLAYERS = 5000
MAX_SEEN = 96  # the nearest players that a client is told of
STATES_PER_DATAGRAM = 30  # which makes 1,201 bytes
TURNS = 20  # the clients are served in this many groups, so that the snapshots are spread over a round
TIMEOUT = 3  # seconds of silence, after which a client is dropped


class Server:
    def __init__(self, port, radius):
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        with suppress(OSError):  # room for a burst of updates, if the system allows it
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        self.socket.bind(("127.0.0.1", port))
        self.socket.setblocking(False)
        self.radius = radius
        self.memory = bytearray(MAX_PLAYERS * STATE.itemsize)
        self.states = np.frombuffer(self.memory, STATE)  # by player
        self.heard_at = np.full(MAX_PLAYERS, -np.inf)
        self.addresses = {}

    def run(self, seconds, rate):
        began = time.monotonic()
        due, turn = began, 0
        while (now := time.monotonic()) < began + seconds:
            if now >= due:
                self.send_snapshots(turn, now)
                turn = (turn + 1) % TURNS
                due = max(due + 1 / rate / TURNS, now - 1 / rate)  # never more than a round behind
            if select.select([self.socket], [], [], max(due - time.monotonic(), 0))[0]:
                self.receive(now)

    def receive(self, now):
        for _ in range(MAX_PLAYERS):
            try:
                data, address = self.socket.recvfrom(2048)
            except OSError:  # there are no more
                return
            kind, state = data[:1], data[1:]
            player = int.from_bytes(state[:4], "little")
            if kind in (UPDATE, GOODBYE) and len(state) == STATE.itemsize and player < MAX_PLAYERS:
                self.memory[player * STATE.itemsize : (player + 1) * STATE.itemsize] = state
                self.heard_at[player] = now if kind == UPDATE else -np.inf
                self.addresses[player] = address

    def send_snapshots(self, turn, now):
        players = np.flatnonzero(self.heard_at > now - TIMEOUT)
        positions = self.states["position"][players].T.copy()
        clients = np.flatnonzero(players % TURNS == turn)
        squares = sum((axis[clients, None] - axis) ** 2 for axis in positions)  # [client, player]
        squares[np.arange(len(clients)), clients] = np.inf  # a client is not told of itself
        rows = self.states.view(f"V{STATE.itemsize}")[players]  # plain bytes are quicker to copy
        step = STATES_PER_DATAGRAM * STATE.itemsize
        for client, distances in zip(players[clients].tolist(), squares, strict=True):
            [near] = (distances <= self.radius**2).nonzero()
            if len(near) > MAX_SEEN:
                near = near[distances[near].argpartition(MAX_SEEN)[:MAX_SEEN]]
            snapshot = rows[near].tobytes()
            for start in range(0, len(snapshot) or 1, step):
                with suppress(OSError):
                    self.socket.sendto(SNAPSHOT + snapshot[start : start + step], self.addresses[client])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--port", type=int, required=True, help="0 for any free port")
    parser.add_argument("--seconds", type=float, default=600, help="how long to run")
    parser.add_argument(
        "--rate", type=int, default=5, choices=range(1, 51), metavar="1-50", help="snapshots a second"
    )
    parser.add_argument("--radius", type=float, default=1100, help="a little more than the bots' vision")
    given = parser.parse_args()
    try:
        server = Server(given.port, given.radius)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {given.port}: {error}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as on Ctrl-C
    began = time.process_time()
    with server.socket, suppress(KeyboardInterrupt):
        print(f"Listening on 127.0.0.1:{server.socket.getsockname()[1]}", flush=True)
        server.run(given.seconds, given.rate)
    print(f"Used {time.process_time() - began:.2f} s of CPU time")
