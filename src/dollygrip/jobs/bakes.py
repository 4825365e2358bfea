"""Keeps bakes, so that a level is baked once. Each is filed by its triangles, so a changed level finds none."""

import contextlib
import functools
import hashlib
from pathlib import Path

from dollygrip.geometry.threads import Progress
from dollygrip.geometry.world import World
from dollygrip.model.errors import BadInput
from dollygrip.model.store import cache_folder, trim_cache
from dollygrip.roadmap.roadmap import Roadmap

MOST_KEPT_BYTES = 1 << 30
"""Past this, the bakes that have gone unused for longest are deleted."""


def kept_roadmap(world: World, camera_radius: float) -> Roadmap | None:
    """The roadmap that was baked before for this level and camera, if it is there and sound."""
    path = _place(world, camera_radius)
    try:
        roadmap = Roadmap.load(path, world)
    except BadInput:
        return None
    with contextlib.suppress(OSError):
        path.touch()
    return roadmap


def bake_and_keep(world: World, camera_radius: float, progress: Progress | None = None) -> Roadmap:
    return keep(Roadmap.bake(world, camera_radius=camera_radius, progress=progress))


def keep(roadmap: Roadmap) -> Roadmap:
    """A cache that cannot be written only costs the next run its time."""
    path = _place(roadmap.world, roadmap.camera_radius)
    with contextlib.suppress(OSError, BadInput):
        path.parent.mkdir(parents=True, exist_ok=True)
        roadmap.save(path)
        trim_cache(path, MOST_KEPT_BYTES)
    return roadmap


def cached_roadmap(world: World, camera_radius: float, progress: Progress | None = None) -> Roadmap:
    return kept_roadmap(world, camera_radius) or bake_and_keep(world, camera_radius, progress)


def shared_roadmap(world: World, camera_radius: float, folder: Path) -> Roadmap:
    """Of all the processes that share `folder`, on any machine, only the first to ask bakes. The others wait for it."""
    from filelock import FileLock

    path = folder / _place(world, camera_radius).name
    folder.mkdir(exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            roadmap = cached_roadmap(world, camera_radius)
            roadmap.save(path)
            return roadmap
    return Roadmap.load(path, world)


def _place(world: World, camera_radius: float) -> Path:
    key = f"{world.fingerprint} {float(camera_radius)!r} {_method()}"
    return cache_folder() / "bakes" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.roadmap"


@functools.cache
def _method() -> str:
    """Changes with the code that bakes, so that a kept roadmap is always the one that a new bake would give."""
    package = Path(__file__).parents[1]
    sources = sorted([*package.glob("roadmap/*.py"), *package.glob("geometry/*.py")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
