"""One frame of a follow camera: watch the subject, foresee it, move along the plan, improve it, and perhaps cut."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.framing.preferences import furthest
from dollygrip.geometry.clearance import clearance, is_clear, nearest
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.rotations import from_angles
from dollygrip.geometry.vectors import ZERO, add, clamp, moved, norm, row, scaled, set_row, sub, unit
from dollygrip.model.arrays import Floats, Quat, Vec
from dollygrip.model.subject import HUMAN_HEIGHT
from dollygrip.planning.follow.chase import Chase, improve, new_chase
from dollygrip.planning.follow.costs import Stage, level_cost, open_cost
from dollygrip.planning.follow.enclosure import closed_in, enclosure, tightness
from dollygrip.planning.follow.horizon import (
    FIXED_ROWS,
    ROWS,
    STEP_S,
    STEPS,
    advance,
    at_knot,
    copy_plan,
    for_row,
    restart,
    set_start,
    velocity_at,
)
from dollygrip.planning.follow.pan import ANGLES, face, pan
from dollygrip.planning.follow.viewpoints import may_cut, viewpoint
from dollygrip.planning.prediction import CARRIES_ON, predict
from dollygrip.planning.watch import STEADY, VELOCITY, Watch, observe

AFRESH, RESCUE = 0.0, -1.0
"""Cut costs that start a shot wherever the view is best: in any case, or only if there is a view."""

type Outcome = tuple[Vec, Quat, Vec, tuple[float, float], bool, bool]
"""The camera's position and rotation; the chest; the speeds of both; whether it cut; and whether it is lost."""

_ROUTE_BERTH = 2.2
"""Camera radii."""
_THREAD = 0.01
"""Camera radii: a sphere so small goes wherever a ray does, except through glass."""
_VIEWPOINTS = 160
_QUERIES_PER_S, _LONGEST_BUDGET_S = 6000.0, 1.0 / 30.0
_RESTING_S, _RESTED_S = 3.0, 4.0
"""Once the subject has held a pose for the first time, the camera grows ever less willing to move, for the second."""
_ENCLOSURE_S = (0.2, 0.4)
"""How long the camera takes to notice that it is coming into, and has come out of, tight quarters."""


class Operator(NamedTuple):
    """What a follow camera keeps from frame to frame, besides its watch on the subject."""

    chase: Chase
    head: Floats
    """The state of its pan."""
    enclosure: Floats
    """One number: how walled in the subject has been of late."""


class Frame(NamedTuple):
    dt: float
    feet: Vec
    forward: Vec
    number: int
    cut_cost: float
    """inf if it may not cut."""
    opening: bool
    """Whether this is the first step of a fresh shot, on which the camera may take on its subject's speed."""


def new_operator() -> Operator:
    return Operator(new_chase(), np.zeros((3, 3)), np.zeros(1))


@kernel
def follow_frame(wide: Stage, operator: Operator, watch: Watch, frame: Frame) -> Outcome:
    scale, futures, chase = wide.wishes.scale, wide.futures, operator.chase
    observe(watch, frame.dt, frame.feet, frame.forward, HUMAN_HEIGHT * scale)
    predict(wide.worlds, watch, HUMAN_HEIGHT * scale, STEP_S, futures)
    velocity, enclosed = row(watch.motion, VELOCITY), 0.0
    for knot in (0, STEPS - 2):
        enclosed = max(enclosed, enclosure(wide.worlds[knot], row(futures.chests[CARRIES_ON], knot), scale))
    notice_s = _ENCLOSURE_S[0] if enclosed > operator.enclosure[0] else _ENCLOSURE_S[1]
    noticed = 1.0 if frame.cut_cost == AFRESH else -math.expm1(-frame.dt / notice_s)
    operator.enclosure[0] += noticed * (enclosed - operator.enclosure[0])
    tight = tightness(operator.enclosure[0])
    wishes = closed_in(wide.wishes, tight, norm(velocity))
    stage = Stage(
        wide.worlds, wide.others, futures, wide.way_back, wishes, wide.camera_radius, wide.max_acceleration, tight
    )

    for knot in range(len(stage.way_back)):
        set_row(stage.way_back, knot, _off_walls(stage, row(stage.way_back, knot)))
    cost = math.inf
    if frame.cut_cost != AFRESH:
        if frame.opening:
            restart(chase.plan, at_knot(chase.plan, 0), velocity, True)
        advance(chase.plan, frame.dt, chase.trial)
        copy_plan(chase.trial, chase.plan)
        budget = _QUERIES_PER_S * min(frame.dt, _LONGEST_BUDGET_S)
        inertia = 0.0 if len(stage.way_back) else clamp(watch.notes[0].posed_s - _RESTING_S, 0.0, _RESTED_S) ** 3
        cost = improve(stage, chase, watch.trail, frame.number, budget, inertia)
    cut = False
    if frame.cut_cost <= AFRESH or (cost > frame.cut_cost and not len(stage.way_back)):
        cut = _cut(stage, chase, cost, frame.cut_cost)
    return aimed(wide, operator, watch, frame.dt, cut)


