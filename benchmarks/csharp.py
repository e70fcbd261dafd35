"""Decisions per second of the C# runtime beside those of a crowd in Python, and what a step allocates.

    python benchmarks/csharp.py

It needs `dotnet`. Both sides run the tree of brains.py on the same changing senses, and are checked to make
the same decisions. C# sets each fact of each agent by its handle, steps the agent and reads its order. The
two take turns, and are timed by their CPU seconds. Run nothing else meanwhile.
"""

import base64
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import fieldcraft as fc

from brains import AGENTS, FACTS, FRAMES, TREE, VOCABULARY, changing_senses
from measuring import figure, show

PROJECT = Path(__file__).parents[1] / "runtimes" / "conformance" / "csharp" / "Conformance.csproj"
WARM_UP_SECONDS = 2.0  # for .NET to compile the runtime again, optimised
ROUNDS = 31


def build() -> list[str]:
    options = ["--configuration", "Release", "--disable-build-servers", "-t:Build", "-getProperty:TargetPath"]
    built = subprocess.run(
        ["dotnet", "build", PROJECT, *options], stdout=subprocess.PIPE, text=True, check=True
    )
    return ["dotnet", built.stdout.strip()]


def measure(bot: fc.Bot, runner: subprocess.Popen[str]) -> None:
    senses, crowd = changing_senses(FRAMES, AGENTS), bot.spawn_many(AGENTS)
    frames = [dict(zip(FACTS, facts, strict=True)) for facts in senses]
    decided = np.empty((FRAMES, AGENTS), np.uint8)
    print(json.dumps(FACTS), json.dumps(senses.tolist()), sep="\n", file=runner.stdin)

    def take_turns() -> tuple[float, float, int]:
        print(file=runner.stdin, flush=True)
        answer = json.loads(runner.stdout.readline())
        began = time.process_time()
        for frame, facts in enumerate(frames):
            decided[frame] = crowd.step(0.1, facts)["movement"].action
        seconds = time.process_time() - began
        assert base64.b64decode(answer["actions"]) == decided.tobytes()
        return answer["seconds"], seconds, answer["allocated"]

    take_turns()
    warm_at = time.monotonic() + WARM_UP_SECONDS
    while time.monotonic() < warm_at:
        take_turns()
    ours, theirs, allocated = zip(*(take_turns() for _ in range(ROUNDS)), strict=True)
    speeds = [decided.size / statistics.median(seconds) for seconds in (ours, theirs)]
    figure("A tree of 15 nodes, 1,000 agents", speeds[0], "decisions/s", "A crowd in Python", speeds[1])
    show("Allocated in a step", f"{sum(allocated) / (ROUNDS * decided.size):g} bytes", "", "")


if __name__ == "__main__":
    tree = fc.compile_bot(TREE, vocabulary=VOCABULARY)
    with tempfile.TemporaryDirectory() as folder:
        tree.export(file := Path(folder) / "tree.brain")
        command = [*build(), "benchmark", str(file)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            measure(tree, process)
