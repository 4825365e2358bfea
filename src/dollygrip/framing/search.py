"""Finds a camera in the intersection of the held regions, and moves it towards the optimum (Bares, step 3)."""

import math
from typing import NamedTuple

from dollygrip.framing.aiming import EXACT, aim, zoom
from dollygrip.framing.judging import judge
from dollygrip.framing.regions import (
    Cell,
    cell_radius,
    eye_at,
    first_cell,
    halved,
    outside_by,
    place_cost,
    point_of,
    too_wide,
)
from dollygrip.framing.terms import HELD, NOWHERE, Stage
from dollygrip.framing.toric import Pair, level_at, screen_ray
from dollygrip.geometry.heap import pop, push
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import angles_of
from dollygrip.geometry.vectors import ZERO, distance, moved, sub
from dollygrip.model.arrays import Floats, Vec

FIRST_STEP, LAST_STEP = 0.24, 0.025
"""Of the descent, in radians and in log distance."""

GOOD_ENOUGH = 0.05
"""A cost at which no other part of the region is worth a look: about 13 degrees from one optimum."""

ARC_STEPS = 128
"""Cameras tried along the toric arc."""

ROUNDING = 1e-9
"""Metres outside a region that still count as in it."""

DOUBT = 0.05
"""Added to a cell's shortfall, in its own radii, so that a near miss is not halved without end."""

MOST_SHORT = 2.0
"""Radii. However deep behind a wall a cell's middle is, a gap in the wall may show another part of it."""

PATIENT = 200
"""A search of this many cells can afford to go broad, and so finds peepholes. A shorter one dives at near misses."""

QUEUE_ROWS = 8
_MIDDLE, _HALF, _KEYS, _ITEMS = 0, 3, 6, 7

_ANY_COST = 1e300


class Best(NamedTuple):
    cost: float
    eye: Vec


@kernel
def search(
    stage: Stage, roles: bytes, start: Vec, queue: Floats, cells: int, steps: int
) -> tuple[float, Vec, Vec, float]:
    """The cost, eye, direction of view and half height of a camera that meets every held constraint.

    The cost is inf if none was found. It tries `start`, unless that is NOWHERE, and up to `cells` cells, for which
    `queue` has a column each and two to spare. With no `steps` of descent, any such camera will do.
    """
    choosy = steps > 0
    best = _along_arc(stage, roles, choosy)
    if best.cost == math.inf:
        origin, whole, ideal = first_cell(stage, roles)
        for eye in (eye_at(origin, ideal), start) if choosy else (start, eye_at(origin, ideal)):
            if not math.isnan(eye[0]) and (choosy or best.cost == math.inf):
                best = _tried(stage, roles, eye, 0.0, best, choosy)[1]
        _put(queue, 0, whole)
        best = _through_cells(stage, roles, origin, queue, cells, best, choosy)
        if choosy and best.cost < math.inf:
            best = _descended(stage, roles, origin, best, steps)
    if not choosy or best.cost == math.inf:
        return best.cost, best.eye, ZERO, 0.0
    half_height = zoom(stage, roles, best.eye)
    return best.cost, best.eye, aim(stage, roles, best.eye, half_height, EXACT)[1], half_height


@kernel
def _through_cells(
    stage: Stage, roles: bytes, origin: Vec, queue: Floats, cells: int, best: Best, choosy: bool
) -> Best:
    """Halves the most promising cell and tries the middle of each half, dropping those that a region rules out.

    Large cells are promising, and so are those whose middle only just fell short.
    """
    keys, items = queue[_KEYS], queue[_ITEMS]
    waiting, made = push(keys, items, 0, 0.0, 0), 1
    while waiting and made < cells and best.cost >= (GOOD_ENOUGH if choosy else math.inf):
        parent = _cell(queue, int(items[0]))
        waiting = pop(keys, items, waiting)
        step, half = halved(parent)
        for side in (-1.0, 1.0):
            cell = Cell(moved(parent.middle, step, side), half)
            eye = eye_at(origin, cell.middle)
            reach = distance(eye, origin)
            radius = cell_radius(cell, reach) + ROUNDING
            short, best = _tried(stage, roles, eye, radius, best, choosy)
            if short < math.inf:
                _put(queue, made, cell)
                smallness = math.sqrt(reach / radius) if cells < PATIENT else (reach / radius) ** 2
                waiting = push(keys, items, waiting, (min(short / radius, MOST_SHORT) + DOUBT) * smallness, made)
            made += 1
    return best


