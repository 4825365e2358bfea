"""A pipe of overlapping free spheres round a clear path: the room in which it is refined (Oskam, 6.1).

The spheres are fitted to the path itself, so they keep clear of movers and reach where the roadmap's do not.
"""

import math

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import TINY, distance, dot, lerp, row, sub
from dollygrip.model.arrays import Floats, Vec
from dollygrip.planning.routes.request import Request
from dollygrip.roadmap.balls import RADIUS, gap_to, portal, set_sphere, tangent_ball

WANTED, MOST = 5.0, 9.0
"""Clearances, in camera radii: what a sphere is grown to beside a wall, and the most that it takes in the open."""

_SPHERES_ON_A_LONG_PATH = 48
_STRIDE = 1.2
_WIDE_PORTAL = 0.55


@kernel
def fit_corridor(request: Request, path: Floats, spheres: Floats) -> int:
    """Gives the number of spheres, the first holding the path's start and the last its end; 0 if they do not fit."""
    length = 0.0
    for index in range(len(path) - 1):
        length += distance(row(path, index), row(path, index + 1))
    wanted, most = WANTED * request.radius, max(MOST * request.radius, length / _SPHERES_ON_A_LONG_PATH)
    count, place, target, is_leap = 0, 0.0, 0.0, False
    while count < len(spheres):
        ball = tangent_ball(request.solids, _point_at(path, target), wanted, most)
        radius = ball.room - request.radius
        if count:
            before = spheres[count - 1, RADIUS]
            width = portal(row(spheres, count - 1), before, ball.centre, radius)[1]
            if is_leap and width < _WIDE_PORTAL * min(before, radius):
                target, is_leap = place, False
                continue
            if width <= 0.0:
                return 0
        set_sphere(spheres, count, ball.centre, radius)
        count += 1
        if gap_to(spheres, count - 1, row(path, len(path) - 1)) <= 0.0:
            return count
        # The next sphere overlaps this one if it is seeded at `place`. Further on, fewer are needed.
        place = _exit(path, target, ball.centre, radius)
        target = max(place, _advanced(path, target, _STRIDE * radius))
        is_leap = target > place
    return 0


@kernel
def _point_at(path: Floats, place: float) -> Vec:
    """A place on a path is the number of a segment plus the share of it."""
    segment = min(int(place), len(path) - 2)
    return lerp(row(path, segment), row(path, segment + 1), place - segment)


@kernel
def _advanced(path: Floats, place: float, metres: float) -> float:
    for segment in range(int(place), len(path) - 1):
        length = max(distance(row(path, segment), row(path, segment + 1)), TINY)
        left = (segment + 1.0 - place) * length
        if metres < left:
            return place + metres / length
        place, metres = segment + 1.0, metres - left
    return place


@kernel
def _exit(path: Floats, place: float, centre: Vec, radius: float) -> float:
    """A little before the path leaves a sphere that holds `place`."""
    for segment in range(int(place), len(path) - 1):
        end = row(path, segment + 1)
        if distance(end, centre) > radius:
            offset, span = sub(_point_at(path, place), centre), sub(end, _point_at(path, place))
            outward, square = dot(offset, span), max(dot(span, span), TINY)
            root = math.sqrt(max(outward * outward - square * (dot(offset, offset) - radius * radius), 0.0))
            return place + 0.9 * max(root - outward, 0.0) / square * (segment + 1.0 - place)
        place = segment + 1.0
    return place
