"""How a travelling camera moves: it keeps pace with its destination, and closes the gap as a damped spring would."""

import math
from typing import NamedTuple

from dollygrip.framing.limits import NEAREST
from dollygrip.geometry.clearance import clearance, is_clear
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import (
    add,
    distance,
    dot,
    lerp,
    limited,
    moved,
    nearest_on_segment,
    norm,
    perpendicular,
    row,
    sub,
    unit,
)
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Vec
from dollygrip.planning.braking import slid_velocity
from dollygrip.planning.dodging import ROUNDING
from dollygrip.rigs.journey.destination import ELBOW_ROOM

_RESPONSE_S = 0.1
"""How quickly the velocity comes round to the one wanted. A gap then closes in four times that, without a swing."""

_EFFORT, _BRAKING = 0.65, 0.25
"""Shares of the guard's acceleration: the most that is used, and what is counted on to stop."""

_HANDOVER_S = 0.25
"""How gradually the camera goes from the pace of the wish to that of the subject, and back."""

_LEAD, _LEAD_S = 4.0, 0.3
"""On a route, the camera heads for the point this many of its radii, and this much time, further on."""


class Traveller(NamedTuple):
    position: Vec
    velocity: Vec
    radius: float
    scale: float
    max_speed: float
    """Beside the pace of the destination."""
    acceleration: float
    """The guard's."""


class Lead(NamedTuple):
    """What the camera is after."""

    target: Vec
    left: float
    """The length of the way beyond the target."""
    pace: Vec
    """The velocity of the wish. Its changes are passed on at once, so that a player's turn answers."""
    subject_pace: Vec
    focus: Vec


class Pursuer:
    """Takes the steps. It keeps pace with the wish while that is the destination, and else with the subject."""

    def __init__(self, world: World) -> None:
        self._world, self._on_wish = world, 1.0
        self._pace: Vec | None = None

    def step(self, me: Traveller, lead: Lead, unhindered: bool, dt: float) -> Vec:
        if self._pace is None:  # The first step of a shot is already up to speed.
            self._on_wish = float(unhindered)
            self._pace, me = lead.pace, me._replace(velocity=lead.pace if unhindered else lead.subject_pace)
        self._on_wish -= (unhindered - self._on_wish) * math.expm1(-dt / _HANDOVER_S)
        position, self._pace = _pursued(self._world.solids, me, lead, self._pace, self._on_wish, dt)
        return position


@kernel
def is_direct(solids: Solids, start: Vec, end: Vec, radius: float) -> bool:
    """Whether the straight way has elbow room, or as much of it as its ends have."""
    room = ELBOW_ROOM * radius
    room = 0.9 * min(clearance(solids, start, room), clearance(solids, end, room))
    return is_clear(solids, start, end, max(room, radius * ROUNDING))


@kernel
def next_on_route(solids: Solids, points: Floats, me: Traveller) -> tuple[Vec, float]:
    """The point of a route to head for, and the length of the way to its end from the camera."""
    here = 0
    for index in range(len(points)):
        if distance(row(points, index), me.position) <= distance(row(points, here), me.position):
            here = index
        elif distance(row(points, index), me.position) > distance(row(points, here), me.position) + _LEAD * me.radius:
            break  # A later stretch may pass near, but behind a wall.
    lead, ahead = _LEAD * me.radius + _LEAD_S * norm(me.velocity), here
    while ahead + 1 < len(points) and distance(row(points, ahead), me.position) < lead:
        ahead += 1
    while ahead > here + 1 and not is_clear(solids, me.position, row(points, ahead), me.radius * ROUNDING):
        ahead = here + max((ahead - here) * 2 // 3, 1)
    left = distance(me.position, row(points, ahead))
    for index in range(ahead + 1, len(points)):
        left += distance(row(points, index - 1), row(points, index))
    return row(points, ahead), left


@kernel
def _pursued(solids: Solids, me: Traveller, lead: Lead, last_pace: Vec, on_wish: float, dt: float) -> tuple[Vec, Vec]:
    """The next position, and as much of the wish's pace as could be taken up smoothly."""
    effort, braking = _EFFORT * me.acceleration, _BRAKING * me.acceleration
    quickening = limited(sub(lead.pace, last_pace), effort * dt)
    pace = lerp(lead.subject_pace, add(last_pace, quickening), on_wish)
    gap = sub(moved(lead.target, pace, -dt), me.position)
    way = norm(gap) + lead.left
    closing = min(way / (4.0 * _RESPONSE_S + dt), me.max_speed, math.sqrt(2.0 * braking * way))
    wanted = moved(pace, _round_the_focus(me, gap, lead.focus), closing)
    seconds = dt + _RESPONSE_S + max(norm(wanted), norm(me.velocity)) / (2.0 * effort)
    wanted = slid_velocity(solids, me.position, wanted, seconds, me.radius * ROUNDING)
    velocity = lerp(add(me.velocity, quickening), wanted, -math.expm1(-dt / _RESPONSE_S))
    velocity = add(me.velocity, limited(sub(velocity, me.velocity), effort * dt))
    return moved(me.position, velocity, dt), add(last_pace, quickening)


@kernel
def _round_the_focus(me: Traveller, gap: Vec, focus: Vec) -> Vec:
    """The direction of `gap`, bent so that the camera passes the focus no nearer than it has to."""
    end = add(me.position, gap)
    keep = min(1.4 * NEAREST * me.scale, distance(end, focus))
    passing = nearest_on_segment(focus, me.position, end)
    inside, along = keep - distance(passing, focus), unit(gap)
    if inside <= 0.0 or dot(sub(focus, me.position), along) <= 0.0:
        return along
    aside = unit(sub(passing, focus)) if inside < 0.999 * keep else perpendicular(along)
    return unit(moved(sub(passing, me.position), aside, inside))
