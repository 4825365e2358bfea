"""A batch's record of its results, as JSON Lines. A line is added as each job ends, and the last for a job holds."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from dollygrip.formats.source import about
from dollygrip.model.errors import BadInput
from dollygrip.model.store import whole_file

NAME = "manifest.jsonl"
FORMAT, VERSION = "dollygrip-manifest", 1

type Digests = Mapping[str, str | None]
"""The SHA-256 of each file, by its path; None for one that is missing."""


class Record(NamedTuple):
    """What a later run needs of a job's line. The rest stays as text, which takes far less memory."""

    job: str
    jobs_file: str
    code: str
    key: str
    inputs: str | None
    files: dict[str, str]
    earlier: list[str]
    error: str | None
    line: str

    @classmethod
    def of(cls, values: dict[str, Any], line: str) -> "Record":
        record = cls._make([*(values[name] for name in cls._fields[:-1]), line])
        texts = record.job, record.jobs_file, record.inputs or "", *record.files.keys(), *record.earlier
        if not all(isinstance(text, str) for text in texts):
            raise TypeError(line)
        return record


class Manifest:
    """Only one process may write it. A line that is cut off or damaged is passed over, so its job is done again."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self.records: dict[str, Record] = {}
        self.inputs: dict[str, Digests] = {}
        """The sets of files that jobs read. Each has a line of its own, since thousands of jobs may share it."""
        self._ends_well, self._lines_read = True, 0
        with about(self.path):
            if self.path.exists():
                with self.path.open(encoding="utf-8-sig", errors="replace") as file:
                    self._read(file)

    def add(self, values: dict[str, Any], inputs: Digests | None) -> Record:
        """Appends a job's line, at a cost that does not depend on how many there are."""
        name = digest_of(inputs) if inputs else None
        lines = [] if self._ends_well else [""]
        if name and inputs and name not in self.inputs:
            self.inputs[name] = inputs
            lines.append(self._inputs_line(name))
        values = values | {"inputs": name}
        record = self.records[values["job"]] = Record.of(values, json.dumps(values))
        try:
            with self.path.open("a", encoding="utf-8", newline="\n") as file:
                file.write("".join(f"{line}\n" for line in (*([] if file.tell() else [_HEADER]), *lines, record.line)))
        except OSError as error:
            raise BadInput(f"{self.path}: cannot be written: {error.strerror or error}") from error
        self._ends_well, self._lines_read = True, 0
        return record

    def tidy(self, jobs: Iterable[str], scratch: Path) -> None:
        """Leaves one line a job, with these `jobs` first, so that the file does not show the order of the work."""
        ordered = {job: self.records[job] for job in jobs if job in self.records} | self.records
        used = dict.fromkeys(record.inputs for record in ordered.values() if record.inputs in self.inputs)
        if self._lines_read == 1 + len(used) + len(ordered) and list(ordered) == list(self.records):
            return
        with whole_file(self.path, scratch) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
            lines = _HEADER, *(self._inputs_line(str(name)) for name in used), *(r.line for r in ordered.values())
            file.writelines(f"{line}\n" for line in lines)
        self._ends_well = True

    def _inputs_line(self, name: str) -> str:
        return json.dumps({"inputs": name, "read": self.inputs[name]})

    def _read(self, lines: Iterator[str]) -> None:
        line = next(lines, _HEADER + "\n")
        header = _parsed(line)
        if header.get("format") != FORMAT or not isinstance(version := header.get("version"), int):
            raise BadInput("is not a dollygrip manifest, or its first line is damaged; move it, or use another folder")
        if version > VERSION:
            raise BadInput(f"is version {version}; this dollygrip reads up to {VERSION}: upgrade it")
        self._lines_read = 1
        for line in lines:
            self._lines_read += 1
            values = _parsed(line)
            try:
                if "job" in values:
                    self.records[values["job"]] = Record.of(values, line.strip())
                elif digest_of(values["read"]) == values["inputs"]:
                    self.inputs[values["inputs"]] = dict(values["read"])
            except (KeyError, TypeError, ValueError, AttributeError):
                continue
        self._ends_well = line.endswith("\n")


_HEADER = json.dumps({"format": FORMAT, "version": VERSION})


def digest_of(values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str | None:
    """None for what is no file, or cannot be read."""
    try:
        if not path.is_file():
            return None
        with path.open("rb", buffering=0) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _parsed(line: str) -> dict[str, Any]:
    try:
        values = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}
