"""How good a shot is of its subjects, from 0 to 1. The live director and the editor both choose by it."""

import math

from dollygrip.framing.body import CHEST, HEAD, HEIGHT, KEY_POINTS, POINTS_TO_SHOW, body_point
from dollygrip.framing.limits import NEAREST, STEEPEST_DEG
from dollygrip.framing.projection import View, in_frame, points_shown, project
from dollygrip.framing.sizes import SIZES
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import clamp, norm, sub
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.subject import HUMAN_HEIGHT

PLAIN_SIZE = 0.25
"""A subject that takes this share of the picture's height is plain to see. Smaller ones score less."""

SAFE_AREA = 0.8
"""Screen x beyond which a subject is on the edge."""

PARTLY_HIDDEN = 0.7
"""What is left of the score when a key point is in the picture but hidden."""

WORST = 0.3
"""What is left of it at the very edge, at the steepest, or at the nearest: poor, but better than not in view."""

_CLOSE_UP = SIZES["close-up"].most
"""In a shot this tight, one key point is all that there is room for."""

_STEEPEST, _STEEP = math.sin(math.radians(STEEPEST_DEG)), math.sin(math.radians(STEEPEST_DEG / 2))


@kernel
def subject_quality(solids: Solids, bodies: Floats, index: int, view: View) -> float:
    """0 unless the subject is in view; 1 if it is unhidden, plain to see, off the edges, and neither steep nor near."""
    shown, framed = points_shown(solids, bodies, index, view), 0
    for share in KEY_POINTS:
        framed += in_frame(view, body_point(bodies, index, share))
    chest, height = body_point(bodies, index, CHEST), bodies[index, HEIGHT]
    x, _, depth = project(view, chest)
    offset, span = sub(view.eye, chest), 2.0 * depth * view.half_height / height
    if shown < (1 if 0.0 < span < _CLOSE_UP else POINTS_TO_SHOW):
        return 0.0
    size = math.sqrt(min(1.0 / abs(span) / PLAIN_SIZE, 1.0))
    whole = 1.0 if shown == framed and in_frame(view, body_point(bodies, index, HEAD)) else PARTLY_HIDDEN
    steep = _fading(abs(offset[2]) / norm(offset), _STEEP, _STEEPEST)
    near = _fading(norm(offset) * HUMAN_HEIGHT / height, NEAREST, NEAREST / 2)
    return size * whole * _fading(abs(x), SAFE_AREA, 1.0) * steep * near


@kernel
def shot_quality(solids: Solids, bodies: Floats, indices: Ints, view: View) -> float:
    """The geometric mean over the shot's own subjects, so 0 if any of them is out of view."""
    product = 1.0
    for index in indices:
        product *= subject_quality(solids, bodies, index, view) ** (1.0 / len(indices))
    return product


@kernel
def _fading(value: float, fine: float, worst: float) -> float:
    return 1.0 - (1.0 - WORST) * clamp((value - fine) / (worst - fine), 0.0, 1.0)
