"""Where no camera could follow a subject: it is teleported, or it goes through a wall."""

import numpy as np

from dollygrip.framing.body import KEY_POINTS
from dollygrip.framing.limits import LEAP_HEIGHTS, SPRINT_HEIGHTS_PER_S
from dollygrip.geometry.batches import sight_lines
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, interpolated
from dollygrip.model.motion import Motion

ONE_WALL_S = 1.0
"""Surfaces that are crossed within this time of one another make one wall, and one cut."""

OVERRUN = 0.01
"""Each step is tested this much further, or one that ends exactly on a wall would hide the crossing."""


def unbroken(motion: Motion) -> list[Motion]:
    """The motion in pieces, with a teleport between each and the next."""
    steps, seconds = np.diff(motion.positions, axis=0), np.diff(motion.times)
    velocities = steps / seconds[:, None]
    before = np.vstack([velocities[1:2] if len(steps) > 1 else 0 * velocities, velocities[:-1]])
    surprise = np.minimum(np.linalg.norm(steps, axis=1), np.linalg.norm(velocities - before, axis=1) * seconds)
    leaps = np.flatnonzero(surprise > motion.height * (LEAP_HEIGHTS + SPRINT_HEIGHTS_PER_S * seconds)) + 1
    pieces = []
    for rows in np.split(np.arange(len(motion.times)), leaps):
        forwards = motion.forwards[rows]
        if rows[0] > 0 and len(rows) > 1:
            forwards[0] = forwards[1]  # A leap is not a way to face.
        size = {"height": motion.height, "radius": motion.radius}
        pieces.append(Motion(motion.times[rows], motion.positions[rows], forwards=forwards, **size))
    return pieces


def wall_crossings(world: World, motion: Motion, times: Floats) -> list[float]:
    """The moments within `times` at which hips, chest and head all pass through the fixed level."""
    moments = np.union1d(times, motion.times[(motion.times > times[0]) & (motion.times < times[-1])])
    feet = interpolated(moments, motion.times, motion.positions)
    starts, ends = feet[:-1], feet[1:] + OVERRUN * np.diff(feet, axis=0)
    through, hidden = np.ones(len(starts), bool), np.empty(len(starts), bool)
    for share in KEY_POINTS:
        lift = np.array([0.0, 0.0, share * motion.height])
        sight_lines(0, len(starts), world.solids[:1], starts + lift, ends + lift, hidden)
        through &= hidden
    crossed = moments[1:][through]
    walls = np.split(crossed, np.flatnonzero(np.diff(crossed) > ONE_WALL_S) + 1)
    return [(wall[0] + wall[-1]) / 2 for wall in walls if len(wall)]
