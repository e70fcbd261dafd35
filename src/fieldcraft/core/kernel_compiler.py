"""How Numba compiles kernels and entry points. It differs from Numba's own way in order to be quicker.

- Numba's `register_jitable` optimizes each function and makes machine code for it, and does both again in
  every caller. Here a kernel is optimized once, inside its entry point.
- Numba passes a named tuple as all the scalars in it, of which a game's world has hundreds. Here a kernel
  receives a pointer.

This relies on Numba's internals, which is one reason why pyproject.toml caps its version.
"""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite.binding import Linkage
from numba.core import cgutils, compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import (
    NativeValue,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)

OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}  # of kernels and entry points


def register_kernel(function: Callable[..., Any], is_inlined: bool) -> None:
    """Let compiled code call `function`. It is compiled for each combination of argument types."""
    parameters = inspect.signature(function)

    class KernelTyping(AbstractTemplate):  # type: ignore[misc]
        def generic(self, arguments: Any, keywords: Any) -> Any:
            bound = parameters.bind(*arguments, **keywords).arguments
            kinds = tuple(
                as_parameter(bound[name]) if name in bound else self.context.resolve_value_type(each.default)
                for name, each in parameters.parameters.items()
            )
            return _compile(function, kinds, is_inlined).signature.replace(pysig=parameters)

    def emit_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compiled = _compile(function, signature.args, is_inlined)
        context.add_linking_libs([compiled.library])
        return context.call_internal(builder, compiled.fndesc, signature, arguments)

    infer_global(function)(KernelTyping)
    lower_builtin(function, types.VarArg(types.Any))(emit_call)


@cache
def _compile(function: Callable[..., Any], kinds: tuple[Any, ...], is_inlined: bool) -> Any:
    options = OPTIONS | {"nopython": True, "forceinline": is_inlined, "no_cpython_wrapper": True}
    flags = cpu_target.options.parse_as_flags(compiler.Flags(), options)
    flags.no_compile = True  # to machine code
    contexts = cpu_target.typing_context, cpu_target.target_context
    return compiler.compile_extra(*contexts, function, kinds, None, flags, {}, pipeline_class=_KernelCompiler)


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The unoptimized LLVM code of one kernel, which is only ever linked into a caller."""

    def add_llvm_module(self, module: Any) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """The kernel and all that it calls, directly or not."""
        kernels = [self]
        others: list[Any] = []
        for library in kernels:
            for callee in library._linking_libraries:
                if callee not in (listed := kernels if isinstance(callee, _KernelLibrary) else others):
                    listed.append(callee)
        module = self._final_module.clone()
        for library in kernels[1:]:
            module.link_in(library._final_module, preserve=True)
        for library in others:
            module.link_in(library._get_module_for_linking(), preserve=True)
        _change_linkage(module, Linkage.external, Linkage.linkonce_odr)
        return module


class _EntryPointLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The code of an entry point with all its kernels."""

    def _optimize_final_module(self) -> None:
        """One round, where Numba has two for the sake of reference counts."""
        _change_linkage(self._final_module, Linkage.linkonce_odr, Linkage.internal)  # so that none is kept
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


def _change_linkage(module: Any, old: Linkage, new: Linkage) -> None:
    for function in module.functions:
        if function.linkage == old and not function.is_declaration:
            function.linkage = new


class EntryPointCompiler(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's pipeline, with the changes that this module describes."""

    library_class: type = _EntryPointLibrary

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return [compiler.DefaultPassBuilder.define_nopython_pipeline(state)]


class _KernelCompiler(EntryPointCompiler):
    library_class = _KernelLibrary


class _Reference(types.Type):  # type: ignore[misc]
    """The type of a named tuple that a kernel has received: a pointer, whose fields read like the tuple's."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"reference({target})")

    @property
    def key(self) -> Any:
        return self.target

    @property
    def mangling_args(self) -> tuple[str, tuple[Any, ...]]:
        return "reference", (self._code,)

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if types.unliteral(other) == self.target else None

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == self.target else None


def as_parameter(kind: Any) -> Any:
    """The type in which a kernel receives a value of the type `kind`."""
    kind = types.unliteral(kind)
    return _Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


def by_value(kind: Any) -> Any:
    """The type in which an entry point takes what a kernel holds as `kind`."""
    return kind.target if isinstance(kind, _Reference) else kind


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@unbox(_Reference)  # type: ignore[untyped-decorator]
def _from_address(kind: _Reference, address: Any, caller: Any) -> Any:
    """An entry point that is compiled for a reference takes it from Python as a whole number."""
    pointer = caller.pyapi.long_as_voidptr(address)
    return NativeValue(caller.builder.bitcast(pointer, caller.context.get_value_type(kind)))


@infer_getattr
class _ReferenceFields(AttributeTemplate):  # type: ignore[misc]
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:
        fields = kind.target.fields
        return as_parameter(kind.target[fields.index(name)]) if name in fields else None


@lower_getattr_generic(_Reference)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: Any, kind: _Reference, pointer: Any, name: str) -> Any:
    index = kind.target.fields.index(name)
    field = cgutils.gep_inbounds(builder, pointer, 0, index)
    return field if isinstance(kind.target[index], types.BaseNamedTuple) else builder.load(field)


@lower_cast(types.BaseNamedTuple, _Reference)  # type: ignore[untyped-decorator]
def _take_address(context: Any, builder: Any, source: Any, target: _Reference, value: Any) -> Any:
    return cgutils.alloca_once_value(builder, context.cast(builder, value, source, target.target))


@lower_cast(_Reference, types.BaseNamedTuple)  # type: ignore[untyped-decorator]
def _dereference(context: Any, builder: Any, source: _Reference, target: Any, pointer: Any) -> Any:
    return builder.load(pointer)
