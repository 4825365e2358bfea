"""Which steps are safe, and how to bend one that is not. Rigs that plan in kernels test their steps with these."""

import math

from dollygrip.geometry.clearance import is_clear, nearest, sweep
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import distance, dot, lerp, moved, norm, scaled, sub, unit
from dollygrip.model.arrays import Vec

SKIN = 0.05
"""The share of its radius that a sliding camera keeps between itself and a surface."""

_MOST_WALLS = 4
"""Surfaces that one slide is bent by: three make a corner, and one more settles it."""


@kernel
def stopping_distance(speed: float, dt: float, acceleration: float) -> float:
    """How much further a camera goes if it brakes after a step of `dt` at `speed`, however long the next steps are."""
    left = max(speed - acceleration * dt / 2, 0.0)
    return left * left / (2.0 * acceleration)


@kernel
def is_safe_step(solids: Solids, start: Vec, end: Vec, dt: float, radius: float, acceleration: float) -> bool:
    """Whether the step is clear, and so is the straight line on which the camera would then brake to a stop."""
    step = sub(end, start)
    stop = moved(end, unit(step), stopping_distance(norm(step) / dt, dt, acceleration))
    return is_clear(solids, start, stop, radius)


@kernel
def slid(solids: Solids, start: Vec, end: Vec, radius: float) -> Vec:
    """A point near `end` that a sphere reaches straight from `start`: `end`, less what goes into each surface met."""
    for wall in range(_MOST_WALLS + 1):
        gone = sweep(solids, start, end, radius)
        if gone == math.inf:
            break
        if wall == _MOST_WALLS or gone == 0.0:
            return lerp(start, end, max(gone - SKIN * radius, 0.0) / max(distance(start, end), radius))
        touch = moved(start, unit(sub(end, start)), gone)
        normal = unit(sub(touch, nearest(solids, touch, 2.0 * radius)[1]))
        depth = dot(sub(touch, end), normal)
        end = moved(end, normal, depth + min(depth, SKIN * radius))
    return end


@kernel
def slid_velocity(solids: Solids, start: Vec, velocity: Vec, seconds: float, radius: float) -> Vec:
    """`velocity`, bent so that it meets nothing for that long. It is returned as it came if it meets nothing."""
    end = moved(start, velocity, seconds)
    reached = slid(solids, start, end, radius)
    return velocity if reached == end else scaled(sub(reached, start), 1.0 / seconds)


@kernel
def approach_speed(gap: float, dt: float, acceleration: float) -> float:
    """The fastest step of `dt` after which braking still ends within `gap`."""
    slowing = acceleration * dt / 2
    return min(math.sqrt(slowing * slowing + 2.0 * acceleration * gap) - slowing, gap / dt)
