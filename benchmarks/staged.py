"""Generated scenes for two, staged on a walk in any level: a dialogue and a chase."""

import numpy as np
from scipy import ndimage

import dollygrip as dg

FPS = 60
TALKING_GAP = 1.5
"""Metres between two who talk."""

CHASE_LAG_S = 1.2
PASSING_GAP = 0.7
NEAREST_CHASED = 1.5
"""Metres along the path that a pursuer keeps behind, when the quarry pauses."""


def dialogue(world, walk, seconds=30.0, seed=0):
    """Two who face each other, sway and shift their feet, at the roomiest spot of a walk. Also who speaks from when."""
    random, times = np.random.default_rng(seed), np.arange(round(seconds * FPS) + 1) / FPS
    along = _along(walk)
    first = np.arange(0, np.searchsorted(along, along[-1] - TALKING_GAP), 10)
    spots = walk.positions[[first, np.searchsorted(along, along[first] + TALKING_GAP)]]
    apart = np.linalg.norm(spots[0] - spots[1], axis=1) > 0.9 * TALKING_GAP
    room = world.clearance(spots + np.array([0, 0, 1.3]), within=1.2).min(axis=0)
    places = spots[:, np.argmax(room * apart)]

    def sway():
        waves = np.sin(times[:, None, None] * random.uniform(0.3, 1.6, (3, 2)) + random.uniform(0, 6, (3, 2)))
        return np.pad(0.03 * waves.sum(axis=1), [(0, 0), (0, 1)])

    ann, bob = places[0] + sway(), places[1] + sway()
    motions = {"ann": dg.Motion(times, ann, forwards=bob - ann), "bob": dg.Motion(times, bob, forwards=ann - bob)}
    starts = np.r_[0.0, np.cumsum(random.uniform(1.0, 6.0, int(seconds)))]
    return motions, [(start, ("ann", "bob")[turn % 2]) for turn, start in enumerate(starts[starts < seconds])]


def chase(walk, world=None):
    """A quarry on the walk, and a pursuer in its footsteps, who steps aside in `world` when it turns back."""
    along = _along(walk)
    behind = np.minimum(np.interp(walk.times - CHASE_LAG_S, walk.times, along), along - NEAREST_CHASED)
    steps = np.column_stack([np.interp(behind, along, axis) for axis in walk.positions.T])
    if world is not None:
        steps += _side_steps(world, walk, steps)
    begun = np.searchsorted(behind, 0.0)
    times = walk.times[begun:] - walk.times[begun]
    return {"pursuer": dg.Motion(times, steps[begun:]), "quarry": dg.Motion(times, walk.positions[begun:])}


def _side_steps(world, walk, steps):
    shifts = np.zeros_like(steps)
    meetings, count = ndimage.label(np.linalg.norm(steps - walk.positions, axis=1) < PASSING_GAP)
    for meeting in range(1, count + 1):
        frames = meetings == meeting
        x, y, _ = walk.forwards[frames][frames.sum() // 2]
        ways = np.array([(-y, x, 0.0), (y, -x, 0.0)])
        room = world.first_hit(steps[frames][:, None] + (0, 0, 1.2), ways).distances.min(axis=0)
        share = ndimage.gaussian_filter1d(ndimage.maximum_filter1d(frames.astype(float), FPS // 2), FPS / 8)
        shifts += share[:, None] * ways[room.argmax()] * min(PASSING_GAP, room.max() - 0.2)
    return shifts


def _along(walk):
    return np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(walk.positions, axis=0), axis=1))]
