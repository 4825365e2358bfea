"""A framed shot, carried through time: on a tripod that pans, or on a dolly that travels with its subjects."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.framing.body import HEAD
from dollygrip.framing.projection import aim_angles
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import from_angles, inverse, rotate
from dollygrip.geometry.vectors import TINY, ZERO, add, moved, row, set_row, sub, unit
from dollygrip.model.arrays import Floats, Ints, Quat, Vec
from dollygrip.planning.timing import blurred

PAN_EASE_S, DOLLY_EASE_S = 1.1, 3.3
"""The pan and the dolly follow their subjects as blurred over this much time."""


class Footage(NamedTuple):
    """A camera's frames, from some first one on."""

    positions: Floats
    rotations_xyzw: Floats


class Guides(NamedTuple):
    """What mounts follow: (frames, subjects, 3)."""

    pan: Floats
    dolly: Floats


class Mount(NamedTuple):
    frame: int
    """When the shot was framed."""
    eye: Vec
    rotation_xyzw: Quat
    travels: bool


def guides_of(bodies: Floats, fps: float) -> Guides:
    heads = bodies[..., :3] + bodies[..., 3:4] * (0.0, 0.0, HEAD)
    return Guides(_eased(heads, PAN_EASE_S * fps), _eased(heads, DOLLY_EASE_S * fps))


def footage_of(mount: Mount, guides: Guides, own: Ints, frames: range) -> Footage:
    footage = Footage(np.empty((len(frames), 3)), np.empty((len(frames), 4)))
    _carry(mount, guides, own, frames.start, footage)
    return footage


def _eased(points: Floats, width: float) -> Floats:
    """Blurred along time. The ends are mirrored through a point first, so that a runner is not left behind there."""
    reach = math.ceil(width)
    padded = np.pad(points, ((reach, reach), (0, 0), (0, 0)), "reflect", reflect_type="odd")
    return np.ascontiguousarray(np.apply_along_axis(blurred, 0, padded, width)[reach:-reach])


@kernel
def _carry(mount: Mount, guides: Guides, own: Ints, first: int, footage: Footage) -> None:
    """The middle of the subjects keeps the place in the picture that it was framed at."""
    right, up, back = rotate(inverse(mount.rotation_xyzw), _towards(guides, own, mount.frame, mount.eye))
    ahead = max(-back, TINY)
    for index in range(len(footage.positions)):
        eye = mount.eye
        for subject in own[: len(own) * mount.travels]:
            gone = sub(row(guides.dolly[first + index], subject), row(guides.dolly[mount.frame], subject))
            eye = moved(eye, gone, 1.0 / len(own))
        yaw, pitch = aim_angles(_towards(guides, own, first + index, eye), right / ahead, up / ahead)
        set_row(footage.positions, index, eye)
        for part, value in enumerate(from_angles(yaw, pitch, 0.0)):
            footage.rotations_xyzw[index, part] = value


@kernel
def _towards(guides: Guides, own: Ints, frame: int, eye: Vec) -> Vec:
    total = ZERO
    for subject in own:
        total = add(total, unit(sub(row(guides.pan[frame], subject), eye)))
    return total
