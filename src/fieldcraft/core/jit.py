"""The decorators that turn Python into kernels. With kernel_compiler.py and pointers.py, it hides Numba.

Kernels run without reference counting, which is several times faster and means that they cannot
allocate: the caller hands in every array. docs/architecture.md has the other conventions.
"""

import atexit
import logging
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from subprocess import DEVNULL
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event, serialize, sigutils
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.extending import intrinsic, overload

from fieldcraft.core.disk_cache import CompiledFiles
from fieldcraft.core.kernel_compiler import OPTIONS, EntryPointCompiler, register_kernel
from fieldcraft.core.tables import CACHE_LINE

F = TypeVar("F", bound=Callable[..., Any])

# Kernels, and whether each is inlined. Numba is told of them only when it must compile.
_unregistered: list[tuple[Callable[..., Any], bool]] = []
_specialised: dict[Callable[..., Any], Any] = {}
_background_compilers: dict[Callable[..., Any], subprocess.Popen[bytes]] = {}
_COMPILER_PROGRAM = """
import gc, importlib, pickle, sys
gc.disable()
sys.path[:] = pickle.load(sys.stdin.buffer)
module, name, signature = pickle.load(sys.stdin.buffer)
getattr(importlib.import_module(module), name).compile(signature)
"""
_log = logging.getLogger("fieldcraft")


def kernel(function: F) -> F:
    """Inline `function` into the entry points that call it. From Python it stays plain Python."""
    _unregistered.append((function, True))
    return function


def subroutine(function: F) -> F:
    """A kernel that is called, not inlined. Use it for a large one with many callers, to compile it once."""
    _unregistered.append((function, False))
    return function


def entry_point(function: F) -> F:
    """Compile `function` on its first call, keep it on disk, and run it without the GIL."""
    if numba.config.DISABLE_JIT:
        return function
    dispatcher = numba.njit(nogil=True, pipeline_class=EntryPointCompiler, **OPTIONS)(function)
    dispatcher._cache = _EntryPointCache(function)
    return cast(F, dispatcher)


class _EntryPointCache(NullCache):  # type: ignore[misc]
    """Takes the place of Numba's own cache, with one checked file for each signature.

    Numba's has no checksums, so a truncated file aborts the process; and it numbers its files through a
    shared index, so two processes can give one name to different signatures.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._name = function.__qualname__
        self._files = _kernel_files(function.__module__)

    def read(self, signature: Any, context: Any) -> bytes | None:
        return self._files.read(self._key(signature, context.codegen()))

    def load_overload(self, signature: Any, context: Any) -> Any:
        if compiler := _background_compilers.get(self._function):
            if compiler.poll() is None:
                _announce(self._function)
            compiler.wait()
        if (data := self.read(signature, context)) is None:
            return None
        try:
            parts = pickle.loads(data)
        except (ImportError, AttributeError):  # another version wrote it, for a class that has since moved
            return None
        # Numba's own cache also imports all of its compiler here, which takes longer than the loading.
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        assert not compiled.library.has_dynamic_globals, f"{self._name} holds addresses, so cannot be cached"
        self._files.write(self._key(signature, compiled.codegen), serialize.dumps(compiled._reduce()))

    def _key(self, signature: Any, codegen: Any) -> str:
        """The function, the types of its arguments, and the processor."""
        arguments, _ = sigutils.normalize_signature(signature)
        return repr((self._name, [kind.name for kind in arguments], codegen.magic_tuple()))


@cache
def _kernel_files(module: str) -> CompiledFiles:
    versions = sys.implementation.cache_tag, getattr(sys, "abiflags", ""), numba.__version__, np.__version__
    return CompiledFiles(module, repr((versions, bool(numba.config.BOUNDSCHECK), int(numba.config.OPT))))


def specialised(function: F, *example: Any) -> F:
    """An entry point for exactly the types of `example`. Calls to it skip Numba's check of their types."""
    if numba.config.DISABLE_JIT:
        return function
    if function not in _specialised:
        dispatcher: Any = function
        _specialised[function] = dispatcher.compile(tuple(map(numba.typeof, example)))
    return cast(F, _specialised[function])


def compile_in_background(function: Callable[..., Any], *example: Any) -> None:
    """Have another process compile an entry point for the types of `example`, unless that is already cached.

    Numba compiles one function at a time, so only a second process lets this one compile others meanwhile.
    The first call of `function` waits for that process, and does the work itself if the process failed.
    """
    dispatcher: Any = function
    if numba.config.DISABLE_JIT or dispatcher.overloads or dispatcher.py_func in _background_compilers:
        return
    signature = tuple(map(numba.typeof, example))
    if dispatcher._cache.read(signature, dispatcher.targetctx) is None and not getattr(sys, "frozen", False):
        job = pickle.dumps(sys.path) + pickle.dumps((function.__module__, function.__name__, signature))
        with suppress(OSError), tempfile.TemporaryFile() as stdin:
            stdin.write(job)
            stdin.seek(0)
            command = [sys.executable, "-P", "-c", _COMPILER_PROGRAM]
            process = subprocess.Popen(command, stdin=stdin, stdout=DEVNULL, stderr=DEVNULL)
            _background_compilers[dispatcher.py_func] = process
            atexit.register(process.communicate)
            atexit.register(process.kill)
            _announce(function)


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
overload(nanoseconds, jit_options=OPTIONS)(lambda: lambda: _read_counter())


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
overload(prefetch, jit_options=OPTIONS | {"forceinline": True})(
    lambda rows, row, lines=64: lambda rows, row, lines=64: _prefetch(rows, row, lines)
)


def trailing_zeros(word: int) -> int:
    """The place of the lowest bit that is set, in a word that is not 0."""
    return int(word & -word).bit_length() - 1


def _emit_zero_count(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], cgutils.true_bit)


_count_zeros = intrinsic(lambda typing_context, word: (numba.int64(numba.int64), _emit_zero_count))
overload(trailing_zeros, jit_options=OPTIONS | {"forceinline": True})(
    lambda word: lambda word: _count_zeros(word)
)


def _announce(function: Callable[..., Any]) -> None:
    """Explain the wait when an entry point is not in the cache."""
    if function.__module__.startswith("fieldcraft."):
        _log.info("Compiling once: %s", function.__module__.removeprefix("fieldcraft."))


class _CompileListener(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        while _unregistered:
            register_kernel(*_unregistered.pop())
        if isinstance((dispatcher := started.data["dispatcher"])._cache, _EntryPointCache):
            _announce(dispatcher.py_func)

    def on_end(self, ended: Any) -> None:
        """Nothing to do."""


event.register("numba:compile", _CompileListener())
