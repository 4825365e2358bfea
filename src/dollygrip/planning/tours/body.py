"""What carries the camera: a person who needs floor and headroom, or a ball that flies. It is where its eye is."""

import math
import statistics
from typing import NamedTuple

from dollygrip.geometry.clearance import nearest
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked, first_hit
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import UP, ZERO, add, distance, flat, limited, moved, norm, scaled, set_row, sub, unit
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import CAMERA_RADIUS

EYE_HEIGHT = 1.6

STEP = 0.42
"""The highest stair, which in games is about twice a real one."""

KERB = 0.6
"""In steps: a ridge that is higher than this is a wall, however low."""

GIRTH = 1.25
"""In camera radii. What is over 1 is for the smoothing to use up."""

STRIDE = 0.8
"""In girths: short enough for the camera to be clear between two places at which the body is."""

BERTH = 0.9
"""The distance kept from walls and ledges, where there is room."""

DOWN: Vec = (0.0, 0.0, -1.0)
NOWHERE: Vec = (math.nan, math.nan, math.nan)

_LEVEL = 0.72
"""The least upward part of a floor's normal."""
_PUSHES = 4


class Body(NamedTuple):
    solids: Solids
    eye_height: float
    girth: float
    """Its radius."""
    step: float
    scale: float
    """Lengths and speeds here are for a human, times this."""
    flying: bool

    @classmethod
    def carrying(cls, solids: Solids, camera_radius: float, eye_height: float) -> "Body":
        """A mouse's camera at a mouse's height makes a mouse. A person may hold a camera of any size at any height."""
        if eye_height < 1.2 * GIRTH * camera_radius:
            least = f"{1.2 * GIRTH * camera_radius:.3g} m for a camera of radius {camera_radius:g} m"
            raise BadInput(f"the eye height must be at least {least}, not {eye_height:g}")
        scale = statistics.median([1.0, eye_height / EYE_HEIGHT, camera_radius / CAMERA_RADIUS])
        girth = max(GIRTH * camera_radius, min(0.15 * scale, eye_height / 2))
        return cls(solids, eye_height, girth, min(STEP * scale, eye_height / 3), scale, False)


@kernel
def eye_level(body: Body, eye: Vec, reach: float) -> float:
    """The height of an eye over the floor that is within `reach` above or below these feet; NaN if there is none."""
    hit = first_hit(body.solids, moved(eye, UP, reach - body.eye_height), DOWN, 2.0 * reach)
    return eye[2] + reach - hit.distance if hit.normal[2] > _LEVEL else math.nan


@kernel
def footed(body: Body, eye: Vec) -> Vec:
    """The eye at its height over the floor, which may have cracks and small holes. Its z is NaN if there is none."""
    level = eye_level(body, eye, body.step)
    for attempt in range(4):
        if not math.isnan(level):
            break
        half = body.step * (0.4 + 0.4 * (attempt >> 1))
        aside = half * (attempt & 1), half * (1 - (attempt & 1)), 0.0
        level = eye_level(body, add(eye, aside), body.step)
        if not math.isnan(level):
            level = (level + eye_level(body, sub(eye, aside), body.step)) / 2.0
    return eye[0], eye[1], level


@kernel
def trunk_of(body: Body) -> float:
    """The body is a capsule, whose axis goes this far down from the eye. Its legs pass over stairs."""
    return 0.0 if body.flying else max(body.eye_height - body.girth - 1.2 * body.step, 0.0)


@kernel
def settled(body: Body, eye: Vec) -> Vec:
    """The place nearby at which the body stands clear of walls. Its z is NaN if there is none."""
    trunk = trunk_of(body)
    balls = math.ceil(trunk / (1.9 * body.girth))
    for _ in range(_PUSHES):
        eye = eye if body.flying else footed(body, eye)
        if math.isnan(eye[2]):
            break
        push = ZERO
        for ball in range(balls + 1):
            centre = moved(add(eye, push), DOWN, trunk * ball / max(balls, 1))
            room, wall = nearest(body.solids, centre, body.girth)
            if room < body.girth:
                away = sub(centre, wall)
                rise = 0.0 if body.flying else away[2]
                away = away if body.flying else flat(away)
                if norm(away) < 0.2 * body.girth:
                    return NOWHERE
                push = moved(push, unit(away), math.sqrt((1.03 * body.girth) ** 2 - rise**2) - norm(away))
        if norm(push) == 0.0:
            return eye
        eye = add(eye, push)
    return NOWHERE


