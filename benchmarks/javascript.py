"""The JavaScript runtime: its decisions per second beside mistreevous, and its size.

    python benchmarks/javascript.py

It needs Node, and `npm install` in the repository's root. The tree and the senses are those of brains.py, and
each side is checked to make the same decisions before it is timed. Run nothing else meanwhile.
"""

import gzip
import json
import subprocess
import tempfile
from pathlib import Path

import fieldcraft as fc

from brains import FACTS, PAIRS, STEPS, TREE, VOCABULARY, changing_senses
from measuring import figure, run_parts

ROOT = Path(__file__).parents[1]


def output_of(*command: object, given: str) -> bytes:
    words = list(map(str, command))
    return subprocess.run(words, input=given.encode(), stdout=subprocess.PIPE, check=True, cwd=ROOT).stdout


def speed() -> None:
    senses = [dict(zip(FACTS, facts, strict=True)) for facts in changing_senses(STEPS, 1)[..., 0].tolist()]
    with tempfile.TemporaryDirectory() as folder:
        fc.compile_bot(TREE, vocabulary=VOCABULARY).export(brain := Path(folder, "tree.brain"))
        job = json.dumps({"brain": str(brain), "strategy": PAIRS, "senses": senses})
        theirs, objects, handles = json.loads(output_of("node", "benchmarks/javascript.js", given=job))
    figure("A tree of 15 nodes, with senses as an object", objects, "decisions/s", "mistreevous", theirs)
    figure("With senses by handle", handles, "decisions/s", "mistreevous", theirs)


def size() -> None:
    def kilobytes(exports: str, module: str = "./runtimes/js/index.js") -> float:
        esbuild = ROOT / "node_modules" / ".bin" / "esbuild", "--bundle", "--minify", "--format=esm"
        return len(gzip.compress(output_of(*esbuild, given=f"export {exports} from '{module}'"))) / 1000

    figure(
        "Minified and gzipped: `loadBrain`",
        kilobytes("{ loadBrain }"),
        "KB",
        "mistreevous",
        kilobytes("*", "mistreevous"),
    )
    figure("With the tactical map and the recorder", kilobytes("*"), "KB")


if __name__ == "__main__":
    run_parts(speed, size)
