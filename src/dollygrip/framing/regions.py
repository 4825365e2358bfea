"""Where the eye may be: each constraint's consistent region, and their intersection (Bares, steps 1 and 2).

All regions are tested in one spherical frame, whose cells are halved until they are ruled out or hold a camera. The
paper centres that frame between the subjects. Here it is centred on the most tightly bound one, whose own region is
then exactly the first cell.
"""

import math
from typing import NamedTuple

from dollygrip.framing.terms import HELD, IGNORED, Stage, Term
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import direction_of, wrapped
from dollygrip.geometry.vectors import TINY, ZERO, clamp, distance, moved, norm, scaled, sub
from dollygrip.model.arrays import Vec

STEEPEST = math.radians(88.0)
"""Straight above a subject, a level camera has no heading."""

PITCH_WEIGHT = 3.0
"""A degree too high or low shows more than a degree too far round."""

STAY_WEIGHT = 0.02
"""For each camera radius moved. It is not squared, so a camera stays quite still until a move is plainly worth it."""


class Cell(NamedTuple):
    """A box of the spherical frame. Each vector is yaw, pitch and the logarithm of distance."""

    middle: Vec
    half: Vec


@kernel
def point_of(term: Term) -> Vec:
    return term.x, term.y, term.z


@kernel
def eye_at(origin: Vec, place: Vec) -> Vec:
    """The point at a place of the spherical frame."""
    return moved(origin, direction_of(place[0], place[1]), math.exp(place[2]))


@kernel
def first_cell(stage: Stage, roles: bytes) -> tuple[Vec, Cell, Vec]:
    """The frame's origin, a cell that holds the whole intersection, and the best place by the terms at that origin."""
    least, origin, cell, best = math.inf, ZERO, Cell(ZERO, ZERO), ZERO
    for shell in stage.shells:
        if roles[shell.owner] == HELD:
            box, ideal = _box_about(stage, roles, point_of(shell))
            volume = (box.half[0] + 0.01) * (box.half[1] + 0.01) * math.exp(3.0 * (box.middle[2] + box.half[2]))
            if volume < least:
                least, origin, cell, best = volume, point_of(shell), box, ideal
    return origin, cell, best


@kernel
def _box_about(stage: Stage, roles: bytes, origin: Vec) -> tuple[Cell, Vec]:
    near, far, best_distance, weight = stage.optics.radius, math.inf, 1.0, -1.0
    for shell in stage.shells:
        if roles[shell.owner] != IGNORED and point_of(shell) == origin:
            if roles[shell.owner] == HELD:
                near, far = max(near, shell.near), min(far, shell.far)
            if shell.weight > weight:
                best_distance, weight = shell.best, shell.weight
    low, high = math.log(near), math.log(max(far if far < math.inf else stage.reach + 2.0 * near, near))
    yaw, half_yaw, lowest, highest, best_yaw, best_pitch, weight = 0.0, math.pi, -STEEPEST, STEEPEST, 0.0, 0.0, -1.0
    for sector in stage.sectors:
        if roles[sector.owner] != IGNORED and point_of(sector) == origin:
            if roles[sector.owner] == HELD:
                lowest, highest = max(lowest, sector.low_pitch), min(highest, sector.high_pitch)
                if sector.half_yaw <= half_yaw:
                    yaw, half_yaw = sector.yaw, sector.half_yaw
            if sector.weight > weight:
                best_yaw, best_pitch, weight = sector.yaw + sector.best_turn, sector.best_pitch, sector.weight
    half = half_yaw, max(highest - lowest, 0.0) / 2, (high - low) / 2
    best_yaw = yaw + clamp(wrapped(best_yaw - yaw), -half_yaw, half_yaw)
    best = best_yaw, clamp(best_pitch, lowest, highest), clamp(math.log(best_distance), low, high)
    return Cell((yaw, (lowest + highest) / 2, (low + high) / 2), half), best


