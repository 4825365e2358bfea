"""Finds a camera in the intersection of the held regions, and moves it towards the optimum (Bares, step 3)."""

import math
from typing import NamedTuple

from dollygrip.framing.aiming import EXACT, aim, zoom
from dollygrip.framing.body import CHEST, HEAD, HIPS, RADIUS, body_gap, hidden_from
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
from dollygrip.framing.rules import crosses_line, is_jump_cut
from dollygrip.framing.terms import HELD, IGNORED, NOWHERE, Stage
from dollygrip.framing.toric import Pair, level_at, screen_ray
from dollygrip.geometry.clearance import clearance
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.rotations import angles_of
from dollygrip.geometry.vectors import UP, ZERO, add, cross, distance, moved, row, set_row, sub, unit, vec
from dollygrip.model.arrays import Floats, Vec

SIGHT_SHARES = (0.0, (HEAD - CHEST) / (HEAD - HIPS), 1.0)
"""Where a sight's points are, from the head down to its lowest. For a whole subject they are the key points."""

FLANK_COST = 0.1
"""For a wall's edge over one side of a subject whose middle shows."""

FIRST_STEP, LAST_STEP = 0.24, 0.02
"""Of the descent, in radians and in log distance."""

NEARLY_SETTLED = 0.02
"""Radians of aim that make no difference when cameras are compared."""

GOOD_ENOUGH = 0.01
"""A cost at which no other part of the region is worth a look: about six degrees from one optimum."""

ARC_STEPS = 128
"""Cameras tried along the toric arc."""

ROUNDING = 1e-9
"""Metres outside a region that still count as in it."""


class Best(NamedTuple):
    cost: float
    eye: Vec


@kernel
def search(
    stage: Stage, roles: bytes, start: Vec, queue: Floats, cells: int, steps: int
) -> tuple[float, Vec, Vec, float]:
    """The cost, eye, direction of view and half height of a camera that meets every held constraint.

    The cost is inf if none was found. It tries `start`, unless that is NOWHERE, and up to `cells` cells, for which
    `queue` has two rows each and four to spare. With no `steps` of descent, any such camera will do.
    """
    choosy = steps > 0
    origin, whole, ideal = first_cell(stage, roles)
    best = _along_arc(stage, roles, choosy) if cells else Best(math.inf, start)
    if best.cost == math.inf:
        if not math.isnan(start[0]):
            best = _better(stage, roles, start, best, choosy)
        if cells and (choosy or best.cost == math.inf):
            best = _better(stage, roles, eye_at(origin, ideal), best, choosy)
        set_row(queue, 0, whole.middle)
        set_row(queue, 1, whole.half)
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
    """Tries the middle of each cell, largest first, and halves those that the regions may reach into."""
    waiting, room = 1, len(queue) // 2 - 1
    for turn in range(cells):
        if turn == waiting or best.cost < (GOOD_ENOUGH if choosy else math.inf):
            break
        cell = Cell(row(queue, 2 * turn), row(queue, 2 * turn + 1))
        eye = eye_at(origin, cell.middle)
        radius = cell_radius(cell, distance(eye, origin)) + ROUNDING
        outside = outside_by(stage, roles, eye, radius)
        if outside > radius or too_wide(stage, roles, eye, radius):
            continue
        if outside <= ROUNDING:
            best = _better(stage, roles, eye, best, choosy)
        if waiting < min(cells, room):
            step, half = halved(cell)
            for middle in (add(cell.middle, step), sub(cell.middle, step)):
                set_row(queue, 2 * waiting, middle)
                set_row(queue, 2 * waiting + 1, half)
                waiting += 1
    return best


@kernel
def _descended(stage: Stage, roles: bytes, origin: Vec, best: Best, steps: int) -> Best:
    """A compass search in the spherical frame, which halves its stride when no way is better."""
    yaw, pitch = angles_of(sub(best.eye, origin))
    place, stride, way, failures = (yaw, pitch, math.log(distance(best.eye, origin))), FIRST_STEP, 0, 0
    for _ in range(steps):
        axis = 1.0 * (way < 2), 1.0 * (2 <= way < 4), 1.0 * (way >= 4)
        tried = moved(place, axis, stride if way % 2 else -stride)
        found = _better(stage, roles, eye_at(origin, tried), best, True)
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
                best = _better(stage, roles, eye, best, choosy)
    return best


@kernel
def _better(stage: Stage, roles: bytes, eye: Vec, best: Best, choosy: bool) -> Best:
    """The camera at `eye` if it meets all that is held and costs less than `best`. The cheapest tests come first."""
    cost = place_cost(stage, roles, eye) if choosy else 0.0
    if not cost < best.cost or outside_by(stage, roles, eye, ROUNDING) > ROUNDING:
        return best
    half_height, radius = zoom(stage, roles, eye), stage.optics.radius
    for cut in stage.cuts:
        before, point, line = vec(cut.eye), vec(cut.point), vec(cut.line)
        if crosses_line(before, eye, point, line):
            return best
        if line == ZERO and is_jump_cut(before, eye, point, cut.half_height / half_height):
            return best
    for sight in stage.sights:  # Indoors, one ray rules out most eyes.
        if (
            roles[sight.owner] == HELD
            and sight.least == len(SIGHT_SHARES)
            and blocked(stage.solids, eye, point_of(sight))
        ):
            return best
    cost += aim(stage, roles, eye, half_height, NEARLY_SETTLED if choosy else math.inf)[0]
    if cost < best.cost:
        cost += _sight_cost(stage, roles, eye, choosy)
    if not cost < best.cost or clearance(stage.solids, eye, radius) < radius:
        return best
    for body in range(len(stage.bodies)):
        if body_gap(stage.bodies, body, eye) < radius:
            return best
    return Best(cost, eye)


@kernel
def _sight_cost(stage: Stage, roles: bytes, eye: Vec, choosy: bool) -> float:
    """inf if a held sight shows too little or too much."""
    cost = 0.0
    for sight in stage.sights:
        if roles[sight.owner] != IGNORED:
            shown, subject = 0, int(sight.subject)
            for share in SIGHT_SHARES:
                point = sight.x, sight.y, sight.z + share * (sight.lowest_z - sight.z)
                shown += not hidden_from(stage.solids, stage.bodies, subject, eye, point)
            if roles[sight.owner] == HELD and not sight.least <= shown <= sight.most:
                return math.inf
            cost += sight.weight * abs(shown - sight.best) / len(SIGHT_SHARES)
            if choosy and sight.best == len(SIGHT_SHARES):
                middle = sight.x, sight.y, (sight.z + sight.lowest_z) / 2
                aside = unit(cross(sub(middle, eye), UP))
                for side in (-1.0, 1.0):
                    flank = moved(middle, aside, side * stage.bodies[subject, RADIUS])
                    cost += FLANK_COST * sight.weight * blocked(stage.solids, eye, flank)
    return cost
