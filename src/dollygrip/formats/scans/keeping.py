"""Keeps large scans as triangles, so that each is made solid once. They are filed by their points and scale."""

import contextlib
import functools
import hashlib
from pathlib import Path

import numpy as np

from dollygrip.formats.scans.cloud import Cloud
from dollygrip.formats.scans.solid import Solid, solid_of
from dollygrip.model import store
from dollygrip.model.errors import BadInput

KIND, VERSION = "scan", 1
FEWEST_KEPT = 100_000
MOST_KEPT_BYTES = 1 << 30


def kept_solid(cloud: Cloud, scale: float) -> Solid:
    if len(cloud.points) < FEWEST_KEPT:
        return solid_of(cloud, scale)
    path = store.cache_folder() / "scans" / f"{_fingerprint(cloud, scale)}.scan"
    with contextlib.suppress(BadInput):
        _, header, arrays = store.load(path, KIND, VERSION)
        with contextlib.suppress(OSError):
            path.touch()
        return Solid(arrays, **header)
    solid = solid_of(cloud, scale)
    with contextlib.suppress(OSError, BadInput):
        path.parent.mkdir(parents=True, exist_ok=True)
        header = {"cell_m": solid.cell_m, "left_out": solid.left_out}
        store.save(path, KIND, store.Stored(VERSION, header, solid.arrays))
        store.trim_cache(path, MOST_KEPT_BYTES)
    return solid


def _fingerprint(cloud: Cloud, scale: float) -> str:
    digest = hashlib.sha256(f"{scale!r} {cloud.points.dtype} {len(cloud.points)} {_method()}".encode())
    for array in (cloud.points, cloud.colours, *(cloud.splats or ())):
        digest.update(b"none" if array is None else np.ascontiguousarray(array).data)
    return digest.hexdigest()[:32]


@functools.cache
def _method() -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))).hexdigest()
