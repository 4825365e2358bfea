"""Toric space: the cameras that put two points at chosen places on screen (Lino and Christie; Sanokho, appendix A).

Two places on screen fix the angle between the sight lines. The eyes that see the points under that angle lie on an arc
through both, spun about the line between them. Angles are in radians.
"""

import math
from typing import NamedTuple

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import compose, from_angles, from_rotvec, looking_along, rotate, wrapped
from dollygrip.geometry.vectors import (
    TINY,
    add,
    clamp,
    cross,
    distance,
    dot,
    moved,
    norm,
    perpendicular,
    scaled,
    sub,
    unit,
)
from dollygrip.model.arrays import Quat, Vec

THETA_STEPS = 512
"""How finely the arc is searched for a level camera, when there is none at the place asked for."""


class Toric(NamedTuple):
    """Where an eye is, relative to two points."""

    alpha: float
    """The angle under which it sees them."""
    theta: float
    """Its place on the arc: 0 at the first point, 1 at the second, and 0.5 as far from one as from the other."""
    phi: float
    """The arc's turn about the line from first to second: 0 on its right, pi / 2 above it, pi on its left.

    From the right of the line, the first point is on the left of the picture.
    """


class Pair(NamedTuple):
    """Two points of the world, and the `screen_ray` on which each is to be seen."""

    first: Vec
    second: Vec
    first_ray: Vec
    second_ray: Vec


@kernel
def screen_ray(x: float, y: float, half_width: float, half_height: float) -> Vec:
    """The unit direction, in the camera's own axes, of a place on screen."""
    return unit((x * half_width, y * half_height, -1.0))


@kernel
def angle_between(a: Vec, b: Vec) -> float:
    return math.atan2(norm(cross(a, b)), dot(a, b))


@kernel
def to_toric(eye: Vec, first: Vec, second: Vec) -> Toric:
    """The coordinates of an eye. On the line itself, beyond either point, they do not tell how far off it is."""
    right, above = _across(first, second)
    alpha, offset = angle_between(sub(first, eye), sub(second, eye)), sub(eye, second)
    theta = angle_between(sub(first, second), offset) / max(math.pi - alpha, TINY)
    return Toric(alpha, theta, math.atan2(dot(offset, above), dot(offset, right)))


@kernel
def from_toric(toric: Toric, first: Vec, second: Vec) -> Vec:
    """The eye at those coordinates."""
    right, above = _across(first, second)
    outwards = moved(scaled(right, math.cos(toric.phi)), above, math.sin(toric.phi))
    at_second = toric.theta * (math.pi - toric.alpha)
    heading = moved(scaled(unit(sub(first, second)), math.cos(at_second)), outwards, math.sin(at_second))
    return moved(second, heading, distance(first, second) * _ranges(toric.alpha, toric.theta)[1])


@kernel
def orient(eye: Vec, pair: Pair) -> Quat:
    """The rotation that puts both points on their rays. From an eye off the surface, they share the error evenly."""
    to_first, to_second = unit(sub(pair.first, eye)), unit(sub(pair.second, eye))
    middle, ray = unit(add(to_first, to_second)), unit(add(pair.first_ray, pair.second_ray))
    aimed = compose(looking_along(middle), _onto_view_axis(ray))
    have, want = rotate(aimed, sub(pair.second_ray, pair.first_ray)), sub(to_second, to_first)
    return compose(from_rotvec(scaled(middle, math.atan2(dot(cross(have, want), middle), dot(have, want)))), aimed)


@kernel
def place(pair: Pair, theta: float, phi: float) -> tuple[Vec, Quat]:
    """The eye and rotation at `theta` and `phi` that show the pair exactly, with whatever roll that takes."""
    eye = from_toric(Toric(angle_between(pair.first_ray, pair.second_ray), theta, phi), pair.first, pair.second)
    return eye, orient(eye, pair)


@kernel
def place_level(pair: Pair, theta: float, phi: float) -> tuple[Vec, Quat]:
    """The level camera that shows the pair exactly, as near to `theta` as there is one; or else `place`'s.

    Being level leaves at most two values of phi, and the one nearer to `phi` is taken.
    """
    for step in range(2 * THETA_STEPS):
        tried = theta + (step + 1) // 2 * (1 - 2 * (step % 2)) / THETA_STEPS
        if 0.0 < tried < 1.0:
            found, eye, rotation = level_at(pair, tried, phi)
            if found:
                return eye, rotation
    return place(pair, theta, phi)


@kernel
def level_at(pair: Pair, theta: float, phi: float) -> tuple[bool, Vec, Quat]:
    """Whether an upright, level camera at `theta` shows the pair exactly; and if so, the one nearest to `phi`."""
    to_first, to_second = _ranges(angle_between(pair.first_ray, pair.second_ray), theta)
    # The line between the points, at unit length: as the camera has it, and as the world has it.
    x, y, z = moved(scaled(pair.second_ray, to_second), pair.first_ray, -to_first)
    line = unit(sub(pair.second, pair.first))
    # Only pitch changes the line's rise, which is y cos(pitch) - z sin(pitch).
    swing = math.hypot(y, z)
    best, eye, rotation = math.inf, pair.first, (0.0, 0.0, 0.0, 1.0)
    if abs(line[2]) > swing + 1e-9:
        return False, eye, rotation
    if swing < 1e-9:  # The line runs straight across the picture, so every phi is level.
        eye, rotation = place(pair, theta, phi)
        if rotate(rotation, (0.0, 1.0, 0.0))[2] <= 0.0:
            eye, rotation = place(pair, theta, math.pi - phi)
        return rotate(rotation, (0.0, 1.0, 0.0))[2] > 0.0, eye, rotation
    for sign in (-1.0, 1.0):
        pitch = wrapped(math.atan2(-z, y) + sign * math.acos(clamp(line[2] / swing, -1.0, 1.0)))
        yaw = math.atan2(line[1], line[0]) + math.atan2(x, -z * math.cos(pitch) - y * math.sin(pitch))
        level = from_angles(yaw, pitch, 0.0)
        there = moved(pair.first, rotate(level, pair.first_ray), -to_first * distance(pair.first, pair.second))
        off = abs(wrapped(to_toric(there, pair.first, pair.second).phi - phi))
        if abs(pitch) < math.pi / 2 and off < best:
            best, eye, rotation = off, there, level
    return best < math.inf, eye, rotation


@kernel
def _across(first: Vec, second: Vec) -> tuple[Vec, Vec]:
    """Unit vectors to the right of the line and above it."""
    line = unit(sub(second, first))
    right = perpendicular(line)
    return right, cross(right, line)


@kernel
def _ranges(alpha: float, theta: float) -> tuple[float, float]:
    """The eye's distances from the two points, in units of theirs from each other, by the law of sines."""
    rest, sine = math.pi - alpha, max(math.sin(alpha), TINY)
    return math.sin(theta * rest) / sine, math.sin((1.0 - theta) * rest) / sine


@kernel
def _onto_view_axis(ray: Vec) -> Quat:
    """The shortest turn that takes a unit `ray` to -Z."""
    axis = cross(ray, (0.0, 0.0, -1.0))
    return from_rotvec(scaled(unit(axis), math.atan2(norm(axis), -ray[2])))
