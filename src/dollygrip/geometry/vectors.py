"""3-vectors as tuples, for kernels."""

import math
from typing import Any

from dollygrip.geometry.kernel import kernel
from dollygrip.model.arrays import Floats, Vec

ZERO: Vec = (0.0, 0.0, 0.0)
UP: Vec = (0.0, 0.0, 1.0)
TINY = 1e-12


@kernel
def vec(values: Any) -> Vec:
    """The first three items of an array."""
    return values[0], values[1], values[2]


@kernel
def row(rows: Floats, index: int) -> Vec:
    return rows[index, 0], rows[index, 1], rows[index, 2]


@kernel
def set_row(rows: Floats, index: int, value: Vec) -> None:
    rows[index, 0], rows[index, 1], rows[index, 2] = value


@kernel
def add(a: Vec, b: Vec) -> Vec:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@kernel
def sub(a: Vec, b: Vec) -> Vec:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def scaled(a: Vec, factor: float) -> Vec:
    return a[0] * factor, a[1] * factor, a[2] * factor


@kernel
def moved(point: Vec, direction: Vec, amount: float) -> Vec:
    """`point + direction * amount`."""
    return add(point, scaled(direction, amount))


@kernel
def lerp(a: Vec, b: Vec, share: float) -> Vec:
    return moved(a, sub(b, a), share)


@kernel
def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def norm(a: Vec) -> float:
    return math.sqrt(dot(a, a))


@kernel
def distance(a: Vec, b: Vec) -> float:
    return norm(sub(a, b))


@kernel
def unit(a: Vec) -> Vec:
    """`a` at length 1; zero stays zero."""
    return scaled(a, 1.0 / max(norm(a), TINY))


@kernel
def limited(a: Vec, longest: float) -> Vec:
    """`a`, shortened to `longest` if it is longer."""
    length = norm(a)
    return scaled(a, longest / length) if length > longest else a


@kernel
def flat(a: Vec) -> Vec:
    """The horizontal part."""
    return a[0], a[1], 0.0


@kernel
def perpendicular(direction: Vec) -> Vec:
    """A unit vector at right angles to the unit vector `direction`: the level one, unless that points up or down."""
    return unit(cross(direction, UP if abs(direction[2]) < 0.999 else (1.0, 0.0, 0.0)))


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def smoothstep(share: float) -> float:
    """Eases from 0 to 1, with no step in speed or acceleration at either end."""
    t = clamp(share, 0.0, 1.0)
    return t * t * t * (10.0 + t * (6.0 * t - 15.0))


@kernel
def nearest_on_segment(point: Vec, start: Vec, end: Vec) -> Vec:
    span = sub(end, start)
    return moved(start, span, clamp(dot(sub(point, start), span) / max(dot(span, span), 1e-300), 0.0, 1.0))


@kernel
def set_vec(values: Any, value: Vec) -> None:
    """Fills the first three items of an array."""
    values[0], values[1], values[2] = value
