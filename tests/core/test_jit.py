import os
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from fieldcraft.core.jit import entry_point, kernel


class Inner(NamedTuple):
    values: np.ndarray
    scale: float


class Outer(NamedTuple):
    first: Inner
    second: Inner


@kernel
def add_to(inner, index, amount=1.0):
    inner.values[index] += amount * inner.scale


@kernel
def larger(outer):
    return outer.first if outer.first.scale > outer.second.scale else outer.second


@kernel
def halved(inner):
    return Inner(inner.values, inner.scale / 2)


@kernel
def work(outer):
    add_to(outer.first, 0)
    add_to(larger(outer), amount=5.0, index=-1)
    inner = outer.first
    for _ in range(2):
        inner = halved(inner)
        add_to(inner, 1)


def test_kernels_treat_named_tuples_and_arguments_as_python_does():
    compiled, plain = (Outer(Inner(np.zeros(2), 2.0), Inner(np.zeros(2), 3.0)) for _ in range(2))
    entry_point(work)(compiled)
    work(plain)
    for outer in (compiled, plain):
        assert [inner.values.tolist() for inner in outer] == [[2, 1.5], [0, 15]]


ENGINE = """
from fieldcraft.core.jit import entry_point

@entry_point
def halve(number):
    return number / 2
"""
SCRIPT = """
import sys
from engine import halve
from fieldcraft.core.jit import compile_in_background

sys.executable = sys.argv[1]
compile_in_background(halve, 1)
print(halve(3), sum(halve.stats.cache_misses.values()))
"""


@pytest.mark.parametrize(("python", "compiled_here"), [(sys.executable, 0), ("false", 1), ("missing", 1)])
def test_another_process_compiles_if_it_can(tmp_path, python, compiled_here):
    (tmp_path / "engine.py").write_text(ENGINE)
    environment = os.environ | {"FIELDCRAFT_CACHE": str(tmp_path)}
    command = [sys.executable, "-c", SCRIPT, python]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"1.5 {compiled_here}\n", "")
