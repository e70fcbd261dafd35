"""The type of a function that kernels call through its address. Unlike pointers.py, it needs no Numba."""

from typing import Any, NamedTuple


class Callback(NamedTuple):
    """An entry point that takes a value and three whole numbers and returns a float, bound to its value.

    A kernel that calls it compiles none of its code. So a feature behind a callback costs nothing, in time to
    compile or to run, to those who do not use it. Uncompiled, the fields are the objects themselves.
    """

    function: Any = 0  # the address of the machine code, or 0 if it is unbound
    value: Any = 0  # the address of the first argument
