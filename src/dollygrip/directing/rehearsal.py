"""Runs a live rig through a finished scene, as a game would: one frame at a time, and never ahead."""

from collections.abc import Iterator, Mapping
from typing import Protocol

import numpy as np

from dollygrip.geometry.threads import Progress
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats
from dollygrip.model.camera import Camera
from dollygrip.model.motion import Motion
from dollygrip.model.subject import Subject
from dollygrip.model.track import Track

FRAMES_AT_ONCE = 256
"""Movers are placed, and progress is told, for this many frames at a time."""


class Operator(Protocol):
    """A rig or a director."""

    def update(self, dt: float, subjects: Mapping[str, Subject], /) -> Camera: ...


def rehearse(
    rig: Operator, world: World, motions: Mapping[str, Motion], times: Floats, progress: Progress | None = None
) -> Track:
    """What `rig` shoots at `times`. The movers of its `world` follow their poses, and are put back afterwards."""
    sampled = {name: motion.resampled(times) for name, motion in motions.items()}
    steps = np.diff(times, prepend=times[0]).tolist()

    def cameras() -> Iterator[Camera]:
        for first in range(0, len(times), FRAMES_AT_ONCE):
            for frame, solids in enumerate(world.solids_at(times[first : first + FRAMES_AT_ONCE]), first):
                world.solids[:] = solids
                yield rig.update(steps[frame], {name: motion.subject(frame) for name, motion in sampled.items()})
            if progress:
                progress(min(first + FRAMES_AT_ONCE, len(times)) / len(times))

    before = world.solids.copy()
    try:
        return Track.from_cameras(times, cameras())
    finally:
        world.solids[:] = before
