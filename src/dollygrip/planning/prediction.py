"""Where a subject may go next: a few futures, each walked along the level.

A future keeps to the floor, falls off ledges, and runs along a wall that it meets, so it goes round corners and
through doors. Those that turn aside find the places where the subject could hide.
"""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.framing.body import CHEST, HIPS
from dollygrip.geometry.clearance import nearest
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked, first_hit
from dollygrip.geometry.rotations import direction_of, wrapped
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import (
    UP,
    ZERO,
    add,
    clamp,
    cross,
    dot,
    flat,
    limited,
    moved,
    norm,
    row,
    scaled,
    set_row,
    sub,
    unit,
)
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.motion import STILL_HEIGHTS_PER_S
from dollygrip.planning.watch import ACCELERATION, POSITION, STEADY, VELOCITY, Watch, steady_acceleration

# The futures: it carries on, stops, veers either way now, turns either way in a moment, or goes back as it came.
_TURNS = tuple(map(math.radians, (0.0, 0.0, 55.0, -55.0, 85.0, -85.0, 180.0)))
_DELAYS_S = (0.0, 0.0, 0.0, 0.0, 0.3, 0.3, 0.0)
_ODDS = (0.4, 0.1, 0.125, 0.125, 0.075, 0.075, 0.2)
"""In the open. A future that walls hold back is less likely."""
CARRIES_ON, _STOPS, _GOES_BACK, FUTURES = 0, 1, 6, 7

# In the subject's heights, and seconds.
_AGILITY = (6.5, 20.0)
"""How hard it changes course: as hard as it has been seen to, from 12 to 36 m/s² for a person."""
_SETTING_OFF = 2.0
"""The pace at which a slow subject may leave: a person's run."""
_BERTH = 0.22
"""How far it keeps from walls."""
_STEP_HEIGHT = 0.2
_LOOK_AHEAD = 1.2
"""How far off it sees a wall coming, and steers for an opening."""
_RECALL = (0.3, 0.8)
"""Going back, it makes for a crumb of its trail that is between these distances away."""

_PROBES, _PROBE_SPREAD, _PROBE_RISE = 7, 0.2, 0.2
"""It looks for an opening along so many lines, this many radians apart, which rise so as to clear a ramp."""
_HABIT_S, _BEND_S = 0.25, 0.35
"""How long it goes on changing speed, and turning, as it does now."""
_ALERT_S = (1.5, 2.5)
"""As it stands still from the first time to the second, the futures in which it sets off fade."""
_GRAVITY, _DOWN = 9.81, (0.0, 0.0, -1.0)
_STEEPEST_FLOOR = 0.7
"""The upward part of the normal of the steepest slope that it walks on."""


class Futures(NamedTuple):
    chests: Floats
    """(future, moment, 3). Moment 0 is now."""
    odds: Floats
    """How likely each future is. They add up to 1."""
    headings: Floats
    """The yaw that the subject faces at each moment of the first future."""


def new_futures(steps: int, count: int = FUTURES) -> Futures:
    """Room for the first `count` futures."""
    return Futures(np.zeros((count, steps + 1, 3)), np.zeros(count), np.zeros(steps + 1))


@kernel
def predict(worlds: Solids, watch: Watch, height: float, step_s: float, futures: Futures) -> None:
    """Fills in the futures, with `step_s` between moments. `worlds` has a table of solids for each moment."""
    notes, velocity, acceleration = watch.notes[0], row(watch.motion, STEADY), steady_acceleration(watch, height)
    speed = norm(flat(velocity))
    moving = speed > STILL_HEIGHTS_PER_S * height
    course = math.atan2(velocity[1], velocity[0]) if moving else notes.heading
    alert = clamp((_ALERT_S[1] - notes.still_s) / (_ALERT_S[1] - _ALERT_S[0]), 0.0, 1.0)
    ahead, pace, total = direction_of(course, 0.0), max(speed, _SETTING_OFF * height), 0.0
    for future in range(len(futures.odds)):
        wish, odds = scaled(direction_of(course + _TURNS[future], 0.0), pace), _ODDS[future] * alert
        if future == CARRIES_ON:
            bend = clamp(cross(ahead, acceleration)[2] / pace * _BEND_S, -math.pi / 2.0, math.pi / 2.0)
            wish = scaled(direction_of(course + bend, 0.0), max(speed + dot(ahead, acceleration) * _HABIT_S, 0.0))
            odds = _ODDS[future]
        elif future == _STOPS:
            wish = ZERO
        elif future == _GOES_BACK:  # Likelier once it has turned round, and unlikely while it runs the other way.
            odds *= 1.0 + 0.9 * dot(unit(_retraced(watch, row(watch.motion, POSITION), wish, height)), velocity) / pace
        balked = _walk(worlds, watch, future, wish, (height, step_s), futures.chests[future])
        futures.odds[future] = odds / (1.0 + (2.0 * balked / height) ** 2)
        total += futures.odds[future]
    for future in range(len(futures.odds)):
        futures.odds[future] /= total

    futures.headings[0] = notes.heading
    for moment in range(1, len(futures.headings)):
        stride = flat(sub(row(futures.chests[CARRIES_ON], moment), row(futures.chests[CARRIES_ON], moment - 1)))
        turned = 0.0
        if moving and norm(stride) > STILL_HEIGHTS_PER_S * height * step_s:
            turned = wrapped(math.atan2(stride[1], stride[0]) - course)
        course += turned
        futures.headings[moment] = futures.headings[moment - 1] + turned


