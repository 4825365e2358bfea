"""What a live camera has learnt of its subject: how it moves, the way it faces and where it has been."""

import math
from typing import Any, NamedTuple

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import wrapped
from dollygrip.geometry.vectors import ZERO, add, distance, dot, flat, lerp, moved, norm, row, scaled, set_row, sub
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.motion import STILL_HEIGHTS_PER_S

POSITION, VELOCITY, ACCELERATION, REPORTED, STEADY, _AVERAGE = range(6)
"""Rows of `Watch.motion`. The first three are smoothed. REPORTED is where the subject was last said to be.
STEADY is its velocity without the sway of its gait or the rise of a hop."""

_AVERAGE_S = 0.8
_SWAY, _SWAY_ACCELERATION = 0.3, 1.4
"""Heights a second, and a second². Smaller changes are taken for the sway of a gait, unless they last."""

CRUMBS = 48
CRUMB_HEIGHTS = 0.15
"""The trail has a crumb for each such share of the subject's height."""

SMOOTHING_S = 0.03
"""Long enough to hide the steps of a subject that is moved less often than the camera."""

STALE_S = 0.045
"""A position that repeats for less than this has not been updated yet; after it, the subject has stopped."""

FIDGET = math.radians(10.0)
"""A standing subject that turns less has not changed its pose."""

AGILITY_S = 30.0
"""How long a sharp turn is remembered."""

_NOTES = np.dtype(
    [
        ("heading", "f8"),  # The yaw that it faces.
        ("sightings", "i8"),
        ("still_s", "f8"),  # How long it has stood still: for ever, if it has not been seen to move.
        ("posed_s", "f8"),  # How long it has stood, facing about the way that it did at the start of that time.
        ("posed_heading", "f8"),
        ("agility", "f8"),  # The hardest that it has changed course of late, in m/s².
        ("stale_s", "f8"),  # How long its position has repeated.
    ]
)


class Watch(NamedTuple):
    motion: Floats
    trail: Floats
    """Where its feet have been, latest first."""
    notes: Any
    """One record."""


def new_watch(feet: Floats, heading: float) -> Watch:
    """The watch on a subject that has only just been seen."""
    motion = np.zeros((6, 3))
    motion[POSITION] = motion[REPORTED] = feet
    notes = np.zeros(1, _NOTES)
    notes["heading"] = heading
    return Watch(motion, np.tile(feet, (CRUMBS, 1)), notes)


@kernel
def observe(watch: Watch, dt: float, feet: Vec, forward: Vec, height: float) -> None:
    """Takes in where the subject is, `dt` later. With a `forward` of zero, it faces the way it moves."""
    motion, notes = watch.motion, watch.notes[0]
    repeated = distance(feet, row(motion, REPORTED)) == 0.0
    notes.stale_s += dt
    if dt > 0.0:
        if notes.sightings == 1:  # It may have been at full speed when it was first seen.
            set_row(motion, VELOCITY, scaled(sub(feet, row(motion, REPORTED)), 1.0 / dt))
        _smooth(motion, dt, feet, 0.0 if repeated and notes.stale_s < STALE_S else 1.0)
    notes.sightings += 1
    fresh = 1.0 if notes.sightings <= 2 else -math.expm1(-dt / _AVERAGE_S)
    average = lerp(row(motion, _AVERAGE), row(motion, VELOCITY), fresh)
    set_row(motion, _AVERAGE, average)
    set_row(motion, STEADY, add(average, _beyond(flat(sub(row(motion, VELOCITY), average)), _SWAY * height)))
    if not repeated:
        notes.stale_s = 0.0
    set_row(motion, REPORTED, feet)

    velocity = flat(row(motion, VELOCITY))
    moving = norm(velocity) > STILL_HEIGHTS_PER_S * height
    notes.still_s = 0.0 if moving else math.inf if notes.sightings == 2 else notes.still_s + dt
    notes.agility = max(notes.agility * math.exp(-dt / AGILITY_S), norm(flat(row(motion, ACCELERATION))))
    if norm(flat(forward)) > 0.0:
        notes.heading = math.atan2(forward[1], forward[0])
    elif moving and not repeated:
        notes.heading = math.atan2(velocity[1], velocity[0])
    notes.posed_s += dt
    if moving or abs(wrapped(notes.heading - notes.posed_heading)) > FIDGET:
        notes.posed_s, notes.posed_heading = 0.0, notes.heading

    if distance(feet, row(watch.trail, 0)) > CRUMB_HEIGHTS * height:
        for crumb in range(CRUMBS - 1, 0, -1):
            set_row(watch.trail, crumb, row(watch.trail, crumb - 1))
        set_row(watch.trail, 0, feet)


@kernel
def steady_acceleration(watch: Watch, height: float) -> Vec:
    """How the subject is changing course, without the sway of its gait."""
    return _beyond(flat(row(watch.motion, ACCELERATION)), _SWAY_ACCELERATION * height)


@kernel
def _beyond(change: Vec, small: float) -> Vec:
    """All of a change that is well over `small`, and next to none of one that is well under."""
    weight = dot(change, change) ** 2
    return scaled(change, weight / (weight + small**4))


@kernel
def _smooth(motion: Floats, dt: float, feet: Vec, trust: float) -> None:
    """One step of a critically damped alpha-beta-gamma filter, which does not lag a steady acceleration."""
    acceleration = row(motion, ACCELERATION) if dt < 4.0 * SMOOTHING_S else ZERO
    position = moved(moved(row(motion, POSITION), row(motion, VELOCITY), dt), acceleration, dt * dt / 2.0)
    velocity = moved(row(motion, VELOCITY), acceleration, dt)
    miss, kept = sub(feet, position), math.exp(-trust * dt / SMOOTHING_S)
    fresh = 1.0 - kept
    set_row(motion, POSITION, moved(position, miss, 1.0 - kept**3))
    set_row(motion, VELOCITY, moved(velocity, miss, 1.5 * fresh**2 * (1.0 + kept) / dt))
    set_row(motion, ACCELERATION, moved(acceleration, miss, fresh**3 / dt**2))
