"""How the steps tell of their work."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

COMPILING = "Compiling kernels for this machine. They are kept, so the next run starts at once."


class Voice:
    """Says nothing. The command line's prints, and a batch's keeps the notes for the manifest."""

    def say(self, text: str) -> None:
        """A result."""

    def note(self, text: str | None, about: object = None) -> None:
        """Something that looks wrong, if there is a `text`."""

    def progress(self, label: str) -> AbstractContextManager[Callable[[float], None]]:
        """Gives a function to tell the share that is done."""
        return nullcontext(lambda done: None)

    def before_kernels(self) -> None:
        """What comes next may have to compile."""


def on_first_compile(act: Callable[[], None]) -> None:
    """Calls `act` once, when a kernel is not in the cache."""
    from numba.core import event

    class Listener(event.Listener):
        heard = False

        def on_start(self, _: Any) -> None:
            if not self.heard:
                self.heard = True
                act()

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Listener())
