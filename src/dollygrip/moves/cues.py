"""A move in play: how far along it the camera is, and how far it has been bent aside."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.vectors import ZERO, add, cross, dot, lerp, moved, perpendicular, scaled, sub, unit
from dollygrip.model.arrays import Floats, Vec
from dollygrip.moves.outlook import AIM, STANCE_WIDTH
from dollygrip.moves.setups import Picture, Reel, Setup, Stance, as_stance, set_up
from dollygrip.rigs.damping import damp_point

BEND_S = 0.6
"""How long the camera takes to cover most of the way to a new bend, or back to the move."""

PULL_S = 0.1
"""How long the pull towards a new bend takes to build, so that it starts without a kick."""

_INSTANT_S = 1e-3


class Cue(NamedTuple):
    move: int
    time_s: float
    start: Stance
    """Where a fixed camera was set up."""
    bend: Vec
    """Metres off the move: to the right of the sight line, above it, and along it towards the subjects."""
    rate: Vec
    pull: Vec
    goal: Vec
    """The bend that it is heading for."""


@kernel
def later(cue: Cue, dt: float) -> Cue:
    pull = lerp(cue.goal, cue.pull, math.exp(-dt / PULL_S))
    bend, rate = damp_point(cue.bend, cue.rate, cue.pull, pull, BEND_S, dt)
    return Cue(cue.move, cue.time_s + dt, cue.start, bend, rate, pull, cue.goal)


@kernel
def heading_for(cue: Cue, goal: Vec) -> Cue:
    return Cue(cue.move, cue.time_s, cue.start, cue.bend, cue.rate, cue.pull, goal)


@kernel
def camera_at(reel: Reel, picture: Picture, cue: Cue, stance: Floats) -> Setup:
    """The bent camera, for a row of an outlook's stances."""
    setup = set_up(reel, cue.move, cue.time_s, as_stance(stance), cue.start, picture)
    right, above, along = _sight_axes(setup)
    eye = moved(moved(moved(setup.eye, right, cue.bend[0]), above, cue.bend[1]), along, cue.bend[2])
    target = add(setup.target, (stance[AIM], stance[AIM + 1], stance[AIM + 2]))
    return Setup(eye, target, setup.right, setup.up, setup.roll, setup.half_height, setup.focus, setup.f_stop)


@kernel
def joined(reel: Reel, picture: Picture, cue: Cue, now: Floats, eye: Vec, velocity: Vec) -> Cue:
    """The cue, bent so that it starts at `eye` with that velocity. The bend then fades: this is a glide."""
    soon = on_stack(STANCE_WIDTH, np.float64)
    for column in range(STANCE_WIDTH):
        soon[column] = now[0, column] + _INSTANT_S * now[1, column]
    bend = _bend_to(set_up(reel, cue.move, cue.time_s, as_stance(now[0]), cue.start, picture), eye)
    after = set_up(reel, cue.move, cue.time_s + _INSTANT_S, as_stance(soon), cue.start, picture)
    rate = scaled(sub(_bend_to(after, moved(eye, velocity, _INSTANT_S)), bend), 1.0 / _INSTANT_S)
    return Cue(cue.move, cue.time_s, cue.start, bend, rate, moved(bend, rate, BEND_S), ZERO)


@kernel
def _bend_to(setup: Setup, eye: Vec) -> Vec:
    right, above, along = _sight_axes(setup)
    offset = sub(eye, setup.eye)
    return dot(offset, right), dot(offset, above), dot(offset, along)


@kernel
def _sight_axes(setup: Setup) -> tuple[Vec, Vec, Vec]:
    along = unit(sub(setup.target, setup.eye))
    right = perpendicular(along)
    return right, cross(right, along), along
