"""Batches, from the start of the command to its exit, with kernels compiled and no bakes kept.

The mixed batch has 200 jobs: on each case, ten 60 s tours, thirteen random transitions and two 45 s films, to CSV and
glTF. The one-core run is pinned to one core, with its workers and their threads. Dask is a scheduler and two worker
processes of one thread, on 127.0.0.1. "Same files" compares every byte with the first run's, the manifest's too. Each
kill is a SIGKILL after half of the jobs; a batch that was killed is then run again. A result is lost if it was in the
manifest before the kill and its file is missing or written again. A short job is a random transition of 3 to 8 m at 30
frames a second, to CSV, with its report. Name any of `cores`, `kills`, `short` and `manifest` to run only those.
"""

import json
import os
import resource
import shutil
import sys
import tempfile
from pathlib import Path

from cases import cases, print_table, timed

from dollygrip.formats.manifest import Manifest
from dollygrip.model.store import cache_folder

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from batches import dask_cluster, digests, have_ended, lines_in, records, start_batch, until

CORES = sorted(os.sched_getaffinity(0))


def levels(some):
    return "[" + ", ".join(json.dumps(str(case.level)) for case in some) + "]"


def mixed(tours=10, transitions=13):
    films = (f"[[film]]\nlevels = {levels([case])}\nsubject = '{case.folder}/walk-*.csv'\n" for case in cases())
    text = f"[defaults]\nlevels = {levels(cases())}\noutput = ['csv', 'glb']\n[[tour]]\nseeds = {tours}\n"
    Path("mixed.toml").write_text(f"{text}[[transition]]\nseeds = {transitions}\nfocus = 'random'\n{''.join(films)}")
    return "mixed.toml"


def start(jobs, folder, *options, cores=2):
    shutil.rmtree(cache_folder() / "bakes", ignore_errors=True)
    return start_batch(jobs, "-o", folder, *options, preexec_fn=lambda: os.sched_setaffinity(0, CORES[:cores]))


def finish(process):
    errors = process.communicate()[1]
    if process.returncode:
        sys.exit(errors)


def seconds(*arguments, **options):
    return timed(lambda: finish(start(*arguments, **options)))[1]


def cores():
    times = {"One core": seconds(mixed(), "One core", cores=1), "Two cores": seconds(mixed(), "Two cores")}
    with dask_cluster(Path.cwd()) as cluster:
        times["Dask"] = seconds(mixed(), "Dask", "--scheduler", cluster.address)
    for name, took in times.items():
        speed = {"Times one core's speed": times["One core"] / took, "Target": 1.7 if name == "Two cores" else ""}
        yield {"200 mixed jobs": name, "Seconds": took, **speed, "Same files": digests(name) == digests("One core")}


def kills():
    finish(start(mixed(), "Two cores"))
    yield killed("A worker", lambda batch: batch.children()[0])
    yield killed("The batch", lambda batch: batch)
    with dask_cluster(Path.cwd()) as cluster:
        yield killed("The batch, on Dask", lambda batch: batch, cluster)
        yield killed("A Dask worker", lambda batch: cluster.workers[0], cluster)


def killed(name, victim, cluster=None):
    options, right = ("--scheduler", cluster.address) if cluster else (), digests("Two cores")
    batch = start(mixed(), name, *options)
    until(lambda: lines_in(name) > 100 and len(records(name)) >= 100)
    finished = {
        Path(name, file): Path(name, file).stat().st_ino for job in records(name).values() for file in job["files"]
    }
    workers = [child for parent in (cluster.workers if cluster else [batch]) for child in parent.children()]
    victim(batch).kill()
    batch.communicate()
    lingered = timed(until, lambda: have_ended(workers))[1]
    found = {file: digest for file, digest in digests(name).items() if not file.startswith((".", "manifest"))}
    if batch.returncode:
        finish(start(mixed(), name, *options))
    return {
        "Killed": name,
        "Results lost": sum(not path.exists() or path.stat().st_ino != inode for path, inode in finished.items()),
        "Broken files": len(found.items() - right.items()),
        "Seconds that a worker outlives the batch": round(lingered, 2),
        "Same files in the end, and no others": digests(name) == right,
    }


def short():
    for count in (1000, 10_000):
        text = (
            f"[[transition]]\nlevels = {levels(cases())}\nseeds = {count // len(cases())}\napart = '3..8'\nfps = 30\n"
        )
        Path("short.toml").write_text(text)
        row = {"Short jobs": f"{count:,}", "Seconds": seconds("short.toml", count)}
        row["Run again, s"] = seconds("short.toml", count)
        with dask_cluster(Path.cwd()) as cluster:
            row["On Dask, s"] = seconds("short.toml", f"dask-{count}", "--scheduler", cluster.address)
        row["Same files"] = digests(str(count)) == digests(f"dask-{count}")
        yield row | {"Largest process, MB": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024}


def manifest():
    line = next(iter(records("warm").values()))

    def add_all(held, jobs):
        for job in jobs:
            held.add(line | {"job": job}, {"level.glb": "0" * 64})

    for count in (1000, 10_000, 100_000):
        (folder := Path(f"manifest-{count}")).mkdir()
        held, jobs = Manifest(folder), [str(number) for number in range(count)]
        costs = {
            "add": timed(add_all, held, jobs),
            "tidy": timed(held.tidy, jobs, folder),
            "read": timed(Manifest, folder),
        }
        yield {"Jobs in the manifest": f"{count:,}"} | {
            f"µs a job to {n}": 1e6 * s / count for n, (_, s) in costs.items()
        }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (kernels := cache_folder().absolute() / "kernels").mkdir(parents=True, exist_ok=True)
        os.chdir(scratch)
        os.environ["DOLLYGRIP_CACHE"] = scratch
        Path("kernels").symlink_to(kernels)
        finish(start(mixed(1, 2), "warm"))
        for table in (cores, kills, short, manifest):
            if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
                print_table(table())
