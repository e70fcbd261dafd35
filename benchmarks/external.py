"""What the protocol of external games adds to a match, beside a bare round trip through a pipe.

The game plays nothing, so all of a match's time is overhead. Times are by the clock, since much of each is
spent waiting for the other process.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import fieldcraft as fc

from measuring import ROUNDS, figure

MATCHES = 2000
WARM_MATCHES = 100  # before the clock starts

GAME = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"match": request["match"], "scores": [request["seed"] % 3, 1], "ticks": 9}), flush=True)
"""


def bare(folder: Path) -> float:
    """The seconds for one request and its answer, with the same game and no checks."""
    teams = [{"file": str(folder / "entrant.txt")}] * 2
    request = {"format": 1, "match": 0, "seed": 123, "map": None, "settings": {}, "teams": teams}
    line = f"{json.dumps(request)}\n".encode()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-S", "game.py"], cwd=folder, **pipes) as game:
        for number in range(WARM_MATCHES + MATCHES):
            if number == WARM_MATCHES:
                began = time.perf_counter()
            game.stdin.write(line)
            game.stdin.flush()
            game.stdout.readline()
        return (time.perf_counter() - began) / MATCHES


def compared(folder: Path, entrant: str) -> float:
    """The seconds for one match of `compare` on one worker, with its schedule and its statistics."""
    times = []
    fc.compare(
        folder / entrant,
        folder / entrant,
        game=folder / "game.toml",
        pairs=(WARM_MATCHES + MATCHES) // 2,
        workers=1,
        progress=lambda done, total: times.append(time.perf_counter()),
    )
    return (times[-1] - times[WARM_MATCHES]) / (len(times) - 1 - WARM_MATCHES)


def started(folder: Path) -> float:
    """The seconds for a lone match, which starts the game and ends it."""
    began = time.perf_counter()
    fc.play(folder / "entrant.txt", folder / "entrant.txt", game=folder / "game.toml")
    return time.perf_counter() - began


def started_bare(folder: Path) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-S", "game.py"], cwd=folder, input=b"", check=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "game.py").write_text(GAME)
        (folder / "entrant.txt").write_text("")
        (folder / "entrant.bot").write_text("Rest\n")
        command = json.dumps([sys.executable, "-S", "game.py"])
        (folder / "game.toml").write_text(f"[actions.Rest]\n[run]\ncommand = {command}\n")
        rounds = [
            (
                *(bare(folder), compared(folder, "entrant.txt"), compared(folder, "entrant.bot")),
                *(started_bare(folder), started(folder)),
            )
            for _ in range(ROUNDS)
        ]
    pipe, files, bots, alone, lone = (1000 * statistics.median(times) for times in zip(*rounds, strict=True))
    figure("An empty match of `compare`, with passed files", files, "ms", "A bare pipe round trip", pipe)
    figure("The same, with bot files", bots, "ms", "A bare pipe round trip", pipe)
    figure("Starting and ending a game in Python for one match", lone, "ms", "The game alone", alone)
