"""One frame of a camera that is led by Li and Cheng's planner."""

import math

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import ZERO, add, lerp, limited, moved, row, scaled, sub
from dollygrip.model.subject import HUMAN_HEIGHT
from dollygrip.planning.follow.costs import Stage
from dollygrip.planning.follow.frame import AFRESH, Frame, Operator, Outcome, aimed
from dollygrip.planning.follow.graph import PREDICTION_STEP_S, Graph, search
from dollygrip.planning.follow.horizon import acceleration_at, at_knot, set_start, velocity_at
from dollygrip.planning.follow.viewpoints import viewpoint
from dollygrip.planning.prediction import CARRIES_ON, predict
from dollygrip.planning.watch import VELOCITY, Watch, observe

_ARRIVING_S, _STEERING_S, _EASING_S = 0.35, 0.12, 0.03
"""The times over which it makes up its distance, its velocity and its acceleration."""


@kernel
def graph_frame(stage: Stage, operator: Operator, watch: Watch, frame: Frame, graph: Graph, budget: int) -> Outcome:
    """Of the operator's plan, only the start is used."""
    height, plan = HUMAN_HEIGHT * stage.wishes.scale, operator.chase.plan
    observe(watch, frame.dt, frame.feet, frame.forward, height)
    predict(stage.worlds, watch, height, PREDICTION_STEP_S, stage.futures)
    chest, pace = row(stage.futures.chests[CARRIES_ON], 0), row(watch.motion, VELOCITY)
    eye, velocity = at_knot(plan, 0), pace if frame.opening else velocity_at(plan, 0)

    carried = moved(eye, velocity, frame.dt)
    goal, cut = search(stage, graph, carried, frame.cut_cost, frame.number, budget)
    if frame.cut_cost == AFRESH and not cut:
        goal, cut = add(chest, viewpoint(stage.wishes, stage.futures.headings[0], 0)), True
    if cut:
        set_start(plan, goal, pace, ZERO)
    else:
        wanted = moved(pace, sub(goal, carried), 1.0 / _ARRIVING_S)
        if len(stage.way_back):
            wanted = scaled(sub(row(stage.way_back, 3), carried), 1.0 / _ARRIVING_S)
        push = limited(scaled(sub(wanted, velocity), 1.0 / _STEERING_S), stage.max_acceleration)
        push = lerp(acceleration_at(plan, 0), push, -math.expm1(-frame.dt / _EASING_S))
        set_start(plan, moved(carried, push, frame.dt**2 / 2.0), moved(velocity, push, frame.dt), push)
    return aimed(stage, operator, watch, frame.dt, cut)
