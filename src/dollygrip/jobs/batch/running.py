"""Runs a jobs file."""

import functools
from collections.abc import Callable
from pathlib import Path

from dollygrip.formats.jobs_file import read_jobs
from dollygrip.formats.source import about
from dollygrip.geometry.threads import CORES, Progress
from dollygrip.jobs.batch.crews import dask_crew, local_crew
from dollygrip.jobs.batch.dealing import replies
from dollygrip.jobs.batch.folder import Folder, claimed
from dollygrip.jobs.batch.listing import Job, list_jobs
from dollygrip.jobs.batch.names import check_apart
from dollygrip.jobs.batch.results import Batch, JobResult
from dollygrip.jobs.batch.version import code_version
from dollygrip.jobs.batch.workers import Site
from dollygrip.jobs.steps.voice import COMPILING
from dollygrip.model.errors import BadInput
from dollygrip.model.store import PathLike

MOST_WORKERS = 1024


def batch(
    jobs_file: PathLike,
    *,
    folder: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
    on_result: Callable[[JobResult], None] | None = None,
    on_wait: Callable[[str], None] | None = None,
) -> Batch:
    """Does those jobs of a jobs file whose results are missing or out of date. One that fails does not stop the rest.

    They run in `workers` processes, by default one for each core, or on the Dask `scheduler` at that address. `folder`
    overrides the file's output folder. A `dry_run` writes nothing, and says what is due. `on_result` is given each job
    as it ends, and `on_wait` the reason for any long wait.
    """
    if workers is not None and (scheduler is not None or workers not in range(1, MOST_WORKERS + 1)):
        raise BadInput(f"workers must be from 1 to {MOST_WORKERS}, and left out with a scheduler, which has its own")
    if scheduler is not None and not scheduler.strip():
        raise BadInput("the scheduler's address is empty; give one such as 127.0.0.1:8786")
    path = Path(jobs_file)
    found, base = read_jobs(path), path.parent.resolve()
    output = Path(folder) if folder else path.parent / (found.folder or f"{path.stem}-results")
    with about(path):
        jobs = list_jobs(found.entries, base, output)
        inputs = [path, *(base / name for series in {job.series for job in jobs} for name in series.inputs)]
        check_apart(((name, f"{job.series.place} ({job.name})") for job in jobs for name in job.files), inputs, output)
    if dry_run:
        held = Folder(output, base / path.name)
        exists = functools.cache(lambda name: (base / name).exists())
        return Batch(output, [_foreseen(job, _as_found(job, held), exists) for job in jobs])
    with claimed(output) as scratch:
        held = Folder(output, base / path.name)
        results = {job.name: _as_found(job, held) for job in jobs}
        if not (due := [job for job in jobs if results[job.name].state == "due"]):
            held.manifest.tidy(results, scratch)
            return Batch(output, list(results.values()))
        site, tell = Site(str(base), str(scratch), code_version()), functools.cache(on_wait or (lambda reason: None))
        with (
            local_crew(site, min(workers or CORES, len(due)), lambda: tell(COMPILING))
            if scheduler is None
            else dask_crew(site, scheduler, tell)
        ) as crew:
            for count, (job, reply) in enumerate(replies(due, crew, scratch), 1):
                record, why = held.accept(job, reply), results[job.name].reason
                results[job.name] = JobResult(
                    job.name, "failed" if record.error else "done", record.error or why, record
                )
                if on_result:
                    on_result(results[job.name])
                if progress:
                    progress(count / len(due))
        held.manifest.tidy(results, scratch)
    return Batch(output, list(results.values()))


def _as_found(job: Job, folder: Folder) -> JobResult:
    why = folder.why_due(job)
    return (
        JobResult(job.name, "due", why) if why else JobResult(job.name, "kept", None, folder.manifest.records[job.name])
    )


def _foreseen(job: Job, result: JobResult, exists: Callable[[str], bool]) -> JobResult:
    """The one failure that a dry run can tell of."""
    missing = next((name for name in job.series.inputs if not exists(name)), None)
    return JobResult(job.name, "failed", f"{missing}: there is no such file") if missing else result
