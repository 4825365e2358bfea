"""Files that are written whole or not at all, and the versioned container for what we store."""

import json
import os
import time
import uuid
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import platformdirs
from numpy.typing import NDArray

from dollygrip.model.errors import BadInput

type PathLike = str | os.PathLike[str]

MOST_UNPACKED_BYTES = 16 << 30
ABANDONED_S = 600
"""A draft that is this old was left by a process that was killed."""


class Stored(NamedTuple):
    version: int
    header: dict[str, Any]
    arrays: dict[str, NDArray[Any]]


def cache_folder() -> Path:
    """Where compiled kernels and bakes are kept. Everything in it can be made again."""
    return Path(os.environ.get("DOLLYGRIP_CACHE") or platformdirs.user_cache_dir("dollygrip"))


def trim_cache(newest: Path, most_bytes: int) -> None:
    """Deletes the files like this one that have gone unused for longest, until the rest are within a size."""
    for draft in newest.parent.glob(f".*{newest.suffix}"):
        if draft.stat().st_mtime < time.time() - ABANDONED_S:
            draft.unlink()
    total, files = 0, newest.parent.glob(f"[!.]*{newest.suffix}")
    for index, path in enumerate(sorted(files, key=lambda each: -each.stat().st_mtime)):
        total += path.stat().st_size
        if index and total > most_bytes:
            path.unlink()


@contextmanager
def whole_file(path: PathLike, scratch: Path | None = None) -> Iterator[Path]:
    """A draft to write to, with the same extension. It becomes `path` only if the block ends well.

    The draft is beside `path`, or in the folder `scratch`, which must be on the same disk.
    """
    target = Path(path)
    draft = (scratch or target.parent) / f".{uuid.uuid4().hex[:12]}{target.suffix}"
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise BadInput(f"{target}: cannot be written: {error.strerror or error}") from error
    finally:
        if draft.exists():
            draft.unlink()


def save(path: PathLike, kind: str, stored: Stored) -> None:
    """Writes a NumPy .npz archive whose `header` entry is JSON that names the kind and version."""
    header = json.dumps({"format": f"dollygrip-{kind}", "version": stored.version, **stored.header})
    entries: Mapping[str, Any] = {"header": np.array(header), **stored.arrays}
    with whole_file(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **entries)


def load(path: PathLike, kind: str, newest_version: int) -> Stored:
    """Reads what `save` wrote, and refuses another kind or a later version."""
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            if archive.zip and sum(entry.file_size for entry in archive.zip.infolist()) > MOST_UNPACKED_BYTES:
                raise ValueError("too large")
            arrays = dict(archive)
        header = dict(json.loads(arrays.pop("header").item()))
        found, version = header.pop("format"), int(header.pop("version"))
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror or error}") from error
    except (ValueError, KeyError, TypeError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise BadInput(f"{path}: is not a dollygrip {kind}, or is cut off or damaged") from error
    if found != f"dollygrip-{kind}":
        raise BadInput(f"{path}: is a {found} file, not a {kind}")
    if version > newest_version:
        raise BadInput(f"{path}: is {kind} version {version}; this dollygrip reads up to {newest_version}: upgrade it")
    return Stored(version, header, arrays)
