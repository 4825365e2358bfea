"""Processes, and a Dask cluster, for batches. Everything listens on 127.0.0.1 alone."""

import contextlib
import hashlib
import json
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil

LONGEST_WAIT_S = 300


def until(condition):
    deadline = time.monotonic() + LONGEST_WAIT_S
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return outcome


def digests(folder):
    """Of every file but the lock, hidden ones too."""
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != ".dollygrip.lock")
    return {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def records(folder):
    """The manifest's whole lines, by job."""
    manifest = Path(folder) / "manifest.jsonl"
    lines = manifest.read_text().split("\n")[:-1] if manifest.exists() else []
    return {line["job"]: line for line in map(json.loads, lines) if "job" in line}


def lines_in(folder):
    manifest = Path(folder) / "manifest.jsonl"
    return manifest.read_bytes().count(b"\n") if manifest.exists() else 0


def start_batch(*arguments, **options):
    command = [sys.executable, "-m", "dollygrip", "batch", *map(str, arguments)]
    return psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def have_ended(processes):
    def is_running(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(is_running, processes))


@contextlib.contextmanager
def dask_cluster(folder, workers=2):
    """A scheduler and its workers, each a process. None has a dashboard, and no nanny revives a worker."""
    from distributed import Client

    card, started = Path(folder) / f"scheduler-{time.time_ns()}.json", []

    def start(role, *options):
        private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *private, "--scheduler-file", card, *options]
        started.append(psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(workers):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder)
        with Client(scheduler_file=card, timeout=LONGEST_WAIT_S, set_as_default=False) as client:
            until(lambda: len(client.nthreads()) == workers)
            address = client.scheduler.address
        yield SimpleNamespace(address=address, scheduler=started[0], workers=started[1:])
    finally:
        for process in started:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()
