"""A batch's output folder: what in it is up to date, and the only way that a result gets into it."""

import functools
import os
import re
import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from dollygrip.formats.manifest import Digests, Manifest, Record, file_digest
from dollygrip.jobs.batch.listing import Job
from dollygrip.jobs.batch.version import code_version
from dollygrip.model.errors import BadInput

LOCK, SCRATCH = ".dollygrip.lock", ".unfinished-"


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """Keeps other batches out, and clears up after any that was killed. Gives a scratch folder for the block."""
    lock, scratch = FileLock(folder / LOCK, timeout=0), folder.resolve() / f"{SCRATCH}{uuid.uuid4().hex[:12]}"
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
            for stray in folder.glob(SCRATCH + "[0-9a-f]" * 12):
                shutil.rmtree(stray, ignore_errors=True)
            scratch.mkdir()
        except Timeout:
            raise BadInput(f"{folder}: another batch is writing to it; wait for that one, or use another") from None
        except OSError as error:
            raise BadInput(f"{folder}: cannot be written: {error.strerror or error}") from error
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()


class Folder:
    def __init__(self, path: Path, jobs_file: Path) -> None:
        self.path, self.manifest = path.resolve(), Manifest(path)
        self._jobs_file = Path(os.path.relpath(jobs_file, self.path)).as_posix()
        self.input_digest = functools.cache(lambda name: file_digest(jobs_file.parent / name))
        self._changed_in = functools.cache(lambda inputs: self._changed(self.manifest.inputs[inputs]))
        self._made_folders: set[Path] = set()

    def why_due(self, job: Job) -> str | None:
        """None if its result is there and sound, and is what doing it again would give."""
        if (record := self.manifest.records.get(job.name)) is None:
            return "new"
        if record.key != job.key:
            self._check_ours(record)
            return "its settings changed" if record.code == code_version() else "another version made it"
        if record.error:
            return "it failed before"
        if record.inputs not in self.manifest.inputs:
            return "its record is damaged"
        if changed := self._changed_in(record.inputs):
            return f"{changed} changed"
        spoilt = (name for name, digest in record.files.items() if file_digest(self.path / name) != digest)
        return next((f"{name} is missing or damaged" for name in spoilt), None)

    def accept(self, job: Job, reply: dict[str, Any]) -> Record:
        """Moves a worker's files into place and then records them, so that the manifest lists only what is there."""
        before = self.manifest.records.get(job.name)
        ours = {*before.files, *before.earlier} if before else set()
        files, error = reply.get("files", {}), reply.get("error")
        try:
            if changed := self._changed(reply.get("inputs", {})):
                raise BadInput(f"{changed}: changed during the batch, or is not the same file on the worker")
            self._place(files, Path(reply.get("stage", "")), ours)
            for name in _surplus_frames(job, files, ours):
                (self.path / name).unlink(missing_ok=True)
        except BadInput as fault:
            error = str(fault)
        except OSError as fault:
            error = f"{fault.filename2 or fault.filename}: cannot be written: {fault.strerror}"
        if "stage" in reply:
            shutil.rmtree(reply["stage"], ignore_errors=True)
        files, reply = ({}, {}) if error else (files, reply)
        values = {"job": job.name, "kind": job.series.kind, "seed": job.seed, "settings": job.series.settings}
        values |= {"error": error, "files": files, **{key: reply.get(key) for key in ("report", "details", "notes")}}
        values["earlier"] = sorted(name for name in ours.difference(files) if os.path.lexists(self.path / name))
        values |= {"jobs_file": self._jobs_file, "code": code_version(), "key": job.key}
        return self.manifest.add(values, reply.get("inputs"))

    def _place(self, files: dict[str, str], stage: Path, ours: set[str]) -> None:
        """A file that this job did not write may be anything, such as some level's texture, so it is never replaced."""
        for name, digest in files.items():
            target = self.path / name
            if name not in ours and os.path.lexists(target) and file_digest(target) != digest:
                raise BadInput(
                    f"{name}: is there already, and is not this job's; move it, or name the output otherwise"
                )
            if target.parent not in self._made_folders:
                if not Path(os.path.realpath(target.parent)).is_relative_to(self.path):
                    raise BadInput(f"{name}: a link would take it out of the output folder")
                target.parent.mkdir(parents=True, exist_ok=True)
                self._made_folders.add(target.parent)
        for name in files:
            if name in ours or not os.path.lexists(self.path / name):
                (stage / name).replace(self.path / name)
                ours.add(name)

    def _changed(self, inputs: Digests) -> str | None:
        return next((name for name, digest in inputs.items() if self.input_digest(name) != digest), None)

    def _check_ours(self, record: Record) -> None:
        """A jobs file that is gone was renamed, and its results pass to this one."""
        if record.jobs_file != self._jobs_file and (other := self.path / record.jobs_file).is_file():
            advice = "give the table a name, or use another folder"
            raise BadInput(f'"{record.job}" would replace the result of another job, from {other.resolve()}; {advice}')


def _surplus_frames(job: Job, files: Collection[str], earlier: set[str]) -> list[str]:
    """Frames of a longer take would pass for the end of this one."""
    starts = tuple(name.partition("#")[0] for name in job.output if "#" in name)
    shapes = {re.sub(r"\d+", "0", name) for name in files if name.startswith(starts) and name not in job.files}
    return [
        name for name in earlier.difference(files) if name.startswith(starts) and re.sub(r"\d+", "0", name) in shapes
    ]
