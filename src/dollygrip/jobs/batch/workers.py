"""The worker processes that one process has started for a batch: the batch itself, or a Dask worker.

A job never runs in the process that was given it. So one that crashes takes nothing else with it, and threads do not
share a level.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from dollygrip.jobs.batch import worker
from dollygrip.model.errors import DollygripError

TRIES = 2
"""A worker may die through no fault of its job."""


class Site(NamedTuple):
    base: str
    """The jobs file's folder."""
    scratch: str
    code: str


class Workers:
    def __init__(self, site: Site, *, is_local: bool, on_compiling: Callable[[], None] = lambda: None) -> None:
        self._site, self._is_local, self._on_compiling = site, is_local, on_compiling
        self._idle: dict[object, list[_Worker]] = {}
        self._all: set[_Worker] = set()
        self._lock, self._dismissed = threading.Lock(), False

    def do(self, order: dict[str, Any], lane: object = None) -> dict[str, Any]:
        """The reply. Orders of one `lane` go to the same processes. `whole_scene` marks a level that cannot be read."""
        for _ in range(TRIES):
            chosen = self._take(lane)
            if (reply := chosen.ask(order)) is not None:
                self._idle[lane].append(chosen)
                return reply | {"whole_scene": chosen.is_loading}
            ending = self._drop(chosen)
        if not chosen.is_ready:
            raise DollygripError(f"a worker could not start: it {ending}")
        return {"error": f"its worker {ending}", "whole_scene": chosen.is_loading}

    def dismiss(self) -> None:
        with self._lock:
            self._dismissed = True
        for each in list(self._all):
            each.stop()
        for idle in self._idle.values():
            while idle:
                self._drop(idle.pop())

    def _take(self, lane: object) -> "_Worker":
        with self._lock:
            if self._dismissed:
                raise DollygripError("the batch has ended")
            idle = self._idle.setdefault(lane, [])
            while idle and not idle[-1].is_alive:
                self._drop(idle.pop())
            self._all.add(chosen := idle.pop() if idle else _Worker(self._site, self._is_local, self._on_compiling))
            return chosen

    def _drop(self, dead: "_Worker") -> str:
        self._all.discard(dead)
        return dead.close()


class _Worker:
    def __init__(self, site: Site, is_local: bool, on_compiling: Callable[[], None]) -> None:
        self.is_ready = self.is_loading = False
        self._code, self._on_compiling = site.code, on_compiling
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        command = [sys.executable, "-P", "-m", worker.__name__, site.scratch, "local" if is_local else "remote"]
        environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "TMPDIR": site.scratch}
        environment["PYTHONPATH"] = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
        if cache := environment.get("DOLLYGRIP_CACHE"):
            environment["DOLLYGRIP_CACHE"] = str(Path(cache).absolute())
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._log}
        # In a group of its own, it does not get the terminal's Ctrl-C.
        self._process: Any = subprocess.Popen(command, cwd=site.base, env=environment, process_group=0, **pipes)
        threading.Thread(target=self._process.wait, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    def ask(self, order: dict[str, Any]) -> dict[str, Any] | None:
        """None if it dies first."""
        self.is_loading = False
        with contextlib.suppress(BrokenPipeError, json.JSONDecodeError):
            self._process.stdin.write(json.dumps(order).encode() + b"\n")
            self._process.stdin.flush()
            for answer in map(json.loads, self._process.stdout):
                match answer.get("event"):
                    case None:
                        return dict(answer)
                    case "ready" if answer["code"] != self._code:
                        raise DollygripError("a worker has another version of dollygrip than the batch started with")
                    case "ready":
                        self.is_ready = True
                    case "compiling":
                        self._on_compiling()
                    case event:
                        self.is_loading = event == "loading"
        return None

    def stop(self) -> None:
        if self.is_alive:
            worker.stop_group(self._process.pid)
        self._process.wait()

    def close(self) -> str:
        """Says how it ended."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1.0)
        self.stop()
        with contextlib.suppress(BrokenPipeError), self._process, self._log:
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - 300, 0))
            last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        if (status := self._process.returncode) >= 0:
            return f"ended with status {status}: {last_words}".removesuffix(": ")
        return f"died ({signal.strsignal(-status)})" + "; if memory ran out, try fewer workers" * (status == -9)
