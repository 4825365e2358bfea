"""How far a boom reaches from a subject before something is in its way."""

import math

from dollygrip.geometry.clearance import clearance, sweep
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import distance, moved, perpendicular, sub, unit
from dollygrip.model.arrays import Vec

POLE_S = 0.8
"""How long a thin pole may hide the subject before the camera does something about it."""

_THIN = 2.0
"""In camera radii. What can be seen past on both sides, this far from the boom, is a pole and not a wall."""

_MOST_POLES = 3
"""More than this in a row are a fence."""


@kernel
def boom_reach(solids: Solids, pivot: Vec, end: Vec, radius: float, past_poles: bool) -> float:
    """How far from `pivot` towards `end` a sphere gets. With `past_poles`, thin uprights do not stop it."""
    length, along = distance(pivot, end), unit(sub(end, pivot))
    # A subject may stand nearer to a wall than a camera can: the sphere then starts as large as fits.
    radius_here = min(radius, 0.9 * clearance(solids, pivot, 2.0 * radius))
    side, span, gone = perpendicular(along), _THIN * radius, 0.0
    for pole in range(_MOST_POLES + 1):
        hit = gone + sweep(solids, moved(pivot, along, gone), end, radius_here)
        if hit == math.inf:
            break
        gone = hit + 2.0 * span
        near, far = moved(pivot, along, hit - radius), moved(pivot, along, gone)
        if not past_poles or pole == _MOST_POLES or clearance(solids, far, radius) < radius:
            return hit
        for sideways in (-span, span):
            before, beyond = moved(near, side, sideways), moved(far, side, sideways)
            if blocked(solids, near, before) or blocked(solids, before, beyond) or blocked(solids, beyond, far):
                return hit
        if sweep(solids, moved(near, side, span), moved(far, side, span), 0.05 * radius) < math.inf:  # Glass.
            return hit
        if gone >= length:
            break
    return length
