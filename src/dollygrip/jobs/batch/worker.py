"""A worker's process. It takes orders as lines of JSON, and answers each with any events and then a reply."""

import contextlib
import gc
import json
import os
import queue
import shutil
import signal
import sys
import threading
from pathlib import Path
from typing import Any

LONGEST_IDLE_S = 5.0
"""A Dask worker outlives a batch that was killed, so those that it started must leave by themselves."""
OBJECTS_PER_COLLECTION = 100_000


def serve(scratch: Path, *, is_local: bool) -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # What a library prints must not pass for an answer.
    orders: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        """The orders end only when whoever gave them has died."""
        for line in os.fdopen(os.dup(sys.stdin.fileno()), "rb"):
            orders.put(line)
        if is_local:
            shutil.rmtree(scratch, ignore_errors=True)
        stop_group(os.getpid())

    def answer(**values: Any) -> None:
        with contextlib.suppress(BrokenPipeError):  # `listen` is about to end it all.
            print(json.dumps(values), file=answers, flush=True)

    threading.Thread(target=listen, daemon=True).start()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    from dollygrip.jobs.batch.doing import Doer
    from dollygrip.jobs.batch.version import code_version
    from dollygrip.jobs.steps.voice import on_first_compile

    answer(event="ready", code=code_version())
    on_first_compile(lambda: answer(event="compiling"))
    doer = Doer(scratch, lambda starts: answer(event="loading" if starts else "loaded"))
    with contextlib.suppress(queue.Empty):
        while True:
            answer(**doer.do(json.loads(orders.get(timeout=LONGEST_IDLE_S))))


def stop_group(process: int) -> None:
    """Ends a worker, with any Blender that it started."""
    with contextlib.suppress(ProcessLookupError):
        if sys.platform == "win32":
            os.kill(process, signal.SIGTERM)
        else:
            os.killpg(process, signal.SIGKILL)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), is_local=sys.argv[2] == "local")
