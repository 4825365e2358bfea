"""Finds where a curve still turns too sharply, and puts an arc there instead."""

import math

from dollygrip.geometry.clearance import clearance, is_clear
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import distance, dot, lerp, moved, row, set_row, sub, unit
from dollygrip.model.arrays import Floats
from dollygrip.planning.routes.request import Request

KINK = math.cos(math.radians(25))
"""The cosine of the sharpest turn wanted from one half of the camera's radius to the next."""

_LOOK_ROUND = 3.5
"""In camera radii."""
_MOST_REPAIRS, _MOST_POINTS = 16, 128


@kernel
def sharpest(points: Floats, radius: float) -> tuple[float, int]:
    """The cosine of the curve's sharpest turn, and the point where it is."""
    least, place, last = 1.0, 0, len(points) - 1
    for index in range(1, last):
        here, before, after = row(points, index), index - 1, index + 1
        while before > 0 and distance(row(points, before), here) < 0.3 * radius:
            before -= 1
        while after < last and distance(row(points, after), here) < 0.3 * radius:
            after += 1
        back, on = sub(here, row(points, before)), sub(row(points, after), here)
        lengths = math.sqrt(dot(back, back) * dot(on, on))
        if lengths > 0.0:
            # 1 - cos grows as the square of the angle, and so of the length of the steps.
            cosine = 1.0 - (1.0 - dot(back, on) / lengths) * min(0.25 * radius * radius / lengths, 2.0)
            if cosine < least:
                least, place = cosine, index
    return least, place


@kernel
def repair_kinks(request: Request, points: Floats, trial: Floats) -> None:
    """Replaces ever more of the curve round each kink, until an arc fits. The ends stay. Hairpins retract so."""
    for _ in range(_MOST_REPAIRS):
        worst, place = sharpest(points, request.radius)
        if worst >= KINK:
            return
        best, best_reach, reach = worst, 0, 2
        while reach < _MOST_POINTS and best < KINK:
            cosine = _fit_arc(request, points, trial, place, reach, False)
            if cosine > best + 0.01:
                best, best_reach = cosine, reach
            reach += 1 + reach // 4
        if best_reach == 0:
            return
        _fit_arc(request, points, trial, place, best_reach, True)


@kernel
def _fit_arc(request: Request, points: Floats, trial: Floats, place: int, reach: int, keep: bool) -> float:
    """A Bézier arc, tangent to the curve `reach` points either way. Gives its sharpest turn; -1 if it is not clear."""
    end = len(points) - 1
    first, last = max(place - reach, 0), min(place + reach, end)
    a, d = row(points, first), row(points, last)
    chord = unit(sub(d, a))
    arriving = unit(sub(a, row(points, first - 1))) if first else chord
    leaving = unit(sub(row(points, last + 1), d)) if last < end else chord
    # These handles would make a circle's arc, if the ends were symmetric.
    handle = distance(a, d) / (1.5 + 1.5 * math.sqrt(0.5 + 0.5 * max(dot(arriving, leaving), -1.0)))
    b, c = moved(a, arriving, handle), moved(d, leaving, -handle)
    low, high = max(first - 2, 0), min(last + 2, end) + 1
    for index in range(low, high):
        point = row(points, index)
        if first < index < last:
            t = (index - first) / (last - first)
            point = lerp(lerp(lerp(a, b, t), lerp(b, c, t), t), lerp(lerp(b, c, t), lerp(c, d, t), t), t)
        set_row(points if keep else trial, index, point)
    return (
        sharpest(trial[low:high], request.radius)[0] if not keep and is_path_clear(request, trial[low:high]) else -1.0
    )


@kernel
def is_path_clear(request: Request, points: Floats) -> bool:
    """One clearance query vouches for the points that follow within its ball; a step that none covers is swept."""
    index, last = 0, len(points) - 1
    while index < last:
        before, centre = row(points, index), row(points, index + 1)
        room = clearance(request.solids, centre, _LOOK_ROUND * request.radius) - request.radius
        if room < 0.0:
            return False
        if distance(centre, before) > room and not is_clear(request.solids, before, centre, request.radius):
            return False
        index += 1
        while index < last and distance(centre, row(points, index + 1)) <= room:
            index += 1
    return True
