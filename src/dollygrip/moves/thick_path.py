"""Thick paths: whether the coming stretch of a move will work, and how to bend it if not (Sanokho, 6.2).

Each bend is played forward just as the camera would take it, so what passes here is what will be seen.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from dollygrip.framing.body import CHEST, HEIGHT, KEY_POINTS, POINTS_TO_SHOW, body_point
from dollygrip.framing.limits import JOLT_ACCELERATION, JOLT_TURN_RATE_DEG, NEAREST
from dollygrip.framing.projection import View, points_shown
from dollygrip.geometry.clearance import is_clear
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import PACKET_FLOATS, bits_set, blocked_lines, set_line
from dollygrip.geometry.vectors import ZERO, distance, dot, flat, lerp, row, sub, unit
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.subject import HUMAN_HEIGHT
from dollygrip.moves.cues import Cue, camera_at, heading_for, later
from dollygrip.moves.graph import SAMPLE_S
from dollygrip.moves.outlook import SURPRISE_MOMENTS, Ahead
from dollygrip.moves.setups import Picture, Reel, Setup, rotation_of

TICKS = 4
TICK_S = SAMPLE_S / TICKS
"""Sight lines are tested this often, so that a post that passes between two moments is seen, and timed."""

REACTION_MOMENTS = 4
"""About as long as it takes to notice a surprise and answer it."""

FURTHEST = 14.0
"""Metres, for a lone subject of human height. Only a fixed camera that has been left behind gets so far away."""

_SHARPEST_SWING = math.cos(0.6 * math.radians(JOLT_TURN_RATE_DEG) * SAMPLE_S)
_SHARPEST_SWERVE = 0.6 * JOLT_ACCELERATION * SAMPLE_S**2
"""Between moments. Both stay well short of a jolt, since the peak between two moments is higher."""


class Trial(NamedTuple):
    """What a path is tried against."""

    reel: Reel
    picture: Picture
    ahead: Ahead
    radius: float
    """The camera's, with a margin."""
    most_risk: float
    """A path is safe if the futures in which it soon fails are together no likelier than this."""


class Tolerance(NamedTuple):
    """How many ticks the subjects may be hidden for."""

    in_a_row: int
    in_all: int
    already: int
    """How many of the present row have passed."""


class Verdict(NamedTuple):
    lasts: int
    """The moments after this one for which the path works."""
    hidden: int
    """The ticks of occlusion that it tolerates meanwhile."""


def cubes(thickness: float) -> Floats:
    """The bends within a path that thick, nearest first. It reaches twice as far towards the subjects."""
    lattice = np.array(list(itertools.product((0, -0.5, 0.5, -1, 1), (0, 0.5, -0.5, 1), (0, 1, 2))))
    order = np.argsort(np.linalg.norm(lattice * (1, 1, 0.6), axis=1), kind="stable")
    return thickness * lattice[order if thickness else order[:1]]


@kernel
def best_bend(trial: Trial, cue: Cue, bends: Floats, moments: int, tolerance: Tolerance) -> tuple[Vec, int, float]:
    """The least bend that works for so many moments, or else the nearest to that; how long it lasts; its risk."""
    best, best_lasts, best_risk, least = cue.goal, 0, 0.0, math.inf
    for item in range(len(bends) + 1):
        # The move itself comes first, and then the bend under way, so that the camera keeps the side that it chose.
        goal = ZERO if item == 0 else cue.goal if item == 1 else row(bends, item - 1)
        if item > 0 and goal == ZERO:
            continue
        bent = heading_for(cue, goal)
        lasts, hidden = play_ahead(trial, bent, 0, moments, tolerance)
        fault = 10.0 * (moments - lasts) + hidden / TICKS
        if fault < least:
            risk = risk_of(trial, bent, REACTION_MOMENTS, tolerance) if lasts == moments else 0.0
            fault += 10.0 * max(risk - trial.most_risk, 0.0)
            if fault < least:
                best, best_lasts, best_risk, least = goal, lasts, risk, fault
        if least == 0.0:
            break
    return best, best_lasts, best_risk


@kernel
def risk_of(trial: Trial, cue: Cue, moments: int, tolerance: Tolerance) -> float:
    """How likely the subjects are to do something unforeseen that spoils this path within so many moments."""
    risk = 0.0
    for future in range(1, len(trial.ahead.odds)):
        odds = trial.ahead.odds[future]
        if odds > 0.02 and play_ahead(trial, cue, future, moments, tolerance).lasts < moments:
            risk += odds
    return risk


