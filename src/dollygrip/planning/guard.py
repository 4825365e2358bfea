"""The one guard. Within a shot, the camera that it lets out never touches the level, between frames too.

It accepts a step only if the step is clear, and the camera could then brake in a straight line and stay clear. So
there is always one safe next step: to brake. A wish that is safe and smooth passes unchanged.
"""

import math
from collections.abc import Mapping

import numpy as np

from dollygrip.framing.body import as_bodies
from dollygrip.framing.limits import JOLT_ACCELERATION
from dollygrip.geometry.chance import on_sphere
from dollygrip.geometry.clearance import clearance
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import ZERO, add, distance, lerp, limited, moved, norm, row, scaled, set_row, sub, unit
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.subject import Subject
from dollygrip.planning.braking import is_safe_step, slid_velocity
from dollygrip.planning.dodging import Surroundings, dodged, look_ahead_s, meets_body, meets_mover
from dollygrip.planning.refuge import refuge

MAX_ACCELERATION = 0.98 * JOLT_ACCELERATION
"""m/s², for a subject of human height: just short of a jolt."""

_CATCH_UP = 0.25
"""The share of its acceleration with which a camera that was held back slows as it regains the wish."""

_LONGEST_SPURT_S = 0.25
"""A wish that leaps is chased no faster than accelerating for this long would allow."""

_BLENDS, _SWERVES = 4, 32
"""If the step wanted is unsafe, so many are tried between it and braking; then so many in all directions."""

_AT_A_CUT_S = 1e3
"""Stands for the step before a shot's first, which is so free to have any velocity."""

# Rows of the state. The last holds the latest step's dt and the acceleration that it counted on for braking.
POSITION, VELOCITY, _WISH, _LATEST = range(4)

PASSED, STEERED, TRAPPED = range(3)


class Guard:
    """Holds one camera's motion. Start each shot with `place`, and go on with `step`."""

    def __init__(self, world: World, radius: float) -> None:
        self.world, self.radius = world, radius
        self.state: Floats = np.zeros((4, 3))
        self.obstacle = ""
        """What left no way out, when `step` last gave TRAPPED."""
        self._table, self._solids = world.solids, world.solids.copy()
        self._names: list[str] = []
        self._bodies = as_bodies(())

    def place(self, wish: Vec, subjects: Mapping[str, Subject], anchor: Vec | None, *, tethered: bool = False) -> None:
        """Starts a shot at `wish`, or at the nearest free place on the side of `anchor`. See `refuge`."""
        self._table, self._solids = self.world.solids, self.world.solids.copy()
        self._names, self._bodies = list(subjects), as_bodies(subjects.values())
        spot = refuge(self._table, self._bodies, wish, anchor or wish, self.radius, tethered and anchor is not None)
        self.state[:] = spot, ZERO, wish, (_AT_A_CUT_S, 0.0, 0.0)

    def step(self, dt: float, wish: Vec, subjects: Mapping[str, Subject], acceleration: float) -> int:
        """Moves to `wish` (PASSED), or as near as is safe and smooth (STEERED). If TRAPPED, cut with `place`."""
        solids, names, bodies = self.world.solids, list(subjects), as_bodies(subjects.values())
        if solids is not self._table:
            self._table, self._solids = solids, solids.copy()
        if names != self._names:
            known = dict(zip(self._names, self._bodies, strict=True))
            self._bodies = np.array([known.get(name, now) for name, now in zip(names, bodies, strict=True)])
            self._names, self._bodies = names, self._bodies.reshape(bodies.shape)
        limits = dt, self.radius, acceleration
        verdict, mover, body = _step(solids, bodies, self._solids, self._bodies, limits, self.state, wish)
        self._bodies = bodies
        if verdict == TRAPPED:
            self.obstacle = self.world.movers[mover - 1] if mover else names[body]
        return verdict


