"""One uncut shot to be planned, sampled evenly in time, as kernels see it."""

import math
from typing import NamedTuple

from dollygrip.framing.body import CHEST, body_gap, body_point
from dollygrip.geometry.clearance import clearance
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import angles_of, wrapped
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import norm
from dollygrip.model.arrays import Floats, Vec


class Wish(NamedTuple):
    """Where the camera would be if nothing were in its way."""

    distance: float = 4.0
    """From the chest, in metres for a subject of human height."""
    elevation: float = math.radians(15.0)
    bearing: float = math.pi
    """Anticlockwise from the way that the subject faces: pi is behind it."""


class Take(NamedTuple):
    bodies: Floats
    """(samples, subjects, 5). The first subject is the one filmed; the camera keeps out of them all."""
    headings: Floats
    """The yaw that the first subject faces, at each sample."""
    pins: Floats
    """(samples, 4): where the camera must be, and how many steps after the sample; NaN where it is free."""
    insistence: Floats
    """How much the wish and the view count at each sample: 1, but less near a pin."""
    step_s: float
    scale: float
    """The subject's size beside a person's."""
    camera_radius: float
    wish: Wish


def part_of(take: Take, span: slice) -> Take:
    return Take(take.bodies[span], take.headings[span], take.pins[span], take.insistence[span], *take[4:])


ELEVATION_WEIGHT, DISTANCE_WEIGHT, BEARING_WEIGHT = 3.0, 2.0, 1.5
"""Cost per second of a squared miss of the wish, in radians or as the logarithm of a ratio."""


@kernel
def chest_at(take: Take, sample: int) -> Vec:
    return body_point(take.bodies[sample], 0, CHEST)


@kernel
def is_pinned(take: Take, sample: int) -> bool:
    return not math.isnan(take.pins[sample, 0])


@kernel
def misses(take: Take, sample: int, offset: Vec) -> Vec:
    """How far a camera is from the wish in distance, elevation and bearing. `offset` is from the chest, to scale."""
    yaw, elevation = angles_of(offset)
    bearing = wrapped(yaw - take.headings[sample] - take.wish.bearing)
    return math.log(max(norm(offset), 1e-3) / take.wish.distance), elevation - take.wish.elevation, bearing


@kernel
def room_at(solids: Solids, bodies: Floats, point: Vec, within: float) -> float:
    """The distance to the nearest surface or subject, or `within` if that is less."""
    for index in range(len(bodies)):
        within = min(within, body_gap(bodies, index, point))
    return clearance(solids, point, within) if within > 0.0 else 0.0
