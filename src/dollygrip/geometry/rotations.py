"""Rotations as xyzw tuples, for kernels. Angles are in radians.

Yaw is the heading of the view, anticlockwise from +X seen from above. Pitch is its rise above the horizon.
"""

import math
from typing import Any

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import TINY, add, cross, dot, moved, norm, scaled
from dollygrip.model.arrays import Quat, Vec

UNTURNED: Quat = (0.0, 0.0, 0.0, 1.0)


@kernel
def quat(values: Any) -> Quat:
    """The first four items of an array."""
    return values[0], values[1], values[2], values[3]


@kernel
def inverse(rotation: Quat) -> Quat:
    return -rotation[0], -rotation[1], -rotation[2], rotation[3]


@kernel
def compose(second: Quat, first: Quat) -> Quat:
    """The rotation that turns by `first`, then by `second`."""
    a, b = second[:3], first[:3]
    x, y, z = add(moved(scaled(b, second[3]), a, first[3]), cross(a, b))
    return x, y, z, second[3] * first[3] - dot(a, b)


@kernel
def rotate(rotation: Quat, vector: Vec) -> Vec:
    twice = scaled(cross(rotation[:3], vector), 2.0)
    return add(moved(vector, twice, rotation[3]), cross(rotation[:3], twice))


@kernel
def from_rotvec(rotvec: Vec) -> Quat:
    """The turn about `rotvec` by its length."""
    angle = norm(rotvec)
    x, y, z = scaled(rotvec, math.sin(angle / 2) / angle if angle > TINY else 0.5)
    return x, y, z, math.cos(angle / 2)


@kernel
def to_rotvec(rotation: Quat) -> Vec:
    """Axis times angle, the short way round."""
    sine = norm(rotation[:3])
    per_sine = 2.0 * math.atan2(sine, abs(rotation[3])) / sine if sine > TINY else 2.0
    return scaled(rotation[:3], math.copysign(per_sine, rotation[3]))


@kernel
def slerp(start: Quat, end: Quat, share: float) -> Quat:
    return compose(from_rotvec(scaled(to_rotvec(compose(end, inverse(start))), share)), start)


@kernel
def wrapped(angle: float) -> float:
    """The same angle, between -pi and pi."""
    return (angle + math.pi) % (2.0 * math.pi) - math.pi


@kernel
def direction_of(yaw: float, pitch: float) -> Vec:
    return math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), math.sin(pitch)


@kernel
def angles_of(direction: Vec) -> tuple[float, float]:
    """Yaw and pitch of a vector of any length."""
    return math.atan2(direction[1], direction[0]), math.atan2(direction[2], math.hypot(direction[0], direction[1]))


@kernel
def from_angles(yaw: float, pitch: float, roll: float) -> Quat:
    """The rotation of a camera that looks that way. Positive roll lifts its right side."""
    pan, tilt = (yaw - math.pi / 2) / 2, (pitch + math.pi / 2) / 2
    level = compose((0.0, 0.0, math.sin(pan), math.cos(pan)), (math.sin(tilt), 0.0, 0.0, math.cos(tilt)))
    return compose(level, (0.0, 0.0, math.sin(roll / 2), math.cos(roll / 2)))


@kernel
def view_direction(rotation: Quat) -> Vec:
    return rotate(rotation, (0.0, 0.0, -1.0))


@kernel
def to_angles(rotation: Quat) -> tuple[float, float, float]:
    """Yaw, pitch and roll of a camera. Looking straight up or down, it has no roll."""
    right, up = rotate(rotation, (1.0, 0.0, 0.0)), rotate(rotation, (0.0, 1.0, 0.0))
    yaw, pitch = angles_of(view_direction(rotation))
    if math.hypot(right[2], up[2]) < 1e-6:
        return math.atan2(right[0], -right[1]), pitch, 0.0
    return yaw, pitch, math.atan2(right[2], up[2])


@kernel
def looking_along(direction: Vec) -> Quat:
    """The rotation of a level camera that looks along `direction`."""
    yaw, pitch = angles_of(direction)
    return from_angles(yaw, pitch, 0.0)
