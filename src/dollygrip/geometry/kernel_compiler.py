"""Numba's compiler, cut down to what kernels need, so that a first run does not keep its user waiting.

Numba optimises and emits machine code for every function, then again inside each of its callers. Here a kernel that
another kernel calls is only translated; the outermost one is optimised and emitted, once.
"""

import functools
import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import codegen, compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target

_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)
"""Those left out serve closures, `with` blocks, array expressions, reference counts and Numba's own inliner."""


class Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = PassManager("kernel")
        for step in _PASSES:
            passes.add_pass(step)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        if self.state.library is None:
            self.state.library = _Emitted(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
        with _without_collection():
            return super().compile_extra(function)


@functools.cache
def translated(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Makes `function` callable from kernels with these argument types, and gives its signature."""
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model = False, "numpy"
    target = cpu_target.target_context
    library = _LinkOnly(target.codegen(), function.__qualname__)
    result = Compiler(cpu_target.typing_context, target, library, arguments, None, flags, {}).compile_extra(function)
    target.insert_user_function(function, result.fndesc, [library])
    return result.signature


class _Emitted(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Numba sets up these passes anew for each function that is only declared, too."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)


class _LinkOnly(_Emitted):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@contextmanager
def _without_collection() -> Iterator[None]:
    """Compiling makes millions of objects that stay alive, which the collector would walk again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