@kernel
def aimed(stage: Stage, operator: Operator, watch: Watch, dt: float, cut: bool) -> Outcome:
    """Turns the camera, which is at the start of its plan, towards the subject."""
    plan, head = operator.chase.plan, operator.head
    eye, chest = at_knot(plan, 0), row(stage.futures.chests[CARRIES_ON], 0)
    towards, velocity, pace = sub(chest, eye), velocity_at(plan, 0), row(watch.motion, STEADY)
    if cut:
        face(head, towards)
    else:
        pan(head, dt, towards, sub(pace, velocity))
    lost = norm(towards) > furthest(stage.wishes) or blocked(stage.worlds[0], eye, chest)
    if len(stage.way_back) and not lost:  # A glimpse through glass is no reason to stop.
        lost = not is_clear(stage.worlds[0], eye, chest, _THREAD * stage.camera_radius)
    rotation = from_angles(head[ANGLES, 0], head[ANGLES, 1], 0.0)
    return eye, rotation, chest, (norm(velocity), norm(pace)), cut, lost


@kernel
def _off_walls(stage: Stage, point: Vec) -> Vec:
    """A route hugs corners more closely than a plan can follow it."""
    berth = _ROUTE_BERTH * stage.camera_radius
    for _ in range(3):
        room, surface = nearest(stage.worlds[0], point, berth)
        point = moved(point, unit(sub(point, surface)), berth - room)
    return point


@kernel
def _cut(stage: Stage, chase: Chase, cost_now: float, cut_cost: float) -> bool:
    """Moves the plan to the best viewpoint, if that gains more than the cut costs."""
    chests, heading = stage.futures.chests[CARRIES_ON], stage.futures.headings[0]
    before, chest, forced = at_knot(chase.plan, 0), row(chests, 0), cut_cost <= AFRESH
    bar, found = math.inf if forced else cost_now - cut_cost, cut_cost == AFRESH
    for index in range(_VIEWPOINTS):
        offset = viewpoint(stage.wishes, heading, index)
        eye = add(chest, offset)
        set_start(chase.trial, eye, scaled(sub(row(chests, 1), chest), 1.0 / STEP_S), ZERO)
        for later in range(FIXED_ROWS, ROWS):
            set_row(chase.trial, later, add(for_row(chests, later), offset))
        if cut_cost == AFRESH and index == 0:  # If no viewpoint will do, the guard finds a free place near this one.
            copy_plan(chase.trial, chase.plan)
        if not (forced or may_cut(before, eye, chest, heading)) or blocked(stage.worlds[0], eye, chest):
            continue
        cost = open_cost(stage, chase.trial, bar)
        if cost < bar and clearance(stage.worlds[0], eye, stage.camera_radius) >= stage.camera_radius:
            cost += level_cost(stage, chase.trial, bar - cost, chase.trial_slopes)[0]
            if cost < bar:
                bar, found = cost, True
                copy_plan(chase.trial, chase.plan)
    return found