@kernel
def guarded_step(around: Surroundings, state: Floats, wish: Vec) -> int:
    """Advances a guard's `state` by one step towards `wish`, and gives the verdict."""
    position, velocity, dt = row(state, POSITION), row(state, VELOCITY), around.dt
    between = (dt + state[_LATEST, 0]) / 2
    slack = around.acceleration * between
    # Rounding may have left the camera a hair inside its radius, from where no sweep would start.
    radius = min(around.radius, clearance(around.solids[:1], position, 2.0 * around.radius) * (1.0 - 1e-8))
    asked, wanted = scaled(sub(wish, position), 1.0 / dt), _chase(around, state, wish)
    smooth = distance(asked, velocity) <= min(slack, distance(wanted, velocity) + 1e-3 * around.acceleration * dt)
    verdict, chosen, end = PASSED, asked, wish
    if not (smooth and dodged(around, position, asked) == asked and _is_safe(around, position, wish, radius)):
        wanted = limited(wanted, norm(velocity) + max(slack, around.acceleration * _LONGEST_SPURT_S))
        wanted = _bent(around, position, wanted, norm(velocity), radius)
        braked = moved(velocity, unit(velocity), -min(norm(velocity), max(slack, state[_LATEST, 1] * between)))
        verdict, chosen = _safest(around, state, add(velocity, limited(sub(wanted, velocity), slack)), braked, radius)
        end = moved(position, chosen, dt)
    set_row(state, POSITION, end)
    set_row(state, VELOCITY, chosen)
    set_row(state, _WISH, wish)
    # While it brakes on a line that an earlier step checked, that step's acceleration is the one to count on.
    on_old_line = verdict != PASSED and state[_LATEST, 1] > around.acceleration and norm(chosen) < norm(velocity)
    set_row(state, _LATEST, (dt, state[_LATEST, 1] if on_old_line else around.acceleration, 0.0))
    return verdict


@kernel
def _chase(around: Surroundings, state: Floats, wish: Vec) -> Vec:
    """The velocity that keeps pace with the wish, and makes up lost ground without overshooting."""
    behind = sub(row(state, _WISH), row(state, POSITION))
    closing = min(norm(behind) / around.dt, math.sqrt(2.0 * _CATCH_UP * around.acceleration * norm(behind)))
    return moved(scaled(sub(wish, row(state, _WISH)), 1.0 / around.dt), unit(behind), closing)


@kernel
def _bent(around: Surroundings, position: Vec, wanted: Vec, speed: float, radius: float) -> Vec:
    """`wanted`, turned along walls and out of the way of what moves. Pressed between the two, it slips sideways."""
    best, least, push = wanted, math.inf, 0.0
    for item in range(_SWERVES):
        trial = dodged(around, position, moved(wanted, on_sphere(0, item), push * (1 + item % 3)))
        trial = slid_velocity(around.solids[:1], position, trial, look_ahead_s(around, max(speed, norm(trial))), radius)
        threat = distance(dodged(around, position, trial), trial)
        if threat == 0.0 and item == 0:
            return trial
        push = push or 2.0 * threat
        cost = threat + 0.1 * distance(trial, wanted)
        if cost < least:
            best, least = trial, cost
    return best


@kernel
def _safest(around: Surroundings, state: Floats, wanted: Vec, braked: Vec, radius: float) -> tuple[int, Vec]:
    """The first safe velocity on the way from `wanted` to `braked`, or else any smooth one that is safe."""
    position, velocity = row(state, POSITION), row(state, VELOCITY)
    slack = around.acceleration * min((around.dt + state[_LATEST, 0]) / 2, _LONGEST_SPURT_S)
    for item in range(_BLENDS + 1 + _SWERVES):
        trial = lerp(wanted, braked, item / _BLENDS) if item <= _BLENDS else moved(velocity, on_sphere(0, item), slack)
        end = moved(position, trial, around.dt)
        if _is_safe(around, position, end, radius):
            return STEERED, trial
        if item == _BLENDS:  # The level needs no test here: the step before this one made sure of it.
            end = moved(position, braked, around.dt)
            if meets_mover(around, position, end) == 0 and meets_body(around, position, end) < 0:
                return STEERED, braked
    return TRAPPED, braked


@kernel
def _is_safe(around: Surroundings, start: Vec, end: Vec, radius: float) -> bool:
    return (
        is_safe_step(around.solids[:1], start, end, around.dt, radius, around.acceleration)
        and meets_mover(around, start, end) == 0
        and meets_body(around, start, end) < 0
    )


@kernel
def _step(
    solids: Solids, bodies: Floats, solids_before: Solids, bodies_before: Floats, limits: Vec, state: Floats, wish: Vec
) -> tuple[int, int, int]:
    """The verdict and, if it is TRAPPED, the mover and the subject in the way. Brings `solids_before` up to date."""
    around = Surroundings(solids, bodies, solids_before, bodies_before, limits[0], limits[1], limits[2])
    start, mover, body = row(state, POSITION), 0, -1
    verdict = guarded_step(around, state, wish)
    if verdict == TRAPPED:
        mover, body = meets_mover(around, start, row(state, POSITION)), meets_body(around, start, row(state, POSITION))
    for index in range(1, len(solids)):
        solids_before[index] = solids[index]
    return verdict, mover, body
