"""Run every benchmark of speed and memory, and write the table of docs/performance.md.

    python benchmarks/everything.py [NAME...] [--map FILE]...

Each runs in a process of its own. With names, only those are run, and the other rows stay as they are. Run
nothing else meanwhile.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
HEAD = "| Job | Fieldcraft | Beside it, in the same run | Ratio |\n|---|--:|---|--:|\n"

MAPS = "MAP..."  # stands for the maps that are given

# The title of each, and its arguments.
BENCHMARKS = {
    "commands": ("The time to a verdict", []),
    "ctf": ("Capture the flag", [MAPS]),
    "two_flags": ("Two flags", ["speed"]),
    "space": ("The space game", ["memory", "speed"]),
    "networks": ("Networks", ["speed", "live"]),
    "sockets": ("Real sockets", []),
    "lab": ("Runs", ["memory", "workers", "storing", "morris"]),
    "external": ("External games", []),
    "envs": ("Learning", []),
    "replays": ("Replays", []),
    "studio": ("The studio", []),
    "terrain": ("Terrain and paths", [MAPS]),
    "tactical_map": ("The tactical map", [MAPS]),
    "queries": ("Queries", ["speed", MAPS]),
    "perception": ("Perception and steering", []),
    "brains": ("Brains", []),
    "planners": ("Planners", []),
    "javascript": ("The JavaScript runtime", []),
    "csharp": ("The C# runtime", []),
}


def measure(name: str, maps: list[str]) -> str:
    """Its rows, under one for its title."""
    title, arguments = BENCHMARKS[name]
    script = Path(__file__).with_name(f"{name}.py")
    expanded = [word for argument in arguments for word in (maps if argument == MAPS else [argument])]
    command = [sys.executable, script, *expanded]
    rows = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return f"| **{title}** | | | |\n{rows}"


def write(section: str) -> None:
    """In place of the rows under the same title."""
    before, rest = PAGE.read_text(encoding="utf-8").split(HEAD)
    table = re.match(r"(\|.*\n)*", rest)[0]
    sections = {part.split("**")[1]: part for part in [*re.split(r"(?m)^(?=\| \*\*)", table)[1:], section]}
    rows = "".join(sections.get(title, "") for title, _ in BENCHMARKS.values())
    PAGE.write_text(before + HEAD + rows + rest[len(table) :], encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--map", action="append", default=[], help="a map of cells, such as Moving AI's")
    given = parser.parse_args()
    if unknown := set(given.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {min(unknown)}")
    for name in given.names or BENCHMARKS:
        print(section := measure(name, given.map), flush=True)
        write(section)