@kernel
def cell_radius(cell: Cell, middle_distance: float) -> float:
    """No point of the cell is further than this from its middle."""
    outer = math.exp(cell.half[2])
    turn_squared = cell.half[0] ** 2 + cell.half[1] ** 2
    return middle_distance * math.sqrt((outer - 1.0) ** 2 + outer * min(turn_squared, 4.0))


@kernel
def halved(cell: Cell) -> tuple[Vec, Vec]:
    """Cuts across the longest side. Gives the step from the middle to those of the halves, and their half size."""
    yaw, pitch, depth = cell.half
    if yaw >= pitch and yaw >= depth:
        step = yaw / 2, 0.0, 0.0
    else:
        step = (0.0, pitch / 2, 0.0) if pitch >= depth else (0.0, 0.0, depth / 2)
    return step, sub(cell.half, step)


@kernel
def outside_by(stage: Stage, roles: bytes, eye: Vec, enough: float) -> float:
    """At least how many metres `eye` is outside a held region; 0 inside them all. It stops once past `enough`."""
    worst = 0.0
    for shell in stage.shells:
        if roles[shell.owner] == HELD:
            gap = distance(eye, point_of(shell))
            worst = max(worst, max(shell.near - gap, gap - shell.far))
            if worst > enough:
                return worst
    for sector in stage.sectors:
        if roles[sector.owner] == HELD:
            ahead, aside, level, rise = _in_axes_of(sector, eye)
            worst = max(worst, abs(aside) * sector.cos_half - ahead * sector.sin_half)
            worst = max(worst, rise * sector.cos_high - level * sector.sin_high)
            worst = max(worst, level * sector.sin_low - rise * sector.cos_low)
    return worst


@kernel
def too_wide(stage: Stage, roles: bytes, eye: Vec, radius: float) -> bool:
    """Whether, from everywhere within `radius` of `eye`, the points to show are too far apart for the lens."""
    optics = stage.optics
    diagonal = optics.widest * math.sqrt(1.0 + optics.aspect**2)
    chord = 2.0 * diagonal / math.sqrt(1.0 + diagonal**2)
    first, first_slack = ZERO, -1.0
    for mark in stage.marks:
        if roles[mark.owner] == HELD and mark.right <= 1.0 and mark.top <= 1.0:
            offset = sub(point_of(mark), eye)
            gap = norm(offset)
            if gap > radius:
                direction, slack = scaled(offset, 1.0 / gap), radius / (gap - radius / 2)
                if first_slack < 0.0:
                    first, first_slack = direction, slack
                elif distance(direction, first) > chord + slack + first_slack:
                    return True
    return False


@kernel
def place_cost(stage: Stage, roles: bytes, eye: Vec) -> float:
    """How far `eye` is from the best distances and angles: about the weighted sum of squared log ratios and radians."""
    cost = 0.0 if math.isnan(stage.stay[0]) else STAY_WEIGHT * distance(eye, stage.stay) / stage.optics.radius
    for shell in stage.shells:
        if roles[shell.owner] != IGNORED:
            ratio = distance(eye, point_of(shell)) / shell.best
            cost += shell.weight * (ratio + 1.0 / ratio - 2.0)
    for sector in stage.sectors:
        if roles[sector.owner] != IGNORED:
            ahead, aside, level, rise = _in_axes_of(sector, eye)
            aside = abs(aside) if sector.mirrored else aside
            around = (ahead * sector.cos_turn + aside * sector.sin_turn) / max(level, TINY)
            above = (level * sector.cos_best + rise * sector.sin_best) / math.sqrt(level**2 + rise**2)
            cost += 2.0 * sector.weight * (1.0 - around + PITCH_WEIGHT * (1.0 - above))
    return cost


@kernel
def _in_axes_of(sector: Term, eye: Vec) -> tuple[float, float, float, float]:
    """The eye's offset along the sector's middle, to the left of that, on the level in all, and upwards."""
    x, y, z = sub(eye, point_of(sector))
    return x * sector.cos_yaw + y * sector.sin_yaw, y * sector.cos_yaw - x * sector.sin_yaw, math.sqrt(x * x + y * y), z
