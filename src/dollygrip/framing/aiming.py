"""From a given eye, the zoom and the level aim that put every mark where it may be, and as near its ideal as can be."""

import math
from typing import NamedTuple

from dollygrip.framing.regions import point_of
from dollygrip.framing.terms import HELD, IGNORED, Band, Stage, Term
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import UP, ZERO, add, clamp, cross, distance, dot, flat, moved, norm, sub, unit
from dollygrip.model.arrays import Vec

MOST_ROUNDS = 16
"""Pan and tilt disturb each other a little, so they are corrected in rounds. Two or three are usual."""

EXACT = 1e-6
"""Radians: an aim that moves less than this has settled to well under a pixel."""

HOPELESS = 0.1
"""Radians: marks that disagree about the turn by this much, and then by a quarter as much each round, never agree."""

INSIDE = 1e-3
"""Radians kept inside a limit, so that the next round lands within it."""

_FAR_OFF = 10.0
"""Screen units that stand for no limit."""


class Turn(NamedTuple):
    """What the marks so far ask of a pan or a tilt, as tangents."""

    least: float
    most: float
    ideal_least: float
    ideal_most: float
    pull: float
    """The weighted sum of the turns that marks with one ideal place ask for."""
    weight: float


@kernel
def zoom(stage: Stage, roles: bytes, eye: Vec) -> float:
    """The half height that gives the strongest shot size, as far as the lens allows."""
    half_height, weight = stage.optics.usual, 0.0
    for mark in stage.marks:
        if roles[mark.owner] != IGNORED and mark.best_span > 0.0 and mark.weight * roles[mark.owner] > weight:
            half_height, weight = mark.best_span / 2 / distance(eye, point_of(mark)), mark.weight * roles[mark.owner]
    return clamp(half_height, stage.optics.narrowest, stage.optics.widest)


@kernel
def aim(stage: Stage, roles: bytes, eye: Vec, half_height: float, settled: float) -> tuple[float, Vec, float]:
    """The cost of the picture and the direction of view; or inf, and roughly how many metres the eye is from a fit.

    It stops once every held mark is met and the aim moves by less than `settled`.
    """
    ahead, half_width, nearest = ZERO, half_height * stage.optics.aspect, math.inf
    for mark in stage.marks:
        if roles[mark.owner] == HELD:
            offset = sub(point_of(mark), eye)
            ahead, nearest = add(ahead, unit(offset)), min(nearest, norm(offset))
    ahead, hopeless, found = unit(ahead), HOPELESS, (math.inf, ZERO, nearest)
    for _ in range(MOST_ROUNDS):
        right = unit(cross(ahead, UP))
        up = cross(right, ahead)
        pan = tilt = Turn(-math.inf, math.inf, -math.inf, math.inf, 0.0, 0.0)
        cost, framed, missized = 0.0, True, 0.0
        for mark in stage.marks:
            role, offset = roles[mark.owner], sub(point_of(mark), eye)
            depth = dot(offset, ahead)
            if role == HELD and depth <= 0.0:
                return found
            if role != IGNORED and depth > 0.0:
                x, y = dot(offset, right) / (depth * half_width), dot(offset, up) / (depth * half_height)
                across = _across(mark, offset, mark.pad / (depth * half_width))
                upwards = mark.bottom, mark.from_y, mark.to_y, mark.top
                pan = _asked(pan, x, across, half_width, role == HELD, mark.weight)
                tilt = _asked(tilt, y, upwards, half_height, role == HELD, mark.weight)
                span = 2.0 * half_height * depth
                cost += mark.weight * (_off(x, across) + _off(y, upwards))
                if mark.best_span > 0.0:
                    cost += mark.weight * (span / mark.best_span + mark.best_span / span - 2.0)
                if role == HELD:
                    framed = framed and across[0] <= x <= across[3] and upwards[0] <= y <= upwards[3]
                    missized = max(missized, max(mark.least_span - span, span - mark.most_span))
        to_right, to_up = _chosen(pan, False), _chosen(tilt, True)
        step = abs(to_right) + abs(to_up)
        at_odds = max(pan.least - pan.most, tilt.least - tilt.most)
        if framed and not missized:
            found = cost, ahead, 0.0
            if step < settled:
                break
        elif found[0] == math.inf:
            found = math.inf, ahead, max(max(at_odds, EXACT) * nearest, missized / (2.0 * half_height))
        if step < (EXACT if not framed else max(EXACT, missized * INSIDE)) or at_odds > hopeless * (
            1.0 + step / HOPELESS
        ):
            break
        ahead, hopeless = unit(moved(moved(ahead, right, to_right), up, to_up)), hopeless / 4
    return found


@kernel
def _across(mark: Term, offset: Vec, pad: float) -> Band:
    """A mark's band of screen x, less its padding, and moved to the side that it leads away from."""
    shift = 0.0
    if mark.lead_x != 0.0 or mark.lead_y != 0.0:
        leftwards = cross(unit(flat(offset)), (mark.lead_x, mark.lead_y, 0.0))[2]
        shift = clamp(2.0 * leftwards, -1.0, 1.0) - 1.0
    limits, ideal = (shift * (mark.left + mark.right) / 2, shift * mark.from_x) if shift else (0.0, 0.0)
    return mark.left + limits + pad, mark.from_x + ideal + pad, mark.to_x + ideal - pad, mark.right + limits - pad


@kernel
def _asked(turn: Turn, place: float, band: Band, half: float, held: bool, weight: float) -> Turn:
    """`turn`, with what one more mark asks, which is now at `place` on screen."""
    least, most, ideal_least, ideal_most, pull, weights = turn
    if held and band[3] < math.inf:
        least, most = max(least, _to(place, band[3], half)), min(most, _to(place, band[0], half))
    if band[1] == band[2]:
        pull, weights = pull + weight * _to(place, band[1], half), weights + weight
    elif band[2] < math.inf:
        ideal_least, ideal_most = (
            max(ideal_least, _to(place, band[2], half)),
            min(ideal_most, _to(place, band[1], half)),
        )
    return Turn(least, most, ideal_least, ideal_most, pull, weights)


@kernel
def _to(place: float, goal: float, half: float) -> float:
    """The tangent of the turn that takes a point from one place on screen to another."""
    return (place - goal) * half / max(1.0 + place * goal * half * half, 1.0 / _FAR_OFF)


@kernel
def _chosen(turn: Turn, keeps_heads: bool) -> float:
    """With `keeps_heads`, it is the bottom that gives when not everything fits comfortably."""
    if turn.least > turn.most:
        return (turn.least + turn.most) / 2
    wanted = (turn.ideal_least + turn.ideal_most) / 2 if turn.ideal_most < math.inf else 0.0
    wanted = max(wanted, turn.ideal_least) if keeps_heads else wanted
    inside = min(INSIDE, (turn.most - turn.least) / 2)
    return clamp(turn.pull / turn.weight if turn.weight else wanted, turn.least + inside, turn.most - inside)


@kernel
def _off(place: float, band: Band) -> float:
    """The squared distance from what is ideal."""
    return min(max(max(band[1] - place, place - band[2]), 0.0), _FAR_OFF) ** 2
