"""Real sockets on 127.0.0.1, in real time. Run nothing else meanwhile.

    python benchmarks/sockets.py [load] [agreement]

load: 1,000 live bots against the example server for a minute. Under 1% of the ticks should be late.
agreement: 50 peers over real UDP and in the simulator should agree within 0.02 in recall and 10% in bytes.
"""

import subprocess
import sys
from pathlib import Path

import fieldcraft as fc

from measuring import run_parts, show

EXAMPLES = Path(__file__).parents[1] / "examples"
PLAYERS, SECONDS = 1000, 60
SEEDS = 3


def load() -> None:
    folder = EXAMPLES / "17_game_server"
    command = [sys.executable, folder / "server.py", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            test = fc.run_load_test(
                folder / "client.py", address, players=PLAYERS, settings={"duration": SECONDS}
            )
        finally:
            server.terminate()
        server_seconds = float(server.stdout.read().split()[1])
    print(test, file=sys.stderr)
    figures = test.metrics
    job = f"{PLAYERS:,} live bots against the example server for {test.game_seconds:g} s"
    late = f"{figures['late_ticks']} of {figures['ticks']} ticks late"
    show(f"{job}, with a recall of {figures['recall']:.3f}", late, "", "")
    show("The CPU time of the bots and their clients", f"{figures['cpu_per_tick']:.0f} ms a tick", "", "")
    show("The CPU time of the server", f"{1000 * server_seconds / figures['ticks']:.0f} ms a tick", "", "")


def agreement() -> None:
    for seed in range(SEEDS):
        check = fc.run_loopback(EXAMPLES / "09_overlay.py", peers=50, seed=seed)
        print(check, file=sys.stderr)
        for job, key, spec in (
            (f"The recall of 50 `Rumour` peers over real UDP, with seed {seed}", "recall", ".4f"),
            ("The bytes that each sends in a second", "bytes_up", ",.0f"),
        ):
            real, simulated = check.real[key], check.simulated[key]
            show(job, format(real, spec), f"The simulator: {simulated:{spec}}", f"{real / simulated:.3f}")


if __name__ == "__main__":
    run_parts(load, agreement)
