"""A solved camera path, and how it is stood upright."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from dollygrip.jobs.tracking.footage import Footage
from dollygrip.model.arrays import Floats
from dollygrip.model.errors import BadInput
from dollygrip.model.poses import Poses

LONGEST_GAP_S = 0.15
"""A few blurred frames are bridged. Losing the camera for longer is a failure."""

MOST_TILT_DEG = 50.0
"""The floor is sought for a camera that looks up or down by no more than this."""

PANS_ENOUGH_DEG = 8.0
"""If a camera's headings spread this much, the axis that it pans about tells which way is up."""

LAYERS = 120
"""The points are sliced into about this many layers of height, to find the tilt at which the floor lies in one."""

OPENCV_FROM_OURS = np.diag([1.0, -1.0, -1.0])


class Solution(NamedTuple):
    """In coordinates and units of its own."""

    eyes: Floats
    axes: Floats
    """(frame, 3, 3): each camera's right, up and back, as columns."""
    focal_px: float
    points: Floats
    """None, as an empty array, from a tripod."""
    colours: NDArray[np.uint8]
    error_px: float
    """How far the features typically lie from where the solution puts them."""
    notes: tuple[str, ...] = ()


def bridging_note(footage: Footage, placed: int) -> tuple[str, ...]:
    missing = len(footage.times) - placed
    return (f"{missing} frames could not be placed, and lie between their neighbours",) if missing else ()


def every_frame(footage: Footage, poses: dict[int, tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """The eyes and axes of all frames, from those that were placed."""
    placed, times = sorted(poses), footage.times
    for before, after in itertools.pairwise([-1, *placed, len(times)]):
        first, last = before + 1, after - 1
        if first <= last and times[min(after, len(times) - 1)] - times[max(before, 0)] > LONGEST_GAP_S:
            raise BadInput(
                f"{footage.source}: the camera was lost from {times[first]:.2f} to {times[last]:.2f} s, where the "
                "picture is blurred or blocked, or shows nothing whose depth is known; solve another part of it"
            )
    eyes, axes = (np.array(column) for column in zip(*(poses[each] for each in placed), strict=True))
    eyes, rotations = Poses(times[placed], eyes, Rotation.from_matrix(axes).as_quat()).at(times)
    return eyes, Rotation.from_quat(rotations).as_matrix()


def upright(solution: Solution) -> Solution:
    """With Z up, and the first camera at the origin, facing along +Y."""
    up = _up(solution)
    ahead = np.cross(up, solution.axes[0, :, 0])
    ahead /= np.linalg.norm(ahead)
    turn, origin = np.array([np.cross(ahead, up), ahead, up]), solution.eyes[0]
    eyes, points = (solution.eyes - origin) @ turn.T, (solution.points - origin) @ turn.T
    return solution._replace(eyes=eyes, axes=turn @ solution.axes, points=points)


def _up(solution: Solution) -> Floats:
    """An operator keeps the picture's sides level. If that leaves the tilt open, floors and ceilings settle it."""
    rights, top = solution.axes[:, :, 0], solution.axes[:, :, 1].mean(axis=0)
    spreads, directions = np.linalg.eigh(rights.T @ rights / len(rights))
    # Without points there is nothing better than a slight pan, so long as it stands out from the camera's roll.
    pans = spreads[1] > np.sin(np.radians(PANS_ENOUGH_DEG if len(solution.points) else 1.0)) ** 2
    if pans and spreads[1] > 25 * spreads[0]:
        return directions[:, 0] * np.copysign(1.0, directions[:, 0] @ top)
    back = np.cross(directions[:, 2], top)
    back /= np.linalg.norm(back)
    top = np.cross(back, directions[:, 2])
    if not len(solution.points):
        return top
    tilts = np.radians(np.arange(-MOST_TILT_DEG, MOST_TILT_DEG, 0.25))
    ups = np.outer(np.cos(tilts), top) + np.outer(np.sin(tilts), back)
    offsets = solution.points - solution.eyes.mean(axis=0)
    layer = np.median(np.linalg.norm(offsets, axis=1)) / LAYERS
    fullest = np.array([_fullest_layer(offsets @ up, layer) for up in ups])
    found = fullest.max() > 2 * np.median(fullest)
    return ups[fullest.argmax()] if found else top


def _fullest_layer(heights: Floats, layer: float) -> int:
    heights = np.sort(heights)
    return int((np.searchsorted(heights, heights + layer) - np.arange(len(heights))).max())
