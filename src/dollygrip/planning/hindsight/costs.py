"""What makes one camera path better than another, as terms of least squares.

Lengths are in metres for a subject of human height, and weights are costs per second.
"""

import math

from dollygrip.framing.limits import JOLT_ACCELERATION, JOLT_TURN_RATE_DEG, NEAREST, STEEPEST_DEG
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import ZERO, dot, norm, row, scaled, sub, unit
from dollygrip.model.arrays import Floats, Vec
from dollygrip.planning.hindsight.banded import (
    ACCELERATION,
    JERK,
    Normals,
    add_limit,
    add_pull,
    add_term,
    combined,
    spline_weights,
)
from dollygrip.planning.hindsight.fences import FENCES, WALLS
from dollygrip.planning.hindsight.take import (
    BEARING_WEIGHT,
    DISTANCE_WEIGHT,
    ELEVATION_WEIGHT,
    Take,
    chest_at,
    is_pinned,
    misses,
)

ACCELERATION_WEIGHT, JERK_WEIGHT, SWING_WEIGHT = 6e-3, 1e-3, 0.25
"""Against the wish, these let the camera answer to changes that take a second or more, and ride out quicker ones."""

# Each limit is kept with a margin, firmly, and a wider one is preferred, gently.
WALL_MARGIN, WALL_COMFORT, WALL_WEIGHT = 0.07, 0.5, 4.0
SHADOW_MARGIN, SHADOW_COMFORT, SHADOW_WEIGHT = 0.09, 0.35, 1.0
NEAR_MARGIN, NEAR_COMFORT, NEAR_WEIGHT = 1.1 * NEAREST, 2.2, 1.0
COMFORT_WEIGHT = 6.0

FAR_MARGIN, FAR_WEIGHT = math.log(1.6), 100.0
"""The margin is a ratio to the distance wished for."""

STEEP_MARGIN = math.radians(0.88 * STEEPEST_DEG)
SWING_LIMIT, SWING_LIMIT_WEIGHT = math.radians(0.8 * JOLT_TURN_RATE_DEG), 0.03
ACCELERATION_LIMIT, ACCELERATION_LIMIT_WEIGHT = 0.8 * JOLT_ACCELERATION, 0.003

PIN_WEIGHT = 1e3
"""Like the weights of the limits, it is multiplied by the firmness."""


@kernel(nogil=True)
def assemble(take: Take, planes: Floats, firmness: Floats, path: Floats, normals: Normals) -> float:
    """Adds every term for a path in those lengths, and gives its cost. `firmness` weighs each sample's limits."""
    cost, rate = 0.0, 1.0 / take.step_s
    bearing_before, slope_before = 0.0, ZERO
    for sample in range(len(path)):
        eye, firm = row(path, sample), firmness[sample]
        offset = sub(eye, scaled(chest_at(take, sample), 1.0 / take.scale))
        cost += _framing(take, normals, sample, offset, firm)
        cost += _fencing(take, normals, sample, planes[sample], eye, firm)

        bearing, slope = math.atan2(offset[1], offset[0]), scaled(_sideways(offset), rate)
        if sample >= 1:
            swing = ((bearing - bearing_before + math.pi) % math.tau - math.pi) * rate
            slopes = scaled(slope_before, -1.0), slope
            cost += add_term(normals, sample - 1, slopes, swing, SWING_WEIGHT)
            if abs(swing) > SWING_LIMIT:
                excess = swing - math.copysign(SWING_LIMIT, swing)
                cost += add_term(normals, sample - 1, slopes, excess, SWING_LIMIT_WEIGHT * firm)
        bearing_before, slope_before = bearing, slope
        if sample >= 2:
            cost += _accelerating(normals, path, sample - 2, rate, firm)
        if sample >= 3:
            cost += add_pull(normals, path, sample - 3, JERK, ZERO, JERK_WEIGHT * rate**6)
        if is_pinned(take, sample):
            cost += _pinning(take, normals, path, sample, firm)
    return cost


