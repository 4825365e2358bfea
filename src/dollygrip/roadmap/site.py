"""What is being baked, and which parts of its free space are left empty, so that cost follows detail and not size."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import blocked, first_hit
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import add, cross, moved, perpendicular, scaled, sub
from dollygrip.model.arrays import Vec
from dollygrip.roadmap.balls import RADIUS
from dollygrip.roadmap.grid import MOST_NEAR, Grid, near

# In camera radii.
SMALLEST = 1.0
"""Narrower places than this get spheres only where they are a passage."""
COMFORTABLE = 6.0
"""The clearance that a sphere beside a wall is grown to, near detail."""
SKY, SIDES = 20.0, 6.5
"""How far above the level's box, and round it, a sphere's centre may be."""
_NICHE_PER_GRAIN, _DEEPEST_NICHE = 2.0, 6.0

VAST = 2.0
"""The grain past which a level `is_thrifty`."""

FEATURELESS = 30.0
"""Growth stops this many times a sphere's room from any corner, but in a tunnel. Or it would fill, with millions, the
inside of a wide slab of ground."""
_SLAB, _SPOKES = 150.0, 12
"""Things that stand on such a slab have corners close by. So growth also stops where a quarter of the spokes round a
sphere are clear for this many times its room."""


class Site(NamedTuple):
    level: Solids
    details: Solids
    """The level's corners, as triangles without area."""
    low: Vec
    high: Vec
    camera_radius: float
    grain: float
    exact: float
    """Room beyond this is measured roughly."""


@kernel
def comfortable(site: Site) -> float:
    return COMFORTABLE * site.grain * site.camera_radius


@kernel
def is_thrifty(site: Site) -> bool:
    """Whether the level is so vast, or so finely divided, that it does without some lesser short cuts."""
    return site.grain > VAST or site.exact < math.inf


@kernel
def is_within(site: Site, point: Vec, room: float) -> bool:
    """Whether a sphere with that much room may have its centre there."""
    sides, sky = max(SIDES * site.camera_radius, 1.1 * room), max(SKY * site.camera_radius, 1.1 * room)
    x, y, z = point
    beside = max(site.low[0] - x, x - site.high[0], site.low[1] - y, y - site.high[1])
    return beside <= sides and site.low[2] <= z <= site.high[2] + sky


@kernel
def is_in_tunnel(site: Site, centre: Vec, to_wall: Vec, room: float) -> bool:
    """Whether there are walls on both sides, some way across the line to the nearest one."""
    for angle in (0.0, math.pi / 3, 2 * math.pi / 3):
        across = scaled(spoke(to_wall, angle), FEATURELESS / 2 * room)
        if blocked(site.level, centre, add(centre, across)) and blocked(site.level, centre, sub(centre, across)):
            return True
    return False


@kernel
def is_in_slab(site: Site, centre: Vec, to_wall: Vec, room: float) -> bool:
    """Whether the two faces that it is between run on, with nothing else between them, to a far and closed rim."""
    far, run = room * max(_SLAB / site.grain, FEATURELESS), 0
    while run < _SPOKES:  # From the end of each run backwards, so that a near wall rules out several runs.
        last = run + _SPOKES // 4 - 1
        while last >= run:
            across = spoke(to_wall, 0.3 + 2 * math.pi * last / _SPOKES)  # Off the axes, which rows of pillars follow.
            rim = moved(centre, across, far)
            if blocked(site.level, centre, rim) or first_hit(site.level, rim, across, math.inf).distance == math.inf:
                break
            last -= 1
        if last < run:
            return True
        run = last + 1
    return False


@kernel
def is_in_niche(site: Site, grid: Grid, centre: Vec, radius: float) -> bool:
    """Whether a vast level can do without a small sphere, as over a cupboard, because a large one is close by."""
    found = on_stack(MOST_NEAR, np.int64)
    reach = min(_NICHE_PER_GRAIN * (site.grain - 1.0), _DEEPEST_NICHE) * site.camera_radius
    if 1.5 * radius < reach:
        for slot in range(near(grid, centre, reach, 2.0 * radius, found)):
            if grid.spheres[found[slot], RADIUS] > 2.0 * radius:
                return True
    return False


@kernel
def spoke(axis: Vec, angle: float) -> Vec:
    first = perpendicular(axis)
    return moved(scaled(first, math.cos(angle)), cross(axis, first), math.sin(angle))
