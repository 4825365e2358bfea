"""Drops the corners of a path that neither a wall nor the view calls for."""

import math

import numpy as np

from dollygrip.geometry.clearance import is_clear
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import in_rows, on_stack
from dollygrip.geometry.rays import PACKET, blocked
from dollygrip.geometry.vectors import distance, lerp, nearest_on_segment, row, set_row
from dollygrip.model.arrays import Floats, Vec
from dollygrip.planning.routes.occlusion import PACKET_POINTS
from dollygrip.planning.routes.request import Request, edge_cost, hidden_shares

_SPACING = 0.6
"""Camera radii between the points at which a stretch is looked at, on a short path."""
_MOST_SAMPLES, _ON_A_LONG_PATH = 8 * PACKET, 500
_DEEPEST = 64
_SLACK = 1.002


@kernel
def shorten(request: Request, path: Floats, costs: Floats) -> tuple[int, float, float]:
    """Keeps the corners that matter at the top of `path`, and gives their number, the cost and the length.

    It tries the straight way between two points, and failing that splits at the point furthest from it.
    """
    costs[0] = 0.0
    for index in range(1, len(path)):
        costs[index] = costs[index - 1] + stretch_cost(request, row(path, index - 1), row(path, index), math.inf)
    pending = on_stack(_DEEPEST, np.int64)
    pending[0], depth, first, kept, total, length = len(path) - 1, 1, 0, 1, 0.0, 0.0
    while depth:
        a, last = row(path, kept - 1), pending[depth - 1]
        b, before = row(path, last), costs[last] - costs[first]
        cost = before
        if last > first + 1:
            cost = math.inf if blocked(request.solids, a, b) else stretch_cost(request, a, b, _SLACK * before)
            if cost > _SLACK * before or not is_clear(request.solids, a, b, request.radius):
                pending[depth] = _furthest(path, first, last, a) if depth < _DEEPEST - 2 else first + 1
                depth += 1
                continue
        if a != b or (depth == 1 and kept == 1):
            set_row(path, kept, b)
            kept += 1
        first, depth, total, length = last, depth - 1, total + cost, length + distance(a, b)
    return kept, total, length


@kernel
def stretch_cost(request: Request, a: Vec, b: Vec, enough: float) -> float:
    """The cost of a straight stretch, or anything over `enough` once it is known to be."""
    length = distance(a, b)
    if len(request.foci) == 0 or length == 0.0:
        return length
    points, shares = in_rows(on_stack(PACKET_POINTS, np.float64), 3), on_stack(PACKET, np.float64)
    spacing = max(_SPACING * request.radius, distance(request.start, request.end) / _ON_A_LONG_PATH)
    samples, cost = min(math.ceil(length / spacing), _MOST_SAMPLES), length
    for head in range(0, samples, PACKET):
        count = min(PACKET, samples - head)
        for lane in range(count):
            set_row(points, lane, lerp(a, b, (head + lane + 0.5) / samples))
        hidden_shares(request, points, count, shares)
        for lane in range(count):
            cost += edge_cost(request, 0.0, shares[lane] * length / samples)
        if cost > enough:
            break
    return cost


@kernel
def _furthest(path: Floats, first: int, last: int, a: Vec) -> int:
    best, most = first + 1, -1.0
    for index in range(first + 1, last):
        apart = distance(row(path, index), nearest_on_segment(row(path, index), a, row(path, last)))
        if apart > most:
            best, most = index, apart
    return best
