"""Judges one eye: how far it falls short of the held constraints, and if it meets them, what it costs."""

import math

from dollygrip.framing.aiming import aim, zoom
from dollygrip.framing.body import CHEST, HEAD, HIPS, RADIUS, body_gap, hidden_from
from dollygrip.framing.regions import point_of
from dollygrip.framing.rules import is_jump_cut, side_of_line
from dollygrip.framing.terms import HELD, IGNORED, Stage
from dollygrip.geometry.clearance import clearance
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import first_hit
from dollygrip.geometry.vectors import UP, ZERO, cross, distance, moved, sub, unit, vec
from dollygrip.model.arrays import Vec

SIGHT_SHARES = (0.0, (HEAD - CHEST) / (HEAD - HIPS), 1.0)
"""Where a sight's points are, from the head down to its lowest. For a whole subject they are the key points."""

FLANK_COST = 0.2
"""For a wall's edge, or someone's shoulder, over one side of a subject whose middle shows."""

NEARLY_SETTLED = 0.02
"""Radians of aim that make no difference when cameras are compared."""

A_STEP_ASIDE = 1.5
"""Camera radii: the guess at how far to move, for a fault that gives no measure of itself."""


@kernel
def judge(stage: Stage, roles: bytes, eye: Vec, short: float, enough: float, bar: float) -> tuple[float, float]:
    """Roughly how many metres `eye` must move to meet all that is held, and the cost of its picture and sights.

    `short` is how far it is outside the regions. The cheapest tests come first, and they stop once it is short by more
    than `enough`, or costs more than `bar`. The cost is inf unless it is short by nothing. With a `bar` of inf, any
    camera will do, and the cost is rough.
    """
    choosy, half_height, radius = bar < math.inf, zoom(stage, roles, eye), stage.optics.radius
    if not _cuts_well(stage, eye, half_height):
        return max(short, A_STEP_ASIDE * radius), math.inf
    for sight in stage.sights:  # Indoors, one ray rules out most eyes.
        if roles[sight.owner] == HELD and sight.least == len(SIGHT_SHARES) and short <= enough and not choosy:
            head = point_of(sight)
            reached = first_hit(stage.solids, head, sub(eye, head), 1.0).distance
            if reached < 1.0:
                short = max(short, (1.0 - reached) * distance(eye, head) + radius)
    if short > enough:
        return short, math.inf
    cost, _, unframed = aim(stage, roles, eye, half_height, NEARLY_SETTLED if choosy else math.inf)
    short = max(short, unframed)
    if short > enough or (choosy and cost >= bar):
        return short, math.inf
    cost += _sight_cost(stage, roles, eye, choosy)
    if cost == math.inf and not unframed:
        short = max(short, A_STEP_ASIDE * radius)
    if short > enough or (choosy and cost >= bar):
        return short, math.inf
    room = clearance(stage.solids, eye, radius)
    for body in range(len(stage.bodies)):
        room = min(room, body_gap(stage.bodies, body, eye))
    short = max(short, radius - room)
    return short, math.inf if short else cost


@kernel
def _cuts_well(stage: Stage, eye: Vec, half_height: float) -> bool:
    for cut in stage.cuts:
        before, point, line = vec(cut.eye), vec(cut.point), vec(cut.line)
        side = side_of_line(before, point, line)
        if side and side_of_line(eye, point, line) != side:  # From on the line, the next cut could go either way.
            return False
        if line == ZERO and is_jump_cut(before, eye, point, cut.half_height / half_height):
            return False
    return True


@kernel
def _sight_cost(stage: Stage, roles: bytes, eye: Vec, choosy: bool) -> float:
    """inf if a held sight shows too little or too much."""
    cost = 0.0
    for sight in stage.sights:
        if roles[sight.owner] != IGNORED:
            shown, subject = 0, int(sight.subject)
            for share in SIGHT_SHARES:
                point = sight.x, sight.y, sight.z + share * (sight.lowest_z - sight.z)
                shown += not hidden_from(stage.solids, stage.bodies, subject, eye, point)
            if roles[sight.owner] == HELD and not sight.least <= shown <= sight.most:
                return math.inf
            cost += sight.weight * abs(shown - sight.best) / len(SIGHT_SHARES)
            if choosy and sight.best == len(SIGHT_SHARES):
                middle = sight.x, sight.y, (sight.z + sight.lowest_z) / 2
                aside = unit(cross(sub(middle, eye), UP))
                for side in (-1.0, 1.0):
                    flank = moved(middle, aside, side * stage.bodies[subject, RADIUS])
                    cost += FLANK_COST * sight.weight * hidden_from(stage.solids, stage.bodies, subject, eye, flank)
    return cost
