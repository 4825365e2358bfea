"""Deals jobs to workers, so that each level is loaded by as few of them as will keep all busy."""

import contextlib
import queue
import shutil
import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from dollygrip.formats.manifest import digest_of
from dollygrip.jobs.batch.crews import Crew
from dollygrip.jobs.batch.listing import Job
from dollygrip.model.errors import DollygripError

ROLL_CALL_S = 1.0
"""How often to ask which workers there are."""


class _Piles:
    """A pile for each level. A worker keeps to its own, and when none is left untouched it helps with the tallest."""

    def __init__(self, jobs: list[Job]) -> None:
        self.by_scene: dict[str, deque[Job]] = {}
        for job in jobs:
            self.by_scene.setdefault(job.series.scene, deque()).append(job)
        self._untouched = deque(self.by_scene.values())
        self._held: dict[Any, deque[Job]] = {}
        self._any_left = True

    def next_for(self, lane: Any) -> Job | None:
        if not (pile := self._held.get(lane)) and self._any_left:
            pile = self._untouched.popleft() if self._untouched else max(self._held.values(), key=len)
            self._held[lane], self._any_left = pile, bool(pile)
        return pile.popleft() if pile else None


def replies(jobs: list[Job], crew: Crew, scratch: Path) -> Iterator[tuple[Job, dict[str, Any]]]:
    """Each job with its worker's reply, as they end."""
    piles, left = _Piles(jobs), Counter(map(_bakes, jobs))
    sent: dict[Future[dict[str, Any]], tuple[Any, Job]] = {}
    # Ctrl-C in `concurrent.futures.wait` can leave its lock broken. This queue's wait is one call into C.
    done: queue.SimpleQueue[Future[dict[str, Any]]] = queue.SimpleQueue()
    busy: Counter[Any] = Counter()
    lanes, called = crew(), time.monotonic()
    ended: list[tuple[Job, dict[str, Any]]] = []
    while left:
        if time.monotonic() > called + ROLL_CALL_S:
            lanes, called = crew(), time.monotonic()
        for depth in range(max(lane.room for lane in lanes.values())):
            for name, lane in lanes.items():
                if busy[name] <= depth < lane.room and (job := piles.next_for(name)):
                    future = lane.send(_order(job))
                    sent[future] = name, job
                    future.add_done_callback(done.put)
                    busy[name] += 1
        for job, reply in ended:  # Only now, when the workers have something to be getting on with.
            yield job, reply
            left[bakes := _bakes(job)] -= 1
            if not left[bakes]:
                del left[bakes]
                shutil.rmtree(scratch / bakes, ignore_errors=True)
        ended = []
        for future in _arrivals(done) if sent else ():
            (name, job), reply = sent.pop(future), _reply(future)
            busy[name] -= 1
            ended.append((job, reply))
            while reply.get("whole_scene") and (pile := piles.by_scene[job.series.scene]):
                ended.append((pile.popleft(), {"error": reply["error"]}))


def _arrivals[Item](done: queue.SimpleQueue[Item]) -> Iterator[Item]:
    """All that is there, after waiting until the next roll call for the first."""
    with contextlib.suppress(queue.Empty):
        yield done.get(timeout=ROLL_CALL_S)
        while True:
            yield done.get_nowait()


def _reply(future: "Future[dict[str, Any]]") -> dict[str, Any]:
    if future.cancelled():
        raise DollygripError("the scheduler was lost, or dropped the batch; what is finished is kept")
    if isinstance(error := future.exception(), DollygripError):
        raise error
    return {"error": f"{type(error).__name__}: {error}"} if error else future.result()


def _order(job: Job) -> dict[str, Any]:
    shared = {name: getattr(job.series, name) for name in ("kind", "settings", "inputs", "scene")}
    return shared | {"seed": job.seed, "output": job.output, "overview": job.overview, "bakes": _bakes(job)}


def _bakes(job: Job) -> str:
    """The folder where workers leave this level's roadmaps for one another."""
    return f"bakes-{digest_of(job.series.settings['level'])}"
