"""What a command says. Results go to standard output; notes, progress and errors go to standard error."""

import functools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dollygrip.cli import head_start
from dollygrip.jobs.steps.voice import COMPILING, Voice, on_first_compile

PROGRESS_LINES = "DOLLYGRIP_PROGRESS"
"""With this variable set, progress is printed as lines for another program to read."""


def say(text: object) -> None:
    print(_printable(text, sys.stdout.encoding), flush=True)


def tell(text: object) -> None:
    print(_printable(text, sys.stderr.encoding).replace("\n", " "), file=sys.stderr, flush=True)


def note(text: str | None, about: object = None) -> None:
    if text:
        tell(f"note: {about}: {text}" if about else f"note: {text}")


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """A function to tell the share that is done. On a terminal it draws a bar, which goes when the work ends."""
    if os.environ.get(PROGRESS_LINES):
        once = functools.cache(lambda percent: tell(f"progress: {percent} {label}"))
        once(0)
        yield lambda done: once(round(100 * done))
    elif sys.stderr.isatty():
        from rich import progress as bars
        from rich.console import Console

        columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TaskProgressColumn()
        left = bars.TimeRemainingColumn(compact=True)
        with bars.Progress(*columns, left, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(_printable(label, sys.stderr.encoding), total=1.0)
            yield lambda done: bar.update(task, completed=done)
    else:
        yield lambda done: None


@functools.cache
def announce_compiling() -> None:
    """From now on, the first kernel that is not in the cache brings a line that explains the wait."""

    def announce() -> None:
        tell(COMPILING)
        head_start.start()

    on_first_compile(announce)


class _Console(Voice):
    say, note, progress = staticmethod(say), staticmethod(note), staticmethod(progress)

    def before_kernels(self) -> None:
        announce_compiling()


CONSOLE = _Console()


def _printable(text: object, encoding: str | None) -> str:
    """Names come from users' files, and must not act on the terminal."""
    plain = "".join(each if each.isprintable() or each == "\n" else repr(each)[1:-1] for each in str(text))
    return plain.encode(encoding or "utf-8", "backslashreplace").decode(encoding or "utf-8")
