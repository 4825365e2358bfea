"""Where the user likes a following camera to be, and what any other place costs (Li and Cheng, eq. 1).

Every camera that follows shares these terms.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from dollygrip.framing.limits import FURTHEST, NEAREST, STEEPEST_DEG
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import angles_of, wrapped
from dollygrip.geometry.vectors import TINY, flat, norm
from dollygrip.model.arrays import Vec
from dollygrip.model.errors import BadInput

DISTANCE = 4.0
"""Metres from the chest, unless the user says otherwise."""

SPOILED_COST = 100.0
"""What a hidden, crowded or adrift subject costs. It sets the scale of every other cost."""

# At a weight of 1, half the distance, 60 degrees round and 30 degrees up each cost a few hundredths of a spoiled view.
_DISTANCE_COST, _ANGLE_COST, _HEIGHT_COST = 8.0, 5.0, 8.0

_ANGLE_EASE = 0.3
"""Radians. Beyond this the angle's cost grows steadily, so that an about-turn does not fling the camera round."""

_CROWDING_STARTS = 1.4
"""Times the nearest distance allowed."""
_DRIFTING_STARTS = 0.75
"""Times the furthest distance allowed."""
_STEEP_STARTS, _STEEPEST, _OVERHEAD = 1.0, math.tan(math.radians(STEEPEST_DEG)), 6.0
"""Slopes of the line of sight. Any beyond the last counts as straight overhead."""


class Wishes(NamedTuple):
    """Preferences as kernels see them: lengths in metres and angles in radians."""

    distance: float
    elevation: float
    angle: float
    distance_weight: float
    height_weight: float
    angle_weight: float
    scale: float
    """The subject's size beside a person's."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Preferences:
    """The view that a following camera keeps when nothing is in its way. A weight of 0 drops a preference."""

    elevation_deg: float = 15.0
    """How high the camera is, as the angle at which it looks down on the chest."""
    angle_deg: float = 0.0
    """How far round from behind the subject: 90 is on its right, -90 on its left and 180 in front."""
    distance_weight: float = 1.0
    height_weight: float = 1.0
    angle_weight: float = 1.0

    def __post_init__(self) -> None:
        if not abs(self.elevation_deg) <= 80.0:
            raise BadInput(f"elevation_deg must be from -80 to 80, not {self.elevation_deg}")
        if not math.isfinite(self.angle_deg):
            raise BadInput(f"angle_deg must be finite, not {self.angle_deg}")
        for name in ("distance_weight", "height_weight", "angle_weight"):
            if not 0.0 <= getattr(self, name) < math.inf:
                raise BadInput(f"{name} must be 0 or more, not {getattr(self, name)}")

    def wishes(self, distance: float | None, scale: float) -> Wishes:
        """For a subject of that size. Without a `distance`, the default grows with the subject."""
        angles = math.radians(self.elevation_deg), math.radians(self.angle_deg)
        weights = float(self.distance_weight), float(self.height_weight), float(self.angle_weight)
        return Wishes(float(distance or DISTANCE * scale), *angles, *weights, scale)


@kernel
def wished_bearing(wishes: Wishes, heading: float) -> float:
    """The yaw from a subject that faces `heading` to the place preferred."""
    return heading + math.pi + wishes.angle


@kernel
def furthest(wishes: Wishes) -> float:
    """The distance beyond which the camera has come adrift."""
    return wishes.distance * FURTHEST / DISTANCE


@kernel
def preference_cost(wishes: Wishes, offset: Vec, heading: float) -> float:
    """The cost of a camera at `offset` from the chest of a subject that faces `heading`."""
    bearing, elevation = angles_of(offset)
    reach = max(norm(offset), TINY)
    round_by = wrapped(bearing - wished_bearing(wishes, heading))
    return (
        _DISTANCE_COST * wishes.distance_weight * math.log(reach / wishes.distance) ** 2
        + _HEIGHT_COST * wishes.height_weight * (elevation - wishes.elevation) ** 2
        + _ANGLE_COST * wishes.angle_weight * (math.sqrt(round_by**2 + _ANGLE_EASE**2) - _ANGLE_EASE)
    )


@kernel
def spoiling_cost(wishes: Wishes, offset: Vec) -> float:
    """Rises to `SPOILED_COST` as a camera at `offset` from the chest gets too near, too far or too steep.

    A limit gives way to a preference that lies beyond it.
    """
    reach = max(norm(offset), TINY)
    nearest = min(NEAREST * wishes.scale, wishes.distance / _CROWDING_STARTS)
    crowded = _nearing(reach, _CROWDING_STARTS * nearest, nearest)
    adrift = _nearing(reach, _DRIFTING_STARTS * furthest(wishes), furthest(wishes))
    slope = abs(offset[2]) / max(norm(flat(offset)), abs(offset[2]) / _OVERHEAD, TINY)
    steep = _nearing(slope, _STEEP_STARTS, _STEEPEST) if abs(wishes.elevation) <= math.atan(_STEEP_STARTS) else 0.0
    return SPOILED_COST * (2.0 * crowded + adrift + steep)


@kernel
def _nearing(value: float, start: float, limit: float) -> float:
    """0 up to `start` and 1 at `limit`. It rises gently at first, and steadily beyond the limit."""
    share = max((value - start) / (limit - start), 0.0)
    return share * share if share < 1.0 else 2.0 * share - 1.0
