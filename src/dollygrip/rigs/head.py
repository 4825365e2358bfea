"""A tripod head: it pans and tilts exactly as asked, unless that would be a jolt."""

import math

from dollygrip.framing.limits import JOLT_TURN_ACCELERATION_DEG, JOLT_TURN_RATE_DEG
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import wrapped
from dollygrip.geometry.vectors import ZERO, add, limited, moved, norm, scaled, sub, unit
from dollygrip.model.arrays import Vec

_MAX_RATE = 0.95 * math.radians(JOLT_TURN_RATE_DEG)

_MAX_ACCELERATION = 0.7 * math.radians(JOLT_TURN_ACCELERATION_DEG)
"""Panning while tilting adds a twist of its own, which takes up the rest."""

_CATCH_UP = 0.4
"""The share of its acceleration with which a head that fell behind slows as it regains the aim."""


class Head:
    def __init__(self, start: Vec | None = None) -> None:
        """At rest at `start`, or else wherever it is first asked to be."""
        self._angles, self._rates, self._was = start or ZERO, ZERO, start

    def follow(self, angles: Vec, dt: float) -> Vec:
        """Yaw, pitch and roll, as near to `angles` as is smooth."""
        if self._was is None:
            self._angles = angles
        else:
            self._angles, self._rates = _turned(self._angles, self._rates, self._was, angles, dt)
        self._was = angles
        return self._angles


@kernel
def turn_between(start: Vec, end: Vec) -> Vec:
    """From one yaw, pitch and roll to another, the short way round."""
    return wrapped(end[0] - start[0]), end[1] - start[1], wrapped(end[2] - start[2])


@kernel
def _turned(angles: Vec, rates: Vec, was: Vec, aim: Vec, dt: float) -> tuple[Vec, Vec]:
    behind = turn_between(angles, was)
    closing = min(norm(behind) / dt, math.sqrt(2.0 * _CATCH_UP * _MAX_ACCELERATION * norm(behind)))
    wanted = limited(moved(scaled(turn_between(was, aim), 1.0 / dt), unit(behind), closing), _MAX_RATE)
    rates = add(rates, limited(sub(wanted, rates), _MAX_ACCELERATION * dt))
    yaw, pitch, roll = moved(angles, rates, dt)
    return (wrapped(yaw), min(max(pitch, -math.pi / 2), math.pi / 2), wrapped(roll)), rates
