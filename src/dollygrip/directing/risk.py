"""How likely a moving subject is to stay in sight, whichever way it turns."""

import math

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked, first_hit
from dollygrip.geometry.rotations import direction_of
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import TINY, moved, norm
from dollygrip.model.arrays import Vec

TURNS = (0.0, -0.4, 0.4, -0.8, 0.8, -1.4, 1.4)
"""Radians from straight on: the ways that are tried."""

BERTH = 0.8
"""The share of the way to a wall that a subject is taken to go."""


@kernel
def free_share(solids: Solids, chest: Vec, step: Vec) -> float:
    """How much of `step` a subject takes before a wall stops it."""
    return min(BERTH * first_hit(solids, chest, step, 1.0 / BERTH).distance, 1.0)


@kernel
def stays_in_sight(solids: Solids, eye: Vec, chest: Vec, step: Vec) -> float:
    """The share of ways on, as long as `step`, that end in sight of `eye`. One cut short by a wall counts for less."""
    heading, length, seen, all_ways = math.atan2(step[1], step[0]), norm(step), TINY, TINY
    for turn in TURNS:
        way = moved((0.0, 0.0, step[2]), direction_of(heading + turn, 0.0), length)
        share = free_share(solids, chest, way)
        weight = share * share / (1.0 + abs(turn))
        seen, all_ways = seen + weight * (not blocked(solids, eye, moved(chest, way, share))), all_ways + weight
    return seen / all_ways
