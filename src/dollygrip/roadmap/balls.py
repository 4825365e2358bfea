"""Free balls: fitting one among the walls, and the portal where two overlap (Oskam, A.1).

A row of spheres is `x, y, z, radius`. The radius is room for the camera's centre: clearance less the camera's radius.
"""

import math
from typing import NamedTuple

from dollygrip.geometry.clearance import nearest
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import first_hit
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import (
    TINY,
    ZERO,
    add,
    clamp,
    distance,
    dot,
    lerp,
    moved,
    row,
    scaled,
    set_row,
    sub,
    unit,
)
from dollygrip.model.arrays import Floats, Vec

RADIUS = 3
"""The column of a row of spheres."""

SKIN = 1.01
"""Routes are planned for a camera this much larger, which leaves room for the chords between frames."""

BACKINGS = 2
"""How many times a ball is backed out of a corner."""

_ALMOST = 1.0 - 1e-4
_EXACT = 1.0 - 1e-9
_GIVE = 0.1
_SHRINKS = 7
_FAR_WALL = 2.0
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
    return shrunk(solids, seed, first_guess(solids, seed, wanted, most), math.inf)


@kernel
def first_guess(solids: Solids, seed: Vec, wanted: float, most: float) -> Ball:
    """The first half of `tangent_ball`: a ball that rests on the nearest wall, and may reach through others."""
    room, wall = nearest(solids, seed, most)
    if room >= wanted or room < TINY:
        return Ball(seed, room, ZERO, ZERO)
    away, across = unit(sub(seed, wall)), math.inf
    if wanted > _FAR_WALL * room:  # A ray finds the facing wall in one go, where shrinking would take several.
        across = room + first_hit(solids, seed, away, 2.0 * wanted - room).distance
    size = min(wanted, across / 2.0)
    return Ball(moved(wall, away, size), size, away, scaled(away, -1.0) if size < wanted else ZERO)


@kernel
def shrunk(solids: Solids, seed: Vec, guess: Ball, exact: float) -> Ball:
    """The second half: makes the guess smaller until it is free. Room beyond `exact` is measured `roughly`."""
    centre, size, away, also_away = guess
    if away == ZERO:
        return guess
    wall = moved(centre, away, -size)
    room = distance(seed, wall)
    for _ in range(_SHRINKS):
        centre = moved(wall, away, size)
        found, other = nearest(solids, centre, roughly(size, exact))
        if found >= roughly(size, exact):
            return Ball(centre, found, away, also_away)
        # The ball that rests on the same spot and just reaches the other wall.
        gap = sub(other, wall)
        size = dot(gap, gap) / max(2.0 * dot(away, gap), TINY)
        also_away = unit(sub(moved(wall, away, size), other))
        if size * _ALMOST <= room:
            break
    return Ball(seed, room * _EXACT, away, also_away)


@kernel
def roughly(room: float, exact: float) -> float:
    """A little less. A query that stops short of a finely divided wall is spared hundreds of its triangles."""
    return room * _ALMOST - _GIVE * max(room - exact, 0.0)


@kernel
def is_pinched(ball: Ball) -> bool:
    """Whether it sits between facing walls, as in a door."""
    return dot(ball.away, ball.also_away) < _FACING


@kernel
def roomy_ball(solids: Solids, seed: Vec, wanted: float) -> Ball:
    """Backs a ball away from two walls, so that small balls are left only in narrow places."""
    ball = tangent_ball(solids, seed, wanted, wanted)
    for _ in range(BACKINGS):
        if not is_cornered(ball):
            break
        further = tangent_ball(solids, out_of_corner(ball, wanted), wanted, wanted)
        if further.room <= ball.room:
            break
        ball = further
    return ball


@kernel
def is_cornered(ball: Ball) -> bool:
    return ball.also_away != ZERO and not is_pinched(ball)


@kernel
def out_of_corner(ball: Ball, wanted: float) -> Vec:
    """The seed of a larger ball, further from both walls."""
    out = unit(add(ball.away, ball.also_away))
    return moved(ball.centre, out, min(wanted - ball.room, ball.room) / dot(out, ball.away))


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