@kernel
def _walk(worlds: Solids, watch: Watch, future: int, wish: Vec, sizes: tuple[float, float], chests: Floats) -> float:
    """Walks towards the velocity `wish`. Gives how far walls held it back, early steps counting most."""
    height, step_s = sizes
    hips, velocity = moved(row(watch.motion, POSITION), UP, HIPS * height), row(watch.motion, VELOCITY)
    ride = first_hit(worlds[0], hips, _DOWN, (HIPS + _STEP_HEIGHT) * height).distance
    grounded = ride < math.inf and velocity[2] < norm(flat(velocity)) + STILL_HEIGHTS_PER_S * height
    falls = grounded or watch.motion[ACCELERATION, 2] < -_GRAVITY / 2.0  # Otherwise it flies or swims.
    ride, climb = ride if grounded else HIPS * height, 0.0 if grounded else velocity[2]
    berth = nearest(worlds[0], hips, _BERTH * height)[0]
    agility = clamp(watch.notes[0].agility, _AGILITY[0] * height, _AGILITY[1] * height)
    velocity, wall, balked = flat(row(watch.motion, STEADY)), ZERO, 0.0
    set_row(chests, 0, moved(hips, UP, (CHEST - HIPS) * height))
    for moment in range(1, len(chests)):
        if future == _GOES_BACK:
            aim = wish = _retraced(watch, moved(hips, UP, -HIPS * height), wish, height)
        else:
            aim = _to_opening(worlds[moment], hips, wish if moment * step_s > _DELAYS_S[future] else velocity, height)
        change = limited(sub(_along_wall(aim, velocity, wall), velocity), agility * step_s)
        stride = scaled(moved(velocity, change, 0.5), step_s)
        reached, wall = _slide(worlds[moment], hips, stride, berth)
        velocity = add(velocity, change)
        velocity = moved(velocity, wall, max(-dot(velocity, wall), 0.0))
        balked += norm(flat(sub(add(hips, stride), reached))) / (1.0 + moment * step_s / _HABIT_S)

        climb -= _GRAVITY * step_s * falls
        drop = (norm(stride) if grounded else 0.0) - climb * step_s
        floor = first_hit(worlds[moment], reached, _DOWN, ride + max(drop, 0.0)).distance
        grounded = floor < math.inf
        hips = moved(reached, UP, ride - floor if grounded else climb * step_s)
        climb = 0.0 if grounded else climb
        set_row(chests, moment, moved(hips, UP, (CHEST - HIPS) * height))
    return balked


@kernel
def _retraced(watch: Watch, feet: Vec, wish: Vec, height: float) -> Vec:
    """`wish`, turned to the oldest crumb nearby: the way back, with the loops of the trail left out."""
    for crumb in range(len(watch.trail) - 1, -1, -1):
        gap = sub(row(watch.trail, crumb), feet)
        if dot(gap, gap) < (_RECALL[1] * height) ** 2:
            return scaled(unit(flat(gap)), norm(wish)) if norm(gap) > _RECALL[0] * height else wish
    return wish


@kernel
def _to_opening(solids: Solids, hips: Vec, wish: Vec, height: float) -> Vec:
    """`wish`, turned as little as will take it past what stands just ahead."""
    for probe in range(_PROBES if norm(wish) > 0.0 else 0):
        turned = unit(moved(wish, cross(wish, UP), _PROBE_SPREAD * ((probe + 1) >> 1) * (1.0 - 2.0 * (probe & 1))))
        if not blocked(solids, hips, moved(hips, moved(turned, UP, _PROBE_RISE), _LOOK_AHEAD * height)):
            return scaled(turned, norm(wish))
    return wish


@kernel
def _along_wall(wish: Vec, velocity: Vec, wall: Vec) -> Vec:
    """`wish`, turned to run along a wall with this normal if it leads into it."""
    if dot(wish, wall) >= 0.0:
        return wish
    along = cross(wall, UP)
    lean = dot(add(wish, velocity), along)  # Met head on, the wall stops it.
    return scaled(along, clamp(2.0 * lean, -norm(wish), norm(wish)))


@kernel
def _slide(solids: Solids, start: Vec, stride: Vec, berth: float) -> tuple[Vec, Vec]:
    """Where a level stride ends when it keeps `berth` from walls, and the normal of the wall that it met, or zero."""
    end, wall = add(start, stride), ZERO
    hit = first_hit(solids, start, unit(stride), norm(stride))
    if hit.distance < math.inf and hit.normal[2] >= _STEEPEST_FLOOR:
        return moved(end, UP, norm(stride) - hit.distance + berth), ZERO
    if hit.distance < math.inf:
        end = moved(start, unit(stride), max(hit.distance - berth / 2.0, 0.0))
    room, surface = nearest(solids, end, berth)
    away = unit(sub(end, surface))
    if room < berth and abs(away[2]) < _STEEPEST_FLOOR:
        wall = unit(flat(away))
        end = moved(end, wall, berth - room)
    return end, wall
