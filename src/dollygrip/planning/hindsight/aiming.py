"""Where the camera looks: the smoothest pan and tilt that keep a target near its place in the picture."""

import functools
import math

import numpy as np

from dollygrip.framing.limits import JOLT_TURN_ACCELERATION_DEG, JOLT_TURN_RATE_DEG
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import ZERO, norm, row, scaled, unit
from dollygrip.model.arrays import Floats
from dollygrip.model.lens import Lens
from dollygrip.planning.hindsight.banded import (
    ACCELERATION,
    JERK,
    VELOCITY,
    Normals,
    add_limit,
    add_pull,
    add_term,
    combined,
    descend,
)

RESPONSE = 7.0
"""Radians a second. The aim follows changes that are slower than this, and rides out the rest."""

SAFE_AREA, SAFE_WEIGHT = 0.45, 100.0
"""The share of the picture, from its middle to its edge, beyond which the target is pulled back hard."""

TURN_RATE, TURN_ACCELERATION = math.radians(0.9 * JOLT_TURN_RATE_DEG), math.radians(0.7 * JOLT_TURN_ACCELERATION_DEG)
TURN_RATE_WEIGHT, TURN_ACCELERATION_WEIGHT = 3e3, 30.0

STEPS = 40


def aim(towards: Floats, step_s: float, lens: Lens) -> Floats:
    """Yaw, pitch and roll at each sample, for a target that lies in the directions `towards`."""
    yaw = np.unwrap(np.arctan2(towards[:, 1], towards[:, 0]))
    pitch = np.arctan2(towards[:, 2], np.hypot(towards[:, 0], towards[:, 1]))
    wanted = np.column_stack([yaw, pitch, np.zeros(len(yaw))])
    safe = math.atan(SAFE_AREA * lens.half_height * lens.aspect), math.atan(SAFE_AREA * lens.half_height)
    angles, terms = wanted.copy(), functools.partial(_assemble, wanted, safe, 1.0 / step_s)
    descend(angles, terms, free=slice(0, len(angles)), steps=STEPS, damping=0.0, enough=1e-4)
    return angles


@kernel(nogil=True)
def _assemble(wanted: Floats, safe: tuple[float, float], rate: float, angles: Floats, normals: Normals) -> float:
    cost = 0.0
    for sample in range(len(angles)):
        cost += add_pull(normals, angles, sample, (1.0,), row(wanted, sample), 1.0)
        for axis in range(2):
            miss = angles[sample, axis] - wanted[sample, axis]
            if abs(miss) > safe[axis]:
                slope = (1.0 - axis, float(axis), 0.0)
                cost += add_term(normals, sample, (slope,), miss - math.copysign(safe[axis], miss), SAFE_WEIGHT)
        if sample >= 1:
            turn = scaled(combined(angles, sample - 1, VELOCITY), rate)
            slope = scaled(unit(turn), rate)
            pair = scaled(slope, -1.0), slope
            cost += add_limit(normals, sample - 1, pair, norm(turn) - TURN_RATE, TURN_RATE_WEIGHT)
        if sample >= 2:
            change = scaled(combined(angles, sample - 2, ACCELERATION), rate * rate)
            slope = scaled(unit(change), rate * rate)
            slopes, excess = (slope, scaled(slope, -2.0), slope), norm(change) - TURN_ACCELERATION
            cost += add_limit(normals, sample - 2, slopes, excess, TURN_ACCELERATION_WEIGHT)
            cost += add_pull(normals, angles, sample - 2, ACCELERATION, ZERO, (rate / RESPONSE) ** 4)
        if sample >= 3:
            cost += add_pull(normals, angles, sample - 3, JERK, ZERO, 0.3 * (rate / RESPONSE) ** 6)
    return cost
