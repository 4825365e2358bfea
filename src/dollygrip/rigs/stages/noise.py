"""Smooth, seeded noise, as a function of time alone: the same at any frame rate."""

import math

from dollygrip.geometry.chance import keyed, uniform
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import compose, from_rotvec, rotate
from dollygrip.geometry.vectors import add, scaled
from dollygrip.model.arrays import Quat, Vec

_OCTAVES = ((1.0, 0.75), (2.3, 0.2), (5.1, 0.05))
"""Frequency and share of each. The frequencies have no common beat."""

_ROLL = 0.4
"""A hand rolls a camera less than it pans and tilts it."""


@kernel
def wobbled(position: Vec, rotation: Quat, seed: int, cycles: float, angle: float, reach: float) -> tuple[Vec, Quat]:
    """A pose, turned by up to `angle` about each of its own axes, and moved by up to `reach` along each."""
    turn = _noise(seed, 0, cycles), _noise(seed, 1, cycles), _ROLL * _noise(seed, 2, cycles)
    shift = _wave(keyed(seed, 3), cycles), _wave(keyed(seed, 4), cycles), _wave(keyed(seed, 5), cycles)
    return add(position, rotate(rotation, scaled(shift, reach))), compose(rotation, from_rotvec(scaled(turn, angle)))


@kernel
def _noise(seed: int, channel: int, cycles: float) -> float:
    total, key = 0.0, keyed(seed, channel)
    for frequency, share in _OCTAVES:
        key = keyed(key, 0)
        total += share * _wave(key, cycles * frequency)
    return total


@kernel
def _wave(key: int, cycles: float) -> float:
    """From -1 to 1: a cubic B-spline on random values, two to a cycle, so its acceleration has no steps."""
    place = 2.0 * cycles + uniform(key, -1)
    knot = math.floor(place)
    t, total = place - knot, 0.0
    u = 1.0 - t
    for weight in (u * u * u, 4.0 - 3.0 * t * t * (1.0 + u), 4.0 - 3.0 * u * u * (1.0 + t), t * t * t):
        total += weight * (2.0 * uniform(key, knot) - 1.0)
        knot += 1
    return total / 6.0
