"""Where a batch's jobs run: on this machine, or on a Dask cluster."""

import functools
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from dollygrip.jobs.batch.version import code_version
from dollygrip.jobs.batch.workers import Site, Workers
from dollygrip.model.errors import DollygripError
from dollygrip.model.extras import import_extra

CONNECT_S = 10
ORDERS_PER_THREAD = 3
"""Enough to keep a Dask worker busy while messages travel."""


class Lane(NamedTuple):
    """A worker, as the batch sees it."""

    send: Callable[[dict[str, Any]], "Future[dict[str, Any]]"]
    room: int
    """How many orders it may have at once."""


type Crew = Callable[[], dict[Any, Lane]]
"""Gives the lanes that there are now."""


@contextmanager
def local_crew(site: Site, count: int, on_compiling: Callable[[], None]) -> Iterator[Crew]:
    workers = Workers(site, is_local=True, on_compiling=on_compiling)

    def send(lane: int, order: dict[str, Any]) -> "Future[dict[str, Any]]":
        return threads.submit(workers.do, order, lane)

    with ThreadPoolExecutor(count) as threads:
        lanes = {lane: Lane(functools.partial(send, lane), 1) for lane in range(count)}
        try:
            yield lambda: lanes
        finally:
            workers.dismiss()


@contextmanager
def dask_crew(site: Site, address: str, note: Callable[[str], None]) -> Iterator[Crew]:
    distributed = import_extra("distributed", "dask", "a batch on a scheduler")
    try:
        client = distributed.Client(address, timeout=CONNECT_S, set_as_default=False, name="dollygrip")
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise DollygripError(f"{address}: no Dask scheduler answers there: {error}") from error

    def lane(worker: str | None, threads: int) -> Lane:
        executor = client.get_executor(
            pure=False, **({"workers": [worker], "allow_other_workers": True} if worker else {})
        )

        def send(order: dict[str, Any]) -> "Future[dict[str, Any]]":
            return executor.submit(functools.partial(dollygrip_job, site, order))

        return Lane(send, ORDERS_PER_THREAD * threads)

    def lanes() -> dict[Any, Lane]:
        """With no workers, a few orders still go out, so that a cluster that grows with its work does."""
        if client.status != "running":
            raise DollygripError(f"{address}: the scheduler was lost; what is finished is kept")
        if not (threads := client.nthreads()):
            note(f"{address} has no workers; waiting for one")
        return {worker: lane(worker, count) for worker, count in (threads or {None: 1}).items()}

    try:
        for worker, outcome in client.run(_check, site, on_error="return").items():
            if isinstance(outcome, Exception):
                raise DollygripError(f"the Dask worker {worker} cannot be used: {outcome}")
        yield lanes
    except (OSError, distributed.client.ClosedClientError) as error:
        raise DollygripError(f"{address}: the scheduler was lost; what is finished is kept") from error
    finally:
        with suppress(Exception):  # With the scheduler gone, the workers' processes leave by themselves.
            if client.status == "running":
                client.run(_dismiss, site, on_error="ignore", callback_timeout=CONNECT_S)
        client.close()


def dollygrip_job(site: Site, order: dict[str, Any]) -> dict[str, Any]:
    """Runs on a Dask worker, as do the functions below."""
    _check(site)
    return _workers(site).do(order)


def _check(site: Site) -> None:
    for what, folder in {"the output folder": site.scratch, "the jobs file's folder": site.base}.items():
        if not Path(folder).is_dir():
            shown = Path(folder).parent if folder == site.scratch else folder
            raise DollygripError(f"a worker does not share {what}, {shown}; mount it at that path on every machine")
    if code_version() != site.code:
        raise DollygripError("a worker has another version of dollygrip; install this one there, and start it again")


_STARTED: dict[Site, Workers] = {}


def _workers(site: Site) -> Workers:
    return _STARTED.setdefault(site, Workers(site, is_local=False))


def _dismiss(site: Site) -> None:
    _workers(site).dismiss()