@kernel
def play_ahead(trial: Trial, cue: Cue, future: int, moments: int, tolerance: Tolerance) -> Verdict:
    """Follows a cue through one future. An occlusion that begins in time is followed until its length is known."""
    ahead = trial.ahead
    last = camera_at(trial.reel, trial.picture, cue, ahead.stances[future, 0])
    before, run, hidden = last.eye, tolerance.already, 0
    for moment in range(1, SURPRISE_MOMENTS + 1 if future else ahead.stances.shape[1]):
        if moment > moments and run == 0:
            break
        cue = later(cue, SAMPLE_S)
        setup = camera_at(trial.reel, trial.picture, cue, ahead.stances[future, moment])
        ticks = _hidden_ticks(ahead, last.eye, setup.eye, future, moment)
        ticks |= (not shows_subjects(trial, setup, future, moment)) << (TICKS - 1)
        for tick in range(TICKS):
            run = run + 1 if (ticks >> tick) & 1 else 0
            hidden += run > 0
            if run > tolerance.in_a_row or hidden > tolerance.in_all:
                return Verdict(min(max(moment - 1 + (tick + 1 - run) // TICKS, 0), moments), hidden)
        if moment <= moments:
            scale = ahead.bodies[future, moment, 0, HEIGHT] / HUMAN_HEIGHT
            swerves = moment > 1 and 2 * distance(last.eye, lerp(before, setup.eye, 0.5)) > _SHARPEST_SWERVE * scale
            if swerves or _whips(last, setup) or not has_room(trial, last.eye, setup.eye, future, moment):
                return Verdict(moment - 1, hidden)
        before, last = last.eye, setup
    return Verdict(moments, hidden)


@kernel
def _whips(last: Setup, setup: Setup) -> bool:
    """Whether the view turns too fast. A level camera spins as its subject passes under it, however slowly."""
    was, now = sub(last.target, last.eye), sub(setup.target, setup.eye)
    return min(dot(unit(was), unit(now)), dot(unit(flat(was)), unit(flat(now)))) < _SHARPEST_SWING


@kernel
def _hidden_ticks(ahead: Ahead, start: Vec, end: Vec, future: int, moment: int) -> int:
    """A bit for each tick on the way to a moment at which the level hides a subject."""
    lines, ticks, points = on_stack(PACKET_FLOATS, np.float64), 0, len(KEY_POINTS)
    for index in range(ahead.filmed):
        for point, height in enumerate(KEY_POINTS):
            was = body_point(ahead.bodies[future, moment - 1], index, height)
            now = body_point(ahead.bodies[future, moment], index, height)
            for tick in range(TICKS - 1):
                share = (tick + 1) / TICKS
                set_line(lines, tick * points + point, lerp(start, end, share), lerp(was, now, share))
        blocked = blocked_lines(ahead.solids[moment], lines, (TICKS - 1) * points)
        for tick in range(TICKS - 1):
            ticks |= (points - bits_set((blocked >> tick * points) % (1 << points)) < POINTS_TO_SHOW) << tick
    return ticks


@kernel
def shows_subjects(trial: Trial, setup: Setup, future: int, moment: int) -> bool:
    ahead = trial.ahead
    view = View(setup.eye, rotation_of(setup), setup.half_height * trial.picture.aspect, setup.half_height)
    solids = ahead.solids[moment]
    for index in range(ahead.filmed):
        if points_shown(solids, ahead.bodies[future, moment], index, view) < POINTS_TO_SHOW:
            return False
    return True


@kernel
def has_room(trial: Trial, start: Vec, end: Vec, future: int, moment: int) -> bool:
    """Whether a step is clear of the level, and ends at a fitting distance from every subject."""
    ahead = trial.ahead
    bodies = ahead.bodies[future, moment]
    for index in range(len(bodies)):
        reach = distance(end, body_point(bodies, index, CHEST)) * HUMAN_HEIGHT / bodies[index, HEIGHT]
        if reach < NEAREST or (index == 0 and ahead.filmed == 1 and reach > FURTHEST):
            return False
    return is_clear(ahead.solids[moment], start, end, trial.radius)
