"""In tight quarters a subject can hide at a step's notice, so the camera keeps nearer, higher and more behind it."""

import math

import numpy as np

from dollygrip.framing.preferences import DISTANCE, Wishes
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import PACKET, PACKET_FLOATS, bits_set, blocked_lines, set_line
from dollygrip.geometry.rotations import direction_of
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import clamp, moved
from dollygrip.model.arrays import Vec

_OPEN, _TIGHT = 0.4, 0.75
"""Enclosures: that beside one long wall, and that of a corridor or a small room."""

_NEAR_AT_REST, _NEAR_AT_A_RUN, _RUN = 2.6, 1.85, 5.0
"""Metres, and m/s, for a person. A chord this short clears the jamb of a door through which it turns."""

_RISE, _HIGH_ENOUGH = math.radians(10.0), math.radians(45.0)
_FIRMER_DISTANCE, _FIRMER_ANGLE = 2.0, 1.0
"""How much is added to those weights, in times themselves."""

_TILT = 0.1
"""Radians. The lines rise a little, as the line to a camera does."""


@kernel
def enclosure(solids: Solids, chest: Vec, scale: float) -> float:
    """The share of the directions round a subject in which something stands nearer than a follow camera would."""
    lines = on_stack(PACKET_FLOATS, np.float64)
    for lane in range(PACKET):
        direction = direction_of(2.0 * math.pi * (lane + 0.5) / PACKET, _TILT)
        set_line(lines, lane, chest, moved(chest, direction, DISTANCE * scale))
    return bits_set(blocked_lines(solids, lines, PACKET)) / PACKET


@kernel
def tightness(enclosed: float) -> float:
    return clamp((enclosed - _OPEN) / (_TIGHT - _OPEN), 0.0, 1.0)


@kernel
def closed_in(wishes: Wishes, tight: float, speed: float) -> Wishes:
    """`wishes`, as they are best kept in quarters so tight, for a subject with that speed."""
    near = _NEAR_AT_REST + (_NEAR_AT_A_RUN - _NEAR_AT_REST) * min(speed / (_RUN * wishes.scale), 1.0)
    return Wishes(
        wishes.distance - tight * max(wishes.distance - near * wishes.scale, 0.0),
        wishes.elevation + tight * clamp(_HIGH_ENOUGH - wishes.elevation, 0.0, _RISE),
        wishes.angle,
        wishes.distance_weight * (1.0 + _FIRMER_DISTANCE * tight),
        wishes.height_weight,
        wishes.angle_weight * (1.0 + _FIRMER_ANGLE * tight),
        wishes.scale,
    )
