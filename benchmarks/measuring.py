"""What the benchmarks share."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

ROUNDS = 5


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def figure(job: str, ours: float, unit: str, peer: str = "", theirs: float = 0) -> None:
    """A row of the table that everything.py writes. The peer's figure is in the same unit."""
    beside = (f"{peer}: {amount(theirs)}", amount(ours / theirs)) if peer else ("", "")
    show(job, f"{amount(ours)} {unit}", *beside)


def amount(value: float) -> str:
    """To two or three digits."""
    if value >= 1e5:
        return f"{amount(value / 1e6)} M"
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.{3 if value >= 1 else 2}g}"


def head(*titles: str) -> None:
    print()
    show(*titles)
    print("|---" + "|--:" * (len(titles) - 1) + "|")


def run_parts(*parts: Callable[[], None]) -> None:
    """Those that the command line names, or else all."""
    named = {part.__name__: part for part in parts}
    for word in sys.argv[1:] or named:
        named[word]()


def seconds_each(*jobs: Callable[[], object]) -> list[float]:
    """The median CPU seconds of each job. They take turns, so that a slow spell of the machine slows all."""

    def timed(job: Callable[[], object]) -> float:
        began = time.process_time()
        job()
        return time.process_time() - began

    rounds = [[timed(job) for job in jobs] for _ in range(1 + ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def run_alone(*arguments: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of a fresh Python process.

    Call it before this process grows: on Linux a child's peak memory starts from its parent's.
    """
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(arguments)} failed")
    return time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
