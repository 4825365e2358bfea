"""`dollygrip batch`"""

import logging
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dollygrip.cli.console import note, progress, say, tell
from dollygrip.model.errors import DollygripError

if TYPE_CHECKING:
    from dollygrip.jobs.batch.results import JobResult

MOST_LISTED = 20


def batch(
    jobs: Annotated[Path, Argument(metavar="JOBS.toml", help="The tours, transitions and films.", show_default=False)],
    folder: Annotated[
        Path | None, Option("--folder", "-o", metavar="FOLDER", help="For the results.  [default: JOBS-results]")
    ] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Processes to run.  [default: one a core]")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would be done, and why. Write nothing.")] = False,
) -> None:
    """Run many jobs over levels and seeds. Started again, it does only what is missing."""
    import dollygrip as dg
    from dollygrip.formats.manifest import NAME

    counts: Counter[str] = Counter()
    told: set[str] = set()

    def on_result(result: "JobResult") -> None:
        """A level's jobs tend to fail alike, and to have the same notes, so each is told once."""
        record = result.record
        counts[result.state] += 1
        counts["faulty"] += result.state == "done" and not record["report"]["passed"]
        for text in filter(None, [record["error"], *(record["notes"] or ())]):
            if text not in told and counts[kind := "errors" if record["error"] else "notes"] < MOST_LISTED:
                told.add(text)
                counts[kind] += 1
                tell(f"{result.job} failed: {text}") if record["error"] else note(text)

    if scheduler:
        logging.disable()  # Dask logs tracebacks for what the batch tells in a line.
    try:
        with progress("Running jobs") as done:
            where = {"folder": folder, "workers": workers, "scheduler": scheduler}
            ran = dg.batch(jobs, **where, dry_run=dry_run, progress=done, on_result=on_result, on_wait=tell)  # type: ignore[arg-type]
    except KeyboardInterrupt:
        tell(f"stopped with {counts['done']:,} more done; run it again for the rest")
        raise
    for result in ran.results if dry_run else ():
        if result.state != "kept":
            say(f"{result.job}: {'would fail: ' * (result.state == 'failed')}{result.reason}")
    say(ran.summary())
    if counts["faulty"]:
        say(f"{counts['faulty']:,} of those done have faults in their reports")
    if not dry_run:
        say(f"the manifest is {ran.folder / NAME}")
    if ran.failed:
        ending = "would fail" if dry_run else "failed; the manifest has each cause"
        raise DollygripError(f"{len(ran.failed):,} of {len(ran.results):,} jobs {ending}")
