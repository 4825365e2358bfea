"""Which dollygrip made a result."""

import functools
import hashlib
from pathlib import Path

FRONT_ENDS = ("cli", "hosts")


@functools.cache
def code_version() -> str:
    """A hash of all the source that a result can depend on. A release's number would miss changes in a clone."""
    package = Path(__file__).parents[2]
    sources = sorted(path for path in package.glob("*/**/*.py") if path.relative_to(package).parts[0] not in FRONT_ENDS)
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
