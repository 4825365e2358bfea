"""Keeps compiled kernels on disk, keyed by every source file that went into them.

Numba's own key is the one file that defines a kernel, which goes stale when a kernel that it calls changes.
"""

import functools
import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core import caching

from dollygrip.model.store import cache_folder

_SOURCES = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (dollygrip[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def open_cache(function: Callable[..., Any], *, nogil: bool = False) -> Any:
    """A Numba cache for one of our kernels; one that keeps nothing if there is no folder to write to."""
    try:
        return _NogilCache(function) if nogil else _Cache(function)
    except (OSError, RuntimeError):
        return caching.NullCache()


@functools.cache
def _read(module: str) -> tuple[bytes, frozenset[str]]:
    """A hash of a module's source, and our modules that it may import at its top."""
    path = _SOURCES.joinpath(*module.split(".")).with_suffix(".py")
    if not path.is_file():
        return b"", frozenset()
    source = path.read_text(encoding="utf-8")
    imported = set()
    for parent, names in _IMPORT.findall(source):
        imported |= {parent, *(f"{parent}.{name}" for name in re.findall(r"\b[a-z_]+\b", names))}
    return hashlib.sha256(source.encode()).digest(), frozenset(imported)


@functools.cache
def _stamp(module: str) -> str:
    reached, waiting = set(), {module}
    while waiting:
        reached |= waiting
        waiting = {name for each in waiting for name in _read(each)[1]} - reached
    return hashlib.sha256(b"".join(_read(name)[0] for name in sorted(reached))).hexdigest()[:16]


class _Locator(caching._CacheLocator):
    def __init__(self, module: str, source_file: str) -> None:
        self._module, self._py_file = module, source_file

    @classmethod
    def from_function(cls, function: Callable[..., Any], source_file: str) -> "_Locator | None":
        if not function.__module__.startswith("dollygrip."):
            return None
        locator = cls(function.__module__, source_file)
        locator.ensure_cache_path()
        return locator

    def get_cache_path(self) -> str:
        return str(cache_folder() / "kernels" / f"{self._module}-{self.get_source_stamp()}")

    def get_source_stamp(self) -> str:
        return _stamp(self._module)

    def get_disambiguator(self) -> str:
        return "kernel"


class _Entries(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):
    _impl_class = _Entries

    def load_overload(self, signature: Any, target: Any) -> Any:
        """Numba would first load all that it needs to compile, SciPy included, which doubles a command's start-up."""
        try:
            return self._load_overload(signature, target)
        except Exception:  # Whatever is wrong with an entry, compiling again mends it.
            self.flush()
            return None


class _NogilEntries(_Entries):
    def get_filename_base(self, name: str, flags: str) -> str:
        return super().get_filename_base(f"{name}-nogil", flags)


class _NogilCache(_Cache):
    _impl_class = _NogilEntries
