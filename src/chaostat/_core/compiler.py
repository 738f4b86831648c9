"""Numba's compiler, made to optimise and assemble each piece of code once.

Left alone, Numba gives every function a Python wrapper and machine code of its own, and then
optimises and assembles it again inside each of its callers. Here a function that compiled code
calls stays as LLVM's IR until the kernel that Python calls is complete.

This leans on Numba's internals, so it serves only the releases that it was checked against. Any
other compiles the same kernels in its own, slower way.
"""

import functools
from collections.abc import Callable
from typing import Any

import numba
from numba.core import codegen, compiler, registry, types

CHECKED_RELEASES = {(0, 68)}
_PYTHON_WRAPPER = "_ZN7cpython"
_WRAPPERS = (_PYTHON_WRAPPER, "cfunc.")


def dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    """What `numba.njit(function, **options)` gives."""
    if numba.version_info.short not in CHECKED_RELEASES:
        return numba.njit(function, **options)
    return _Kernel(function, {}, {"nopython": True, "no_cfunc_wrapper": True, **options}, _Compiler)


class _Kernel(registry.CPUDispatcher):
    @functools.cached_property
    def _numba_type_(self) -> types.Dispatcher:
        """Compiled callers are handed a twin that has no Python wrapper."""
        options = {**self.targetoptions, "no_cpython_wrapper": True}
        self._twin = _Callee(self.py_func, {}, options, _Compiler)  # The type's hold is weak.
        return types.Dispatcher(self._twin)


class _Callee(registry.CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        """One version serves all constants, which LLVM folds in where it inlines."""
        return super().get_call_template(tuple(map(types.unliteral, args)), kws)


class _Flags(compiler.Flags):
    """Numba looks up each operator under the caller's flags. Only those that pass down matter."""

    @functools.cached_property
    def _inherited(self) -> str:
        return repr((self.nrt, self.fastmath, self.error_model, self.forceinline))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Flags) and self._inherited == other._inherited

    def __hash__(self) -> int:
        return hash(self._inherited)


class _Compiler(compiler.Compiler):
    def compile_extra(self, func: Any) -> Any:
        """Numba's compiler lock is held, so only what this kernel calls is compiled meanwhile."""
        self.state.flags = _Flags(self.state.flags)
        target = self.state.targetctx.codegen()
        usual, target._library_class = target._library_class, _Library
        try:
            return super().compile_extra(func)
        finally:
            target._library_class = usual


class _Library(codegen.JITCodeLibrary):
    _called_from_python = False

    def add_ir_module(self, ir_module: Any) -> None:
        for function in ir_module.functions:
            if function.name.startswith(_WRAPPERS):
                self._called_from_python |= function.name.startswith(_PYTHON_WRAPPER)
                function.attributes.add("noinline")
                function.attributes.add("optnone")  # It only unpacks the arguments.
        super().add_ir_module(ir_module)

    def _optimize_functions(self, ll_module: Any) -> None:
        """Numba would build a pipeline for each wrapper and declaration too."""
        ll_module.data_layout = self._codegen._data_layout
        for function in ll_module.functions:
            if not (function.is_declaration or function.name.startswith(_WRAPPERS)):
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        if self._called_from_python:
            super()._optimize_final_module()
            return
        self._shared_module = self._final_module.clone()
        for module, linkage in (
            (self._shared_module, "linkonce_odr"),
            (self._final_module, "available_externally"),  # LLVM assembles none of these.
        ):
            for function in module.functions:
                if not function.is_declaration:
                    function.linkage = linkage
