"""The `@kernel` decorator: Numba, set up to compile quickly and to cost little per call."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, cast, overload

from numba.core import types
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import AbstractTemplate

from dollygrip.geometry.kernel_cache import open_cache
from dollygrip.geometry.kernel_compiler import Compiler, translated


@overload
def kernel[Function: Callable[..., Any]](function: Function, /) -> Function: ...
@overload
def kernel[Function: Callable[..., Any]](*, nogil: bool = False) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, *, nogil: bool = False) -> Any:
    """Compiles a function on its first call, from Python or from another kernel.

    Arguments are positional, and Numba cannot type `:=` in a loop.
    Dividing by zero gives inf or NaN, and indices are not checked.

    `nogil` is for work on the thread pool. A per-frame kernel keeps the GIL, or it waits to get it back.
    A kernel makes and returns no array: it writes to those that it is given, so no references are counted.
    """
    if function is None:
        return functools.partial(kernel, nogil=nogil)
    options = {"nopython": True, "nogil": nogil, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Any, _Kernel(function, targetoptions=options, pipeline_class=Compiler))


@functools.cache
def without_gil[Function: Callable[..., Any]](function: Function) -> Function:
    """The `nogil` twin of a kernel that some callers run per frame and others on the thread pool."""
    original: Any = function
    options = {**original.targetoptions, "nogil": True}
    return cast(Function, _Kernel(original.py_func, targetoptions=options, pipeline_class=Compiler))


class _Kernel(CPUDispatcher):
    def compile(self, signature: Any) -> Any:
        """Builds the form that Python calls."""
        if not self.overloads:
            self._cache = open_cache(self.py_func, nogil=self.targetoptions["nogil"])
        return super().compile(signature)

    @functools.cached_property
    def _numba_type_(self) -> Any:
        """The form that other kernels call."""
        outer = self

        class Call(AbstractTemplate):
            key = outer.py_func

            def generic(self, arguments: Any, keywords: Any) -> Any:
                # Without `unliteral`, each constant argument would compile a copy of its own.
                plain = tuple(types.unliteral(argument) for argument in arguments)
                return None if keywords else translated(outer.py_func, plain)

            def get_template_info(self) -> dict[str, Any]:
                code = outer.py_func.__code__
                place = {"filename": code.co_filename, "lines": (code.co_firstlineno,) * 2}
                about = {"name": code.co_name, "sig": str(inspect.signature(outer.py_func)), "docstring": ""}
                return {"kind": "kernel", **about, **place}

        return types.Function(Call)
