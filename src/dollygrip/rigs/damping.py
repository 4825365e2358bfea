"""A critically damped spring, solved in closed form for a target that moves steadily through the step.

So the path is the same at any frame rate. Its one setting, `lag_s`, is how many seconds it trails a steady target by.
After a leap it covers 60% of the way in `lag_s`, and 98% in three times that, and never overshoots.
"""

import math

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import wrapped
from dollygrip.model.arrays import Vec


@kernel
def damp(value: float, rate: float, was: float, target: float, lag_s: float, dt: float) -> tuple[float, float]:
    """The value and its rate after `dt`, in which the target went from `was` to `target`. A lag of 0 is rigid."""
    if dt <= 0.0:
        return value, rate
    pace = (target - was) / dt
    if lag_s <= 0.0:
        return target, pace
    stiffness = 2.0 / lag_s
    error, error_rate = value - (was - pace * lag_s), rate - pace
    swing, decay = (error_rate + stiffness * error) * dt, math.exp(-stiffness * dt)
    return target - pace * lag_s + (error + swing) * decay, pace + (error_rate - stiffness * swing) * decay


@kernel
def damp_angle(angle: float, rate: float, was: float, target: float, lag_s: float, dt: float) -> tuple[float, float]:
    """The same for an angle in radians, which takes the short way round. The result is not wrapped."""
    start = angle + wrapped(was - angle)
    return damp(angle, rate, start, start + wrapped(target - was), lag_s, dt)


@kernel
def damp_point(point: Vec, velocity: Vec, was: Vec, target: Vec, lag_s: float, dt: float) -> tuple[Vec, Vec]:
    """The same for a point."""
    x, x_rate = damp(point[0], velocity[0], was[0], target[0], lag_s, dt)
    y, y_rate = damp(point[1], velocity[1], was[1], target[1], lag_s, dt)
    z, z_rate = damp(point[2], velocity[2], was[2], target[2], lag_s, dt)
    return (x, y, z), (x_rate, y_rate, z_rate)
