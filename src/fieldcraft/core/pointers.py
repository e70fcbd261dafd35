"""Pointers for kernels: to many worlds at once, to one big value, and to a compiled entry point.

Numba's own lists need reference counting, which kernels do without. And an entry point that calls another
by name compiles all of it again, which for a game's engine takes many seconds.
"""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar, cast

import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.extending import intrinsic, overload

from fieldcraft.core.callback import Callback
from fieldcraft.core.jit import entry_point, specialised
from fieldcraft.core.kernel_compiler import as_parameter, by_value

T = TypeVar("T")
Result = TypeVar("Result")

_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True}
_kinds: dict[type, Any] = {}  # Numba's type for each class of pinned value, which is slow to work out
_compiled: dict[Any, Any] = {}  # machine code for pinned values: by entry point, and by type for `_put`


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
    return _address(function, specialised(function, example, 0), numba.int64)


def _address(dispatcher: Any, machine_code: Any, result: Any) -> int:
    compiled = next(each for each in dispatcher.overloads.values() if each.entry_point is machine_code)
    assert compiled.signature.return_type == result
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name))


def call_entry_point(address: Any, value: object, number: int) -> int:
    """For kernels: call the entry point at an address from `address_of`, with a value and a number."""
    return cast(int, address(value, number))


class Pinned(Generic[T]):
    """A named tuple of arrays at a fixed address, so that entry points receive all of it as one pointer.

    As in a PointerTable, the arrays are not copied. Keep this object for as long as its callbacks are used.
    """

    def __init__(self, value: T) -> None:
        self._pointers = Pointers[T]([None], None, None)
        if not numba.config.DISABLE_JIT:
            kind = _kinds.get(type(value)) or _kinds.setdefault(type(value), numba.typeof(value))
            context = cpu_target.target_context
            rows = np.zeros((1, context.get_abi_sizeof(context.get_value_type(kind))), np.uint8)
            self._pointers, self._address = Pointers(rows, 0, kind), rows.ctypes.data
        self.replace(value)

    def replace(self, value: T) -> None:
        """Put another value of the same types at the address."""
        self.value, put = value, _put
        if kind := self._pointers.kind:
            put = _compiled.get(kind) or _compiled.setdefault(
                kind, cast(Any, _put).compile((numba.typeof(self._pointers), numba.int64, kind))
            )
        put(self._pointers, 0, value)

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call an entry point on the value. Its other arguments must have the same types in every call."""
        if numba.config.DISABLE_JIT:
            return function(self.value, *arguments)
        return cast(Result, self._machine_code(function, arguments)(self._address, *arguments))

    def callback(self, function: Callable[[T, int, int, int], float]) -> Callback:
        """An entry point, bound to the value, for kernels to call with `call_back`."""
        if numba.config.DISABLE_JIT:
            return Callback(function, self)
        return Callback(
            _address(function, self._machine_code(function, (0, 0, 0)), numba.float64), self._address
        )

    def _machine_code(self, function: Any, arguments: tuple[Any, ...]) -> Any:
        if function not in _compiled:
            kinds = as_parameter(self._pointers.kind), *map(numba.typeof, arguments)
            _compiled[function] = function.compile(kinds)
        return _compiled[function]

    def __reduce__(self) -> NoReturn:
        raise TypeError("A Pinned cannot be copied: the copy would point at the arrays of the original.")


def call_back(callback: Callback, first: int, second: int, third: int) -> float:
    """For kernels: call a callback, which must be bound."""
    return float(callback.function(callback.value.value, first, second, third))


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


def _emit_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Call the address that is the first argument with the others, and pass on any exception."""
    convention, result_type, types = context.call_conv, signature.return_type, signature.args[1:]
    callee = builder.inttoptr(arguments[0], convention.get_function_type(result_type, types).as_pointer())
    status, result = convention.call_function(builder, callee, result_type, types, arguments[1:])
    with builder.if_then(status.is_error, likely=False):
        convention.return_status_propagate(builder, status)
    return result


@intrinsic  # type: ignore[untyped-decorator]
def _jump(typing_context: Any, address: Any, value: Any, number: Any) -> Any:
    return numba.int64(numba.int64, by_value(value), numba.int64), _emit_call


@intrinsic  # type: ignore[untyped-decorator]
def _jump_back(typing_context: Any, address: Any, value: Any, first: Any, second: Any, third: Any) -> Any:
    return numba.float64(*[numba.int64] * 5), _emit_call


_inlined = {"jit_options": _OPTIONS | {"forceinline": True}, "strict": False}
overload(value_at, **_inlined)(lambda *_: lambda pointers, index: _read(pointers.rows[index], pointers.kind))
overload(call_entry_point, **_inlined)(
    lambda *_: lambda address, value, number: _jump(address, value, number)
)
overload(call_back, **_inlined)(
    lambda *_: (
        lambda callback, first, second, third: _jump_back(
            callback.function, callback.value, first, second, third
        )
    )
)
overload(_store, **_inlined)(lambda *_: lambda pointers, index, value: _write(pointers.rows[index], value))
