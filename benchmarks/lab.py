"""The lab's speed, memory and endurance: python benchmarks/lab.py [workers storing memory morris kills]

Run it on an idle machine with at least two cores.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from measuring import ROUNDS, figure, run_alone

DUEL = ("tactician", "rusher")
COMMAND = ("-m", "fieldcraft", "compare", *DUEL)
KILLS = 20


def wall_seconds(*jobs: Callable[[], object]) -> list[float]:
    """The median of each job. They take turns, after one round to warm up."""

    def timed(job: Callable[[], object]) -> float:
        began = time.perf_counter()
        job()
        return time.perf_counter() - began

    rounds = [[timed(job) for job in jobs] for _ in range(1 + ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def memory(scratch: Path) -> None:
    run_alone(*COMMAND, "--pairs=1")  # which compiles, if need be
    fewer, more = (
        run_alone(*COMMAND, f"--pairs={matches // 2}", f"--out={scratch / str(matches)}")[1]
        for matches in (10_000, 100_000)
    )
    figure("The memory of a stored run of 100,000 matches", more, "MB", "Of 10,000", fewer)


def workers(_: Path) -> None:
    import fieldcraft as fc

    level = fc.load_map("lanes")  # the same Level is prepared only once
    one, two = wall_seconds(
        lambda: fc.compare(*DUEL, maps=level, pairs=1500, workers=1),
        lambda: fc.compare(*DUEL, maps=level, pairs=1500, workers=2),
    )
    figure("Two workers", 3000 / two, "matches/s", "One", 3000 / one)


def storing(scratch: Path) -> None:
    """The last match is stored when the progress is complete. The table, report and replays follow."""
    import fieldcraft as fc

    level, finishing = fc.load_map("lanes"), []

    def stored() -> None:
        moments = [0.0]

        def note(_done: int, _total: int) -> None:
            moments[0] = time.perf_counter()

        fc.compare(*DUEL, maps=level, pairs=5000, out=tempfile.mkdtemp(dir=scratch), progress=note)
        finishing.append(time.perf_counter() - moments[0])

    plain, whole = wall_seconds(lambda: fc.compare(*DUEL, maps=level, pairs=5000), stored)
    playing = whole - statistics.median(finishing[1:])
    figure("10,000 matches, stored", playing, "s", "Not stored", plain)
    figure("With results.csv, the report and replays too", whole, "s", "Not stored", plain)


def morris(_: Path) -> None:
    """With reading the nine bots and preparing the map."""
    import fieldcraft as fc

    figure("The bundled study `morris`, of 81 matches", *wall_seconds(lambda: fc.run_study("morris")), "s")
    figure("The same as a command", run_alone("-m", "fieldcraft", "run", "morris")[0], "s")


def kills(scratch: Path) -> None:
    """One kill in four comes at a random moment of starting up, and the others at one of play."""
    from fieldcraft import InputError
    from fieldcraft.lab.store.run_folder import StoredRun

    def stored() -> int:
        with suppress(InputError), StoredRun(scratch / "killed") as run:
            return run.count()
        return 0

    plain = [sys.executable, *COMMAND, "--generate=8", "--pairs=2500", "--json"]
    resuming, dice, counts = [*plain, f"--out={scratch / 'killed'}", "--resume"], random.Random(0), [0]
    for kill in range(KILLS):
        with subprocess.Popen(resuming, stdout=subprocess.DEVNULL) as process:
            goal = counts[-1] + dice.randint(2, 500) if kill % 4 else 0
            while stored() < goal and process.poll() is None:
                time.sleep(0.05)
            time.sleep(dice.uniform(0, 0.5 if goal else 3))
            if process.poll() is not None:
                sys.exit("The run ended before it could be killed")
            process.kill()
        counts.append(stored())
    digests = [json.loads(subprocess.check_output(command))["digest"] for command in (resuming, plain)]
    print(f"Kills: at {counts[1:]} matches; the digest is {digests[0]}, and {digests[1]} undisturbed")
    if digests[0] != digests[1]:
        sys.exit("The digests differ")


if __name__ == "__main__":
    for benchmark in (memory, workers, storing, morris, kills):  # memory first, while this process is small
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                benchmark(Path(folder))