@kernel
def _sideways(offset: Vec) -> Vec:
    """The gradient of the bearing."""
    return scaled((-offset[1], offset[0], 0.0), 1.0 / max(offset[0] ** 2 + offset[1] ** 2, 1e-2))


@kernel
def _framing(take: Take, normals: Normals, sample: int, offset: Vec, firm: float) -> float:
    far, high, aside = misses(take, sample, offset)
    reach, out = max(norm(offset), 0.1), unit(offset)
    level = max(math.hypot(out[0], out[1]), 0.1)
    upwards = scaled((-out[0] * out[2] / level, -out[1] * out[2] / level, level), 1.0 / reach)
    inwards, elevation, keen = (scaled(out, -1.0),), high + take.wish.elevation, take.insistence[sample]
    cost = add_term(normals, sample, (scaled(out, 1.0 / reach),), far, DISTANCE_WEIGHT * keen)
    cost += add_term(normals, sample, (upwards,), high, ELEVATION_WEIGHT * keen)
    # The chord, whose pull fades on the far side: a camera that has to lead must not try to squeeze past its subject.
    chord, slope = 2.0 * math.sin(aside / 2), scaled(_sideways(offset), math.cos(aside / 2))
    cost += add_term(normals, sample, (slope,), chord, BEARING_WEIGHT * keen)
    cost += add_limit(normals, sample, inwards, min(NEAR_COMFORT, take.wish.distance) - reach, COMFORT_WEIGHT)
    cost += add_limit(normals, sample, inwards, min(NEAR_MARGIN, take.wish.distance) - reach, NEAR_WEIGHT * firm)
    cost += add_limit(normals, sample, (scaled(out, 1.0 / reach),), far - FAR_MARGIN, FAR_WEIGHT * keen**3)
    steeper = (scaled(upwards, math.copysign(1.0, elevation)),)
    return cost + add_limit(normals, sample, steeper, abs(elevation) - STEEP_MARGIN, NEAR_WEIGHT * firm)


@kernel
def _fencing(take: Take, normals: Normals, sample: int, planes: Floats, eye: Vec, firm: float) -> float:
    cost = 0.0
    for slot in range(FENCES):
        normal = row(planes, slot)
        slack, closer = dot(normal, eye) - planes[slot, 3] / take.scale, (scaled(normal, -1.0),)
        if slot < WALLS:
            margin, comfort, weight = WALL_MARGIN, WALL_COMFORT, WALL_WEIGHT
        else:
            margin, comfort, weight = SHADOW_MARGIN, SHADOW_COMFORT, SHADOW_WEIGHT * take.insistence[sample]
        cost += add_limit(normals, sample, closer, comfort + planes[slot, 4] - slack, COMFORT_WEIGHT)
        cost += add_limit(normals, sample, closer, margin - slack, weight * firm)
    return cost


@kernel
def _accelerating(normals: Normals, path: Floats, first: int, rate: float, firm: float) -> float:
    acceleration = scaled(combined(path, first, ACCELERATION), rate * rate)
    slope = scaled(unit(acceleration), rate * rate)
    excess, slopes = norm(acceleration) - ACCELERATION_LIMIT, (slope, scaled(slope, -2.0), slope)
    cost = add_pull(normals, path, first, ACCELERATION, ZERO, ACCELERATION_WEIGHT * rate**4)
    return cost + add_limit(normals, first, slopes, excess, ACCELERATION_LIMIT_WEIGHT * firm)


@kernel
def _pinning(take: Take, normals: Normals, path: Floats, sample: int, firm: float) -> float:
    first, weights = spline_weights(sample + take.pins[sample, 3], len(path))
    pin = scaled(row(take.pins, sample), 1.0 / take.scale)
    return add_pull(normals, path, first, weights, pin, PIN_WEIGHT * firm)
