"""What a plan for the next second costs, over all of the subject's futures.

Each cost is for one knot, and for a subject of human height.
"""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.framing.body import body_gap, line_gap
from dollygrip.framing.limits import JOLT_TURN_RATE_DEG
from dollygrip.framing.preferences import DISTANCE, SPOILED_COST, Wishes, preference_cost, spoiling_cost
from dollygrip.geometry.clearance import nearest
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import PACKET_FLOATS, blocked_lines, set_line
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import (
    TINY,
    UP,
    ZERO,
    distance,
    dot,
    flat,
    lerp,
    limited,
    moved,
    norm,
    perpendicular,
    row,
    scaled,
    set_row,
    sub,
    unit,
)
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.lens import CAMERA_RADIUS
from dollygrip.planning.follow.horizon import STEP_S, STEPS, acceleration_at, at_knot, for_row
from dollygrip.planning.prediction import CARRIES_ON, FUTURES, Futures

ACCELERATION_COST, JERK_COST = 0.01, 0.0003
"""10 m/s², or 60 m/s³, is as unwelcome as being 25 degrees round from the place preferred."""

SLIP_COST = 0.06
"""For the squared speed of the camera as the subject sees it. It damps the camera's return to its place."""

_LAST_KNOT = 3.0
"""The preferences count this many times at the end of a plan, which stands for all that comes after."""

_TURN_COST, _WHIP_COST, _WHIP = 0.3, 15.0, math.radians(JOLT_TURN_RATE_DEG) * 2.0 / 3.0
"""For the squared rate at which the view pans, and for what of it is above `_WHIP`."""

_URGENCY = tuple(0.8 ** (knot - 1) for knot in range(STEPS + 1))
"""What trouble at each knot counts for: later trouble is less sure (Li and Cheng, eq. 2)."""
_SURPRISE = (0.45, 0.75)
"""Being crowded in a future other than the likeliest fades by this too from knot to knot, as there is time to step
away: in the open, and in tight quarters."""

_SPOILING_WEIGHT, _HIDDEN_COST = 4.0, 3.0 * SPOILED_COST
_HIDDEN_PER_METRE, _HIDDEN_AT = 0.45, 2.0
"""A hidden subject costs more from further away than this, because it takes longer to find again."""
_MARGINS, _ONE_LINE = (0.2, 0.15), 0.25
"""Metres by which sight lines miss the camera and the chest; and the share of the view lost with one of a pair."""
_HEAD_TO_CHEST = 0.3
_BEHIND_SUBJECT = 0.15
"""Being hidden by another subject counts for less than by a wall: it soon passes, and in a crowd it never ends."""

_BERTH, _WALL_COST = 1.6, 70.0
"""Camera radii that it likes between itself and a wall, and the cost of having none."""
_BLOCKED_COST = 20.0 * SPOILED_COST
"""A plan ends where it touches a wall. This is for each knot that it never reaches."""

_STRAY_COST = 30.0
"""For each square metre off the way back."""


class Stage(NamedTuple):
    """All that a plan is judged against."""

    worlds: Solids
    """A table of solids for each knot."""
    others: Floats
    """The bodies of the other subjects at each knot."""
    futures: Futures
    way_back: Floats
    """Where to be at each knot, on the way back to a subject that is lost. Otherwise it has no rows."""
    wishes: Wishes
    camera_radius: float
    max_acceleration: float
    tightness: float = 0.0
    """From 0 in the open to 1 in tight quarters."""


@kernel
def place_cost(stage: Stage, knot: int, eye: Vec) -> float:
    """The cost of being at `eye` at a knot, whatever the level does to the view."""
    if len(stage.way_back):
        offset = limited(sub(eye, row(stage.futures.chests[CARRIES_ON], knot)), stage.wishes.distance)
        stray = distance(eye, row(stage.way_back, knot)) / stage.wishes.scale
        return _STRAY_COST * stray**2 + _URGENCY[knot] * spoiling_cost(stage.wishes, offset)
    futures, risk = stage.futures, 0.0
    surprise = (_SURPRISE[0] + stage.tightness * (_SURPRISE[1] - _SURPRISE[0])) ** (knot - 1)
    # One who asks for a close view in the open has chosen to be in the way.
    surprise *= max(min(stage.wishes.distance / (DISTANCE * stage.wishes.scale), 1.0) ** 4, stage.tightness)
    for future in range(FUTURES):
        odds = futures.odds[future] * (1.0 if future == CARRIES_ON else surprise)
        risk += odds * spoiling_cost(stage.wishes, sub(eye, row(futures.chests[future], knot)))
    offset = sub(eye, row(futures.chests[CARRIES_ON], knot))
    unwished = preference_cost(stage.wishes, offset, futures.headings[knot])
    return _SPOILING_WEIGHT * _URGENCY[knot] * risk + (_LAST_KNOT if knot == STEPS else 1.0) * unwished


@kernel
def slip(stage: Stage, plan: Floats, index: int) -> Vec:
    """The velocity of the camera less the subject's, between a row of the plan and the one before."""
    chests = stage.futures.chests[CARRIES_ON]
    stride = sub(for_row(chests, index), for_row(chests, index - 1))
    return scaled(sub(sub(row(plan, index), row(plan, index - 1)), stride), 1.0 / STEP_S)


