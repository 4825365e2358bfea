"""Fills the open part of free space with overlapping spheres, largest first (Oskam, 4.1.1).

The thesis picks from a uniform grid of candidates. Here each chosen sphere offers the next ones, just beyond its
surface, so sampling is as fine as the place demands. A candidate whose centre is already covered is dropped.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.clearance import clearance, nearest
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.threads import Progress, in_chunks
from dollygrip.geometry.vectors import ZERO, add, cross, dot, moved, perpendicular, row, scaled, set_row, sub, unit
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.errors import BadInput
from dollygrip.roadmap.balls import RADIUS, is_pinched, out_of_corner, roomy_ball, set_sphere, tangent_ball
from dollygrip.roadmap.grid import Grid, held, holder, insert, with_room

MOST_SPHERES = 5_000_000

# In camera radii.
SMALLEST = 1.0
"""Narrower places than this get spheres only where they are a passage."""
COMFORTABLE = 6.0
"""The clearance that a sphere beside a wall is grown to, near detail."""
SKY, SIDES = 20.0, 6.5
"""How far above the level's box, and round it, a sphere's centre may be."""

_ROOM_PER_DETAIL_DISTANCE = 0.35
_LARGEST_PER_COMFORTABLE = 1.8
"""Larger spheres would blur the edges of shadows."""
_OFFER_DISTANCE = 1.35
_SIZE_BAND = 0.7
_FEATURELESS = 30.0
"""Growth stops this many times a sphere's room from any corner, but in a tunnel. Or it would fill, with millions, the
inside of a wide slab of ground."""

_INTO_WALL = 0.55

_OFFERS = np.vstack([np.eye(3), -np.eye(3), list(itertools.product((-1, 1), repeat=3))])
_OFFERS = _OFFERS / np.linalg.norm(_OFFERS, axis=1, keepdims=True)


class Site(NamedTuple):
    """What is being baked."""

    level: Solids
    details: Solids
    """The level's corners, as triangles without area."""
    low: Vec
    high: Vec
    camera_radius: float


def probe(site: Site, probes: Floats) -> tuple[Floats, Floats]:
    """A candidate sphere for each probe; and the way through, or zero, where that sphere is in an opening."""
    candidates, ways = np.zeros((len(probes), 4)), np.zeros((len(probes), 3))
    in_chunks(_probe, len(probes), site, probes, candidates, ways, chunk=2048)
    return candidates, ways


def grow(site: Site, grid: Grid, candidates: Floats, progress: Progress) -> Grid:
    """Chooses among the candidates and all that they lead to."""
    smallest = SMALLEST * site.camera_radius
    waiting = candidates[candidates[:, RADIUS] >= smallest]
    while len(waiting):
        floor = _SIZE_BAND * waiting[:, RADIUS].max()
        progress(min(1.0, (smallest / floor) ** 0.5))
        later, offered = [], waiting
        while len(offered):
            large = offered[:, RADIUS] >= floor
            later.append(offered[~large & (offered[:, RADIUS] >= smallest)])
            grid, offered = _wave(site, grid, offered[large])
        waiting = np.vstack(later)
    return grid


def _wave(site: Site, grid: Grid, candidates: Floats) -> tuple[Grid, Floats]:
    grid, first = with_room(grid, len(candidates)), len(held(grid))
    _choose(grid, candidates[np.argsort(-candidates[:, RADIUS], kind="stable")])
    if len(held(grid)) > MOST_SPHERES:
        raise BadInput(
            f"the level needs over {MOST_SPHERES:,} spheres for a camera of radius {site.camera_radius:.3g} m; "
            "check its scale, or use a larger camera"
        )
    parents = held(grid)[first:]
    offered = np.zeros((len(parents) * len(_OFFERS), 4))
    in_chunks(_offer, len(parents), site, grid, parents, offered, chunk=max(16, min(512, len(parents) // 4)))
    return grid, offered


@kernel
def _choose(grid: Grid, candidates: Floats) -> None:
    for index in range(len(candidates)):
        if holder(grid, row(candidates, index)) < 0:
            insert(grid, row(candidates, index), candidates[index, RADIUS])


@kernel(nogil=True)
def _offer(first: int, stop: int, site: Site, grid: Grid, parents: Floats, offered: Floats) -> None:
    for parent in range(first, stop):
        centre = row(parents, parent)
        room, from_detail = parents[parent, RADIUS] + site.camera_radius, clearance(site.details, centre, np.inf)
        wanted = max(COMFORTABLE * site.camera_radius, _ROOM_PER_DETAIL_DISTANCE * from_detail)
        to_wall = unit(sub(nearest(site.level, centre, 1.05 * room)[1], centre))
        if from_detail > _FEATURELESS * room and not _is_in_tunnel(site, centre, to_wall, room):
            continue
        for way in range(len(_OFFERS)):
            seed = moved(centre, row(_OFFERS, way), _OFFER_DISTANCE * parents[parent, RADIUS])
            if dot(row(_OFFERS, way), to_wall) > _INTO_WALL or not _is_vacant(site, grid, seed, wanted):
                continue
            ball = tangent_ball(site.level, seed, wanted, _LARGEST_PER_COMFORTABLE * wanted)
            if _is_vacant(site, grid, ball.centre, wanted):
                ball = out_of_corner(site.level, ball, wanted)
                if _is_vacant(site, grid, ball.centre, wanted):
                    set_sphere(offered, parent * len(_OFFERS) + way, ball.centre, ball.room - site.camera_radius)


@kernel
def _is_vacant(site: Site, grid: Grid, point: Vec, room: float) -> bool:
    return is_within(site, point, room) and holder(grid, point) < 0


@kernel(nogil=True)
def _probe(first: int, stop: int, site: Site, probes: Floats, candidates: Floats, ways: Floats) -> None:
    wanted = COMFORTABLE * site.camera_radius
    for index in range(first, stop):
        seed, edge = row(probes, index), (probes[index, 3], probes[index, 4], probes[index, 5])
        # Half the probes of a soup lie in or against another face.
        if clearance(site.level, seed, site.camera_radius / 3) == site.camera_radius / 3:
            ball = roomy_ball(site.level, seed, wanted)
            if is_within(site, ball.centre, wanted):
                set_sphere(candidates, index, ball.centre, ball.room - site.camera_radius)
                set_row(ways, index, unit(cross(edge, ball.away)) if is_pinched(ball) else ZERO)


@kernel
def _is_in_tunnel(site: Site, centre: Vec, to_wall: Vec, room: float) -> bool:
    """Whether there are walls on both sides, some way across the line to the nearest one."""
    first = perpendicular(to_wall)
    second = cross(to_wall, first)
    for angle in (0.0, math.pi / 3, 2 * math.pi / 3):
        across = scaled(moved(scaled(first, math.cos(angle)), second, math.sin(angle)), _FEATURELESS / 2 * room)
        if blocked(site.level, centre, add(centre, across)) and blocked(site.level, centre, sub(centre, across)):
            return True
    return False


@kernel
def is_within(site: Site, point: Vec, room: float) -> bool:
    """Whether a sphere with that much room may have its centre there."""
    sides, sky = max(SIDES * site.camera_radius, 1.1 * room), max(SKY * site.camera_radius, 1.1 * room)
    x, y, z = point
    beside = max(site.low[0] - x, x - site.high[0], site.low[1] - y, y - site.high[1])
    return beside <= sides and site.low[2] <= z <= site.high[2] + sky