@kernel
def _descended(stage: Stage, roles: bytes, origin: Vec, best: Best, steps: int) -> Best:
    """A compass search in the spherical frame, which halves its stride when no way is better."""
    yaw, pitch = angles_of(sub(best.eye, origin))
    place, stride, way, failures = (yaw, pitch, math.log(distance(best.eye, origin))), FIRST_STEP, 0, 0
    for _ in range(steps):
        axis = 1.0 * (way < 2), 1.0 * (2 <= way < 4), 1.0 * (way >= 4)
        tried = moved(place, axis, stride if way % 2 else -stride)
        found = _tried(stage, roles, eye_at(origin, tried), 0.0, best, True)[1]
        if found.cost < best.cost:
            best, place, failures = found, tried, 0
        else:
            way, failures = (way + 1) % 6, failures + 1
            if failures == 6:
                stride, failures = stride / 2, 0
                if stride < LAST_STEP:
                    break
    return best


@kernel
def _along_arc(stage: Stage, roles: bytes, choosy: bool) -> Best:
    """If just two held marks each have one ideal place, the best of the level cameras that put both exactly there."""
    best, pair, count, half_height = Best(math.inf, NOWHERE), Pair(ZERO, ZERO, ZERO, ZERO), 0, stage.optics.usual
    for mark in stage.marks:
        if roles[mark.owner] == HELD and mark.from_x == mark.to_x and mark.from_y == mark.to_y:
            ray = screen_ray(mark.from_x, mark.from_y, half_height * stage.optics.aspect, half_height)
            pair, count = Pair(pair.second, point_of(mark), pair.second_ray, ray), count + 1
    if count == 2:
        for step in range(2, 2 * ARC_STEPS):
            found, eye, _ = level_at(pair, step // 2 / ARC_STEPS, math.pi * (step % 2))
            if found and (choosy or best.cost == math.inf):
                best = _tried(stage, roles, eye, 0.0, best, choosy)[1]
    return best


@kernel
def _tried(stage: Stage, roles: bytes, eye: Vec, radius: float, best: Best, choosy: bool) -> tuple[float, Best]:
    """How far `eye` falls short, or inf if no region reaches within `radius`; and the better of it and `best`."""
    outside = outside_by(stage, roles, eye, radius + ROUNDING)
    if outside > radius + ROUNDING or too_wide(stage, roles, eye, radius):
        return math.inf, best
    outside = outside if outside > ROUNDING else 0.0
    cost = place_cost(stage, roles, eye) if choosy else 0.0
    if choosy and (outside or not cost < best.cost):
        return outside + radius * DOUBT, best
    bar = min(best.cost, _ANY_COST) - cost if choosy else math.inf
    short, rest = judge(stage, roles, eye, outside, radius / 2, bar)
    return short, Best(cost + rest, eye) if cost + rest < best.cost else best


@kernel
def _cell(queue: Floats, index: int) -> Cell:
    yaw, pitch, depth = queue[_MIDDLE, index], queue[_MIDDLE + 1, index], queue[_MIDDLE + 2, index]
    return Cell((yaw, pitch, depth), (queue[_HALF, index], queue[_HALF + 1, index], queue[_HALF + 2, index]))


@kernel
def _put(queue: Floats, index: int, cell: Cell) -> None:
    for axis in range(3):
        queue[_MIDDLE + axis, index], queue[_HALF + axis, index] = cell.middle[axis], cell.half[axis]
