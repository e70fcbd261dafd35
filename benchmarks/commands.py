"""The time from typing `fieldcraft compare` to its verdict: python benchmarks/commands.py [first repeated]

Each command takes turns with a Python process that only imports NumPy and Numba, and has a cache of its own.
Run it on an idle machine with two cores.
"""

import os
import shutil
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from measuring import ROUNDS, figure, run_alone, run_parts

COMPARE = ("-m", "fieldcraft", "compare", "tactician", "rusher")
IMPORTS = ("-c", "import numpy, numba")
COLD_ROUNDS = 3


def beside_imports(
    job: str, *arguments: str, before: Callable[[], object] = int, rounds: int = ROUNDS
) -> None:
    timings = []
    for _ in range(rounds):
        before()
        imports = statistics.median(run_alone(*IMPORTS)[0] for _ in range(3))
        timings.append((run_alone(*COMPARE, *arguments)[0], imports))
    ours, theirs = map(statistics.median, zip(*timings, strict=True))
    figure(job, ours, "s", "Importing NumPy and Numba", theirs)


def emptying(folder: str) -> Callable[[], None]:
    return lambda: shutil.rmtree(Path(os.environ["FIELDCRAFT_CACHE"], folder), ignore_errors=True)


def first() -> None:
    beside_imports(
        "`compare tactician rusher`, with an empty cache", before=emptying("."), rounds=COLD_ROUNDS
    )


def repeated() -> None:
    run_alone(*COMPARE, "--generate=4")
    run_alone(*COMPARE)
    beside_imports("`compare tactician rusher`, repeated")
    beside_imports("The same on a map that it has not seen", before=emptying("maps"))
    beside_imports(
        "With `--generate 40`, on maps that it has not seen", "--generate=40", before=emptying("maps")
    )
    beside_imports("With `--generate 40`, repeated", "--generate=40")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["FIELDCRAFT_CACHE"]:
        run_parts(first, repeated)
