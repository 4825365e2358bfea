"""A subject as kernels see it: an upright capsule with a few points that must show.

Several subjects travel as rows of `x, y, z, height, radius`.
"""

from collections.abc import Iterable

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import TINY, UP, clamp, distance, dot, flat, lerp, moved, nearest_on_segment, row, sub
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.subject import Subject

HIPS, CHEST, HEAD = 0.9 / 1.8, 1.3 / 1.8, 1.65 / 1.8
"""Shares of the subject's height."""

KEY_POINTS = (HIPS, CHEST, HEAD)

POINTS_TO_SHOW = 2
"""A subject is in view when this many of its key points are."""

HEIGHT, RADIUS = 3, 4
"""Columns of a row of bodies."""


def as_bodies(subjects: Iterable[Subject]) -> Floats:
    return np.array([(*each.position.tolist(), each.height, each.radius) for each in subjects]).reshape(-1, 5)


@kernel
def body_point(bodies: Floats, index: int, share: float) -> Vec:
    """The point of a subject's axis at that share of its height."""
    return moved(row(bodies, index), UP, share * bodies[index, HEIGHT])


@kernel
def spine(bodies: Floats, index: int) -> tuple[Vec, Vec]:
    """The ends of the segment that a subject's capsule surrounds."""
    inset = min(bodies[index, RADIUS] / bodies[index, HEIGHT], 0.5)
    return body_point(bodies, index, inset), body_point(bodies, index, 1.0 - inset)


@kernel
def body_gap(bodies: Floats, index: int, point: Vec) -> float:
    """How far a point is outside a subject; negative inside."""
    low, high = spine(bodies, index)
    return distance(point, nearest_on_segment(point, low, high)) - bodies[index, RADIUS]


@kernel
def line_gap(bodies: Floats, index: int, start: Vec, end: Vec) -> float:
    """How far a segment passes outside a subject; negative if it goes through."""
    low, high = spine(bodies, index)
    span = flat(sub(end, start))
    beside = lerp(start, end, clamp(dot(sub(low, start), span) / max(dot(span, span), TINY), 0.0, 1.0))
    on_spine = nearest_on_segment(beside, low, high)
    return body_gap(bodies, index, nearest_on_segment(on_spine, start, end))


@kernel
def hidden_from(solids: Solids, bodies: Floats, index: int, eye: Vec, point: Vec) -> bool:
    """Whether the world, or a subject other than `index`, hides `point` from `eye`."""
    for other in range(len(bodies)):
        if other != index and line_gap(bodies, other, eye, point) < 0.0:
            return True
    return blocked(solids, eye, point)
