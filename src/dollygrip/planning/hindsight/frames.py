"""From splines to frames, and the last check that no frame, nor the step to it, touches anything."""

import numpy as np

from dollygrip.framing.body import body_gap
from dollygrip.geometry.clearance import is_clear
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import from_angles
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import row, set_row
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Bools, Floats
from dollygrip.planning.hindsight.banded import combined, spline_weights

FRAMES_AT_ONCE = 2048


def posed(path: Floats, angles: Floats, places: Floats) -> tuple[Floats, Floats]:
    """Positions and rotations at `places`, counted in samples, on the splines of position and of yaw and pitch."""
    positions, rotations_xyzw = np.empty((len(places), 3)), np.empty((len(places), 4))
    _pose(path, angles, places, positions, rotations_xyzw)
    return positions, rotations_xyzw


def contacts(world: World, times: Floats, positions: Floats, bodies: Floats, camera_radius: float) -> Bools:
    """For each frame, whether the camera touches the world or a subject there, or on the way from the last."""
    touching = np.zeros(len(times), bool)
    for first in range(0, len(times), FRAMES_AT_ONCE):
        span = slice(max(first - 1, 0), first + FRAMES_AT_ONCE)
        _touch(world.solids_at(times[span]), bodies[span], positions[span], camera_radius, touching[span])
    return touching


@kernel(nogil=True)
def _pose(path: Floats, angles: Floats, places: Floats, positions: Floats, rotations_xyzw: Floats) -> None:
    for frame in range(len(places)):
        first, weights = spline_weights(places[frame], len(path))
        set_row(positions, frame, combined(path, first, weights))
        yaw, pitch, _ = combined(angles, first, weights)
        for part, value in enumerate(from_angles(yaw, pitch, 0.0)):
            rotations_xyzw[frame, part] = value


@kernel(nogil=True)
def _touch(solids: Solids, bodies: Floats, positions: Floats, radius: float, touching: Bools) -> None:
    for frame in range(len(positions)):
        eye = row(positions, frame)
        touching[frame] |= not is_clear(solids[frame], row(positions, max(frame - 1, 0)), eye, radius)
        for body in range(bodies.shape[1]):
            touching[frame] |= body_gap(bodies[frame], body, eye) < radius
