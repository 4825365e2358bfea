"""Keeping the picture when a camera is moved from where it was aimed."""

import math

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import compose, from_angles, from_rotvec, to_angles, wrapped
from dollygrip.geometry.vectors import ZERO, add, cross, dot, norm, scaled, smoothstep, sub, unit
from dollygrip.model.arrays import Quat, Vec
from dollygrip.rigs.head import Head, turn_between

_OVERHEAD, _LEVELLED = math.radians(88.0), math.radians(70.0)
"""A view steeper than the first has no horizon to keep level, and would spin if it tried. Below the second it does."""


class Reaimer:
    """Turns a camera that the guard holds off its wish back to its focus, without a jolt.

    Only the correction is smoothed, so a shake or a player's turn in the wish comes through whole.
    """

    def __init__(self, start: tuple[Quat, Quat] | None = None) -> None:
        """`start` is the wish and its correction, for a shot that opens with one."""
        self._head = None if start is None else Head(turn_between(to_angles(start[0]), to_angles(start[1])))

    @property
    def at_rest(self) -> bool:
        return self._head is None

    def eased(self, rotation: Quat, wanted: Quat, dt: float) -> Quat:
        """`rotation`, corrected as far towards `wanted` as is smooth."""
        angles = to_angles(rotation)
        if abs(angles[1]) > _LEVELLED:  # Yaw and roll are ill defined.
            self._head = None
            return wanted
        self._head = self._head or Head(ZERO)
        correction = self._head.follow(turn_between(angles, to_angles(wanted)), dt)
        if wanted == rotation and norm(correction) < 1e-9:
            self._head = None
        return from_angles(*add(angles, correction))


@kernel
def reaimed(rotation: Quat, aimed_from: Vec, position: Vec, focus: Vec) -> Quat:
    """The rotation at `position` that shows `focus` where `rotation` showed it from `aimed_from`. Roll is kept."""
    old, new = sub(focus, aimed_from), sub(focus, position)
    axis = cross(old, new)
    turned = compose(from_rotvec(scaled(unit(axis), math.atan2(norm(axis), dot(old, new)))), rotation)
    _, pitch, roll = to_angles(rotation)
    share = smoothstep((_OVERHEAD - abs(pitch)) / (_OVERHEAD - _LEVELLED))
    # Rolling about the line to the focus leaves that in place. The line is near the view axis, so it soon converges.
    for _ in range(3):
        turned = compose(from_rotvec(scaled(unit(new), share * wrapped(to_angles(turned)[2] - roll))), turned)
    return compose(turned, from_rotvec((0.0, 0.0, share * wrapped(roll - to_angles(turned)[2]))))
