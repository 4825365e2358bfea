"""Free balls: fitting one among the walls, and the portal where two overlap (Oskam, A.1).

A row of spheres is `x, y, z, radius`. The radius is room for the camera's centre: clearance less the camera's radius.
"""

import math
from typing import NamedTuple

from dollygrip.geometry.clearance import nearest
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import TINY, ZERO, add, clamp, distance, dot, lerp, moved, row, set_row, sub, unit
from dollygrip.model.arrays import Floats, Vec

RADIUS = 3
"""The column of a row of spheres."""

SKIN = 1.01
"""Routes are planned for a camera this much larger, which leaves room for the chords between frames."""

_ALMOST = 1.0 - 1e-4
_SHRINKS = 7
_FACING = -0.6
"""Two walls whose normals have a lower cosine than this face each other, and no ball escapes from between them."""


class Ball(NamedTuple):
    centre: Vec
    room: float
    """The clearance at the centre, or a little less."""
    away: Vec
    """The way from the wall that it rests on; zero if it rests on none."""
    also_away: Vec
    """The same for a second wall, which kept it from growing."""


@kernel
def tangent_ball(solids: Solids, seed: Vec, wanted: float, most: float) -> Ball:
    """A free ball that holds the one round `seed`, grown from the nearest wall until it has the `wanted` room.

    Where the seed has that much already, it stays there and takes up to the `most`.
    """
    room, wall = nearest(solids, seed, most)
    if room >= wanted or room < TINY:
        return Ball(seed, room, ZERO, ZERO)
    away, also_away, size = unit(sub(seed, wall)), ZERO, wanted
    for _ in range(_SHRINKS):
        centre = moved(wall, away, size)
        found, other = nearest(solids, centre, size * _ALMOST)
        if found >= size * _ALMOST:
            return Ball(centre, found, away, also_away)
        # The ball that rests on the same spot and just reaches the other wall.
        gap = sub(other, wall)
        size = dot(gap, gap) / max(2.0 * dot(away, gap), TINY)
        also_away = unit(sub(moved(wall, away, size), other))
        if size * _ALMOST <= room:
            break
    return Ball(seed, room, away, also_away)


@kernel
def is_pinched(ball: Ball) -> bool:
    """Whether it sits between facing walls, as in a door."""
    return dot(ball.away, ball.also_away) < _FACING


@kernel
def roomy_ball(solids: Solids, seed: Vec, wanted: float) -> Ball:
    return out_of_corner(solids, tangent_ball(solids, seed, wanted, wanted), wanted)


@kernel
def out_of_corner(solids: Solids, ball: Ball, wanted: float) -> Ball:
    """Backs a ball away from two walls, so that small balls are left only in narrow places."""
    for _ in range(2):
        if ball.also_away == ZERO or is_pinched(ball):
            break
        out = unit(add(ball.away, ball.also_away))
        step = min(wanted - ball.room, ball.room) / dot(out, ball.away)
        further = tangent_ball(solids, moved(ball.centre, out, step), wanted, wanted)
        if further.room <= ball.room:
            break
        ball = further
    return ball


@kernel
def set_sphere(spheres: Floats, index: int, centre: Vec, radius: float) -> None:
    set_row(spheres, index, centre)
    spheres[index, RADIUS] = radius


@kernel
def gap_to(spheres: Floats, index: int, point: Vec) -> float:
    """How far a point is outside a sphere; negative inside."""
    return distance(row(spheres, index), point) - spheres[index, RADIUS]


@kernel
def portal(a: Vec, radius_a: float, b: Vec, radius_b: float) -> tuple[Vec, float]:
    """The centre and radius of the widest disc that two overlapping spheres share."""
    apart = max(distance(a, b), TINY)
    along = clamp((apart * apart + radius_a * radius_a - radius_b * radius_b) / (2.0 * apart), 0.0, apart)
    squared = min(radius_a * radius_a - along * along, radius_b * radius_b - (apart - along) ** 2)
    return lerp(a, b, along / apart), math.sqrt(max(squared, 0.0))
