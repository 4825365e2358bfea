"""What a batch gives back."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from dollygrip.formats.manifest import Record


@dataclass(frozen=True, slots=True)
class JobResult:
    """What became of one job of a batch."""

    job: str
    """Its name, such as "castle/tour-0007"."""
    state: Literal["done", "kept", "failed", "due"]
    """One that is "kept" was up to date. Only a dry run leaves any "due"."""
    reason: str | None = None
    """Why it failed, or why it is or was due."""
    _record: Record | None = field(default=None, repr=False)

    @property
    def files(self) -> list[str]:
        """Paths within the batch's folder."""
        return list(self._record.files) if self._record else []

    @property
    def record(self) -> dict[str, Any]:
        """Its line of the manifest, with its `report`, `details` and `notes`."""
        return json.loads(self._record.line) if self._record else {}


@dataclass(frozen=True, repr=False)
class Batch:
    """What `batch` did, or in a dry run would do."""

    folder: Path
    """Where the outputs and the manifest are."""
    results: list[JobResult]
    """One for each job: tours, then transitions, then films, each in the order of the file."""

    @property
    def failed(self) -> list[JobResult]:
        """The results of the jobs that failed."""
        return [each for each in self.results if each.state == "failed"]

    def summary(self) -> str:
        """How many jobs are in each state, in a line."""
        counts = Counter(each.state for each in self.results)
        words: dict[Any, str] = {"due": "to do", "done": "done", "kept": "up to date", "failed": "failed"}
        parts = ", ".join(f"{counts[state]:,} {word}" for state, word in words.items() if counts[state])
        return f"{len(self.results):,} job{'s' * (len(self.results) != 1)}: {parts}"

    def __repr__(self) -> str:
        return f"<Batch of {self.summary()}>"
