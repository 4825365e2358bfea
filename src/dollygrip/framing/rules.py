"""The editing rules that every cut keeps."""

import math

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import cross, dot, flat, norm, sub, unit
from dollygrip.model.arrays import Vec

MIN_SHOT_S = 2.0
"""Shortest time between cuts."""

MIN_CUT_ANGLE_DEG = 30.0
"""A cut that moves less far round the subject is a jump cut, unless the subject's size on screen changes plainly."""

MIN_CUT_SIZE_RATIO = 1.8

ON_LINE_DEG = 5.0
"""A camera this near the line of interest is on neither side of it."""

_ON_LINE = math.sin(math.radians(ON_LINE_DEG))
_MIN_CUT_COSINE = math.cos(math.radians(MIN_CUT_ANGLE_DEG))


@kernel
def side_of_line(eye: Vec, origin: Vec, direction: Vec) -> int:
    """1 on the left of the line of interest, -1 on its right, 0 on it.

    The line runs from one subject to the other, or the way that a lone subject faces.
    """
    sine = cross(unit(flat(direction)), unit(flat(sub(eye, origin))))[2]
    return int(sine > _ON_LINE) - int(sine < -_ON_LINE)


@kernel
def crosses_line(before: Vec, after: Vec, origin: Vec, direction: Vec) -> bool:
    """The 180 degree rule: whether a cut between two camera positions changes sides."""
    return side_of_line(before, origin, direction) * side_of_line(after, origin, direction) < 0


@kernel
def is_jump_cut(before: Vec, after: Vec, subject: Vec, zoom: float) -> bool:
    """The 30 degree rule, for a subject in both shots. `zoom` is the new focal length over the old."""
    old, new = sub(before, subject), sub(after, subject)
    growth = zoom * norm(old) / norm(new)
    return dot(unit(old), unit(new)) > _MIN_CUT_COSINE and 1.0 / MIN_CUT_SIZE_RATIO < growth < MIN_CUT_SIZE_RATIO
