"""Rounds the corners of a clear polyline into a curve whose curvature never jumps.

Blurring a polyline with a triangular window adds one cubic bump for each corner, and the bumps simply sum. So each
corner gets a width of its own: first enough to take out the kink, then as much as the walls and the view allow. A bump
is kept only if the curve is still clear, so the result is clear too.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import in_rows, on_stack
from dollygrip.geometry.rays import PACKET
from dollygrip.geometry.vectors import distance, lerp, moved, norm, row, set_row, set_vec, sub, unit, vec
from dollygrip.model.arrays import Bools, Floats
from dollygrip.planning.routes.kinks import KINK, is_path_clear, repair_kinks, sharpest
from dollygrip.planning.routes.occlusion import PACKET_POINTS
from dollygrip.planning.routes.request import Request, hidden_shares

# In camera radii.
STEP = 0.4
"""Between the points of the curve."""
_TIGHTEST_BEND = 1.5
_WIDEST = 20.0

_NARROWER = 0.45

CORNER = np.dtype(
    [
        ("along", "f8"),  # Metres from the start of the polyline.
        ("point", "i8"),  # Its row in the curve.
        ("turn", "f8", (3,)),  # The change of the unit tangent.
        ("most", "f8"),  # The greatest width that leaves the waypoints where they are.
        ("width", "f8"),
        ("swing", "f8"),  # 0 cuts the corner; 1 swings wide on both sides so as to pass through it.
    ]
)


class Curve(NamedTuple):
    points: Floats
    trial: Floats
    alongs: Floats
    corners: NDArray[Any]


def new_curve(path: Floats, radius: float) -> Curve:
    corners = path.tolist()
    rows = int(sum(map(math.dist, corners, corners[1:])) / (STEP * radius)) + len(path) + 2
    return Curve(np.empty((rows, 3)), np.empty((rows, 3)), np.empty(rows), np.empty(len(path), CORNER))


@kernel
def smooth(request: Request, path: Floats, pins: Bools, curve: Curve) -> int:
    """Fills the curve, which keeps the path's ends and pinned points, and gives its number of points."""
    count = _lay_out(request, path, pins, curve)
    curve = Curve(curve.points[:count], curve.trial[:count], curve.alongs[:count], curve.corners)
    for index in range(1, len(path) - 1):
        corner = curve.corners[index]
        width = min(_least_width(request, curve, corner), corner.most)
        for attempt in range(12):
            swing = 1.0 if pins[index] else (attempt % 3) / 2.0
            if _try(request, curve, corner, width * 0.6 ** (attempt // 3), swing, False):
                break
    for index in range(1, len(path) - 1):
        corner = curve.corners[index]
        width = min(_WIDEST * request.radius, corner.most)
        while width > 1.3 * corner.width + STEP * request.radius and norm(vec(corner.turn)) > 1e-6:
            if _try(request, curve, corner, width, 1.0 if pins[index] else 0.0, True):
                break
            width *= _NARROWER
    first = 0
    for index in range(len(path)):
        if pins[index] or index == 0 or index == len(path) - 1:
            last = curve.corners[index].point
            set_row(curve.points, last, row(path, index))  # Rounding errors aside, it has not moved.
            repair_kinks(request, curve.points[first : last + 1], curve.trial)
            first = last
    return count


@kernel
def _lay_out(request: Request, path: Floats, pins: Bools, curve: Curve) -> int:
    count, along, corners = 0, 0.0, curve.corners
    for index in range(len(path)):
        corner, here = corners[index], row(path, index)
        after = row(path, min(index + 1, len(path) - 1))
        corner.along, corner.point, corner.width, corner.swing = along, count, 0.0, 0.0
        set_vec(corner.turn, sub(unit(sub(after, here)), unit(sub(here, row(path, max(index - 1, 0))))))
        length = distance(here, after)
        steps = max(1, math.ceil(length / (STEP * request.radius)))
        for step in range(steps):
            set_row(curve.points, count, lerp(here, after, step / steps))
            curve.alongs[count] = along + length * step / steps
            count += 1
        along += length
    for index in range(len(path)):
        corners[index].most = along
        for other in range(len(path)):
            if pins[other] and other != index:
                corners[index].most = min(corners[index].most, abs(corners[other].along - corners[index].along))
    return count


@kernel
def _least_width(request: Request, curve: Curve, corner: Any) -> float:
    """The width that leaves the tightest bend allowed, counting the turn of close neighbours too."""
    here, reach = row(curve.points, corner.point), round(_TIGHTEST_BEND / STEP)
    before = row(curve.points, max(corner.point - reach, 0))
    after = row(curve.points, min(corner.point + reach, len(curve.points) - 1))
    turn = max(norm(vec(corner.turn)), distance(unit(sub(after, here)), unit(sub(here, before))))
    return request.radius * max(_TIGHTEST_BEND * turn / max(1.0 - turn * turn / 4.0, 0.2), 2.0 * STEP)


@kernel
def _try(request: Request, curve: Curve, corner: Any, width: float, swing: float, widening: bool) -> bool:
    """Gives a corner another bump, if the curve stays clear and, when `widening`, is no worse for it."""
    width = min(width, corner.most / 2.0) if swing else width
    reach = max(width * (2.0 if swing else 1.0), corner.width * (2.0 if corner.swing else 1.0))
    first = last = corner.point
    while first > 0 and curve.alongs[first] > corner.along - reach:
        first -= 1
    while last < len(curve.points) - 1 and curve.alongs[last] < corner.along + reach:
        last += 1
    for index in range(first, last + 1):
        change = 0.0
        # The corner's mirror images beyond the ends cancel its bump there.
        for centre, sign in ((corner.along, 1.0), (-corner.along, -1.0), (2.0 * curve.alongs[-1] - corner.along, -1.0)):
            apart = abs(curve.alongs[index] - centre)
            if apart < reach:
                change += sign * (_bump(apart, width, swing) - _bump(apart, corner.width, corner.swing))
        set_row(curve.trial, index, moved(row(curve.points, index), vec(corner.turn), change))
    trial, present = curve.trial[first : last + 1], curve.points[first : last + 1]
    if widening and len(request.foci) and _sees_less(request, trial, present):
        return False
    if widening and sharpest(trial, request.radius)[0] < min(KINK, sharpest(present, request.radius)[0]):
        return False
    if not is_path_clear(request, trial):
        return False
    for index in range(len(trial)):
        set_row(present, index, row(trial, index))
    corner.width, corner.swing = width, swing
    return True


@kernel
def _bump(apart: float, width: float, swing: float) -> float:
    narrow, wide = max(width - apart, 0.0), max(2.0 * width - apart, 0.0)
    return ((1.0 + swing) * narrow**3 - swing * wide**3 / 4.0) / (6.0 * width * width) if width else 0.0


@kernel
def _sees_less(request: Request, trial: Floats, present: Floats) -> bool:
    hidden = _hidden(request, trial)
    return hidden > 0.0 and hidden > _hidden(request, present)


@kernel
def _hidden(request: Request, points: Floats) -> float:
    """The hidden share, summed over evenly spread samples."""
    eyes, shares = in_rows(on_stack(PACKET_POINTS, np.float64), 3), on_stack(PACKET, np.float64)
    samples, total = min(len(points), 2 * PACKET), 0.0
    for head in range(0, samples, PACKET):
        count = min(PACKET, samples - head)
        for lane in range(count):
            set_row(eyes, lane, row(points, (2 * (head + lane) + 1) * len(points) // (2 * samples)))
        hidden_shares(request, eyes, count, shares)
        for lane in range(count):
            total += shares[lane]
    return total
