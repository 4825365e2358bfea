"""Keeping the picture when a camera is moved from where it was aimed."""

import math

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import compose, from_rotvec, to_angles, wrapped
from dollygrip.geometry.vectors import cross, dot, norm, scaled, smoothstep, sub, unit
from dollygrip.model.arrays import Quat, Vec

_OVERHEAD, _LEVELLED = math.radians(88.0), math.radians(70.0)
"""A view steeper than the first has no horizon to keep level, and would spin if it tried. Below the second it does."""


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
