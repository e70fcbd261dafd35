"""Pointers for kernels: to many worlds at once, and to an entry point that is already compiled.

Numba's own lists need reference counting, which kernels do without. And an entry point that calls another
by name compiles all of it again, which for a game's engine takes many seconds.
"""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar, cast

import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.extending import intrinsic, overload

from fieldcraft.core.jit import entry_point, specialised
from fieldcraft.core.kernel_compiler import by_value

T = TypeVar("T")

_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True}


class Pointers(NamedTuple, Generic[T]):
    """A PointerTable as a kernel receives it. Uncompiled, it holds the values and the function themselves."""

    rows: Any  # each value as compiled code lays it out: the addresses and shapes of its arrays
    function: Any  # the address of the machine code
    kind: Any  # Numba's type of the values, which tells the compiler and costs a call nothing


class PointerTable(Generic[T]):
    """Tuples of arrays, all typed like `example`, and an entry point that kernels can call on them.

    Nothing is copied: a kernel works on the very arrays that Python has, which the table keeps alive.
    Every index must be set before a kernel reads it with `value_at`.
    """

    def __init__(self, count: int, example: T, function: Callable[[T, int], int]) -> None:
        self._kept: list[T | None] = [None] * count
        self.pointers = Pointers[T](self._kept, function, None)
        self._put: Callable[[Pointers[T], int, T], None] = _put
        if not numba.config.DISABLE_JIT:
            kind, context = numba.typeof(example), cpu_target.target_context
            rows = np.zeros((count, context.get_abi_sizeof(context.get_value_type(kind))), np.uint8)
            self.pointers = Pointers(rows, address_of(function, example), kind)
            self._put = cast(Any, _put).compile((numba.typeof(self.pointers), numba.int64, kind))

    def __setitem__(self, index: int, value: T) -> None:
        self._kept[index] = value
        self._put(self.pointers, index, value)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "A PointerTable cannot be copied: the copy would point at the arrays of the original."
        )


def value_at(pointers: Pointers[T], index: int) -> T:
    """For kernels: the value at an index of a PointerTable."""
    return cast(T, pointers.rows[index])


def address_of(function: Callable[[T, int], int], example: T) -> Any:
    """The address of an entry point's machine code for values like `example`. Uncompiled, the function."""
    if numba.config.DISABLE_JIT:
        return function
    machine_code = specialised(function, example, 0)
    compiled = next(
        each for each in cast(Any, function).overloads.values() if each.entry_point is machine_code
    )
    assert compiled.signature.return_type == numba.int64
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name))


def call_entry_point(address: Any, value: object, number: int) -> int:
    """For kernels: call the entry point at an address from `address_of`, with a value and a number."""
    return cast(int, address(value, number))


@entry_point
def _put(pointers: Pointers[T], index: int, value: T) -> None:
    _store(pointers, index, value)


def _store(pointers: Pointers[T], index: int, value: T) -> None:
    pointers.rows[index] = value


def _place(context: Any, builder: Any, signature: Any, row: Any, kind: Any) -> Any:
    """The bytes of a row, as a pointer to a value."""
    start = context.make_array(signature.args[0])(context, builder, row).data
    return builder.bitcast(start, context.get_value_type(kind).as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def _read(typing_context: Any, row: Any, kind: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_place(context, builder, signature, arguments[0], kind.instance_type), align=1)

    return kind.instance_type(row, kind), emit


@intrinsic  # type: ignore[untyped-decorator]
def _write(typing_context: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[1], _place(context, builder, signature, arguments[0], value), align=1)
        return context.get_dummy_value()

    return numba.void(row, value), emit


@intrinsic  # type: ignore[untyped-decorator]
def _jump(typing_context: Any, address: Any, value: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convention, types = context.call_conv, signature.args[1:]
        shape = convention.get_function_type(numba.int64, types)
        callee = builder.inttoptr(arguments[0], shape.as_pointer())
        status, result = convention.call_function(builder, callee, numba.int64, types, arguments[1:])
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return result

    return numba.int64(numba.int64, by_value(value), numba.int64), emit


_inlined = {"jit_options": _OPTIONS | {"forceinline": True}, "strict": False}
overload(value_at, **_inlined)(lambda *_: lambda pointers, index: _read(pointers.rows[index], pointers.kind))
overload(call_entry_point, **_inlined)(
    lambda *_: lambda address, value, number: _jump(address, value, number)
)
overload(_store, **_inlined)(lambda *_: lambda pointers, index, value: _write(pointers.rows[index], value))
