"""Improves the plan for the next second, a little on each frame, on a counted budget.

An idea is a set of forces. The plan bends under them as a stiff rod would, so every trial is smooth, and it is kept
only if it costs less. Steps downhill settle the camera exactly; the other ideas get it round walls.
"""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.framing.preferences import SPOILED_COST
from dollygrip.geometry.chance import keyed, uniform
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import ZERO, moved, row, scaled, set_row, sub
from dollygrip.model.arrays import Floats
from dollygrip.planning.follow.costs import ACCELERATION_COST, JERK_COST, SLIP_COST, Stage, level_cost, open_cost, slip
from dollygrip.planning.follow.horizon import FIXED_ROWS, ROWS, STEP_S, STEPS, copy_plan, for_row, soften
from dollygrip.planning.follow.ideas import along_trail, downhill, nudged, round_subject

_STIFFNESSES = (0.0, 2.0, 8.0, 32.0, 128.0, 512.0)
"""Of the springs that hold a trial to the plan, or draw it to a guide. The stiffer, the more local the change."""

_ACCELERATIONS, _JERKS = np.diff(np.eye(ROWS), 2, axis=0)[1:] / STEP_S**2, np.diff(np.eye(ROWS), 3, axis=0) / STEP_S**3
_EFFORT = (ACCELERATION_COST * _ACCELERATIONS.T @ _ACCELERATIONS + JERK_COST * _JERKS.T @ _JERKS)[FIXED_ROWS:]
"""Times a plan, half the slope of its costs of acceleration and jerk at each free row."""
_SLIPS = np.diff(np.eye(ROWS), axis=0)[FIXED_ROWS - 1 :, FIXED_ROWS:] / STEP_S
_ROD = _EFFORT[:, FIXED_ROWS:] + SLIP_COST * _SLIPS.T @ _SLIPS
_RESPONSES = np.array([np.linalg.inv(_ROD + each * np.eye(STEPS)) for each in _STIFFNESSES])
"""For each stiffness, how far each free row moves under a force on each."""

_DOWNHILL, _ROUND, _TRAIL, _NUDGE, _REST = range(5)
_IDEAS = (_ROUND, _TRAIL, _NUDGE, _NUDGE, _DOWNHILL)

_CALM_COST, _CALM_EFFORT = 2.0, 0.4
_TROUBLE_EFFORT = 6.0
"""The budget is multiplied by the one effort while the level costs next to nothing, and by the other in trouble."""

_WORTHWHILE = 0.05
"""A random idea must gain this much, or the camera would never be left alone."""


class Chase(NamedTuple):
    """The plan, the slopes of what the level adds to its cost, and room to work."""

    plan: Floats
    trial: Floats
    slopes: Floats
    trial_slopes: Floats
    forces: Floats


def new_chase() -> Chase:
    return Chase(*np.zeros((2, ROWS, 3)), *np.zeros((3, STEPS, 3)))


@kernel
def improve(stage: Stage, chase: Chase, trail: Floats, seed: int, budget: float, inertia: float) -> float:
    """Tries ideas until about `budget` queries are spent, and gives the cost of the plan that is left.

    With `inertia`, the camera comes to rest and stays there, unless moving gains more than that.
    """
    copy_plan(chase.plan, chase.trial)
    best, spent, attempt, calm = math.inf, 0, 0, False
    while attempt < 3 or spent < budget:
        # The plan as it stands comes first, then a long and a short step downhill.
        key, idea, stiffness = keyed(seed, attempt), _DOWNHILL, 2 * attempt - calm
        if attempt >= 3:
            idea, stiffness = _IDEAS[(attempt + seed) % len(_IDEAS)], 1 + int(uniform(key, 0) * (len(_RESPONSES) - 1))
        elif attempt == 1 and inertia > 0.0:
            idea, stiffness = _REST, 0
        if attempt > 0:
            _push(stage, chase, trail, idea, stiffness, key)
            _bend(chase, _RESPONSES[stiffness])
        soften(chase.trial, stage.max_acceleration)
        bar = best + inertia if idea == _REST else best - (0.0 if idea == _DOWNHILL else _WORTHWHILE)
        cost = open_cost(stage, chase.trial, bar)
        if cost < bar:
            added, queries = level_cost(stage, chase.trial, bar - cost, chase.trial_slopes)
            spent += queries
            if attempt == 0:
                calm, trouble = added < _CALM_COST, max(added, cost / 3.0) > SPOILED_COST
                budget *= _TROUBLE_EFFORT if trouble else _CALM_EFFORT if calm else 1.0
            if cost + added < bar:
                best = cost + added - (inertia if idea == _REST else 0.0)
                copy_plan(chase.trial, chase.plan)
                for step in range(STEPS):
                    set_row(chase.slopes, step, row(chase.trial_slopes, step))
        attempt, spent = attempt + 1, spent + 2
    return best


@kernel
def _push(stage: Stage, chase: Chase, trail: Floats, idea: int, stiffness: int, key: int) -> None:
    """Fills in the forces of an idea."""
    plan, forces = chase.plan, chase.forces
    if idea == _NUDGE:
        nudged(stage.wishes.scale, _RESPONSES[stiffness], key, forces)
        return
    if idea == _ROUND:
        round_subject(stage, plan, key, forces)
    elif idea == _TRAIL:
        along_trail(stage, plan, trail, key, forces)
    for step in range(STEPS):
        next_slip = slip(stage, plan, FIXED_ROWS + step + 1) if step + 1 < STEPS else ZERO
        force = scaled(sub(next_slip, slip(stage, plan, FIXED_ROWS + step)), SLIP_COST / STEP_S)
        for index in range(ROWS):
            force = moved(force, sub(row(plan, index), row(plan, 1)), -_EFFORT[step, index])
        if idea in (_ROUND, _TRAIL):
            guide = for_row(stage.way_back, FIXED_ROWS + step) if len(stage.way_back) else row(forces, step)
            force = moved(force, sub(guide, row(plan, FIXED_ROWS + step)), _STIFFNESSES[stiffness])
            force = scaled(force, min(0.1 + 1.5 * uniform(key, 9), 1.0))  # Often only part of the way.
        set_row(forces, step, force)
    if idea == _DOWNHILL:
        downhill(stage, plan, chase.slopes, forces)


@kernel
def _bend(chase: Chase, response: Floats) -> None:
    for step in range(STEPS):
        point = row(chase.plan, FIXED_ROWS + step)
        for pushed in range(STEPS):
            point = moved(point, row(chase.forces, pushed), response[step, pushed])
        set_row(chase.trial, FIXED_ROWS + step, point)