@kernel
def is_stride(body: Body, here: Vec, there: Vec) -> bool:
    """Whether one stride leads from one settled place to another."""
    if body.flying:
        return distance(here, there) <= 1.4 * STRIDE * body.girth
    rise, top = abs(there[2] - here[2]), here if here[2] > there[2] else there
    if not (norm(flat(sub(there, here))) <= 1.4 * STRIDE * body.girth and rise <= body.step):
        return False
    shin = top[2] - body.eye_height + KERB * body.step
    if blocked(body.solids, (here[0], here[1], shin), (there[0], there[1], shin)):
        return False
    return rise <= KERB * body.step or not _is_ridge(body, top)


@kernel
def _is_ridge(body: Body, eye: Vec) -> bool:
    low = body.eye_height + KERB * body.step
    for axis in range(4):
        out = _turned((1.5 * body.step, 0.0, 0.0), axis * math.pi / 4)
        one, other = add(eye, out), sub(eye, out)
        if not (
            blocked(body.solids, one, moved(one, DOWN, low)) or blocked(body.solids, other, moved(other, DOWN, low))
        ):
            return True
    return False


@kernel
def walk(body: Body, start: Vec, goal: Vec, trail: Floats) -> tuple[Vec, int]:
    """Strides towards a goal, sliding along walls and ledges. Gives where it got to, and how many strides it took.

    As many as fit are written to `trail`. It has arrived if `is_stride` leads on from there to the goal.
    """
    stride, half = STRIDE * body.girth, trunk_of(body) / 2.0
    here, count, open_at, open_for = start, 0, start, 0.0
    for _ in range(int(1.5 * distance(start, goal) / stride) + 3):
        left = _span(body, here, goal)
        if norm(left) < 0.5 * stride:
            break
        ahead, there = limited(left, stride), NOWHERE
        if distance(here, open_at) + stride > open_for and (count & 3 == 0 or open_for > stride):
            open_at, open_for = here, _open_reach(body, here, half)
        for veer in range(1 if body.flying else 3):
            turn = 0.8 * (veer & 1) - 0.8 * (veer >> 1)
            wish = add(here, _turned(ahead, turn))
            there = wish if body.flying else footed(body, wish)
            if not math.isnan(there[2]):
                break
        if not math.isnan(there[2]) and distance(there, open_at) + abs(there[2] - open_at[2]) > open_for:
            there = settled(body, there)
        if not is_stride(body, here, there) or norm(_span(body, there, goal)) > norm(left) - 0.1 * stride:
            break
        if count < len(trail):
            set_row(trail, count, there)
        here, count = there, count + 1
    return here, count


@kernel
def berth(body: Body, eye: Vec) -> Vec:
    """The move that would give walls and ledges a wider berth. In a narrow place, it is to the middle."""
    wide, waist = BERTH * body.scale, moved(eye, DOWN, trunk_of(body) / 2.0)
    wide = wide if body.flying else min(wide, 0.9 * (body.eye_height - trunk_of(body) / 2.0))
    room, wall = nearest(body.solids, waist, wide)
    push = ZERO
    if room < wide:
        away = unit(sub(waist, wall))
        away = away if body.flying else flat(away)
        beyond = nearest(body.solids, moved(waist, away, wide - room), wide)[0]
        push = scaled(away, (wide - room + beyond - room) / 2.0 if beyond > 0.0 else 0.0)
        push = scaled(push, min(1.0, room / max(norm(push), 1e-12)))
    for side in range(0 if body.flying else 4):
        out = _turned((0.6 * wide, 0.0, 0.0), side * math.pi / 2)
        if not first_hit(body.solids, add(eye, out), DOWN, body.eye_height + 2.0 * body.step).distance < math.inf:
            push = moved(push, out, -0.4)
    return push


@kernel
def _span(body: Body, start: Vec, end: Vec) -> Vec:
    return sub(end, start) if body.flying else flat(sub(end, start))


@kernel
def _open_reach(body: Body, eye: Vec, half_trunk: float) -> float:
    """How far the body can surely go from here without a touch. One query then serves several strides."""
    within = 2.0 * body.scale if body.flying else 0.9 * (body.eye_height - half_trunk)
    room = nearest(body.solids, moved(eye, DOWN, half_trunk), within)[0] - body.girth
    return math.sqrt(max(max(room, 0.0) ** 2 - half_trunk**2, 0.0))


@kernel
def _turned(way: Vec, angle: float) -> Vec:
    cos, sin = math.cos(angle), math.sin(angle)
    return cos * way[0] - sin * way[1], sin * way[0] + cos * way[1], way[2]
