"""The place that stands in for a wish that the level does not allow."""

import math
from typing import NamedTuple

from dollygrip.framing.body import as_bodies
from dollygrip.framing.limits import NEAREST
from dollygrip.geometry.clearance import clearance, nearest
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.rotations import angles_of, direction_of, wrapped
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import add, distance, dot, moved, norm, scaled, sub, unit
from dollygrip.model.arrays import Vec
from dollygrip.planning.braking import SKIN, slid
from dollygrip.planning.refuge import refuge
from dollygrip.rigs.reach import POLE_S, boom_reach
from dollygrip.rigs.springs import PointSpring
from dollygrip.rigs.stages.stage import Pose
from dollygrip.roadmap.roadmap import Roadmap

NOBODY = as_bodies(())

ELBOW_ROOM = 1.5
"""Camera radii that a travelling camera likes between its centre and the level."""

_FORESIGHT_S = 0.5
"""The camera takes about this long to reach a new destination, which must therefore still be good by then."""

_SWING_SMOOTHING_S = 0.1

_TURNS = tuple(math.radians(angle) for angle in (0, 12, -12, 25, -25, 45, -45, 70, -70, 100, -100, 135, -135))
"""How far round the subject from the wish each other place is looked for."""

_NUDGE = math.radians(120.0)
"""The last choice is tried too, and to each side of it by this much a second."""

_SLID_BACK = 0.7
"""Sliding along walls is taken to undo no more of a turn than leaves this share, so most turns need no test."""

# What a place costs, beside 1 for each radian that it is round the subject from the wish.
_SHORT = 3.0  # If it is at the subject, falling off as a square to 0 at the distance wished for.
_CROWDED = 6.0  # The same, out to half as far again as a subject that crowds the picture.
_BLIND = 1.0  # If it is about to lose sight.
_CHANGE = 0.7  # For each radian from the last choice.
_HOP = 0.15  # If it is not the last choice or next to it.


class Sighting(NamedTuple):
    focus: Vec
    velocity: Vec
    swing: Vec
    """The velocity of the wish, beside that of the focus."""
    scale: float
    past_poles: bool


class Chooser:
    """Picks each frame's destination, and remembers it so as not to dither."""

    def __init__(self, roadmap: Roadmap) -> None:
        self._world, self._radius = roadmap.world, roadmap.camera_radius
        self._turn = 0.0
        self._hidden_s, self._swing = 0.0, PointSpring()

    def beside_subject(self, wish: Pose, camera: Vec | None, velocity: Vec, scale: float, dt: float) -> Vec:
        """For a tethered rig whose subject moves at `velocity`: a place that sees the focus."""
        solids, wished = self._world.solids, sub(wish.position, wish.focus)
        self._hidden_s = self._hidden_s + dt if camera and blocked(solids, camera, wish.focus) else 0.0
        self._swing.follow(wished, _SWING_SMOOTHING_S, dt)
        past_poles = camera is not None and self._hidden_s < POLE_S
        subject = Sighting(wish.focus, velocity, self._swing.rate, scale, past_poles)
        offset, self._turn = _vantage(solids, subject, wished, self._turn, self._radius, dt)
        return self.free(wish.position if offset == wished else add(wish.focus, offset), wish.focus)

    def free(self, place: Vec, focus: Vec) -> Vec:
        """`place`, or the nearest that has room for the camera."""
        solids = self._world.solids
        return refuge(solids, NOBODY, _pushed_clear(solids, place, self._radius), focus, self._radius, False)


@kernel
def _vantage(solids: Solids, subject: Sighting, wish: Vec, last: float, radius: float, dt: float) -> tuple[Vec, float]:
    """The best offset from the subject, near `wish`, that has room now and soon; and how far round from it that is."""
    focus, length = subject.focus, norm(wish)
    room = min(ELBOW_ROOM * radius, 0.9 * clearance(solids, focus, 2.0 * ELBOW_ROOM * radius))
    soon = slid(solids, focus, moved(focus, subject.velocity, _FORESIGHT_S), room)
    ahead = moved(wish, subject.swing, _FORESIGHT_S)
    if _reaches(solids, subject, focus, wish, radius) and _reaches(solids, subject, soon, ahead, radius):
        return wish, 0.0
    yaw, pitch = angles_of(wish)
    best, best_turn, least, kept = wish, last, math.inf, wish
    for item in range(3 + len(_TURNS)):
        turn = last + min(_NUDGE * dt, _TURNS[1]) * ((item + 1) % 3 - 1) if item < 3 else _TURNS[item - 3]
        hop = _HOP * (item >= 3)
        if hop + _SLID_BACK * (abs(turn) + _CHANGE * abs(wrapped(turn - last))) >= least:
            continue
        offset = scaled(direction_of(yaw + turn, pitch), length)
        for origin in (soon, focus):
            offset = sub(slid(solids, origin, add(origin, offset), room), origin)
        kept = kept if item else offset
        cost = hop + max(_apart(offset, wish), _SLID_BACK * abs(turn)) + _CHANGE * _apart(offset, kept)
        cost += _SHORT * (1.0 - norm(offset) / length) ** 2
        cost += _CROWDED * max(1.0 - norm(offset) / min(1.5 * NEAREST * subject.scale, length), 0.0) ** 2
        if cost < least:
            cost += _BLIND * blocked(solids, add(focus, offset), soon)
            if cost < least:
                best, best_turn, least = offset, wrapped(turn), cost
    return best, best_turn


@kernel
def _reaches(solids: Solids, subject: Sighting, origin: Vec, offset: Vec, radius: float) -> bool:
    end = add(origin, offset)
    return boom_reach(solids, origin, end, ELBOW_ROOM * radius, subject.past_poles) >= distance(origin, end)


@kernel
def _pushed_clear(solids: Solids, point: Vec, radius: float) -> Vec:
    """`point`, pushed straight out of the surfaces that it is too near to."""
    room = radius * (1.0 + SKIN)
    for _ in range(3):
        gap, surface = nearest(solids, point, room)
        if gap >= radius:
            break
        point = moved(surface, unit(sub(point, surface)), room)
    return point


@kernel
def _apart(one: Vec, other: Vec) -> float:
    return math.acos(max(min(dot(unit(one), unit(other)), 1.0), -1.0))