@kernel
def open_cost(stage: Stage, plan: Floats, most: float) -> float:
    """The cost of a plan if there were no level, which is quick to find. It gives up once that is over `most`."""
    chests, per_scale, cost = stage.futures.chests[CARRIES_ON], 1.0 / stage.wishes.scale, 0.0
    view, acceleration = unit(flat(sub(at_knot(plan, 0), row(chests, 0)))), scaled(acceleration_at(plan, 0), per_scale)
    for knot in range(1, STEPS + 1):
        eye, view_before, acceleration_before = at_knot(plan, knot), view, acceleration
        view, acceleration = unit(flat(sub(eye, row(chests, knot)))), scaled(acceleration_at(plan, knot), per_scale)
        jerk, turn_rate = distance(acceleration, acceleration_before) / STEP_S, distance(view, view_before) / STEP_S
        cost += ACCELERATION_COST * dot(acceleration, acceleration) + JERK_COST * jerk**2
        cost += _TURN_COST * turn_rate**2 + _WHIP_COST * max(turn_rate - _WHIP, 0.0) ** 2
        cost += SLIP_COST * (norm(slip(stage, plan, knot + 2)) * per_scale) ** 2 + place_cost(stage, knot, eye)
        if cost > most:
            break
    return cost


@kernel
def level_cost(stage: Stage, plan: Floats, most: float, slopes: Floats) -> tuple[float, int]:
    """What the level adds to a plan's cost, and how many queries that took. It gives up once that is over `most`.

    `slopes` gets the way in which that cost rises at each knot after the first.
    """
    cost, queries = 0.0, 0
    for knot in range(1, STEPS + 1):
        eye = at_knot(plan, knot)
        near_walls, slope, asked = _wall_cost(stage, knot, at_knot(plan, knot - 1), eye)
        queries += asked + 2
        if near_walls == math.inf:
            for later in range(knot, STEPS + 1):
                set_row(slopes, later - 1, slope if later == knot else ZERO)
                cost += _BLOCKED_COST * _URGENCY[later]
            break
        cost += near_walls
        if not len(stage.way_back):
            hidden, aside = _hidden_cost(stage, knot, eye)
            cost, slope = cost + _URGENCY[knot] * hidden, moved(slope, aside, _URGENCY[knot])
        set_row(slopes, knot - 1, slope)
        if cost > most:
            break
    return cost, queries


@kernel
def _wall_cost(stage: Stage, knot: int, start: Vec, end: Vec) -> tuple[float, Vec, int]:
    """The cost of passing near things on one step, inf if it touches; that cost's slope; and the queries made."""
    radius, length = stage.camera_radius, distance(start, end)
    berth = _BERTH * CAMERA_RADIUS * stage.wishes.scale
    least, slope, left, queries = radius + berth, ZERO, length, 0
    while True:
        point = lerp(start, end, left / max(length, TINY))
        room, surface = nearest(stage.worlds[knot], point, radius + berth + max(min(left, berth), left / 4.0))
        for other in range(stage.others.shape[1]):
            gap = body_gap(stage.others[knot], other, point)
            if gap < room:
                room, surface = gap, (stage.others[knot, other, 0], stage.others[knot, other, 1], point[2])
        if room < least:
            least, slope = room, unit(sub(surface, point))
        left -= 1.5 * room  # Under twice the room, so that no wall fits between two points unseen.
        queries += 1
        if left <= 0.0 or least < radius:
            break
    depth = (radius + berth - least) / berth
    cost = _WALL_COST * depth**4 if least >= radius else math.inf
    return cost, scaled(slope, 4.0 * _WALL_COST * depth**3 / berth), queries


@kernel
def _hidden_cost(stage: Stage, knot: int, eye: Vec) -> tuple[float, Vec]:
    """The cost of the chance that the subject is hidden from `eye` at a knot, and roughly its slope.

    Two lines run to each future, one on either side of the true one, so that a view with no margin is partly lost.
    Two more run to the head and the hips of the likeliest.
    """
    futures, scale = stage.futures, stage.wishes.scale
    lines, masked = on_stack(PACKET_FLOATS, np.float64), 0
    offset = sub(eye, row(futures.chests[CARRIES_ON], knot))
    side = perpendicular(unit(offset))
    for lane in range(2 * FUTURES + 2):
        chest, aside = row(futures.chests[(lane >> 1) % FUTURES], knot), scale * (1.0 - 2.0 * (lane & 1))
        start, end = moved(eye, side, aside * _MARGINS[0]), moved(chest, side, aside * _MARGINS[1])
        if lane >= 2 * FUTURES:
            start, end = moved(eye, UP, aside * _MARGINS[1]), moved(chest, UP, aside * _HEAD_TO_CHEST)
        set_line(lines, lane, start, end)
        for other in range(stage.others.shape[1]):
            masked |= (line_gap(stage.others[knot], other, start, end) < 0.0) << lane
    walled = blocked_lines(stage.worlds[knot], lines, 2 * FUTURES + 2)
    masked |= walled
    share, lean = 0.0, ZERO
    for pair in range(FUTURES + 1 if masked else 0):
        one, other = (masked >> 2 * pair) & 1, (masked >> 2 * pair + 1) & 1
        odds = futures.odds[pair] if pair < FUTURES else futures.odds[CARRIES_ON] / 2.0
        odds *= 1.0 if (walled >> 2 * pair) & 3 else _BEHIND_SUBJECT
        share += odds * (1.0 if one & other else _ONE_LINE * (one + other))
        lean = moved(lean, side if pair < FUTURES else UP, odds * (one - other))
    remoteness = 1.0 + _HIDDEN_PER_METRE * (norm(offset) / scale - _HIDDEN_AT)
    slope = moved(scaled(lean, remoteness), unit(offset), share * _HIDDEN_PER_METRE)
    return _HIDDEN_COST * share * remoteness, scaled(slope, _HIDDEN_COST / scale)
