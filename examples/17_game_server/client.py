"""A load test of server.py: the class that speaks its protocol, and twenty bots that play through it.

fieldcraft loadtest client.py 127.0.0.1:7777 --players 1000
"""

import struct
import subprocess
import sys
from pathlib import Path

import fieldcraft as fc

UPDATE, GOODBYE, SNAPSHOT = b"U", b"G", b"S"
STATE = struct.Struct("<3i7f")  # the fields of a PlayerState, in their order


class Client(fc.GameClient):
    timeout = 500  # the server names every player in range five times a second

    def encode(self, state):
        return UPDATE + STATE.pack(*state)

    def decode(self, data):
        if data[:1] != SNAPSHOT:
            raise ValueError("This is not a snapshot.")
        return STATE.iter_unpack(data[1:])

    def on_leave(self):
        self.send(GOODBYE + STATE.pack(*self.state))


if __name__ == "__main__":
    command = [sys.executable, Path(__file__).with_name("server.py"), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            print(fc.run_load_test(Client, address, players=20, settings={"duration": 3}))
        finally:
            server.terminate()
            server.wait()
