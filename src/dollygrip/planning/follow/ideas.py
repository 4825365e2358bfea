"""Ideas for a better plan. Each fills `forces`, which push on the plan's free rows, or `guide`, which draws them."""

import math

from dollygrip.framing.body import CHEST
from dollygrip.framing.preferences import wished_bearing
from dollygrip.geometry.chance import in_ball, uniform
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import angles_of, direction_of, wrapped
from dollygrip.geometry.vectors import TINY, UP, add, distance, lerp, moved, norm, row, scaled, set_row, sub
from dollygrip.model.arrays import Floats
from dollygrip.model.subject import HUMAN_HEIGHT
from dollygrip.planning.follow.costs import Stage, place_cost
from dollygrip.planning.follow.horizon import FIXED_ROWS, STEP_S, STEPS, at_knot, for_row
from dollygrip.planning.prediction import CARRIES_ON, FUTURES

_NUDGES = (0.15, 1.5)
"""Metres, for a person."""
_REACHES = (0.35, 1.1)
"""Times the distance preferred."""
_RISES = (-0.2, 0.7)
"""Radians from the elevation preferred."""
_SWING = 2.5
"""Radians either way."""
_MOVES_S = (0.25, 1.1)
"""How long a guide takes to get to its place."""
_LIKELIEST_TRAIL = 0.6
"""How often a guide follows the likeliest future."""
_SHORT_TRAIL = 12
"""Crumbs."""


@kernel
def downhill(stage: Stage, plan: Floats, slopes: Floats, forces: Floats) -> None:
    """Adds the forces that lower the cost of each knot's place. `slopes` are those of the level's cost."""
    nudge = 1e-5 * stage.wishes.scale
    for knot in range(1, STEPS + 1):
        eye = at_knot(plan, knot)
        here = place_cost(stage, knot, eye)
        rises = (
            place_cost(stage, knot, add(eye, (nudge, 0.0, 0.0))) - here,
            place_cost(stage, knot, add(eye, (0.0, nudge, 0.0))) - here,
            place_cost(stage, knot, add(eye, (0.0, 0.0, nudge))) - here,
        )
        force = scaled(moved(row(slopes, knot - 1), rises, 1.0 / nudge), -0.5 * stage.wishes.scale**2)
        for step in range(max(knot - FIXED_ROWS, 0), knot):
            set_row(forces, step, moved(row(forces, step), force, (4.0 if step == knot - 2 else 1.0) / 6.0))


@kernel
def nudged(scale: float, response: Floats, key: int, forces: Floats) -> None:
    """A push in any direction, on one row or on all from there on."""
    first = int(uniform(key, 1) * STEPS)
    stop, give = STEPS if uniform(key, 2) < 0.5 else first + 1, 0.0
    for step in range(first, stop):
        give += response[(first + stop) // 2, step]
    x, y, z = scaled(in_ball(key, 3), scale * _NUDGES[0] * (_NUDGES[1] / _NUDGES[0]) ** uniform(key, 4) / give)
    for step in range(STEPS):
        set_row(forces, step, scaled((x, y, z / 2.0), 1.0 if first <= step < stop else 0.0))


@kernel
def round_subject(stage: Stage, plan: Floats, key: int, guide: Floats) -> None:
    """A swing to another bearing, height and distance."""
    wishes, chests = stage.wishes, stage.futures.chests[CARRIES_ON]
    offset = sub(at_knot(plan, 0), row(chests, 0))
    bearing, elevation = angles_of(offset)
    swing = wrapped(wished_bearing(wishes, stage.futures.headings[STEPS // 2]) - bearing) * uniform(key, 1)
    swing += _SWING * (uniform(key, 2) - uniform(key, 3))
    rise = wishes.elevation + _between(_RISES, uniform(key, 4) ** 2) - elevation
    stretch = wishes.distance * _between(_REACHES, uniform(key, 5)) - norm(offset)
    for step in range(STEPS):
        share = _progress(step, key)
        direction = direction_of(bearing + share * swing, elevation + share * rise)
        set_row(guide, step, moved(for_row(chests, FIXED_ROWS + step), direction, norm(offset) + share * stretch))


@kernel
def along_trail(stage: Stage, plan: Floats, trail: Floats, key: int, guide: Floats) -> None:
    """In the subject's own footsteps, which lead through every door that it takes; or straight to its last few."""
    wishes = stage.wishes
    chests = stage.futures.chests[CARRIES_ON if uniform(key, 1) < _LIKELIEST_TRAIL else int(uniform(key, 2) * FUTURES)]
    gap = distance(at_knot(plan, 0), row(chests, 0))
    stretch = wishes.distance * _between(_REACHES, uniform(key, 3) ** 2) - gap
    lift, chest_height = wishes.distance * math.sin(wishes.elevation), CHEST * HUMAN_HEIGHT * wishes.scale
    lift *= uniform(key, 4) ** 2
    crumbs = len(trail) if uniform(key, 7) < 0.4 else int(_SHORT_TRAIL * uniform(key, 8) ** 2)
    for step in range(STEPS):
        point, left = for_row(chests, FIXED_ROWS + step), gap + _progress(step, key) * stretch
        for back in range(step + 1, -crumbs - 2, -1):
            earlier = moved(at_knot(plan, 0), UP, -lift)
            if back >= -crumbs:
                earlier = row(chests, back) if back >= 0 else moved(row(trail, -1 - back), UP, chest_height)
            length = distance(point, earlier)
            point = lerp(point, earlier, min(left / max(length, TINY), 1.0))
            left -= length
            if left <= 0.0:
                break
        set_row(guide, step, moved(point, UP, lift))


@kernel
def _progress(step: int, key: int) -> float:
    return min((step + 2) * STEP_S / _between(_MOVES_S, uniform(key, 6)), 1.0)


@kernel
def _between(ends: tuple[float, float], share: float) -> float:
    return ends[0] + share * (ends[1] - ends[0])
