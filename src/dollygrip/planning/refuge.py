"""Where to put a camera at a cut, when the place that was wished for will not do."""

import math

from dollygrip.framing.body import body_gap
from dollygrip.framing.limits import NEAREST
from dollygrip.geometry.chance import on_sphere
from dollygrip.geometry.clearance import clearance, sweep
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import distance, moved, sub, unit
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.lens import CAMERA_RADIUS
from dollygrip.planning.braking import SKIN

_DIRECTIONS, _GROWTH = 48, 1.3
"""The search tries this many points on each of a series of shells, each this much larger than the last."""

_FIRST_SHELL, _SHELLS = 0.25, 60
"""In camera radii. The last shell is over a million of them across, so some point is always free."""

_DETOUR, _TETHERED_DETOUR = 6.0, 60.0
"""Camera radii that it is worth going out of the way to be on the subject's side of a wall."""

_CROWDING = 3.0
"""Metres that it is worth going out of the way for each metre too near the subject."""

_THREAD = 0.01
"""The share of the camera's radius that has to fit between it and the subject. Unlike a ray, glass stops it."""


@kernel
def is_free(solids: Solids, bodies: Floats, point: Vec, radius: float) -> bool:
    """Whether a sphere there touches neither the world nor a subject."""
    for index in range(len(bodies)):
        if body_gap(bodies, index, point) < radius:
            return False
    return clearance(solids, point, radius) >= radius


@kernel
def refuge(solids: Solids, bodies: Floats, wish: Vec, anchor: Vec, radius: float, tethered: bool) -> Vec:
    """`wish` if it is free; else the nearest free place, on `anchor`'s side of the wall if that is not much further.

    A `tethered` camera belongs with `anchor`: it also leaves a free place that a wall parts from it.
    """
    reach = sweep(solids, anchor, wish, _THREAD * radius) if tethered else math.inf
    if 0.0 < reach < math.inf:
        wish = moved(anchor, unit(sub(wish, anchor)), reach)
    elif is_free(solids, bodies, wish, radius):
        return wish
    detour = radius * (_TETHERED_DETOUR if tethered else _DETOUR)
    elbow_room = NEAREST * radius / CAMERA_RADIUS if tethered else 0.0
    best, least, shell = wish, math.inf, _FIRST_SHELL * radius
    for layer in range(_SHELLS):
        for item in range(_DIRECTIONS):
            point = moved(wish, on_sphere(layer, item), shell)
            cost = shell + _CROWDING * max(elbow_room - distance(point, anchor), 0.0)
            if cost < least and is_free(solids, bodies, point, radius * (1.0 + SKIN)):
                cost += detour * (sweep(solids, anchor, point, _THREAD * radius) < math.inf)
                if cost < least:
                    best, least = point, cost
        shell *= _GROWTH
        if shell >= least:
            break
    return best
