"""Keeping out of what moves: movers and subjects. Each is met in its own frame, where it stands still."""

from typing import NamedTuple

from dollygrip.framing.body import HEIGHT, RADIUS, line_gap, spine
from dollygrip.geometry.clearance import is_clear
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.solids import Solids, local_point, world_point
from dollygrip.geometry.vectors import (
    UP,
    ZERO,
    add,
    dot,
    moved,
    nearest_on_segment,
    norm,
    perpendicular,
    row,
    scaled,
    sub,
    unit,
)
from dollygrip.model.arrays import Floats, Vec
from dollygrip.planning.braking import approach_speed, slid_velocity

REACTION_S = 0.05
"""Added to every look ahead, so that even a slow camera eases up to a surface."""

_GIVE_WAY = 0.4
"""The share of its acceleration with which the camera plans to give way. The rest is for surprises."""

_BODY_MARGIN = 0.25
"""Camera radii kept from a subject, who may set off at any moment."""

_HEAD_ON, _TILT = 0.99, 0.3
"""The cosine within which a subject comes straight at the camera, and how much the camera then gives way sideways."""

_WARNING_S = 0.35
"""How long before a subject would pin it to a wall the camera steps aside."""

ROUNDING = 1.0 - 1e-6
"""A camera that was placed just clear of something may be measured this much nearer."""


class Surroundings(NamedTuple):
    """All that one step must keep clear of, as it is at the step's end and as it was at its start."""

    solids: Solids
    bodies: Floats
    solids_before: Solids
    bodies_before: Floats
    dt: float
    radius: float
    acceleration: float


@kernel
def look_ahead_s(around: Surroundings, speed: float) -> float:
    """Time enough to turn aside from anything met at that speed."""
    return around.dt + REACTION_S + speed / (2.0 * _GIVE_WAY * around.acceleration)


@kernel
def dodged(around: Surroundings, position: Vec, velocity: Vec) -> Vec:
    """`velocity`, less what would soon run into a mover or a subject, or let one run into the camera."""
    for index in range(len(around.bodies)):
        velocity = _clear_of_body(around, index, position, velocity)
    for index in range(1, len(around.solids)):
        carried = _carried(around, index, position)
        drift = scaled(sub(carried, position), 1.0 / around.dt)
        relative = sub(velocity, drift)
        seconds = look_ahead_s(around, norm(relative))
        bent = slid_velocity(around.solids[index : index + 1], carried, relative, seconds, around.radius * ROUNDING)
        if bent != relative:
            velocity = add(bent, drift)
    return velocity


@kernel
def meets_mover(around: Surroundings, start: Vec, end: Vec) -> int:
    """The row of the solids table that the camera touches at some time during the step, or 0."""
    for index in range(1, len(around.solids)):
        if not is_clear(
            around.solids[index : index + 1], _carried(around, index, start), end, around.radius * ROUNDING
        ):
            return index
    return 0


@kernel
def meets_body(around: Surroundings, start: Vec, end: Vec) -> int:
    """The subject that the camera touches at some time during the step, or -1."""
    for index in range(len(around.bodies)):
        if line_gap(around.bodies, index, add(start, _body_shift(around, index)), end) < around.radius * ROUNDING:
            return index
    return -1


@kernel
def _clear_of_body(around: Surroundings, index: int, position: Vec, velocity: Vec) -> Vec:
    shift = _body_shift(around, index)
    low, high = spine(around.bodies, index)
    carried, stride = add(position, shift), scaled(shift, 1.0 / around.dt)
    away = sub(carried, nearest_on_segment(carried, low, high))
    keep = around.bodies[index, RADIUS] + around.radius * (1.0 + _BODY_MARGIN)
    velocity = _out_of_the_path(around, position, velocity, away, stride, keep)
    gap = norm(away) - keep
    allowed = approach_speed(gap, around.dt, _GIVE_WAY * around.acceleration) if gap > 0.0 else gap / REACTION_S
    closing = dot(sub(stride, velocity), unit(away))
    if closing <= allowed:
        return velocity
    # Met head on, it would be pushed along for ever.
    aside = moved(unit(away), perpendicular(unit(away)), _TILT * (dot(unit(stride), unit(away)) > _HEAD_ON))
    return moved(velocity, aside, closing - allowed)


@kernel
def _out_of_the_path(around: Surroundings, position: Vec, velocity: Vec, away: Vec, stride: Vec, keep: float) -> Vec:
    """Steps aside from a subject who is coming, if there is a wall behind. `away` runs from it to the camera."""
    along, level = unit(stride), around.solids[:1]
    ahead, reach = dot(away, along), keep + norm(stride) * _WARNING_S
    miss = moved(away, along, -ahead)
    if not 0.0 < ahead < reach or norm(miss) > 1.5 * keep:
        return velocity
    if is_clear(level, position, moved(position, along, reach - ahead), around.radius * ROUNDING):
        return velocity
    nearer = unit(miss) if norm(miss) > 0.01 * keep else perpendicular(along)
    for side in (nearer, scaled(nearer, -1.0), UP):
        short = keep - dot(miss, side)
        if short <= 0.0 or is_clear(level, position, moved(position, side, short), around.radius * ROUNDING):
            return moved(velocity, side, max(3.0 * short / _WARNING_S - dot(velocity, side), 0.0))
    return velocity


@kernel
def _carried(around: Surroundings, index: int, point: Vec) -> Vec:
    """Where a point would be now, had it been fixed to a mover through the step."""
    return world_point(around.solids[index], local_point(around.solids_before[index], point))


@kernel
def _body_shift(around: Surroundings, index: int) -> Vec:
    """How a subject moved in the step. One that went further than its own height was put there, and swept nothing."""
    shift = sub(row(around.bodies, index), row(around.bodies_before, index))
    return shift if norm(shift) < around.bodies[index, HEIGHT] else ZERO
