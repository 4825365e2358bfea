"""Turns the rough path into a smooth one that keeps its limits, a window of the shot at a time."""

import functools

import numpy as np

from dollygrip.geometry.solids import Solids
from dollygrip.geometry.threads import Progress
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats
from dollygrip.planning.hindsight.banded import descend
from dollygrip.planning.hindsight.costs import WALL_MARGIN, assemble
from dollygrip.planning.hindsight.fences import WALLS, Fences, opaque_part, survey, unsurveyed
from dollygrip.planning.hindsight.take import Take, part_of

WINDOW_S, OVERLAP_S = 12.0, 3.0
"""The end of each window is smoothed again as the start of the next, which sees what comes after it."""

HELD = 3
"""Samples that a window takes over from the last, so that position, speed and acceleration carry on."""

FIRMNESS = (30.0, 30.0, 100.0, 100.0, 300.0, 300.0, 1e3, 1e3, 3e3, 3e3, 3e3, 3e3)
"""The weight of the limits in each round. They start soft, so that the path finds its shape before it is caught."""

REPAIRS, STIFFENING = 10, 2.0
"""Further rounds while the path is through a fence. Each makes the limits so much firmer at that place."""

STEPS, SETTLED = 3, 2e-3
"""Gauss-Newton steps in a round, and the move, in metres, that is too short to go on after."""

DAMPING = 0.05
"""Holds each step near where the level was surveyed."""


def smoothed(world: World, take: Take, times: Floats, rough: Floats, progress: Progress) -> Floats:
    """The control points of the camera's B-spline, one for each sample."""
    path, anchors = rough / take.scale, rough.copy()
    length, overlap = round(WINDOW_S / take.step_s), round(OVERLAP_S / take.step_s)
    for first in range(0, max(len(path) - overlap, 1), length - overlap):
        span = slice(first, first + length)
        fences = unsurveyed(anchors[span])
        _settle(world.solids_at(times[span]), part_of(take, span), path[span], fences, HELD if first else 0)
        anchors[span] = fences.anchors
        progress(min(span.stop / len(path), 1.0))
    return path * take.scale


def _settle(solids: Solids, take: Take, path: Floats, fences: Fences, held: int) -> None:
    opaque, firmness = opaque_part(solids), np.empty(len(path))
    for attempt in range(len(FIRMNESS) + REPAIRS):
        survey(take, solids, opaque, path * take.scale, fences)
        if attempt < len(FIRMNESS):
            firmness[:] = FIRMNESS[attempt]
        else:
            slack = np.einsum("sfi,si->sf", fences.planes[..., :3], path) - fences.planes[..., 3] / take.scale
            through = (slack[:, :WALLS].min(axis=1) < WALL_MARGIN / 2) | (slack.min(axis=1) < 0.0)
            if not through[held:].any():
                return
            firmness[np.convolve(through, np.ones(3), "same") > 0] *= STIFFENING
        terms = functools.partial(assemble, take, fences.planes, firmness)
        descend(path, terms, held=held, steps=STEPS, damping=DAMPING, enough=SETTLED)
