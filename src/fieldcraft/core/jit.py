"""The decorators that turn Python into kernels. Only this and pointers.py import Numba.

Kernels run without reference counting, which is several times faster and means that they cannot
allocate: the caller hands in every array. docs/architecture.md has the other conventions.
"""

import logging
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic, overload, register_jitable

from fieldcraft.core.kernel_cache import cache_folder
from fieldcraft.core.tables import CACHE_LINE

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_specialised: dict[Callable[..., Any], Any] = {}
_log = logging.getLogger("fieldcraft")


def kernel(function: F) -> F:
    """Inline `function` into the entry points that call it. From Python it stays plain Python."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def entry_point(function: F) -> F:
    """Compile `function` on its first call, keep it on disk, and run it without the GIL."""
    options = f"numba {numba.__version__}, bounds checks {bool(numba.config.BOUNDSCHECK)}"
    # Numba reads the folder as it decorates, so the user's own Numba code keeps the user's folder.
    users_folder = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder(function.__module__, options))
    try:
        return cast(F, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def specialised(function: F, *example: Any) -> F:
    """An entry point for exactly the types of `example`. Calls to it skip Numba's check of their types."""
    if numba.config.DISABLE_JIT:
        return function
    if function not in _specialised:
        dispatcher: Any = function
        _specialised[function] = dispatcher.compile(tuple(map(numba.typeof, example)))
    return cast(F, _specialised[function])


def nanoseconds() -> int:
    """Python's performance counter, which kernels can read too."""
    return time.perf_counter_ns()


def _call_counter(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Python's C function needs no GIL, and is found by name, so the machine code can still be cached."""
    whole = ir.IntType(64)
    if sys.version_info < (3, 13):
        kind, name = ir.FunctionType(whole, []), "_PyTime_GetPerfCounter"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [])
    reading, kind = cgutils.alloca_once(builder, whole), ir.FunctionType(ir.IntType(32), [whole.as_pointer()])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "PyTime_PerfCounterRaw"), [reading])
    return builder.load(reading)


_read_counter = intrinsic(lambda typing_context: (numba.int64(), _call_counter))
overload(nanoseconds, jit_options=_OPTIONS)(lambda: lambda: _read_counter())


def prefetch(rows: Any, row: int, lines: int = 64) -> None:
    """Ask the processor to load a row into its cache, up to `lines` cache lines. The row need not exist."""


def _emit_prefetches(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (rows, row, most), whole, flag = arguments, ir.IntType(64), ir.IntType(32)
    array = context.make_array(signature.args[0])(context, builder, rows)
    stride = builder.extract_value(array.strides, 0)
    lines = builder.add(builder.udiv(stride, whole(CACHE_LINE)), whole(1))
    lines = builder.select(builder.icmp_signed("<", most, lines), most, lines)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
    fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    with cgutils.for_range(builder, lines) as line:
        offset = builder.add(builder.mul(row, stride), builder.mul(line.index, whole(CACHE_LINE)))
        address = builder.gep(builder.bitcast(array.data, cgutils.voidptr_t), [offset])
        builder.call(fetch, [address, flag(0), flag(3), flag(1)])  # to read, into every level, as data
    return context.get_dummy_value()


_prefetch = intrinsic(
    lambda typing_context, rows, row, lines: (numba.void(rows, numba.int64, numba.int64), _emit_prefetches)
)
overload(prefetch, jit_options=_OPTIONS | {"forceinline": True})(
    lambda rows, row, lines=64: lambda rows, row, lines=64: _prefetch(rows, row, lines)
)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait when an entry point is not in the cache."""

    def on_start(self, started: Any) -> None:
        dispatcher = started.data["dispatcher"]
        module = dispatcher.py_func.__module__
        if module.startswith("fieldcraft.") and dispatcher.targetoptions.get("nogil"):
            _log.info("Compiling once: %s", module.removeprefix("fieldcraft."))

    def on_end(self, ended: Any) -> None:
        """Nothing to say."""


event.register("numba:compile", _CompileNotice())
