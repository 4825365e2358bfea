"""Turns the rough path into a smooth one that keeps its limits, a window of the shot at a time."""

import functools

import numpy as np

from dollygrip.geometry.threads import Progress
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Bools, Floats
from dollygrip.planning.hindsight.banded import descend
from dollygrip.planning.hindsight.costs import SHADOW_MARGIN, WALL_MARGIN, assemble
from dollygrip.planning.hindsight.fences import WALLS, Fences, opaque_part, survey, unsurveyed
from dollygrip.planning.hindsight.take import Take, part_of

WINDOW_S = 12.0
"""So much is solved at once, so that trouble in one place does not shorten the steps elsewhere. The windows shift by
half their length each round, which leaves no seam."""

HELD = 6
"""Samples on either side of a window that its terms reach, and that stay where they are."""

FIRMNESS = (100.0, 100.0, 300.0, 300.0, 300.0, 1e3, 1e3, 1e3, 3e3, 3e3, 3e3, 3e3)
"""The weight of the limits in each round. They start soft, so that the path finds its shape before it is caught."""

REPAIRS, STIFFENING = 10, 2.0
"""Further rounds while the path is through a fence. Each makes the limits so much firmer at that place."""

STEPS, SETTLED = 3, 2e-3
"""Gauss-Newton steps in a round, and the move, in metres, that is too short to go on after."""

DAMPING = 0.05
"""Holds each step near where the level was surveyed."""


def smoothed(world: World, take: Take, times: Floats, rough: Floats, progress: Progress) -> Floats:
    """The control points of the camera's B-spline, one for each sample."""
    path, fences, firmness = rough / take.scale, unsurveyed(rough), np.empty(len(rough))
    length, unsettled = round(WINDOW_S / take.step_s), np.ones(len(path), bool)
    for attempt in range(len(FIRMNESS) + REPAIRS):
        if attempt < len(FIRMNESS):
            firmness[:] = FIRMNESS[attempt]
            progress(attempt / len(FIRMNESS))
        for start in range(-(attempt % 2) * (length // 2), len(path), length):
            first, stop = max(start, 0), min(start + length, len(path))
            if not unsettled[first:stop].any():
                continue
            span = slice(max(first - HELD, 0), stop + HELD)
            part, near = part_of(take, span), Fences(*(column[span] for column in fences))
            solids = world.solids_at(times[span])
            survey(part, solids, opaque_part(solids), path[span] * take.scale, near)
            free = slice(first - span.start, stop - span.start)
            if attempt >= len(FIRMNESS):
                unsettled[first:stop] = _breaches(near.planes, path[span], take.scale)[free]
                if not unsettled[first:stop].any():
                    continue
                firmness[first:stop][unsettled[first:stop]] *= STIFFENING
                unsettled[first:stop] = True
            terms = functools.partial(assemble, part, near.planes, firmness[span])
            descend(path[span], terms, free=free, steps=STEPS, damping=DAMPING, enough=SETTLED)
    progress(1.0)
    return path * take.scale


def _breaches(planes: Floats, path: Floats, scale: float) -> Bools:
    """Which samples are too near a wall or in a shadow, or next to one that is."""
    slack = np.einsum("sfi,si->sf", planes[..., :3], path) - planes[..., 3] / scale
    through = (slack[:, :WALLS].min(axis=1) < WALL_MARGIN / 2) | (slack.min(axis=1) < SHADOW_MARGIN / 3)
    return np.convolve(through, np.ones(3), "same") > 0
