"""Places round a subject that a camera might take, and the virtual links by which it cuts to one (Li and Cheng, 4)."""

import math

from dollygrip.framing.preferences import Wishes, wished_bearing
from dollygrip.framing.rules import MIN_SHOT_S, crosses_line, is_jump_cut
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import direction_of, wrapped
from dollygrip.geometry.vectors import scaled, sub
from dollygrip.model.arrays import Vec

_STRIDES = (0.8191725133961645, 0.6710436067037893, 0.5497004779019703)
"""Powers of the inverse of the root of x⁴ = x + 1. Their multiples fill a cube evenly, however few are taken."""

_LOWEST, _HIGHEST = math.radians(-20.0), math.radians(35.0)
"""From the elevation preferred."""
_STEEPEST = math.radians(85.0)
_NEAREST, _FURTHEST = 1.5, 1.25
"""Metres from a person; and times the distance preferred."""

_SETTLING_S = 4.0
"""How long the cost of a cut takes to fall to its lowest, once the shortest shot is over."""
_FRESH_CUT = 3.0
"""How many times dearer a cut is before that fall."""


@kernel
def viewpoint(wishes: Wishes, heading: float, index: int) -> Vec:
    """The offset from the chest of one of an endless, evenly spread series of places. Place 0 is the one preferred."""
    bearing, elevation, reach = wished_bearing(wishes, heading), wishes.elevation, wishes.distance
    if index > 0:
        nearest = min(_NEAREST * wishes.scale, 0.75 * reach)
        bearing += 2.0 * math.pi * (index * _STRIDES[0] % 1.0)
        elevation = min(elevation + _LOWEST + (_HIGHEST - _LOWEST) * (index * _STRIDES[1] % 1.0), _STEEPEST)
        reach = nearest * (_FURTHEST * reach / nearest) ** (index * _STRIDES[2] % 1.0)
    return scaled(direction_of(bearing, elevation), reach)


@kernel
def region(offset: Vec, heading: float) -> int:
    """0 for a view from in front of the subject, 1 from beside it and 2 from behind."""
    return min(int(abs(wrapped(math.atan2(offset[1], offset[0]) - heading)) / (math.pi / 3.0)), 2)


@kernel
def may_cut(before: Vec, after: Vec, chest: Vec, heading: float) -> bool:
    """Whether a cut keeps to one side of the way the subject faces, goes to another region, and is no jump cut."""
    return (
        region(sub(before, chest), heading) != region(sub(after, chest), heading)
        and not crosses_line(before, after, chest, direction_of(heading, 0.0))
        and not is_jump_cut(before, after, chest, 1.0)
    )


def cut_cost(shot_s: float, lowest: float) -> float:
    """What it costs to end a shot that has run for `shot_s` (eq. 7)."""
    if shot_s < MIN_SHOT_S:
        return math.inf
    return lowest * max(_FRESH_CUT - (_FRESH_CUT - 1.0) * (shot_s - MIN_SHOT_S) / _SETTLING_S, 1.0)
